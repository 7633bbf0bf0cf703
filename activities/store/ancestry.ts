import { git } from './git.js';

/** The newest commit that one shares with any of the others; empty if there is none. */
export const findFork = (dir: string, one: string, ...others: string[]) =>
  git(dir, ['merge-base', one, ...others], { allow: [1] });

export const isAncestor = async (dir: string, older: string, newer: string) =>
  (await findFork(dir, older, newer)) === older;

/** Merges two commits with no checkout. The tree has conflict markers in the files that `conflicts` names. */
export async function mergeCommits(dir: string, one: string, other: string) {
  const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', one, other];
  const [tree = '', ...conflicts] = (await git(dir, merge, { allow: [1] })).split('\0').filter(Boolean);
  return { tree, conflicts };
}

/** Whether a commit has all of a change, though that was squashed, rebased or applied as a patch. */
export async function holdsChange(dir: string, commit: string, change: string): Promise<boolean> {
  if (!(await findFork(dir, commit, change))) return false;
  return (await mergeCommits(dir, commit, change)).tree === (await git(dir, ['rev-parse', `${commit}^{tree}`]));
}
