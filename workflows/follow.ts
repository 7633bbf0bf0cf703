import { isCancellation, makeContinueAsNewFunc, upsertMemo, workflowInfo } from '@temporalio/workflow';
import { z } from 'zod';
import { REPAIR, type RunRef, type Step } from '../contracts/activities.js';
import { parse } from '../contracts/bad-input.js';
import { type Following, RETRYING } from '../contracts/follow.js';
import { addUsage, type Landing, NO_USAGE, type Usage, usageSince, type WaitingFor } from '../contracts/result.js';
import { runInput } from '../contracts/run.js';
import { act, advance } from './activities.js';
import { workOn } from './delegate.js';
import { endOn, findCause, isBadInput, isBug } from './failures.js';
import { listen, pause, recordApprovals } from './people.js';
import { matchOldHistory, show, trackProgress } from './progress.js';
import { buildRef, runRef, startRun, type TrackedRun } from './run.js';
import { gate } from './steps.js';
import { checkAll } from './verify.js';

const HISTORY_EVENTS = 1000;
/** With pauses that double up to a day, this is about three weeks. */
const MOST_FAULTS = 30;
const DAY_SECONDS = 86_400;

const count = z.number().min(0);

/** What one execution hands to the next. */
const carried = z
  .object({
    everySeconds: z.number().positive().default(60),
    faults: count.default(0),
    dropped: z
      .looseObject({ modelCalls: count, inputTokens: count, cachedTokens: count, outputTokens: count })
      .default({ ...NO_USAGE }),
  })
  .prefault({});

async function update(run: TrackedRun) {
  // A release calls for the generators, though no commit has changed.
  run.generatedOn = undefined;
  endOn(await gate(run));
  await workOn(run, REPAIR);
  await checkAll(run);
  endOn(await gate(run));
  return advance(run, act('Update the pull requests').updatePullRequests);
}

/** Follows a run's pull requests until each is merged or closed, however long that takes, or a person rejects a step. */
export async function followPullRequests(
  argument: RunRef,
  earlier?: { everySeconds: number; faults: number; dropped: Usage },
): Promise<Landing[]> {
  const ref = parse(runRef, argument, "The workflow's argument");
  let { everySeconds, faults, dropped }: NonNullable<typeof earlier> = parse(
    carried,
    earlier,
    "The workflow's second argument",
  );
  const run = startRun(runInput.parse({ workspace: ref.workspace, request: {}, unattended: true }), '', ref.id);
  run.last.checkpoint = ref.checkpoint;
  trackProgress(run);
  listen(run);
  let landings: Landing[] = [];
  let question: WaitingFor | undefined;
  const tell = ({ standing }: Pick<Following, 'standing'>) =>
    upsertMemo({ following: { runId: ref.id, workspace: ref.workspace, landings, standing } satisfies Following });

  while (workflowInfo().historyLength < HISTORY_EVENTS || run.approvals.length) {
    let before = run.last;
    let looked: Step | undefined;
    try {
      endOn(await recordApprovals(run));
      before = run.last;
      const look = await advance(run, act('Look at the pull requests').lookAtPullRequests, dropped);
      looked = look;
      run.plan = { ...look.plan, isSearchable: false };
      ({ everySeconds, landings, waitingFor: question } = look);
      tell(look);
      if (landings.every(({ state }) => state !== 'open')) return landings;
      if (look.hasWork) tell(await update(run));
      [faults, dropped] = [0, NO_USAGE];
      show(run, 'waiting for review and merge');
      matchOldHistory(run);
    } catch (error) {
      if (isCancellation(error) || isBug(error)) throw error;
      if (run.isRejected) return landings;
      if (
        faults >= MOST_FAULTS ||
        (isBadInput(error) && !landings.length && !workflowInfo().continuedFromExecutionRunId)
      )
        throw error;
      // A person may have pushed meanwhile, so a half-made update is dropped, and made again from the next look.
      if (looked) dropped = addUsage(dropped, usageSince(looked.usage, run.last.usage));
      run.last = before;
      faults++;
      show(run, `${RETRYING}: ${findCause(error)}`);
      matchOldHistory(run);
    }
    await pause(run, Math.min(everySeconds * 2 ** faults, DAY_SECONDS), question);
    if (workflowInfo().targetWorkerDeploymentVersionChanged && !run.approvals.length) break;
  }
  // Pull requests stay open for weeks, which is too long to keep the workers of a pinned version for.
  const initialVersioningBehavior = workflowInfo().targetWorkerDeploymentVersionChanged ? 'AUTO_UPGRADE' : undefined;
  return makeContinueAsNewFunc<typeof followPullRequests>({ initialVersioningBehavior })(buildRef(run), {
    everySeconds,
    faults,
    dropped,
  });
}
