import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { DEFAULT_WORKSPACE, type Options } from '../invocation/options.js';
import { print } from '../terminal/print.js';
import { findHost } from './link.js';

export async function stop(options: Options): Promise<void> {
  // The file is not read, so that the host can be stopped while it is broken.
  const file = resolve(options.workspace ?? DEFAULT_WORKSPACE);
  const link = existsSync(dirname(file)) ? await findHost(file) : undefined;
  if (!link) return print(`No host is running for ${file}.`);
  await link.end('stop');
  print('The host has stopped. Open runs go on when a command next starts its worker.');
}
