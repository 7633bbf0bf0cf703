import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** Has `make` build a file or folder beside `path`, then moves it there: a kill or a rival leaves nothing half made. */
async function putInPlace(path: string, make: (temporary: string) => Promise<unknown>): Promise<void> {
  const temporary = `${path}.${randomUUID()}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await make(temporary);
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { recursive: true, force: true });
    throw error;
  }
}

export const writeWhole = (path: string, content: string | Buffer) =>
  putInPlace(path, (temporary) => writeFile(temporary, content));

export async function makeOnce(path: string, make: (temporary: string) => Promise<unknown>): Promise<void> {
  if (existsSync(path)) return;
  await putInPlace(path, make).catch((error) => {
    if (!existsSync(path)) throw error;
  });
}
