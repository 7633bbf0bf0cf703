import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowFailedError } from '@temporalio/client';
import { ApplicationFailure, rootCause } from '@temporalio/common';
import { BadInput } from '../contracts/bad-input.js';
import { REVISE_WORKFLOW, type ReviseInput, toReviseId } from '../contracts/revision.js';
import { BAD_INPUT } from '../contracts/run.js';
import { isOpen } from './execution.js';
import { findQueuedTime, hasPolledSince, noWorker } from './unavailable.js';

/** Returns once the run is open again. A revision that no worker takes is withdrawn, so that none comes as a surprise. */
export async function startRevision(
  temporal: Client,
  input: ReviseInput,
  { taskQueue, memo, workerSeconds }: { taskQueue: string; memo?: Record<string, unknown>; workerSeconds: number },
): Promise<void> {
  const { runId } = input;
  const options = { workflowId: toReviseId(runId), taskQueue, args: [input], memo, staticSummary: `Revise ${runId}` };
  const handle = await temporal.workflow.start(REVISE_WORKFLOW, options).catch((error) => {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    throw new BadInput(`Another revision of ${runId} is under way. Revise it once that has ended.`);
  });
  const patientUntil = Date.now() + workerSeconds * 1000;
  for (let execution = await handle.describe(); isOpen(execution); execution = await handle.describe()) {
    const since = execution.historyLength <= 2 && Date.now() > patientUntil && findQueuedTime(execution);
    if (since && !(await hasPolledSince(temporal, execution, since))) {
      await handle.terminate('No worker took it.');
      throw noWorker(execution, 'Then try again.');
    }
    await sleep(100);
  }
  await handle.result().catch((error) => {
    if (!(error instanceof WorkflowFailedError)) throw error;
    const message = rootCause(error.cause) ?? error.message;
    const isRefused = error.cause instanceof ApplicationFailure && error.cause.type === BAD_INPUT;
    throw isRefused ? new BadInput(message) : new Error(`The run ${runId} was not revised: ${message}`);
  });
}
