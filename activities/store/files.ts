import { randomUUID } from 'node:crypto';
// These calls are too short to be worth a thread's waking, which every activity would pay for a dozen times.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** Has `make` build a file or folder beside `path`, then moves it there: a kill or a rival leaves nothing half made. */
async function putInPlace(path: string, make: (temporary: string) => unknown): Promise<void> {
  const temporary = `${path}.${randomUUID()}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    await make(temporary);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { recursive: true, force: true });
    throw error;
  }
}

export const writeWhole = (path: string, content: string | Buffer) =>
  putInPlace(path, (temporary) => writeFileSync(temporary, content));

export async function makeOnce(path: string, make: (temporary: string) => Promise<unknown>): Promise<void> {
  if (existsSync(path)) return;
  await putInPlace(path, make).catch((error) => {
    if (!existsSync(path)) throw error;
  });
}
