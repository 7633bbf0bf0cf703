import { ApplicationFailure, Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import type { RunActivities, RunRef } from '../contracts/activities.js';
import { outlineRun } from '../contracts/batch.js';
import { FOLLOW_WORKFLOW, toFollowId } from '../contracts/follow.js';
import { toPruningId } from '../contracts/pruning.js';
import type { Result } from '../contracts/result.js';
import type { EarlierExecution, Progress } from '../contracts/run.js';
import type { Settings } from '../contracts/settings.js';

const workflows = () => Context.current().client.workflow;

/**
 * A reset leaves the old execution's children running. The new one waits for those that were started before the point
 * of the reset. The others must not go on spending.
 */
export async function stopIfOrphaned(parent: { workflowId: string; runId: string } | undefined): Promise<void> {
  if (!parent) return;
  const { status, raw } = await workflows().getHandle(parent.workflowId).describe();
  const ownId = Context.current().info.workflowExecution?.workflowId;
  const isAwaited = status.name === 'RUNNING' && raw.pendingChildren?.some(({ workflowId }) => workflowId === ownId);
  if (!isAwaited) throw ApplicationFailure.nonRetryable('Its run has ended, or was reset to before it started.');
}

/** It takes the place of one that followed an earlier execution of the run. */
export async function startFollowing(ref: RunRef, { taskQueue, model }: Settings): Promise<void> {
  await workflows().start(FOLLOW_WORKFLOW, {
    workflowId: toFollowId(ref.id),
    taskQueue,
    args: [ref],
    memo: model && { model: model.name },
    staticSummary: `The pull requests of ${ref.id}`,
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  });
}

/** `prune` may have judged the run's last execution just before this one began. It frees nothing once it sees this one. */
export async function waitWhilePruned(runId: string): Promise<void> {
  while ((await lookUpRun(toPruningId(runId))).isOpen) await Context.current().sleep(200);
}

/** The function keeps the activity's client, so it may be called from anywhere. */
export function bindIsOpen(): (workflowId: string) => Promise<boolean | undefined> {
  const context = Context.current();
  return (workflowId) =>
    context.client.workflow
      .getHandle(workflowId)
      .describe()
      .then(
        ({ status }) => status.name === 'RUNNING',
        (error) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error)),
      );
}

export const lookUpRun: RunActivities['lookUpRun'] = async (id) => {
  const handle = workflows().getHandle(id);
  try {
    const { status, memo } = await handle.describe();
    const result = status.name === 'COMPLETED' ? ((await handle.result()) as Result) : undefined;
    return {
      isOpen: status.name === 'RUNNING',
      checkpoint: (memo?.progress as Progress | undefined)?.checkpoint,
      repos: result?.repos ?? [],
      outline: result && outlineRun(result),
    };
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return { isOpen: false, repos: [] };
    throw error;
  }
};

/** Of a run that is started again and again, only the newest executions are of interest. */
const MOST_EARLIER = 50;

/** Newest first. */
export async function listEarlierExecutions(id: string): Promise<EarlierExecution[]> {
  const own = Context.current().info.workflowExecution?.runId;
  const query = `WorkflowId IN ('${id}', '${toFollowId(id)}')`;
  const found: (EarlierExecution & { startedAt: number })[] = [];
  for await (const { workflowId, runId, memo, startTime, closeTime } of workflows().list({ query })) {
    const [isFollower, progress] = [workflowId !== id, memo?.progress as Progress | undefined];
    if (runId === own || !progress || (isFollower && closeTime)) continue;
    if (found.push({ isFollower, progress, startedAt: startTime.getTime() }) === MOST_EARLIER) break;
  }
  return found.sort((a, b) => b.startedAt - a.startedAt);
}
