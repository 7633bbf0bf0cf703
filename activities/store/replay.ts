import { mergeCommits } from './ancestry.js';
import { commitFrom, type Stamp } from './commit.js';
import { makeTree, type Tree } from './tree.js';

/**
 * Makes on `onto` the edits that lead from one commit to another, however history was rewritten between the three. A
 * file that conflicts is taken as `to` has it.
 */
export async function replayEdits(from: Tree, to: Tree, onto: Tree, stamp: Stamp) {
  const [ours, theirs] = [await commitFrom(from, onto, stamp), await commitFrom(from, to, stamp)];
  const { tree, conflicts } = await mergeCommits(from.dir, ours.commit, theirs.commit);
  const merged = await commitFrom(onto, makeTree(from.repo, from.dir, tree), stamp);
  return { tree: await commitFrom(merged, to, stamp, conflicts), conflicts };
}
