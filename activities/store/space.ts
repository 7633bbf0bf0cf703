import { existsSync, statfsSync } from 'node:fs';

/** A program that ran out of space may have removed its last, half-written file, so a little can be free again. */
const NEARLY_NOTHING = 1024 * 1024;

export const DISK_IS_FULL = /No space left on device|Disk quota exceeded|Out of diskspace/i;

export const FREE_SOME =
  'Free some space (.fieldwork/checkouts and .fieldwork/cache can be deleted), and `fieldwork resume RUN` goes on.';

/** Throws if the disk that holds `folder` is full. */
export function requireSpace(folder: string): void {
  if (!existsSync(folder)) return;
  const { blocks, bavail, bsize } = statfsSync(folder);
  // Some network file systems give no sizes at all.
  if (blocks === 0 || bavail * bsize >= NEARLY_NOTHING) return;
  throw new Error(`No space left on device, in ${folder}. ${FREE_SOME}`);
}
