import type { Ending } from '../../contracts/activities.js';
import { describeBranches, type Result, type StandingBranch } from '../../contracts/result.js';
import type { EarlierExecution } from '../../contracts/run.js';
import { commentOnBranch } from '../reports/branch/index.js';
import { fitResult } from '../result/fit.js';
import { buildResult } from '../result/result.js';
import { listStanding } from '../ship/standing.js';
import { recordEvidence } from '../state/evidence.js';
import { type Run, saveRun } from '../state/run.js';
import { withGitSignal } from '../store/git.js';
import { warnOfUntaken } from './workspace-edits.js';

/** An ending waits no longer for a remote, which may be the very thing that ended the run. */
const LOOK_SECONDS = 15;

type ListEarlier = (runId: string) => Promise<EarlierExecution[]>;

/** Adds the branches that stand though this execution does not list them: it was reset, resumed or cut short. */
async function addOtherBranches(run: Run, result: Result, listEarlier: ListEarlier): Promise<Result> {
  const signal = AbortSignal.any([run.signal, AbortSignal.timeout(LOOK_SECONDS * 1000)]);
  const repos = run.snapshot.workspace.repos.map(({ name }) => name);
  const looks = await withGitSignal(signal, () =>
    Promise.allSettled(repos.map((repo) => listStanding(run, repo, run.ref.id))),
  );
  run.signal.throwIfAborted();
  const isSame = (one: StandingBranch) => (other: StandingBranch) =>
    one.repo === other.repo && one.branch === other.branch;
  const found = looks.flatMap((look) => (look.status === 'fulfilled' ? look.value : []));
  const standing = found.filter((each) => !run.shipping.published.some(isSame(each)));
  const unread = repos.filter((_, index) => looks[index]?.status === 'rejected');
  if (!standing.length && !unread.length) return result;

  const known = (await listEarlier(run.ref.id)).flatMap(({ progress }) => progress.branches ?? []);
  const otherBranches = standing.map((each) => ({
    ...each,
    pullRequest: known.filter(isSame(each)).find(({ pullRequest }) => pullRequest)?.pullRequest,
  }));
  const summary = [
    result.summary
      .replace('so nothing was published', 'so this execution published nothing')
      .replace(/(?<![.!?])$/, '.'),
    standing.length && `What the run pushed before still stands, unmerged: ${describeBranches(otherBranches)}.`,
    unread.length && `${unread.join(', ')} could not be read, and may have a branch of this run.`,
  ];
  return { ...result, summary: summary.filter(Boolean).join(' '), ...(standing.length > 0 && { otherBranches }) };
}

/** Ends a run. One that only reports an earlier execution keeps that one's ending. */
export async function conclude(
  run: Run,
  stagesReached: number,
  ending: Ending | undefined,
  listEarlier: ListEarlier,
): Promise<Result> {
  const { ended } = run.evidence;
  if (!ending || ending.status === 'succeeded') await commentOnBranch(run);
  if (!ended) warnOfUntaken(run);
  const own = await buildResult(run, ended?.stagesReached ?? stagesReached, ending);
  const hasStopped = ['blocked', 'cancelled', 'failed'].includes(own.status);
  const isShort = hasStopped || (own.status === 'needs-attention' && !run.shipping.published.length);
  const result = isShort && !run.template.report ? await addOtherBranches(run, own, listEarlier) : own;
  const { status, summary, seconds } = result as Result & Ending;
  recordEvidence(run, { ended: ended ?? { status, summary, stagesReached, seconds } });
  return fitResult({ ...result, checkpoint: await saveRun(run) });
}
