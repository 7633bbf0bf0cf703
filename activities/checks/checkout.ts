import { cp, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Change } from '../store/commit.js';
import { type GitOptions, git, gitBytes, quoted } from '../store/git.js';
import type { Tree } from '../store/tree.js';
import { matchesAny } from '../workspace/globs.js';
import { type Kept, restore, sweep } from './kept.js';
import { ensureFolder, statEntry } from './sandbox/folders.js';
import type { Slot } from './slots.js';

/**
 * Runs git on a checkout from a git directory that no command can write, and without the user's settings. So the
 * `.git` in the checkout is never read, and a filter that `.gitattributes` names is defined nowhere.
 */
function ownGit(slot: Slot, repo: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const [dir, checkout] = [join(slot.git, repo), join(slot.repos, repo)];
  const env = { GIT_DIR: dir, GIT_WORK_TREE: checkout, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  // The last two keep the user's own ignore and attribute files out.
  const everywhereAlike = { ...env, XDG_CONFIG_HOME: dir, HOME: dir };
  return gitBytes(checkout, args, { ...options, env: everywhereAlike, signal: slot.signal });
}

const readObjectFormat = (tree: Tree) => (tree.commit.length === 64 ? 'sha256' : 'sha1');

/** Copies the commits from `base` to `tree` into the slot, so that commands can use git without seeing the store. */
async function fetchCommits(slot: Slot, base: Tree, tree: Tree): Promise<void> {
  const dir = join(slot.git, tree.repo);
  if (!(await statEntry(dir))) {
    await mkdir(dir, { recursive: true });
    await ownGit(slot, tree.repo, ['init', '--quiet', '--template=', `--object-format=${readObjectFormat(tree)}`]);
  }
  for (const { commit, dir: source } of [base, tree]) {
    const ref = `refs/commits/${commit}`;
    if (await statEntry(join(dir, ref))) continue;
    const depth = Number(await git(source, ['rev-list', '--count', `${base.commit}..${commit}`])) + 1;
    const flags = ['--quiet', '--no-tags', '--no-recurse-submodules', `--depth=${depth}`];
    await ownGit(slot, tree.repo, ['fetch', ...flags, resolve(source), `${commit}:${ref}`]);
  }
}

/** Gives commands a `.git` to use and spoil: HEAD is `tree`, and the base branch is `base` under its likely names. */
async function lendGit(slot: Slot, base: Tree, tree: Tree, branch: string | undefined): Promise<void> {
  const [own, lent] = [join(slot.git, tree.repo), join(slot.repos, tree.repo, '.git')];
  const branches = branch ? [branch] : ['main', 'master'];
  const refs = [...branches.flatMap((name) => [`heads/${name}`, `remotes/origin/${name}`]), 'remotes/origin/HEAD'];
  const files = {
    HEAD: `${tree.commit}\n`,
    config: `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${readObjectFormat(tree)}\n`,
    shallow: `${base.commit}\n`,
    'packed-refs': refs.map((ref) => `${base.commit} refs/${ref}\n`).join(''),
    'objects/info/alternates': `${quoted(join(own, 'objects'))}\n`,
  };
  await Promise.all(['refs', 'objects/info'].map((folder) => mkdir(join(lent, folder), { recursive: true })));
  await Promise.all(Object.entries(files).map(([name, content]) => writeFile(join(lent, name), content)));
  // By the index's time git knows which files are too new to be judged by theirs.
  await cp(join(own, 'index'), join(lent, 'index'), { preserveTimestamps: true });
}

/** Makes the checkout hold exactly `tree` and what set-up made, whatever was there before. */
export async function checkOut(slot: Slot, base: Tree, tree: Tree, kept: Kept, branch?: string): Promise<void> {
  const root = join(slot.repos, tree.repo);
  const tracked = await tree.entries();
  const intact = await sweep(root, kept, tracked);
  await fetchCommits(slot, base, tree);
  await ownGit(slot, tree.repo, ['read-tree', '--reset', '-u', tree.commit]);
  await restore(root, kept, tracked, intact);
  await lendGit(slot, base, tree, branch);
}

/** What a command changed among the regular files that git would track. Git reads them, and follows no link. */
export async function listCheckoutChanges(
  slot: Slot,
  tree: Tree,
  kept: Kept,
  ignored: string[] = [],
): Promise<Change[]> {
  const run = (args: string[], input?: string) => ownGit(slot, tree.repo, args, { input });
  const list = async (...args: string[]) => (await run(args)).toString().split('\0').filter(Boolean);
  const root = join(slot.repos, tree.repo);
  await ensureFolder(root);

  const fromSetup = (path: string): boolean =>
    path !== '.' && (kept.fingerprints.has(path) || fromSetup(dirname(path)));
  const touched = await list('diff-files', '-z', '--name-only', '--ignore-submodules', '--diff-filter=M');
  const gone = await list('diff-files', '-z', '--name-only', '--ignore-submodules', '--diff-filter=D');
  const untracked = await list('ls-files', '-z', '--others', '--exclude-standard');
  // A name that ends in a slash is a nested repository.
  const wanted = ignored.length
    ? (await list('ls-files', '-z', '--others')).filter((path) => matchesAny(ignored, path))
    : [];
  const added = [...untracked.filter((path) => !fromSetup(path)), ...wanted].filter((path) => !path.endsWith('/'));
  await run(['update-index', '-z', '--force-remove', '--stdin'], gone.join('\0'));
  await run(['update-index', '-z', '--add', '--replace', '--stdin'], [...touched, ...added].join('\0'));

  const difference = await run(['diff-index', '-z', '--cached', '--no-renames', '--ignore-submodules', tree.commit]);
  const changes: Change[] = [];
  for (const row of difference.toString().matchAll(/:(\d+) (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)) {
    const [, before = '', mode = '', id = '', path = ''] = row;
    if (![before, mode].every((either) => /^(100|000)/.test(either))) continue;
    if (mode === '000000') changes.push({ path, content: null });
    else changes.push({ path, mode, content: await run(['cat-file', 'blob', id]) });
  }
  return changes;
}
