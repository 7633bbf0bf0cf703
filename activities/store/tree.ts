import { isUtf8 } from 'node:buffer';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../contracts/limits.js';
import { git, gitBytes } from './git.js';

export interface Entry {
  /** `100644` and `100755` are files, `120000` is a symbolic link, `160000` a submodule. */
  mode: string;
  id: string;
  /** The path's bytes, if they are not UTF-8 and so cannot be had back from its text. */
  rawPath?: Buffer;
}

export interface FileChange {
  path: string;
  /** Null deletes the file. */
  content: Buffer | null;
}

export interface Hit {
  path: string;
  line: number;
  text: string;
}

export interface GrepOptions {
  /** The patterns are extended regular expressions, not plain strings. */
  regex?: boolean;
  ignoreCase?: boolean;
  /** Git pathspecs. */
  paths?: string[];
}

/** One commit of one repository, read from git objects with no checkout. */
export interface Tree {
  repo: string;
  commit: string;
  /** The git directory, for questions that this interface does not answer. */
  dir: string;
  entries(): Promise<Map<string, Entry>>;
  /** The paths of regular files. */
  paths(): Promise<string[]>;
  /** A regular file within the size limit, else nothing. */
  read(path: string): Promise<Buffer | undefined>;
  readAll(paths: string[]): Promise<Map<string, Buffer>>;
  /** The lines of text files that match any of the patterns. */
  grep(patterns: string[], options?: GrepOptions): Promise<Hit[]>;
}

export const isFile = (entry: Entry | undefined): entry is Entry => entry?.mode.startsWith('100') ?? false;

/** A run reads the same few commits in one activity after another. */
const listings = new LRUCache<string, Map<string, Entry>, string>({
  maxSize: 400_000,
  sizeCalculation: (entries) => entries.size + 1000,
  ignoreFetchAbort: true,
  fetchMethod: (commit, _, { context: dir }) => listEntries(dir, commit),
});

export function treeAt(repo: string, dir: string, commit: string): Tree {
  let listed: Promise<Map<string, Entry>> | undefined;
  const entries = () => {
    listed ??= listings.forceFetch(commit, { context: dir });
    return listed;
  };
  const readAll = async (paths: string[]) => readFiles(dir, await entries(), paths);
  return {
    repo,
    commit,
    dir,
    entries,
    paths: async () => [...(await entries())].filter(([, entry]) => isFile(entry)).map(([path]) => path),
    read: async (path) => (await readAll([path])).get(path),
    readAll,
    grep: (patterns, options) => grep(dir, commit, patterns, options),
  };
}

async function listEntries(dir: string, commit: string): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  // Several activities may wait for one listing, so the cancel of the first must not end it.
  const listing = await gitBytes(dir, ['ls-tree', '-r', '-z', commit], { signal: new AbortController().signal });
  const rawRows = isUtf8(listing) ? [] : listing.toString('latin1').split('\0');
  for (const [index, row] of listing.toString().split('\0').entries()) {
    const tab = row.indexOf('\t');
    if (tab < 0) continue;
    const entry: Entry = { mode: row.slice(0, 6), id: row.slice(row.lastIndexOf(' ', tab) + 1, tab) };
    const rawRow = rawRows[index];
    if (rawRow && row.includes('\ufffd')) entry.rawPath = Buffer.from(rawRow.slice(tab + 1), 'latin1');
    entries.set(row.slice(tab + 1), entry);
  }
  return entries;
}

async function readFiles(dir: string, entries: Map<string, Entry>, paths: string[]): Promise<Map<string, Buffer>> {
  const wanted = paths.filter((path) => isFile(entries.get(path)));
  const files = new Map<string, Buffer>();
  if (!wanted.length) return files;
  const input = wanted.map((path) => `${entries.get(path)?.id}\n`).join('');
  const output = await gitBytes(dir, ['cat-file', '--batch=%(objectsize)', '--buffer'], { input });
  let at = 0;
  for (const path of wanted) {
    const start = output.indexOf('\n', at) + 1;
    const header = output.toString('latin1', at, start);
    const size = header.includes('missing') ? -1 : Number(header);
    if (size >= 0 && size <= LIMITS.fileBytes) files.set(path, output.subarray(start, start + size));
    at = start + size + 1;
  }
  return files;
}

async function grep(dir: string, commit: string, patterns: string[], options: GrepOptions = {}): Promise<Hit[]> {
  if (!patterns.length) return [];
  const flags = ['-I', '-n', '-z', options.regex ? '-E' : '-F', ...(options.ignoreCase ? ['-i'] : [])];
  const args = [
    'grep',
    ...flags,
    ...patterns.flatMap((pattern) => ['-e', pattern]),
    commit,
    '--',
    ...(options.paths ?? []),
  ];
  const output = await git(dir, args, { allow: [1] });
  return [...output.matchAll(/([^\0]*)\0(\d+)\0([^\n]*)\n?/g)].map(([, path = '', line, text = '']) => ({
    path: path.slice(commit.length + 1),
    line: Number(line),
    text,
  }));
}

export interface ChangedFile {
  path: string;
  status: 'added' | 'modified' | 'deleted';
}

export async function changedFiles(before: Tree, after: Tree): Promise<ChangedFile[]> {
  if (before.commit === after.commit) return [];
  const output = await git(after.dir, [
    'diff-tree',
    '-r',
    '-z',
    '--name-status',
    '--no-renames',
    before.commit,
    after.commit,
  ]);
  return [...output.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, letter, path = '']) => ({
    path,
    status: letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified',
  }));
}

/** A unified diff whose paths start with the repository's name. */
export async function diffText(before: Tree, after: Tree, paths: string[] = [], context = 3): Promise<string> {
  if (before.commit === after.commit) return '';
  const prefixes = [`--src-prefix=a/${before.repo}/`, `--dst-prefix=b/${after.repo}/`];
  const only = paths.map((path) => `:(literal)${path}`);
  return git(after.dir, [
    'diff-tree',
    '-r',
    '-p',
    `-U${context}`,
    ...prefixes,
    before.commit,
    after.commit,
    '--',
    ...only,
  ]);
}
