import {
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  proxyActivities,
  workflowInfo,
} from '@temporalio/workflow';
import {
  CHECK_FAILED,
  type CommandActivities,
  type ModelActivities,
  type RunActivities,
  type RunRef,
  type Step,
} from '../contracts/activities.js';
import { OUTAGE } from '../contracts/outage.js';
import { nameQueues } from '../contracts/run.js';
import { waitOutOutages } from './outages.js';
import { showOutage, writeBeforeWork } from './progress.js';
import { buildRef, type TrackedRun } from './run.js';

/** Every activity heartbeats, so the work of a killed worker moves on after this long, not after its time limit. */
const HEARTBEAT = '5s';

/**
 * Work that was lost with its worker goes on at once, however often that happens. An activity that fails names its own
 * pause, which grows. An outage comes back to the workflow, which can show it and wait for longer.
 */
const common: ActivityOptions = {
  heartbeatTimeout: HEARTBEAT,
  retry: { initialInterval: '100ms', backoffCoefficient: 1, maximumAttempts: 10, nonRetryableErrorTypes: [OUTAGE] },
};

const queues = () => nameQueues(workflowInfo().taskQueue);

/** The activities, each time with the words that label the call in the web UI. */
export const act = (summary: string) =>
  proxyActivities<RunActivities>({ ...common, summary, startToCloseTimeout: '1h' });

/** A command's own time limit ends it well before this one does. */
export const command = (summary: string) =>
  proxyActivities<CommandActivities>({ ...common, summary, taskQueue: queues().checks, startToCloseTimeout: '24h' });

export const model = (summary: string, callSeconds: number) =>
  proxyActivities<ModelActivities>({
    ...common,
    summary,
    taskQueue: queues().model,
    startToCloseTimeout: (callSeconds + 60) * 1000,
  });

/** Every activity of a run goes through here, so that what was last shown is written first, and outages are waited out. */
export function perform<Out>(run: TrackedRun, activity: () => Promise<Out>): Promise<Out> {
  writeBeforeWork(run);
  return waitOutOutages(activity, {
    announce: (outage) => showOutage(run, run.id, outage),
    isStopping: () => run.isStopping,
  });
}

/** A check that fails is red on the timeline, and is a result like any other here. */
function recoverStep<Next>(error: unknown): Next {
  const cause = error instanceof ActivityFailure && error.cause;
  if (cause instanceof ApplicationFailure && cause.type === CHECK_FAILED) return cause.details?.[0] as Next;
  throw error;
}

/** Runs an activity on the current checkpoint, and moves the run to the one that it returns. */
export async function advance<Next extends Step, Args extends unknown[]>(
  run: TrackedRun,
  activity: (ref: RunRef, ...args: Args) => Promise<Next>,
  ...args: Args
): Promise<Next> {
  const next = await perform(run, () =>
    activity({ ...buildRef(run), takesFailedChecks: true }, ...args).catch(recoverStep<Next>),
  );
  run.last = next;
  return next;
}
