import type { Client } from '@temporalio/client';
import pLimit from 'p-limit';
import { fetchInput, fetchLastExecution, fetchOutcome } from '../../client/execution.js';
import type { Fieldwork } from '../../client.js';
import { type Following, toFollowId } from '../../contracts/follow.js';
import { countTokens, type Landing, type Result, type Usage } from '../../contracts/result.js';
import type { Progress } from '../../contracts/run.js';

const RUNS_AT_ONCE = 8;

/** One run, over all its executions. Times are milliseconds since the epoch. */
export interface RunRecord {
  /** That of its newest execution. */
  result: Result;
  requestedAt: number;
  /** The end of the first execution that published. */
  publishedAt?: number;
  landings: Landing[];
  /** With what was spent on its pull requests. */
  usage: Usage;
}

/** The ids of the executions of each of the runs. */
async function listExecutions(temporal: Client, runIds: string[]): Promise<Map<string, string[]>> {
  const executions = new Map(runIds.map((runId): [string, string[]] => [runId, []]));
  for await (const { workflowId, runId } of temporal.workflow.list()) executions.get(workflowId)?.push(runId);
  return executions;
}

async function fetchRecord(temporal: Client, runId: string, executionIds: string[]): Promise<RunRecord | undefined> {
  const described = await Promise.all(executionIds.map((id) => temporal.workflow.getHandle(runId, id).describe()));
  const executions = described.sort((a, b) => a.startTime.getTime() - b.startTime.getTime());
  const [first] = executions;
  if (!first || (await fetchInput(temporal, first))?.dryRun) return undefined;
  const outcomes = await Promise.all(executions.map((execution) => fetchOutcome(temporal, execution)));
  const newest = outcomes.findLast(({ badInput }) => !badInput);
  if (!newest) return undefined;
  const { memo } = (await fetchLastExecution(temporal, toFollowId(runId))) ?? {};
  const { usage = newest.result.usage } = (memo?.progress as Progress | undefined) ?? {};
  return {
    result: newest.result,
    requestedAt: first.startTime.getTime(),
    publishedAt: executions[outcomes.findIndex(({ result }) => result.repos.length > 0)]?.closeTime?.getTime(),
    landings: (memo?.following as Following | undefined)?.landings ?? [],
    usage: countTokens(usage) > countTokens(newest.result.usage) ? usage : newest.result.usage,
  };
}

/** Every run that the server still has, less dry runs and requests that were refused as bad input. */
export async function gather(fieldwork: Fieldwork, workspace: string | undefined): Promise<RunRecord[]> {
  const { temporal } = fieldwork;
  const runIds = (await fieldwork.list({ workspace })).map(({ runId }) => runId);
  const executions = await listExecutions(temporal, runIds);
  const limit = pLimit(RUNS_AT_ONCE);
  const records = await Promise.all([...executions].map(([runId, ids]) => limit(fetchRecord, temporal, runId, ids)));
  return records.filter((record) => record !== undefined);
}
