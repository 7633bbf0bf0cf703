import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { BadInput } from '../contracts/bad-input.js';
import { BATCH_WORKFLOW, type BatchInput, type BatchProgress } from '../contracts/batch.js';
import { LIMITS } from '../contracts/limits.js';
import type { Request } from '../contracts/request.js';
import type { Result } from '../contracts/result.js';
import type { Progress } from '../contracts/run.js';
import { buildResult, fetchLastExecution, fetchOutcome, isOpen, queued } from './execution.js';
import { hashValue, runIdOf, type WrittenRequest } from './run-id.js';
import { fetchProgress } from './stalled.js';
import { findQueuedTime, hasPolledSince, noWorker } from './unavailable.js';

export interface BatchOptions {
  workspace: string;
  requests: WrittenRequest[];
  unattended?: boolean;
  dryRun?: boolean;
  memo?: Record<string, unknown>;
}

export interface StartedBatch {
  batchId: string;
  /** In the order of the requests. */
  runs: { id: string; request: WrittenRequest }[];
}

export interface BatchWaitOptions {
  /** Return early: once a worker has taken the batch, or when every run that is going waits for a person. */
  until?: 'taken' | 'waiting' | 'ended';
  /** Called with the progress of the runs that are going, at each look. */
  onProgress?: (active: Progress[]) => void;
}

/** The same requests again join the open batch. */
export async function startBatch(temporal: Client, taskQueue: string, options: BatchOptions): Promise<StartedBatch> {
  const { workspace, requests, unattended, dryRun, memo } = options;
  const runs = requests.map((request) => ({ id: runIdOf({ workspace, request, dryRun }), request }));
  if (runs.length > LIMITS.batchRows || Buffer.byteLength(JSON.stringify(runs)) > LIMITS.batchBytes) {
    throw new BadInput(
      `A batch holds at most ${LIMITS.batchRows} requests and ${LIMITS.batchBytes / 1024} KB. Split it.`,
    );
  }
  const batchId = `batch-${hashValue(runs.map(({ id }) => id))}`;
  await temporal.workflow.start(BATCH_WORKFLOW, {
    workflowId: batchId,
    taskQueue,
    args: [{ workspace, runs, unattended, dryRun } satisfies BatchInput],
    memo,
    staticSummary: `A batch of ${runs.length} requests`,
    staticDetails: 'Current Details has the report. It needs a worker: with none, see the Result on the Timeline tab.',
    workflowIdConflictPolicy: 'USE_EXISTING',
  });
  return { batchId, runs };
}

export async function waitForBatch(
  temporal: Client,
  { batchId, runs }: StartedBatch,
  { until = 'ended', onProgress }: BatchWaitOptions,
  workerSeconds: number,
): Promise<Result[]> {
  const patientUntil = Date.now() + workerSeconds * 1000;
  for (; ; await sleep(300)) {
    const execution = await fetchLastExecution(temporal, batchId);
    if (!execution) throw new BadInput(`There is no batch "${batchId}".`);
    const progress = execution.memo?.batch as BatchProgress | undefined;
    const since = progress ? undefined : findQueuedTime(execution);
    if (since !== undefined && Date.now() > patientUntil && !(await hasPolledSince(temporal, execution, since))) {
      throw noWorker(execution, `The batch ${batchId} stays queued until then.`);
    }
    const going = await Promise.all((progress?.active ?? []).map((id) => fetchLastExecution(temporal, id)));
    const active = await Promise.all(
      going.flatMap((each) => (each && isOpen(each) ? fetchProgress(temporal, each) : [])),
    );
    onProgress?.(active);
    const allWait = going.length > 0 && active.filter(({ waitingFor }) => waitingFor).length === going.length;
    const isEarly = progress && (until === 'taken' || (until === 'waiting' && allWait));
    if (execution.status.name === 'CONTINUED_AS_NEW' || (isOpen(execution) && !isEarly)) continue;

    const isDone = execution.status.name === 'COMPLETED';
    const status = !isOpen(execution) ? 'cancelled' : allWait ? 'waiting' : 'running';
    const results: Result[] = [];
    for (const [index, { id, request }] of runs.entries()) {
      const isQueued = !isDone && (!progress || progress.queued.includes(id) || index >= runs.length - progress.later);
      const run = isQueued ? undefined : await fetchLastExecution(temporal, id);
      const unstarted = { ...queued(id), template: request.template, status } as const;
      results.push(
        run
          ? (await fetchOutcome(temporal, run)).result
          : buildResult(unstarted, request as Request, `It has not started: ${batchId} has earlier runs to end first.`),
      );
    }
    return results;
  }
}
