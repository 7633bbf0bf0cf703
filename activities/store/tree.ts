import { LIMITS } from '../../contracts/limits.js';
import { type GrepOptions, grepLines, type Hit } from './grep.js';
import { type Entry, isFile, type Listing, listBlobs, readAnswer, readListing } from './objects.js';

export { type Entry, type Hit, isFile };

export interface FileChange {
  path: string;
  /** Null deletes the file. */
  content: Buffer | null;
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
    paths: async () => listFiles(await entries()),
    read: async (path) => (await readAll([path])).get(path),
    readAll,
    grep: (patterns, options) => grepLines({ dir, commit }, patterns, options),
  };
}

function listFiles(entries: Listing): string[] {
  const paths: string[] = [];
  for (const [path, entry] of entries) if (isFile(entry)) paths.push(path);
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
