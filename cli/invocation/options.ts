import { shellWord } from '../../activities/syntax/shell.js';

export const DEFAULT_WORKSPACE = 'fieldwork.yaml';

/** The flags that several commands share. */
export interface Options {
  workspace?: string;
  json?: boolean;
  yes?: boolean;
  detach?: boolean;
}

/** A command for the user to type next, on the same workspace as this one. */
export function formatCommand({ workspace }: Options, ...words: string[]): string {
  return ['fieldwork', ...words, ...(workspace ? ['--workspace', workspace] : [])].map(shellWord).join(' ');
}

/** The reader is loaded only when called, since `--help` and `stop` need none. */
export async function openNamedWorkspace(options: Options) {
  const { openWorkspace } = await import('../../activities/workspace/index.js');
  return openWorkspace(options.workspace ?? DEFAULT_WORKSPACE);
}
