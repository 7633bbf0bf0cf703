/** `fieldwork init`: asks the recognisers what each repository is built with, and writes a workspace file. */

import { DEFAULT_WORKSPACE, type Options } from '../invocation/options.js';
import { print } from '../terminal/print.js';
import { writeWorkspace } from './write.js';

export default async function init(repos: string[], options: Options & { out?: string; checks: boolean }) {
  const out = options.out ?? options.workspace ?? DEFAULT_WORKSPACE;
  print(await writeWorkspace(repos, { out, checks: options.checks }));
}
