import { sleep } from '@temporalio/workflow';
import { type CheckRef, REPAIR, type StagePlan, type Step } from '../contracts/activities.js';
import { act, advance, command } from './activities.js';
import { isDue, workOn } from './delegate.js';
import { endOn } from './failures.js';
import { untilApproved } from './people.js';
import { matchOldHistory, show, writeBeforeWork } from './progress.js';
import type { TrackedRun } from './run.js';

const hasChanged = (run: TrackedRun) => Object.keys(run.last.commits).length > 0;

/** A gate may want approval before a command meets a model's code, or may end the run. */
const execute = async (run: TrackedRun, attempt: () => Promise<Step>) => endOn(await untilApproved(run, attempt));

export async function generate(run: TrackedRun): Promise<void> {
  if (!run.plan.generates || !hasChanged(run) || run.generatedOn === JSON.stringify(run.last.commits)) return;
  await execute(run, () => advance(run, command('Format, and run the generators').generate));
  run.generatedOn = JSON.stringify(run.last.commits);
}

export async function compile(run: TrackedRun): Promise<void> {
  if (run.plan.compiles) await execute(run, () => advance(run, command('Compile the SQL').compile));
}

async function runChecks(run: TrackedRun, checks: CheckRef[]): Promise<void> {
  for (const check of checks) {
    const name = [check.repo, check.name].filter(Boolean).join(': ');
    show(run, `checking ${name}`);
    matchOldHistory(run);
    await execute(run, () => advance(run, command(name).check, check));
  }
}

/** Sends what `examine` finds back to its owners, a bounded number of times. */
async function untilMended(run: TrackedRun, examine: () => Promise<void>): Promise<void> {
  for (let repairs = 0; hasChanged(run); repairs++) {
    await generate(run);
    await examine();
    if (!isDue(run, REPAIR) || repairs === run.plan.repairs) return;
    show(run, 'repairing');
    matchOldHistory(run);
    await workOn(run, REPAIR);
  }
}

export const checkStage = (run: TrackedRun, { checks }: StagePlan) => untilMended(run, () => runChecks(run, checks));

/** Compatibility, every check and the proof, on the commits as they now stand. */
export const checkAll = (run: TrackedRun) =>
  untilMended(run, async () => {
    await compile(run);
    await advance(run, act('Check the diff for compatibility').checkCompatibility);
    await runChecks(run, run.plan.finalChecks);
    if (!run.plan.proves) return;
    show(run, 'running the proof');
    matchOldHistory(run);
    await execute(run, () => advance(run, command('Run the proof').prove));
  });

/** A review in a fresh context, one round of repair, and the checks again if that changed anything. */
export async function review(run: TrackedRun): Promise<void> {
  if (run.plan.callSeconds === null || !hasChanged(run)) return;
  show(run, 'reviewing');
  matchOldHistory(run);
  const { commits } = await advance(run, act('Ask for a review').requestReview);
  await workOn(run, REPAIR, 'review');
  if (JSON.stringify(commits) !== JSON.stringify(run.last.commits)) await checkAll(run);
}

/** Runs a command on durable timers until its window ends or it reports a breach. */
export async function watch(run: TrackedRun, { name, everySeconds, windowSeconds }: NonNullable<StagePlan['watch']>) {
  const end = Date.now() + windowSeconds * 1000;
  for (;;) {
    show(run, `watching ${name} until ${new Date(end).toJSON()}`);
    matchOldHistory(run);
    const ending = await untilApproved(run, () => advance(run, command(`Run ${name}`).watch, name));
    if (ending || Date.now() >= end) return ending;
    writeBeforeWork(run);
    await sleep(Math.min(everySeconds * 1000, end - Date.now()), { summary: `Until ${name} runs again` });
  }
}
