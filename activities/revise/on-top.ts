/** How a change is laid over the branches that an earlier execution published. */

import { type PartRef, partKey } from '../../contracts/merge-order.js';
import { type FileRef, fileKey } from '../../contracts/site.js';
import { findChangelog } from '../ship/changelog.js';
import { buildLayers, findPart, isOpen, type Layer, mergeOrder } from '../ship/parts.js';
import { listChangedFiles, listChanges, markLogged, moveTo, openTree } from '../state/change.js';
import { getRepo, makeStamp, openBase, openCommit } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { type Published, reopenPart } from '../state/shipping.js';
import { commitFrom } from '../store/commit.js';
import { changedFiles } from '../store/tree.js';

/** The branch that a part is added to. With none, it gets a branch of one commit, as in a first execution. */
export const findBuiltOn = ({ shipping }: Run<'shipping'>, part: PartRef) =>
  shipping.addsOnTop ? shipping.earlier?.find((each) => partKey(each) === partKey(part)) : undefined;

/** What was merged or closed stays so, unless its repository has later edits, or people have closed all that was left. */
export async function reopenParts(run: Run<'change' | 'shipping'>): Promise<void> {
  const { earlier = [], landed } = run.shipping;
  const isAnyOpen = earlier.some((each) => each.pullRequest && isOpen(run, each));
  for (const each of earlier.filter((part) => !isOpen(run, part))) {
    const { repo, commit } = each;
    const isLast = earlier.findLast((part) => part.repo === repo) === each;
    const hasMore = isLast && (await changedFiles(openCommit(run, repo, commit), openTree(run, repo))).length > 0;
    if (hasMore || !(isAnyOpen || landed[partKey(each)])) reopenPart(run, each);
  }
}

/** Each open part keeps what people have committed to it. A part that a revision first needs is laid between them. */
export async function layOver(run: Run<'change' | 'shipping'>, repo: string): Promise<Layer[]> {
  const parts = mergeOrder(run).filter((each) => each.repo === repo);
  if (!parts.some((part) => findBuiltOn(run, part))) return buildLayers(run, repo);
  const needed = (await listChangedFiles(run))
    .filter((file) => file.repo === repo && !run.change.personal?.[fileKey(file)])
    .map(({ path }) => findPart(run, repo, path));
  const published = parts.flatMap(
    (each): Published | [] =>
      findBuiltOn(run, each) ??
      (needed.includes(each.part) ? { ...each, branch: '', commit: openBase(run, repo).commit } : []),
  );
  return buildLayers({ ...run, shipping: { ...run.shipping, published } }, repo);
}

/**
 * A repository whose edits are all dropped loses its changelog's entry and counts as unchanged, so that nothing waits for
 * its merge. If that would leave no change at all, the commits stay, since the branches must still be emptied.
 */
export async function resetEmptied(run: Run<'change'>): Promise<void> {
  const isEntry = ({ repo, path }: FileRef) => findChangelog(run, getRepo(run, repo)) === path;
  const left = (await listChangedFiles(run)).filter((file) => !isEntry(file) || run.change.personal?.[fileKey(file)]);
  for (const { before, after } of listChanges(run).filter(
    ({ after }) => !left.some(({ repo }) => repo === after.repo),
  )) {
    await moveTo(run, left.length ? before : await commitFrom(after, before, makeStamp(run, 'Drop')));
    markLogged(run, after.repo, false);
  }
}
