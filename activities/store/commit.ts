import { randomUUID } from 'node:crypto';
import { git, quoted } from './git.js';
import { type Entry, rememberBlob, rememberCommit } from './objects.js';
import { changedFiles, type FileChange, makeTree, type Tree } from './tree.js';

export const COMMITTER = { name: 'Fieldwork', email: 'fieldwork@fieldwork.invalid' };

/** All that a commit depends on besides its parent and files, so that a retry makes the same one. */
export interface Stamp {
  /** The commit is kept under `refs/runs/<keptBy>/`. */
  keptBy: string;
  /** Milliseconds since the epoch. */
  date: number;
  message: string;
  /** A second parent. */
  merges?: string;
}

/** A change to a file, which keeps its mode unless one is given. */
export type Change = FileChange & { mode?: string };

const data = (bytes: Buffer) => [Buffer.from(`data ${bytes.length}\n`), bytes, Buffer.from('\n')];

export const inlineFile = (path: string | Buffer, content: Buffer, mode = '100644') => [
  Buffer.from(`M ${mode} inline ${quoted(path)}\n`),
  ...data(content),
];

/** Makes a commit on `parent` straight from bytes. With no change, it returns the parent. */
export async function commitFiles(parent: Tree, changes: Change[], stamp: Stamp): Promise<Tree> {
  if (!changes.length) return parent;
  const entries = await parent.entries();
  const files = changes.flatMap(({ path, content, mode = entries.get(path)?.mode }) => {
    const name = entries.get(path)?.rawPath ?? path;
    return content ? inlineFile(name, content, mode) : [Buffer.from(`D ${quoted(name)}\n`)];
  });
  const commit = await importCommit(parent.dir, parent.commit, files, stamp);
  const edited = changes.map(({ path, content, mode }): [string, Entry | undefined] => {
    const old = entries.get(path);
    if (!old || !content) return [path, undefined];
    return [path, { ...old, mode: mode ?? old.mode, id: rememberBlob(content, commit), size: content.length }];
  });
  rememberCommit(commit, entries, edited);
  return makeTree(parent.repo, parent.dir, commit);
}

/** Makes a commit on `parent` that takes `paths` from `source`; with no paths, the whole tree. */
export async function commitFrom(parent: Tree, source: Tree, stamp: Stamp, paths?: string[]): Promise<Tree> {
  if (paths?.length === 0) return parent;
  const [before, after] = await Promise.all([parent.entries(), source.entries()]);
  const taken = (paths ?? (await changedFiles(parent, source)).map(({ path }) => path)).map(
    (path): [string, Entry | undefined] => [path, after.get(path)],
  );
  const lines = taken.map(([path, entry]) => {
    const name = quoted((entry ?? before.get(path))?.rawPath ?? path);
    return entry ? `M ${entry.mode} ${entry.id} ${name}\n` : `D ${name}\n`;
  });
  const commit = await importCommit(parent.dir, parent.commit, [Buffer.from(lines.join(''))], stamp);
  rememberCommit(commit, before, taken);
  return makeTree(parent.repo, parent.dir, commit);
}

export function importCommit(dir: string, parent: string | undefined, files: Buffer[], stamp: Stamp): Promise<string> {
  // A ref of its own for each attempt: one that was killed leaves no lock in the way of the next.
  const head = `commit refs/runs/${stamp.keptBy}/${randomUUID()}\nmark :1\n`;
  const committer = `committer ${COMMITTER.name} <${COMMITTER.email}> ${Math.floor(stamp.date / 1000)} +0000\n`;
  const input = Buffer.concat([
    Buffer.from(head + committer),
    ...data(Buffer.from(`${stamp.message.replaceAll('\0', '')}\n`)),
    Buffer.from(parent ? `from ${parent}\n` : ''),
    Buffer.from(stamp.merges ? `merge ${stamp.merges}\n` : ''),
    ...files,
    Buffer.from('\nget-mark :1\ndone\n'),
  ]);
  // On macOS git would take `Orders.sql` for `orders.sql`, though no file system is involved.
  return git(dir, ['fast-import', '--quiet', '--done'], { input, config: ['core.ignoreCase=false'] });
}
