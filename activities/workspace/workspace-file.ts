import { dirname, join, resolve } from 'node:path';
import { type Workspace, workspace } from '../../contracts/workspace.js';
import { readText } from './text-file.js';
import { parseYaml } from './yaml.js';

export interface OpenWorkspace {
  workspace: Workspace;
  file: string;
  folder: string;
  /** Where the store, the caches and the embedded host's database are. */
  home: string;
}

export async function openWorkspace(path: string): Promise<OpenWorkspace> {
  const text = await readText(path, 'Write one with "fieldwork init REPO...", or name it with --workspace.');
  const file = resolve(path);
  const folder = dirname(file);
  return { workspace: parseYaml(workspace, text, path), file, folder, home: join(folder, '.fieldwork') };
}

/** The folder beside a workspace file that holds its own specialists, knowledge and templates. */
export const ADDITIONS = 'fieldwork.d';
