import { type CheckRef, REPAIR } from '../../contracts/activities.js';
import type { Command } from '../../contracts/command.js';
import { REST } from '../../contracts/merge-order.js';
import { type CheckResult, checkKey, isBlamed } from '../../contracts/result.js';
import { runCommand } from '../checks/index.js';
import { buildCommandContext, getCommand, type Subject } from '../commands/context.js';
import { describeFailures, forgetFailure, isCurrent, sendFailure, toCheckResult } from '../commands/results.js';
import { unlessWithheld } from '../gates/credentials.js';
import { isCi } from '../ship/ci.js';
import { explainOldPackage } from '../ship/needs.js';
import { buildLayers } from '../ship/parts.js';
import { getDecisions } from '../state/decisions.js';
import { dropChecks, recordCheck, recordEvidence, warn } from '../state/evidence.js';
import { type Commits, getRepo, listBaseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { isPending } from '../state/sites.js';
import { hash } from '../store/hash.js';

const execute = async (
  run: Run<'sites' | 'decisions' | 'change' | 'people' | 'shipping'>,
  command: Command,
  { repo }: CheckRef,
  commits?: Commits,
  subject?: Subject,
) => runCommand(await buildCommandContext(run, commits, subject), command, { repo: repo || undefined });

/** Runs a check on the whole change or, given `commits`, on a part of it. */
async function runCheck(run: Run, ref: CheckRef, commits?: Commits): Promise<void> {
  const earlier = run.evidence.checks.find((each) => checkKey(each) === checkKey(ref));
  if (earlier && isCurrent(run, earlier)) return;
  const command = getCommand(run, ref);
  const attempt = () => execute(run, command, ref, commits, commits && 'part');
  const first = await attempt();
  forgetFailure(run, ref);
  const result = await toCheckResult(run, ref, first);
  // No owner can mend what fails for want of a release, and a pass shows nothing of the new package.
  const pending = ref.repo && !commits ? explainOldPackage(run, ref.repo, 'here') : undefined;
  // A workspace's command, such as parity, judges the change itself: that it fails on the base excuses nothing.
  const failsOnBase = async () =>
    ref.repo !== '' && !(await execute(run, command, ref, listBaseCommits(run), 'base')).passed;
  if (first.passed || pending) recordCheck(run, { ...result, ...(pending && { pending }) });
  else if (earlier?.alreadyFailing || (await failsOnBase())) recordCheck(run, { ...result, alreadyFailing: true });
  else if (!first.timedOut && (await attempt()).passed) recordCheck(run, { ...result, outcome: 'passed', flaky: true });
  else {
    recordCheck(run, result);
    await sendFailure(run, result, first.log);
  }
}

/** Once the change is whole and passes, each earlier part must pass too, since it is merged by itself. */
export const check = unlessWithheld(async (run, ref: CheckRef) => {
  await runCheck(run, ref);
  const { parts = [] } = ref.repo && !run.template.report ? getRepo(run, ref.repo) : {};
  const isOwn = (each: CheckResult) => each.repo === ref.repo && each.name === ref.name;
  const report = () => describeFailures(run, run.evidence.checks.filter(isOwn));
  if (!parts.length) return report();
  const isReady =
    !run.sites.all.some((site) => isPending(site) && site.stage !== REPAIR) &&
    !run.evidence.checks.some((each) => isOwn(each) && !each.part && isBlamed(each));
  const layers = (isReady ? await buildLayers(run, ref.repo) : []).filter(
    ({ part, isWhole }) => !isWhole && (parts.find(({ name }) => name === part)?.checks?.includes(ref.name) ?? true),
  );
  const refs = layers.map(({ part = REST, tree }) => ({
    part,
    commits: { ...run.change.commits, [ref.repo]: tree.commit },
  }));
  const gone = run.evidence.checks.filter(
    (each) => isOwn(each) && each.part && !refs.some(({ part }) => part === each.part),
  );
  for (const each of gone) forgetFailure(run, each);
  dropChecks(run, (each) => gone.includes(each));
  for (const { part, commits } of refs) await runCheck(run, { ...ref, part }, commits);
  return report();
});

const PROOF = { repo: '', name: 'proof' };

/** The proof counts only if it fails on the base. It waits for the checks: after a failed build it tells nothing new. */
export const prove = unlessWithheld(async (run) => {
  const command = run.snapshot.workspace.proof as Command;
  const on = hash([run.change.commits, getDecisions(run).fields]);
  const report = () => describeFailures(run, run.evidence.proof ? [run.evidence.proof] : []);
  if (run.evidence.proof?.on === on) return report();
  forgetFailure(run, PROOF);
  recordEvidence(run, { proof: undefined });
  const hasOldPackage = run.snapshot.workspace.repos.some(({ name }) => explainOldPackage(run, name, 'here'));
  if (hasOldPackage || run.evidence.checks.some((each) => isBlamed(each) && !isCi(each))) return {};
  const after = await execute(run, command, PROOF);
  const result = await toCheckResult(run, PROOF, after);
  recordEvidence(run, { proof: { ...result, on } });
  if (!after.passed) await sendFailure(run, result, after.log);
  else if ((await execute(run, command, PROOF, listBaseCommits(run), 'base')).passed) {
    recordEvidence(run, { proof: { ...result, on, outcome: 'failed' } });
    warn(run, 'The proof passes on the base commits too, so it shows nothing. Make it look for the new value.');
  }
  return report();
});

export const watch = unlessWithheld(async (run, name: string) => {
  const ref = { repo: '', name };
  const result = await toCheckResult(run, ref, await execute(run, getCommand(run, ref), ref));
  recordCheck(run, result);
  if (result.outcome === 'passed') return {};
  recordEvidence(run, { breach: result.excerpt });
  const summary = `${name} reported a breach. The rollout gives the way back.`;
  return { ending: { status: 'needs-attention', summary }, ...describeFailures(run, [result]) };
});
