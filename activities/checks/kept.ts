import { constants, type Stats } from 'node:fs';
import {
  copyFile,
  lstat,
  mkdir,
  readdir,
  readFile,
  readlink,
  rename,
  symlink,
  utimes,
  writeFile,
} from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Entry } from '../store/tree.js';
import { ensureFolder, remove, statEntry } from './sandbox/folders.js';

/**
 * What set-up made in a folder, such as `node_modules`. Commands may write there, as builds do, so a copy lies in
 * `backup`, and each file has a fingerprint that tells whether it must be copied back.
 */
export interface Kept {
  backup: string;
  /** By path, a folder before what it holds. */
  fingerprints: Map<string, string>;
}

/** The paths that git looks after, which are neither kept nor swept. */
type Tracked = Map<string, Entry>;

const FOLDER = 'folder';

/** No program can set a file's change time, so an edit cannot hide. */
const takeFingerprint = (entry: Stats) => `${entry.ino} ${entry.size} ${entry.ctimeMs}`;

function listFolders(tracked: Tracked): Set<string> {
  const folders = new Set(['.']);
  for (const path of tracked.keys()) {
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  }
  return folders;
}

async function copyEntry(from: string, to: string): Promise<void> {
  const entry = await lstat(from);
  if (entry.isSymbolicLink()) return symlink(await readlink(from), to);
  await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  // Build tools compare these times with those of the sources.
  await utimes(to, entry.atimeMs / 1000, entry.mtimeMs / 1000);
}

async function save({ backup, fingerprints }: Kept): Promise<void> {
  const list = join(backup, 'list.json');
  // One that a crash left may since have been linked into other slots.
  await remove(`${list}.new`);
  await writeFile(`${list}.new`, JSON.stringify([...fingerprints]));
  await rename(`${list}.new`, list);
}

export async function loadKept(backup: string): Promise<Kept> {
  const list = join(backup, 'list.json');
  return { backup, fingerprints: new Map((await statEntry(list)) ? JSON.parse(await readFile(list, 'utf8')) : []) };
}

/** Keeps all that is now in `root` and not tracked, in place of what `backup` held. */
export async function keep(root: string, backup: string, tracked: Tracked): Promise<void> {
  const trackedFolders = listFolders(tracked);
  const fingerprints = new Map<string, string>();
  async function visit(path: string): Promise<void> {
    if (tracked.has(path) || path === '.git') return;
    const entry = await lstat(join(root, path));
    if (entry.isDirectory()) {
      if (!trackedFolders.has(path)) fingerprints.set(path, FOLDER);
      await mkdir(join(backup, 'files', path), { recursive: true });
      await Promise.all((await readdir(join(root, path))).map((name) => visit(join(path, name))));
    } else if (entry.isFile() || entry.isSymbolicLink()) {
      fingerprints.set(path, takeFingerprint(entry));
      await copyEntry(join(root, path), join(backup, 'files', path));
    }
  }
  await remove(backup);
  await ensureFolder(root);
  await visit('.');
  await save({ backup, fingerprints });
}

/** Removes from `root` all that is neither tracked nor as set-up left it. Returns the kept files that are intact. */
export async function sweep(root: string, { fingerprints }: Kept, tracked: Tracked): Promise<Set<string>> {
  const trackedFolders = listFolders(tracked);
  const intact = new Set<string>();
  async function visit(folder: string): Promise<void> {
    await ensureFolder(join(root, folder));
    // Names are read as bytes, since one that is not UTF-8 could not be removed by its text.
    const visits = (await readdir(join(root, folder), 'buffer')).map(async (name) => {
      const path = join(folder, name.toString());
      if (!tracked.has(path) && (trackedFolders.has(path) || fingerprints.get(path) === FOLDER)) return visit(path);
      const onDisk = Buffer.concat([Buffer.from(join(root, folder, '/')), name]);
      const entry = await lstat(onDisk);
      if (tracked.has(path)) return entry.isFile() || entry.isSymbolicLink() ? undefined : remove(onDisk);
      return fingerprints.get(path) === takeFingerprint(entry) ? intact.add(path) : remove(onDisk);
    });
    await Promise.all(visits);
  }
  await visit('.');
  return intact;
}

/** Copies back the kept files that are not `intact`. Where the commit has a file of the same name, that one stays. */
export async function restore(root: string, kept: Kept, tracked: Tracked, intact: Set<string>): Promise<void> {
  // Only folders known to be real are written to, so no symbolic link can lead a copy elsewhere.
  const realFolders = listFolders(tracked);
  const withIntactFiles = new Set([...intact].map(dirname));
  let copied = false;
  for (const [path, fingerprint] of kept.fingerprints) {
    if (intact.has(path) || tracked.has(path) || realFolders.has(path) || !realFolders.has(dirname(path))) continue;
    if (fingerprint === FOLDER) {
      if (!withIntactFiles.has(path)) await ensureFolder(join(root, path));
      realFolders.add(path);
    } else {
      await copyEntry(join(kept.backup, 'files', path), join(root, path));
      kept.fingerprints.set(path, takeFingerprint(await lstat(join(root, path))));
      copied = true;
    }
  }
  if (copied) await save(kept);
}
