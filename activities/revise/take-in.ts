/** Takes in what has happened to a run's branches since it published them, so that later work goes on top. */

import { BadInput } from '../../contracts/bad-input.js';
import { partKey } from '../../contracts/merge-order.js';
import { notePeoplesEdits } from '../corrections/commits.js';
import { moveBase } from '../follow/conflict.js';
import { listPulls } from '../follow/pulls.js';
import { isOpen } from '../ship/parts.js';
import { movePins } from '../ship/pins.js';
import { markGenerated, moveTo, openTree } from '../state/change.js';
import { warn } from '../state/evidence.js';
import { fetchRunCommit, makeStamp, openBase, openCommit, openRepository, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addOnTopFromNow, markLanded, type Published } from '../state/shipping.js';
import { findFork, holdsChange, isAncestor } from '../store/ancestry.js';
import { hasPeoplesCommits } from '../store/own-commits.js';
import { findCheckedOut } from '../store/push.js';
import { replayEdits } from '../store/replay.js';
import { type Branches, findTip, listBranches } from '../store/repository.js';
import { changedFiles, type Tree } from '../store/tree.js';
import { resetEmptied } from './on-top.js';

/** A part's newest commit. Where it had to make way for a checkout, a person may have gone on with either branch. */
async function findNewest(run: PinnedRun, branches: Branches, published: Published): Promise<string> {
  const { repo, branch, wanted, commit } = published;
  const source = openRepository(run, repo);
  const tip = (await findTip(source, branches, branch, run.ref.id)) ?? commit;
  const theirs = wanted && (await findTip(source, branches, wanted, run.ref.id));
  if (!theirs || (await isAncestor(source.dir, theirs, tip))) return tip;
  if (await isAncestor(source.dir, tip, theirs)) return theirs;
  throw new BadInput(
    `In ${repo}, ${wanted} and ${branch} each have commits that the other lacks. Merge ${branch} into ${wanted}, and try again.`,
  );
}

/** Makes in the change the edits that lead from one commit to another. */
async function applyEdits(run: Run<'change'>, from: Tree, to: Tree): Promise<string[]> {
  const change = openTree(run, from.repo);
  const { tree, conflicts } = await replayEdits(from, to, change, makeStamp(run, 'Take in the branch'));
  if ((await changedFiles(change, tree)).length) await moveTo(run, tree);
  return conflicts;
}

async function takeInRepo(run: Run, repo: string, parts: Published[]): Promise<void> {
  const source = openRepository(run, repo);
  const [before, oldBase] = [openTree(run, repo), openBase(run, repo)];
  const branches = await listBranches(source);
  const baseBranch = run.snapshot.bases[repo]?.branch ?? '';
  const baseTip = (await findTip(source, branches, baseBranch, run.ref.id)) ?? oldBase.commit;
  // Whoever has a branch checked out may commit to it next, which a replaced one would leave behind.
  const checkedOut = await findCheckedOut(source);
  if (parts.some(({ branch }) => checkedOut.includes(branch))) addOnTopFromNow(run);
  let [isByHand, isSetBack] = [false, false];
  for (const published of parts.toReversed()) {
    await fetchRunCommit(run, repo, published.commit);
    if (run.shipping.landed[partKey(published)]) continue;
    const tip = openCommit(run, repo, await findNewest(run, branches, published));
    const fork = await findFork(source.dir, baseTip, tip.commit);
    const since = fork && fork !== tip.commit ? openCommit(run, repo, fork) : oldBase;
    if ((await changedFiles(since, tip)).length && (await holdsChange(source.dir, baseTip, tip.commit))) {
      markLanded(run, published, { commit: baseTip });
      addOnTopFromNow(run);
    } else if (tip.commit !== published.commit) {
      const conflicts = await applyEdits(run, openCommit(run, repo, published.commit), tip);
      if (conflicts.length && published !== parts.at(-1)) {
        throw new BadInput(
          `In ${repo}, a commit on ${published.branch} conflicts with ${parts.at(-1)?.branch} in ${conflicts.join(', ')}. Merge the first into the second, and try again.`,
        );
      }
      if (conflicts.length)
        warn(run, `In ${repo}, a commit on the branch took the place of unpublished edits to ${conflicts.join(', ')}.`);
      // The change follows its branch to an older base too, unless it has since moved to a newer one by itself.
      const base = openBase(run, repo).commit;
      const stoodOn = await findFork(source.dir, baseTip, published.commit);
      if (fork && (stoodOn === base || (await isAncestor(source.dir, base, fork))))
        await moveBase(run, repo, { branch: baseBranch, commit: fork });
      isByHand ||= await hasPeoplesCommits(tip.dir, published.commit, tip.commit);
      isSetBack ||= !(await isAncestor(tip.dir, published.commit, tip.commit));
      published.commit = tip.commit;
      await run.store.keep(source, openBase(run, repo).commit, tip.commit);
      addOnTopFromNow(run);
    }
  }
  if (openTree(run, repo).commit === before.commit) return;
  if (isByHand || isSetBack) await notePeoplesEdits(run, before, oldBase, isByHand);
  markGenerated(run, { [repo]: openBase(run, repo).commit });
  await movePins(run, repo);
}

/** Whether the change is another than it was. */
export async function takeInBranches(run: Run): Promise<boolean> {
  const { commits } = run.change;
  const { earlier = [] } = run.shipping;
  const pulls = listPulls({ ...run, shipping: { ...run.shipping, published: earlier } });
  for (const { published, forge, number, followed } of pulls) {
    const { state, mergeCommit, head } = await forge.pullRequest(number);
    // The workflow that follows it measures a merge, and so must be the one to see it.
    if (state === 'merged')
      markLanded(run, published, run.shipping.landed[partKey(published)] ?? { commit: mergeCommit ?? head });
    else followed.landing.state = state;
    if (state === 'merged' || isOpen(run, published)) addOnTopFromNow(run);
  }
  for (const repo of new Set(earlier.map((each) => each.repo))) {
    const parts = earlier.filter((each) => each.repo === repo);
    await takeInRepo(run, repo, parts);
  }
  if (run.change.commits === commits) return false;
  await resetEmptied(run);
  return true;
}
