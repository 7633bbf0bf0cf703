import { type CheckResult, checkKey } from '../../contracts/result.js';
import type { Repo } from '../../contracts/workspace.js';
import { runWriter } from '../checks/index.js';
import { buildCommandContext } from '../commands/context.js';
import { changedSince, commitWrites, runGenerators } from '../commands/generators.js';
import { describeFailures, forgetFailure, sendFailure, toCheckResult } from '../commands/results.js';
import { keepDropped } from '../corrections/drops.js';
import { unlessWithheld } from '../gates/credentials.js';
import { settleNumbers } from '../neighbours/index.js';
import { whyLocked } from '../owners/send.js';
import { addToChangelog } from '../ship/changelog.js';
import { lookForReleases } from '../ship/releases.js';
import { markGenerated, resetTo } from '../state/change.js';
import { dropChecks, recordCheck, warn } from '../state/evidence.js';
import { listBaseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { raisePins } from './raise-pins.js';

async function format(run: Run, repo: Repo): Promise<void> {
  const { commits, generated } = run.change;
  const paths = (await changedSince(run, repo.name, generated, commits))
    .filter(({ path, status }) => status !== 'deleted' && !whyLocked(run, { repo: repo.name, path }))
    .map(({ path }) => path);
  if (!repo.format || !paths.length) return;
  const args = paths.map((path) => (path.startsWith('-') ? `./${path}` : path));
  const keep = (path: string) => paths.includes(path);
  const written = await commitWrites(run, commits, { repo: repo.name, args }, repo.format, keep);
  resetTo(run, written.commits);
  if (!written.done.passed)
    warn(run, `The format command of ${repo.name} failed, so some changed files may not be formatted.`);
}

/** Writes all that no specialist does: pins, changelogs, formatting and generated files. A failure counts as a check's. */
export const generate = unlessWithheld(async (run) => {
  await settleNumbers(run);
  await lookForReleases(run);
  await raisePins(run);
  const { commits: before } = run.change;
  const failures: CheckResult[] = [];
  for (const repo of run.snapshot.workspace.repos) {
    await format(run, repo);
    const { runs } = await runGenerators(run, repo, run.change.commits, (commits) => resetTo(run, commits));
    for (const { command, name, done } of runs) {
      const ref = { repo: repo.name, name };
      forgetFailure(run, ref);
      dropChecks(run, (each) => checkKey(each) === checkKey(ref));
      if (done.passed) continue;
      const result = await toCheckResult(run, ref, done);
      const onBase = await runWriter(await buildCommandContext(run, listBaseCommits(run), 'base'), command, {
        repo: repo.name,
      });
      const failure = onBase.passed ? result : { ...result, alreadyFailing: true };
      recordCheck(run, failure);
      failures.push(failure);
      if (onBase.passed) await sendFailure(run, result, done.log);
    }
    if ((await changedSince(run, repo.name, listBaseCommits(run), run.change.commits)).length)
      await addToChangelog(run, repo);
  }
  await keepDropped(run, before);
  markGenerated(run, run.change.commits);
  return describeFailures(run, failures);
});
