import { join } from 'node:path';
import { writeWhole } from '../store/files.js';

/** Keeps the latest log of a command that is no check, and so has none in the store. Gives a line that says where. */
export async function keepLog(home: string, name: string, log: string): Promise<string> {
  const file = join(home, 'logs', `${name}.log`);
  await writeWhole(file, log);
  return `The whole log, on the worker's machine: ${file}`;
}
