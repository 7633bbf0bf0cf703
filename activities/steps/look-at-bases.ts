/** What has become of the bases since a run pinned them. An unmoved one costs one listing, which the push uses too. */

import type { Ending } from '../../contracts/activities.js';
import { partKey } from '../../contracts/merge-order.js';
import { findBuiltOn } from '../revise/on-top.js';
import { listChanges, openTree } from '../state/change.js';
import { warnForNow } from '../state/evidence.js';
import { getLiveRepo, makeStamp, openBase, openCommit, openRepository, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { Published } from '../state/shipping.js';
import { findFork, holdsChange, isAncestor, mergeCommits } from '../store/ancestry.js';
import { commitFrom } from '../store/commit.js';
import { GitError } from '../store/git.js';
import { isByFieldwork, isOfRun, isRevision, readCommits } from '../store/own-commits.js';
import { type Base, type Branches, findTip, hasCommit, listBranches } from '../store/repository.js';
import { maskSecrets } from '../text/secrets.js';

/** Past this, a base that has only gained commits is left to the merge: a busy one would never let a run end. */
const MOST_CATCH_UPS = 2;
/** Past this, a run that would have to go back again publishes nothing. */
export const MOST_RETURNS = 5;

/** A base that the change is to be carried onto. */
export interface Move extends Base {
  repo: string;
  /** It lacks commits of the base that the change was made on. */
  isRewritten: boolean;
  /** The run's branches hold those commits and nothing of people's, so new ones take their place. */
  isReplaced: boolean;
  /** Where it left the real base, if it is another run's branch. */
  fork?: string;
}

const short = (commit: string) => commit.slice(0, 10);

/** Why a base cannot be taken in, and what a person can do. */
interface Obstacle {
  why: string;
  advice: string;
}

const stop = (why: string, advice: string): Obstacle => ({ why, advice });

/** The branch that the change belongs on now, which is another if the workspace names one or a stack has been merged. */
async function findBase(
  run: PinnedRun,
  repo: string,
  branches: Branches,
): Promise<Omit<Move, 'isRewritten' | 'isReplaced'> | Obstacle> {
  const source = openRepository(run, repo);
  const { bases, forks } = run.snapshot;
  const [pinned, fork, named] = [bases[repo] as Base, forks[repo], getLiveRepo(run, repo)?.base];
  async function read(branch: string | undefined) {
    const listed = branch && (branches.tips.get(branch) ?? branches.tracked.get(branch));
    const commit = listed === pinned.commit ? listed : branch && (await findTip(source, branches, branch, run.ref.id));
    return branch && commit ? { repo, branch, commit } : undefined;
  }
  const own = await read(pinned.branch);
  if (!fork) {
    const advice = 'Put it back, or name another as "base" in the workspace file, and resume the run.';
    return own ?? (await read(named)) ?? stop(`the base branch ${pinned.branch} is gone`, advice);
  }
  const real = await read(named ?? branches.defaultBranch);
  if (!real) return stop(`the base branch under ${pinned.branch} is gone`, 'Put it back, and resume the run.');
  if (!own) {
    if (await holdsChange(source.dir, real.commit, pinned.commit)) return real;
    const why = `${pinned.branch}, on which this run is stacked, is gone and ${real.branch} lacks its change`;
    return stop(why, 'Put it back and resume the run, or start the request again by itself.');
  }
  if (real.commit === fork && own.commit === pinned.commit) return { ...own, fork };
  const shared = await findFork(source.dir, real.commit, own.commit);
  const isDropped = !(await isAncestor(source.dir, fork, real.commit));
  if (!isDropped || !(await isAncestor(source.dir, fork, own.commit))) return { ...own, fork: shared || real.commit };
  const why = `${pinned.branch}, on which this run is stacked, has commits that were dropped from ${real.branch}`;
  return stop(why, "Resume that branch's run, and then this one.");
}

/** Merges the change alone into a commit's files: put on the old base, they bring back nothing that they have dropped. */
export async function mergeOnto(run: Run<'change'>, repo: string, commit: string) {
  const before = openBase(run, repo);
  const rebuilt = await commitFrom(before, openCommit(run, repo, commit), makeStamp(run, 'The base as it is now'));
  return mergeCommits(before.dir, rebuilt.commit, openTree(run, repo).commit);
}

/** Whether branches have nothing above a base but what the run first published. */
async function isUntouched(run: PinnedRun, dir: string, base: string, branches: Published[]): Promise<boolean> {
  const commits = await readCommits(dir, [base, ...branches.map(({ commit }) => commit), `^${base}`]);
  return commits.every((each) => isByFieldwork(each) && isOfRun(each, run.ref.id) && !isRevision(each));
}

async function lookAtBase(run: Run, repo: string, branches: Branches, returns: number, isChanged: boolean) {
  const source = openRepository(run, repo);
  const pinned = run.snapshot.bases[repo] as Base;
  const now = await findBase(run, repo, branches);
  if ('why' in now) return now;
  if (now.commit === pinned.commit && now.branch === pinned.branch) return undefined;
  const rewritten = `${now.branch} no longer has ${short(pinned.commit)}, on which the change was made`;
  if (!(await hasCommit(source, pinned.commit)))
    return stop(`${rewritten}, and git has deleted it`, 'Start the request again.');
  const isRewritten = !(await isAncestor(source.dir, pinned.commit, now.commit));
  const earlier = (run.shipping.earlier ?? []).filter((each) => each.repo === repo);
  const hasLanded = earlier.some((each) => run.shipping.landed[partKey(each)]);
  // The run's own merge has moved it.
  if (!isRewritten && hasLanded) return undefined;
  const isReplaced = isRewritten && !hasLanded && (await isUntouched(run, source.dir, pinned.commit, earlier));
  const builtOn = isReplaced ? [] : earlier.filter((each) => findBuiltOn(run, each));
  for (const { branch, commit } of isRewritten ? builtOn : []) {
    if (!(await isAncestor(source.dir, pinned.commit, commit))) continue;
    const why = `${rewritten}, and ${branch}, which people have had a hand in, still holds that`;
    return stop(why, `Rebase it with "git rebase --onto ${now.branch} ${short(pinned.commit)}", and resume the run.`);
  }
  const { conflicts } = await mergeOnto(run, repo, now.commit);
  // A file that conflicts is edited anew, which would undo what people have done to it.
  const isInPeoplesWay = conflicts.some(
    (path) => builtOn.length > 0 || run.change.dropped?.some((drop) => drop.repo === repo && drop.path === path),
  );
  const conflict = conflicts.length ? ` The two conflict in ${conflicts.join(', ')}.` : '';
  if (isRewritten && isInPeoplesWay)
    return stop(`${rewritten}, and people have revised the change`, `Start the request again.${conflict}`);
  const isDue = isRewritten || now.branch !== pinned.branch;
  // An unchanged repository sends the run back only for what bears on the request.
  if (returns < (isDue || !isChanged ? MOST_RETURNS : MOST_CATCH_UPS) && !isInPeoplesWay)
    return { ...now, isRewritten, isReplaced };
  if (isDue && !isInPeoplesWay)
    return stop(`${now.branch} was rewritten again after the last check`, 'Resume the run once it has settled.');
  const why = isInPeoplesWay ? 'people have revised it' : 'the base keeps moving';
  warnForNow(
    run,
    `In ${repo}, ${now.branch} is at ${short(now.commit)}, but the change was checked on ${short(pinned.commit)}, and stays there since ${why}.${conflict}`,
  );
  return undefined;
}

/**
 * Looks at every base, since one that the run has not changed may have gained a place that needs the change, or stands
 * in its way. `returns` is how often the run has gone back from publishing already.
 */
export async function lookAtBases(
  run: Run,
  returns: number,
): Promise<{ listings: Map<string, Branches>; moves: Move[]; ending?: Ending }> {
  const changed = listChanges(run).map(({ after }) => after.repo);
  const repos = run.snapshot.workspace.repos.map(({ name }) => name);
  const excuse = (repo: string) => (error: unknown) => {
    if (changed.includes(repo) || !(error instanceof GitError)) throw error;
    return stop(`the base cannot be read (${maskSecrets(error.message).split('\n')[0]})`, '');
  };
  const listed = await Promise.all(
    repos.map(async (repo) => [repo, await listBranches(openRepository(run, repo)).catch(excuse(repo))] as const),
  );
  const [listings, moves] = [new Map<string, Branches>(), [] as Move[]];
  for (const [repo, branches] of listed) {
    const isChanged = changed.includes(repo);
    if (!('why' in branches)) listings.set(repo, branches);
    const outcome =
      'why' in branches ? branches : await lookAtBase(run, repo, branches, returns, isChanged).catch(excuse(repo));
    if (!outcome) continue;
    if (!('why' in outcome)) moves.push(outcome);
    else if (isChanged) {
      const summary = `In ${repo}, ${outcome.why}, so nothing was published. ${outcome.advice}`;
      return { listings, moves: [], ending: { status: 'failed', summary } };
    } else {
      const searched = short(openBase(run, repo).commit);
      warnForNow(
        run,
        `In ${repo}, ${outcome.why}, so nothing after ${searched} was searched. The run changes nothing there.`,
      );
    }
  }
  return { listings, moves };
}
