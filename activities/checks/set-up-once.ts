import { createReadStream } from 'node:fs';
import { link, mkdir, readdir, readlink, rename, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { hash } from '../store/hash.js';
import { withLock } from './locks.js';
import { remove, statEntry } from './sandbox/folders.js';
import type { Slot } from './slots.js';

async function mentions(file: string, text: Buffer): Promise<boolean> {
  let tail = Buffer.alloc(0);
  for await (const chunk of createReadStream(file)) {
    const window = Buffer.concat([tail, chunk]);
    if (window.includes(text)) return true;
    tail = window.subarray(-text.length);
  }
  return false;
}

/** Whether anything in `folder` names `path`, as a Python environment names the place where it was made. */
async function isTiedTo(path: string, folder: string): Promise<boolean> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const each = join(folder, entry.name);
    if (entry.isDirectory() && (await isTiedTo(path, each))) return true;
    if (entry.isSymbolicLink() && (await readlink(each)).includes(path)) return true;
    if (entry.isFile() && (await mentions(each, Buffer.from(path)))) return true;
  }
  return false;
}

/** Kept files are replaced and never written to, so hard links serve as copies. */
async function linkAll(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) await linkAll(source, target);
    else if (entry.isSymbolicLink()) await symlink(await readlink(source), target);
    else await link(source, target);
  }
}

/** False on a file system that has no hard links. */
async function linkInPlace(from: string, to: string): Promise<boolean> {
  const temporary = `${to}.tmp`;
  await remove(temporary);
  try {
    await linkAll(from, temporary);
  } catch {
    await remove(temporary);
    return false;
  }
  await remove(to);
  await rename(temporary, to);
  return true;
}

/**
 * Fills the `backups` of a slot with what set-up made in another, or else by `setUp`, whose results the others may then
 * have. Only for confined commands, since all that they make is in the slot.
 */
export async function setUpOnce(slot: Slot, backups: string[], setUp: () => Promise<void>): Promise<void> {
  if ((await Promise.all(backups.map(statEntry))).every(Boolean)) return;
  const slotFolder = dirname(slot.kept);
  const shared = join(dirname(slotFolder), 'set-up');
  const results = join(shared, hash(backups.map((backup) => relative(slot.kept, backup))).slice(0, 16));
  await withLock(shared, slot.signal, async () => {
    if ((await statEntry(results)) && (await linkInPlace(results, slot.kept))) return;
    await setUp();
    await remove(shared);
    if (!(await isTiedTo(slotFolder, slot.kept))) await linkInPlace(slot.kept, results);
  });
}
