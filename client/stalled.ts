import type { Client } from '@temporalio/client';
import { optionalTsToMs } from '@temporalio/common/lib/time';
import { formatTime, type Outage, shortenCause } from '../contracts/outage.js';
import type { Progress } from '../contracts/run.js';
import { type Execution, fetchLastExecution, isOpen, readProgress } from './execution.js';

/** Temporal tries a failed workflow task again for ever, and records only the first failure. */
async function findFailedTask(temporal: Client, { workflowId, runId, raw }: Execution): Promise<Outage | undefined> {
  if ((raw.pendingWorkflowTask?.attempt ?? 0) < 2) return undefined;
  const { history } = await temporal.workflowService.getWorkflowExecutionHistoryReverse({
    namespace: temporal.options.namespace,
    execution: { workflowId, runId },
    maximumPageSize: 20,
  });
  const last = history?.events?.find(
    (event) => event.workflowTaskFailedEventAttributes ?? event.workflowTaskCompletedEventAttributes,
  );
  const failure = last?.workflowTaskFailedEventAttributes?.failure;
  // The server also fails a task, harmlessly, when a signal crosses it.
  if (!failure?.message || failure.serverFailureInfo || failure.resetWorkflowFailureInfo) return undefined;
  return {
    awaited: 'a mended worker',
    cause: shortenCause(`The workflow code failed: ${failure.message}`),
    since: formatTime(optionalTsToMs(last?.eventTime) ?? Date.now()),
  };
}

/** The bug that holds up an execution or one of its specialists. A workflow that cannot run cannot say so itself. */
export async function findStall(temporal: Client, execution: Execution): Promise<Outage | undefined> {
  if (!isOpen(execution)) return undefined;
  const children = (execution.raw.pendingChildren ?? []).map(({ workflowId }) =>
    fetchLastExecution(temporal, workflowId ?? ''),
  );
  const executions = [execution, ...(await Promise.all(children))];
  return (await Promise.all(executions.map((each) => each && findFailedTask(temporal, each)))).find(Boolean);
}

/** The memo, with a stall as its outage. */
export async function fetchProgress(temporal: Client, execution: Execution): Promise<Progress> {
  const outage = await findStall(temporal, execution);
  return { ...readProgress(execution), ...(outage && { outage }) };
}
