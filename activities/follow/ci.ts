import { type CheckResult, checkKey } from '../../contracts/result.js';
import { plainText } from '../checks/output.js';
import { forgetFailure, sendFailure, toCheckResult } from '../commands/results.js';
import type { CommitStatus } from '../forge/index.js';
import { ciRef } from '../ship/ci.js';
import { explainOldPackage } from '../ship/needs.js';
import { isWhole } from '../ship/waits.js';
import { recordCheck, warn } from '../state/evidence.js';
import { getRepo, openBase } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { maskSecrets } from '../text/secrets.js';
import { matchesWildcard } from '../workspace/wildcard.js';
import type { FollowedPull } from './pulls.js';

/** A matrix or a called workflow that is skipped reports once, under its bare name. */
const standsFor = (job: string, { name, state }: CommitStatus) =>
  matchesWildcard(job, name) || (state === 'skipped' && [' (', ' / '].some((more) => job.startsWith(name + more)));

const jobsCalled = (job: string, statuses: CommitStatus[]) => statuses.filter((status) => standsFor(job, status));

const listNames = (statuses: CommitStatus[], state: CommitStatus['state']) =>
  statuses
    .filter((each) => each.state === state)
    .map(({ name }) => name)
    .join(', ')
    .slice(0, 500);

/** Why jobs that have all ended, with no failure that counts, still show nothing of the commit. */
function whyWaived(jobs: CommitStatus[]): string | undefined {
  if (listNames(jobs, 'passed')) return undefined;
  return listNames(jobs, 'tolerated') ? 'It failed, which the forge allows.' : 'It was skipped.';
}

/** A misspelt job never reports, so the names of those that did are given. */
function whyPending(jobs: CommitStatus[], all: CommitStatus[]): string | undefined {
  if (jobs.length) return jobs.some(({ state }) => state === 'pending') ? 'It is running.' : undefined;
  return `No job of that name has reported. These have: ${all
    .map(({ name }) => name)
    .join(', ')
    .slice(0, 500)}.`;
}

/** Reads what CI says of a pull request's exact commit, and sends a new failure to its owner, with the log. */
export async function readCi(
  run: Run<'sites' | 'change' | 'evidence' | 'shipping'>,
  { published, forge, followed }: FollowedPull,
): Promise<void> {
  const { repo, commit } = published;
  const { ci } = getRepo(run, repo);
  const statuses = ci.length ? await forge.statuses(commit) : [];
  for (const job of statuses.length ? ci : []) {
    const ref = ciRef(published, job);
    const record = (result: Omit<CheckResult, 'repo' | 'name'>) => recordCheck(run, { ...ref, ...result }, commit);
    const earlier = run.evidence.checks.find((each) => checkKey(each) === checkKey(ref) && each.on === commit);
    const jobs = jobsCalled(job, statuses);
    // A failure stays on record while its job runs again, so that a pass then shows as flaky.
    const flaky = earlier?.flaky || (earlier?.outcome === 'failed' && !earlier.waived ? true : undefined);
    // A job is also skipped when one that it needs has failed, and no forge's status says which it needs.
    const skipped = listNames(jobs, 'skipped');
    const failed = [...jobs, ...(skipped ? statuses : [])].find(({ state }) => state === 'failed');
    const oldPackage = isWhole(run, published) ? explainOldPackage(run, repo, 'in CI') : undefined;
    const pending = oldPackage ?? (failed ? undefined : whyPending(skipped && flaky ? statuses : jobs, statuses));
    const waiver = failed || pending ? undefined : whyWaived(jobs);
    const isKnown = failed && !pending && earlier?.outcome === 'failed' && !earlier.waived;
    if (!isKnown || followed.landing.state !== 'open') forgetFailure(run, ref);
    if (isKnown) continue;
    if (pending) record({ outcome: 'not-run', pending, flaky });
    else if (waiver) {
      const outcome = listNames(jobs, 'tolerated') ? 'failed' : 'not-run';
      record({ outcome, pending: waiver, waived: true, flaky });
    } else if (!failed) {
      record({ outcome: 'passed', flaky });
      const tolerated = listNames(jobs, 'tolerated');
      if (tolerated) warn(run, `In ${repo}, ${tolerated} failed on ${commit.slice(0, 10)}, which the forge allows.`);
    } else {
      const log = maskSecrets(plainText(await failed.log()));
      const result = await toCheckResult(run, ref, { passed: false, timedOut: false, log, stdout: '' });
      const isOwn = jobs.includes(failed);
      if (!isOwn) result.excerpt = `${skipped} was skipped, and ${failed.name} failed.\n${result.excerpt}`;
      const onBase = await forge.statuses(openBase(run, repo).commit);
      const alreadyFailing = onBase.some(({ name, state }) => name === failed.name && state === 'failed');
      record({ ...result, ...(alreadyFailing && { alreadyFailing }) });
      // A job that is listed itself sends its own log.
      if (!isOwn && ci.some((other) => standsFor(other, failed))) continue;
      const repairs = followed.repairs[job] ?? 0;
      if (alreadyFailing || followed.landing.state !== 'open' || repairs >= run.snapshot.workspace.budget.repairs)
        continue;
      followed.repairs[job] = repairs + 1;
      await sendFailure(run, result, log);
    }
  }
}
