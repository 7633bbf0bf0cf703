import type { Client } from '@temporalio/client';
import { optionalTsToMs } from '@temporalio/common/lib/time';
import type { Execution } from './execution.js';

/** Temporal cannot be reached, or no worker serves the task queue. */
export class Unavailable extends Error {
  override readonly name = 'Unavailable';
}

export const noWorker = ({ taskQueue }: Execution, outcome: string) =>
  new Unavailable(
    `No worker is serving the task queue "${taskQueue}". Start one with \`fieldwork worker\`. ${outcome}`,
  );

/** When the execution's next step was put on the queue, if no worker has taken it. */
export function findQueuedTime({ raw: { pendingWorkflowTask: task } }: Execution): number | undefined {
  return task && !optionalTsToMs(task.startedTime) ? optionalTsToMs(task.scheduledTime) : undefined;
}

/** A stopped worker stays listed as a poller for minutes, so only a poll since `time` shows a live one. */
export async function hasPolledSince(temporal: Client, { taskQueue }: Execution, time: number): Promise<boolean> {
  const { pollers } = await temporal.workflowService.describeTaskQueue({
    namespace: temporal.options.namespace,
    taskQueue: { name: taskQueue },
  });
  return pollers.some((poller) => (optionalTsToMs(poller.lastAccessTime) ?? 0) > time);
}
