import { git } from './git.js';

/** The newest commit that two share; empty if they share none. */
export const forkOf = (dir: string, one: string, other: string) => git(dir, ['merge-base', one, other], { allow: [1] });

export const isAncestor = async (dir: string, older: string, newer: string) =>
  (await forkOf(dir, older, newer)) === older;

/** Merges two commits with no checkout. The tree has conflict markers in the files that `conflicts` names. */
export async function mergeOf(dir: string, one: string, other: string) {
  const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', one, other];
  const [tree = '', ...conflicts] = (await git(dir, merge, { allow: [1] })).split('\0').filter(Boolean);
  return { tree, conflicts };
}

/** Whether a commit has all of a change, though that was squashed, rebased or applied as a patch. */
export async function holdsChange(dir: string, commit: string, change: string): Promise<boolean> {
  if (!(await forkOf(dir, commit, change))) return false;
  return (await mergeOf(dir, commit, change)).tree === (await git(dir, ['rev-parse', `${commit}^{tree}`]));
}
