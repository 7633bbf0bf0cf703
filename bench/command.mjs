import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const node = (args, options) => promisify(execFile)(process.execPath, args, options);

export const fieldwork = (args, options) =>
  node([fileURLToPath(new URL('../dist/cli/main.js', import.meta.url)), ...args], options);
