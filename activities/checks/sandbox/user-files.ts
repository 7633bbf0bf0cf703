import { readdir, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { ensureFolder, isWithin, statEntry } from './folders.js';

/** `.git` is among them, since its settings may hold a remote's password. */
const isSecret = picomatch(
  [
    ...['.env', '.env.*', '*.env', '.envrc', '.secrets', 'secrets.{json,yml,yaml,toml}', 'credentials{,.json,.toml}'],
    ...['.ssh', '.aws', '.azure', '.kube', '.docker', '.gnupg', '.dbt', '.git', '.fieldwork'],
    ...['.netrc', '.npmrc', '.pypirc', '.pgpass', '.git-credentials', '*.{pem,key,p8,p12,pfx,tfstate,tfvars}'],
    'id_{rsa,ecdsa,ed25519}',
  ],
  { dot: true },
);

const SEARCH_DEPTH = 4;
const INSTALLED_PACKAGES = ['node_modules', '.venv', 'venv'];

/** The files and folders in `folder` that usually hold secrets. */
export async function findSecrets(folder: string, depth = SEARCH_DEPTH): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries.map((entry) => {
    const path = join(folder, entry.name);
    if (isSecret(entry.name)) return [path];
    return entry.isDirectory() && depth > 1 && !INSTALLED_PACKAGES.includes(entry.name)
      ? findSecrets(path, depth - 1)
      : [];
  });
  return (await Promise.all(found)).flat();
}

/** A path as a workspace file gives it: relative to its folder, or to `~`. */
export const resolveFrom = (folder: string, path: string) =>
  /^~(\/|$)/.test(path) ? join(homedir(), path.slice(1)) : resolve(folder, path);

/** Makes a path of the user's home appear at the same place in the private one, unless set-up put something there. */
export async function linkIntoHome(home: string, path: string): Promise<void> {
  if (!isWithin(path, homedir()) || !(await statEntry(path))) return;
  const inside = relative(homedir(), path);
  let folder = home;
  for (const name of dirname(inside).split('/')) {
    folder = join(folder, name);
    if ((await statEntry(folder))?.isDirectory() === false) return;
    await ensureFolder(folder);
  }
  if (!(await statEntry(join(home, inside)))) await symlink(path, join(home, inside));
}
