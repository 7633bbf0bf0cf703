import { LIMITS } from '../../contracts/limits.js';
import { type Entry, type Listing, listBlobs, readAnswer, readListing } from './objects.js';

export type { Entry };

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
  entries(): Promise<Listing>;
  /** The paths of regular files. */
  paths(): Promise<string[]>;
  /** A regular file within the size limit, else nothing. */
  read(path: string): Promise<Buffer | undefined>;
  readAll(paths: string[]): Promise<Map<string, Buffer>>;
  /** The lines of text files within the size limit that match any of the patterns. */
  grep(patterns: string[], options?: GrepOptions): Promise<Hit[]>;
}

export const isFile = (entry: Entry | undefined): entry is Entry => entry?.mode.startsWith('100') ?? false;

const isTooLarge = ({ size }: Entry) => size > LIMITS.fileBytes;

export function makeTree(repo: string, dir: string, commit: string): Tree {
  let listed: Promise<Listing> | undefined;
  const entries = () => {
    listed ??= readListing(dir, commit);
    return listed;
  };
  const readAll = async (paths: string[]) => readFiles(dir, await entries(), paths);
  return {
    repo,
    commit,
    dir,
    entries,
    paths: async () => pathsWhere(await entries(), isFile),
    read: async (path) => (await readAll([path])).get(path),
    readAll,
    grep: async (patterns, options) => (patterns.length ? grep(dir, commit, await entries(), patterns, options) : []),
  };
}

function pathsWhere(entries: Listing, holds: (entry: Entry) => boolean): string[] {
  const paths: string[] = [];
  for (const [path, entry] of entries) if (holds(entry)) paths.push(path);
  return paths;
}

async function readFiles(dir: string, entries: Listing, paths: string[]): Promise<Map<string, Buffer>> {
  const wanted = paths.flatMap((path) => {
    const entry = entries.get(path);
    return isFile(entry) && !isTooLarge(entry) ? { path, id: entry.id } : [];
  });
  const blobs = await listBlobs(
    dir,
    wanted.map(({ id }) => id),
  );
  const files = new Map<string, Buffer>();
  for (const { path, id } of wanted) {
    const bytes = blobs.get(id);
    if (bytes) files.set(path, bytes);
  }
  return files;
}

async function grep(
  dir: string,
  commit: string,
  entries: Listing,
  patterns: string[],
  options: GrepOptions = {},
): Promise<Hit[]> {
  const flags = ['-I', '-n', '-z', options.regex ? '-E' : '-F', ...(options.ignoreCase ? ['-i'] : [])];
  const paths = [
    ...(options.paths ?? []),
    ...pathsWhere(entries, isTooLarge).map((path) => `:(exclude,literal)${path}`),
  ];
  const args = ['grep', ...flags, ...patterns.flatMap((pattern) => ['-e', pattern]), commit, '--', ...paths];
  const output = await readAnswer(dir, args, { allow: [1] });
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
  const [old, now] = await Promise.all([before.entries(), after.entries()]);
  const changed: ChangedFile[] = [];
  for (const [path, { id, mode }] of now) {
    const was = old.get(path);
    if (was?.id !== id || was.mode !== mode) changed.push({ path, status: was ? 'modified' : 'added' });
  }
  for (const path of old.keys()) if (!now.has(path)) changed.push({ path, status: 'deleted' });
  return changed.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A unified diff whose paths start with the repository's name. */
export async function diffText(before: Tree, after: Tree, paths: string[] = [], context = 3): Promise<string> {
  if (before.commit === after.commit) return '';
  const prefixes = [`--src-prefix=a/${before.repo}/`, `--dst-prefix=b/${after.repo}/`];
  const only = paths.map((path) => `:(literal)${path}`);
  return readAnswer(after.dir, [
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
