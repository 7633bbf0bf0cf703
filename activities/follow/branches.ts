import { notePeoplesEdits } from '../corrections/commits.js';
import type { PullRequest } from '../forge/index.js';
import { listPublished } from '../ship/parts.js';
import { movePins } from '../ship/pins.js';
import { markGenerated, moveTo, openTree } from '../state/change.js';
import {
  fetchRunCommit,
  getLiveRepo,
  makeStamp,
  openBase,
  openCommit,
  openRepository,
  type PinnedRun,
} from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { markConflicted } from '../state/shipping.js';
import { findFork, isAncestor, mergeCommits } from '../store/ancestry.js';
import { commitFrom } from '../store/commit.js';
import { hasPeoplesCommits } from '../store/own-commits.js';
import { findTip, listBranches, pinBase } from '../store/repository.js';
import { moveBase, redoOn } from './conflict.js';
import type { FollowedPull } from './pulls.js';

export type Seen = FollowedPull & { pull: PullRequest };

/** Takes in what has happened to a repository's branches: people's pushes, a part's merge, and a base that conflicts. */
export async function takeBranches(run: Run, repo: string, seen: Seen[]): Promise<void> {
  const open = seen.filter(({ pull }) => pull.state === 'open');
  const [lowest, highest] = [open[0], open.at(-1)];
  if (!lowest || !highest) return;
  const source = openRepository(run, repo);
  const branches = await listBranches(source);
  const isStacked = listPublished(run, repo).some(({ branch }) => branch === lowest.pull.base);
  const baseBranch = isStacked ? (run.snapshot.bases[repo]?.branch ?? '') : lowest.pull.base;
  const baseTip = await findTip(source, branches, baseBranch, run.ref.id);
  const tips: string[] = [];
  for (const { published } of open) tips.push((await findTip(source, branches, published.branch, run.ref.id)) ?? '');
  if (!baseTip || tips.includes('')) return;
  const leaveToPeople = (text: string) => highest.forge.reply(highest.number, text, text);

  const { commit: whole, conflicts } = await joined(run, repo, tips);
  markConflicted(run, repo, conflicts.length > 0);
  if (conflicts.length) {
    return leaveToPeople(
      `An earlier part conflicts with this one in ${conflicts.join(', ')}. Merge it into this branch.`,
    );
  }
  let base = openBase(run, repo).commit;
  const [before, oldBase] = [openTree(run, repo), openBase(run, repo)];
  if (open.some(({ published }, index) => published.commit !== tips[index])) {
    // People have pushed. Their tips are the change from now on, and whatever Fieldwork adds goes on top of them.
    await fetchRunCommit(run, repo, highest.published.commit);
    const isByHand = await hasPeoplesCommits(source.dir, highest.published.commit, whole);
    base = await findFork(source.dir, baseTip, whole);
    await moveBase(run, repo, { branch: baseBranch, commit: base });
    await moveTo(run, openCommit(run, repo, whole));
    for (const [index, { published }] of open.entries()) {
      published.commit = tips[index] ?? published.commit;
      await run.store.keep(source, base, published.commit);
    }
    markGenerated(run, { [repo]: whole });
    await notePeoplesEdits(run, before, oldBase, isByHand);
  }
  await moveBase(run, repo, { branch: await unstacked(run, repo, baseBranch, baseTip), commit: base });
  const hasLostPart = seen.some(({ pull }) => pull.state === 'merged');
  const inTheWay = baseTip === base ? [] : await redoOn(run, repo, whole, baseTip, hasLostPart);
  if (inTheWay.length) {
    await leaveToPeople(
      `${baseBranch} conflicts with people's edits to ${inTheWay.join(', ')}, so Fieldwork leaves the merge to them.`,
    );
  }
  if (openTree(run, repo).commit !== before.commit) await movePins(run, repo);
}

/** The last part's tip, with whatever has been pushed to the parts below it. */
async function joined(run: PinnedRun, repo: string, tips: string[]): Promise<{ commit: string; conflicts: string[] }> {
  const at = (commit: string) => openCommit(run, repo, commit);
  let whole = at(tips.at(-1) ?? '');
  for (const tip of tips.slice(0, -1)) {
    if (await isAncestor(whole.dir, tip, whole.commit)) continue;
    const { tree, conflicts } = await mergeCommits(whole.dir, whole.commit, tip);
    if (conflicts.length) return { commit: whole.commit, conflicts };
    whole = await commitFrom(whole, at(tree), { ...makeStamp(run, 'Merge an earlier part'), merges: tip });
  }
  return { commit: whole.commit, conflicts: [] };
}

/** A pull request that was stacked on another run's branch goes to the real base once that branch is merged. */
async function unstacked(run: PinnedRun, repo: string, branch: string, tip: string): Promise<string> {
  if (run.snapshot.stackedOn[repo] !== branch) return branch;
  const source = openRepository(run, repo);
  const real = await pinBase(source, getLiveRepo(run, repo)?.base, run.ref.id);
  return (await isAncestor(source.dir, tip, real.commit)) ? real.branch : branch;
}
