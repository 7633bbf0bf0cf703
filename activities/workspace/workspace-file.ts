import { dirname, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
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

/** By the file's text. Every activity reads the file, so that an edit needs no restart; only parsing it is saved. */
const parsed = new LRUCache<string, Workspace>({ max: 100 });

export async function openWorkspace(path: string, env = process.env): Promise<OpenWorkspace> {
  const text = await readText(path, 'Write one with "fieldwork init REPO...", or name it with --workspace.');
  const file = resolve(path);
  const folder = dirname(file);
  const value = parsed.get(text) ?? parseYaml(workspace, text, path);
  parsed.set(text, value);
  // Whoever opens a workspace may go on to fetch from its repositories.
  if (value.repos.some(({ forge }) => forge)) (await import('../forge/sign-in.js')).lendTokensToGit(value.repos, env);
  return { workspace: structuredClone(value), file, folder, home: join(folder, '.fieldwork') };
}

/** The folder beside a workspace file that holds its own specialists, knowledge and templates. */
export const ADDITIONS = 'fieldwork.d';
