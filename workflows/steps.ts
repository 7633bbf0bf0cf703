import { CancellationScope } from '@temporalio/workflow';
import { type Ending, REPAIR } from '../contracts/activities.js';
import type { TemplateSource } from '../contracts/template.js';
import { act, advance, perform } from './activities.js';
import { workOn } from './delegate.js';
import { ask, seekApproval, untilApproved } from './people.js';
import { matchOldHistory, show } from './progress.js';
import { buildRef, type TrackedRun } from './run.js';
import { BUILT_IN_NAMES } from './templates/index.js';
import { checkAll, checkStage, compile, generate, review, watch } from './verify.js';

/** A step returns an ending when the run can go no further. */
type Outcome = Promise<Ending | undefined>;

export async function load(run: TrackedRun, template: TemplateSource | undefined): Outcome {
  show(run, 'loading');
  matchOldHistory(run);
  const input = { ...buildRef(run), ...run.input, template, builtIn: BUILT_IN_NAMES };
  const { plan, ...step } = await perform(run, () => act('Pin the bases, workspace and knowledge').load(input));
  Object.assign(run, { plan, last: step });
  return step.ending;
}

export async function lookForTarget(run: TrackedRun): Outcome {
  show(run, 'searching');
  matchOldHistory(run);
  await compile(run);
  return (await advance(run, act('Search: is it there already?').lookForTarget)).ending;
}

export async function collect(run: TrackedRun): Outcome {
  if (!run.last.waitingFor) return undefined;
  show(run, 'collecting inputs');
  matchOldHistory(run);
  while (run.last.waitingFor) await advance(run, act('Take the answers').collect, await ask(run, run.last.waitingFor));
  return lookForTarget(run);
}

export async function discover(run: TrackedRun): Outcome {
  return (await advance(run, act('Settle sites, owners and decisions').discover)).ending;
}

export function gate(run: TrackedRun): Outcome {
  show(run, 'reading the gates');
  matchOldHistory(run);
  return untilApproved(run, () => advance(run, act('Read the gates').readGates, { dryRun: run.input.dryRun }));
}

export async function delegate(run: TrackedRun): Outcome {
  for (const [index, stage] of run.plan.stages.entries()) {
    Object.assign(run, { reached: index + 1, inStage: true });
    show(run, stage.name);
    matchOldHistory(run);
    await workOn(run, index);
    await (stage.checks.length ? checkStage(run, stage) : generate(run));
    run.inStage = false;
    if (!stage.approval) continue;
    await advance(run, act(`${stage.name}: put it up for approval`).showPlan, index);
    const ending = await seekApproval(run);
    if (ending) return ending;
  }
  return undefined;
}

async function publish(run: TrackedRun, returns: number) {
  show(run, 'publishing');
  matchOldHistory(run);
  // A cancel waits for this, so that the result names every branch and pull request that there is. It does not
  // wait for an outage to end.
  run.isPublishing = true;
  const outcome = await CancellationScope.nonCancellable(async () => {
    const step = await advance(run, act('Publish the branches').publish, returns);
    if (run.plan.proposes && !step.isOvertaken && step.ending?.status !== 'failed')
      await advance(run, act('Open the pull requests').openPullRequests);
    return step;
  });
  run.isPublishing = false;
  return outcome;
}

/** `returns` is how often the run has come back here, since something changed under it before it could publish. */
export async function handleResult(run: TrackedRun, returns = 0): Outcome {
  if (!run.plan.changesCode) return undefined;
  await checkAll(run);
  await review(run);
  if (!Object.keys(run.last.commits).length) return undefined;
  const refusal = await gate(run);
  if (refusal) return refusal;
  let { ending, isOvertaken, plan } = await publish(run, returns);
  if (isOvertaken && !ending) {
    run.plan = { ...run.plan, ...plan, tokenLimit: run.plan.tokenLimit };
    show(run, 'catching up');
    await workOn(run, REPAIR, 'catching up');
    return handleResult(run, returns + 1);
  }
  for (const stage of run.plan.stages) if (stage.watch) ending ??= await watch(run, stage.watch);
  return ending;
}
