import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { BadInput } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';

/** What a person saved or piped, with plain line feeds. It stops reading at the limit, so the input may be endless. */
export async function readText(name: string, advice = 'Check the path.', stream?: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream ?? createReadStream(name)) {
      size += chunk.length;
      if (size > LIMITS.fileBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new BadInput(`${name}: ${code === 'ENOENT' ? 'there is no such file' : message}. ${advice}`);
  }
  if (size > LIMITS.fileBytes)
    throw new BadInput(`${name}: is larger than ${LIMITS.fileBytes / 2 ** 20} MB. Split it.`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)).replace(/\r\n?/g, '\n');
  } catch {
    throw new BadInput(`${name}: is not UTF-8 text. Save it as UTF-8; from a spreadsheet, as "CSV UTF-8".`);
  }
}
