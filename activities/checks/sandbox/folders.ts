import { execFile } from 'node:child_process';
import { chmod, lstat, mkdir, rm } from 'node:fs/promises';
import { promisify } from 'node:util';

/** What is at `path` itself, never what a symbolic link there points to. */
export const statEntry = (path: string | Buffer) => lstat(path).catch(() => undefined);

export const isWithin = (path: string, folder: string) =>
  path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);

/** Removes whatever is at `path`, read-only folders too. Follows no symbolic link. */
export async function remove(path: string | Buffer): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch (error) {
    if (!(await statEntry(path))?.isDirectory()) throw error;
    await promisify(execFile)('chmod', ['-R', 'u+rwx', path.toString()]);
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Makes `path` a real, writable folder, whatever a command put in its place. */
export async function ensureFolder(path: string): Promise<void> {
  const entry = await statEntry(path);
  if (!entry?.isDirectory()) {
    await remove(path);
    await mkdir(path, { recursive: true });
  } else if ((entry.mode & 0o700) !== 0o700) {
    await chmod(path, 0o755);
  }
}
