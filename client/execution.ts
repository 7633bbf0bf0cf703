import {
  ApplicationFailure,
  type Client,
  type WorkflowExecutionDescription,
  type WorkflowExecutionInfo,
  WorkflowFailedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { fromPayloadsAtIndex } from '@temporalio/common';
import { BadInput } from '../contracts/bad-input.js';
import { describeOutage, type Outage } from '../contracts/outage.js';
import type { Request } from '../contracts/request.js';
import { describeBranches, NO_USAGE, PUBLISHING_HAD_BEGUN, type Result, type Status } from '../contracts/result.js';
import { BAD_INPUT, type Progress, type RunInput } from '../contracts/run.js';
import { runIdOf, type WrittenRequest } from './run-id.js';

/** One execution of a run's workflow. A run that was resumed has several. All is read from the server alone. */
export type Execution = WorkflowExecutionDescription;

export const isOpen = (execution: Execution | WorkflowExecutionInfo) => execution.closeTime === undefined;

export const hasFailedToLoad = (execution: Execution | WorkflowExecutionInfo) =>
  execution.status.name === 'FAILED' && !readProgress(execution).checkpoint;

/** The executions of a run that has been started, newest first. The list may lag behind the newest. */
export async function listExecutions(temporal: Client, runId: string): Promise<WorkflowExecutionInfo[]> {
  const all: WorkflowExecutionInfo[] = [];
  for await (const each of temporal.workflow.list({ query: `WorkflowId = ${JSON.stringify(runId)}` })) all.push(each);
  return all.sort((a, b) => b.startTime.getTime() - a.startTime.getTime());
}

/** Another request that was started under a run's id, and refused, does not take the run's place. */
export async function fetchLastExecution(temporal: Client, runId: string): Promise<Execution | undefined> {
  const last = await fetchExecution(temporal, runId);
  if (!last || !hasFailedToLoad(last)) return last;
  const loaded = (await listExecutions(temporal, runId)).find((each) => !hasFailedToLoad(each) && !isOpen(each));
  const holder = loaded && (await fetchExecution(temporal, runId, loaded.runId));
  if (!holder) return last;
  const [refused, own] = await Promise.all([last, holder].map((each) => identifyRequest(temporal, each)));
  // A request whose own id this is must hear of its refusal, and not be given another's result.
  return refused === own || refused === runId ? last : holder;
}

/** The id that an execution's request would get from `start`. Any client may have sent anything. */
async function identifyRequest(temporal: Client, execution: Execution): Promise<string | undefined> {
  const { workspace, request, dryRun } = (await fetchInput(temporal, execution)) ?? {};
  return request && runIdOf({ workspace, request: request as WrittenRequest, dryRun });
}

async function fetchExecution(temporal: Client, runId: string, executionId?: string): Promise<Execution | undefined> {
  try {
    return await temporal.workflow.getHandle(runId, executionId).describe();
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}

/** How a run stands before a worker has taken it. */
export const queued = (runId: string): Progress => ({
  runId,
  workspace: '',
  template: '',
  title: '',
  entity: [],
  status: 'running',
  step: 'queued',
  stages: [],
  working: [],
  waitingFor: null,
  usage: NO_USAGE,
});

export function readProgress(execution: Execution | WorkflowExecutionInfo): Progress {
  const progress = (execution.memo?.progress as Progress | undefined) ?? queued(execution.workflowId);
  if (isOpen(execution)) return progress;
  // An execution that was terminated, or cancelled before it began, had no chance to write a last memo.
  const cutShort = progress.status === 'running' || progress.status === 'waiting';
  const ending: Status = execution.status.name === 'CANCELLED' ? 'cancelled' : 'failed';
  return { ...progress, status: cutShort ? ending : progress.status, working: [], waitingFor: null, outage: undefined };
}

export async function fetchInput(temporal: Client, { workflowId, runId }: Execution): Promise<RunInput> {
  const { history } = await temporal.workflowService.getWorkflowExecutionHistory({
    namespace: temporal.options.namespace,
    execution: { workflowId, runId },
    maximumPageSize: 1,
  });
  const { payloadCodecs, payloadConverter } = temporal.options.loadedDataConverter;
  let payloads = history?.events?.[0]?.workflowExecutionStartedEventAttributes?.input?.payloads ?? [];
  for (const codec of payloadCodecs.toReversed()) payloads = await codec.decode(payloads);
  return fromPayloadsAtIndex(payloadConverter, 0, payloads);
}

/** A result that holds only what the memo does. */
export function buildResult(progress: Progress, request: Request, summary: string): Result {
  const { runId, template, status, stages, waitingFor, usage, checkpoint, refusedSignal } = progress;
  return {
    runId,
    template,
    status,
    verified: false,
    summary,
    request,
    repos: [],
    patches: [],
    stages,
    sites: [],
    checks: [],
    proof: 'not-run',
    decisions: { fields: [], notes: [] },
    review: { outcome: 'not-run', findings: [] },
    rollout: [],
    outOfSight: [],
    reports: [],
    warnings: refusedSignal ? [refusedSignal] : [],
    approvals: [],
    lessons: [],
    waitingFor,
    usage,
    usageBySpecialist: {},
    versions: {},
    seconds: 0,
    checkpoint,
  };
}

async function buildResultSoFar(temporal: Client, execution: Execution, summary: string): Promise<Result> {
  const input = await fetchInput(temporal, execution);
  const seconds = ((execution.closeTime?.getTime() ?? Date.now()) - execution.startTime.getTime()) / 1000;
  return { ...buildResult(readProgress(execution), input?.request as Request, summary), seconds };
}

/** An execution that timed out or was terminated wrote no result, so the memos must tell of its branches. */
async function buildCutShort(temporal: Client, execution: Execution, cause: string): Promise<Result> {
  const memos = [execution, ...(await listExecutions(temporal, execution.workflowId))].map(readProgress);
  const otherBranches = memos
    .flatMap(({ branches = [] }) => branches)
    .filter(
      (one, index, all) => all.findIndex(({ repo, branch }) => repo === one.repo && branch === one.branch) === index,
    )
    .map(({ repo, branch, commit, pullRequest }) => ({ repo, branch, commit, pullRequest }));
  const remarks = [
    otherBranches.length && `It had published ${describeBranches(otherBranches)}, and an ending removes no branch.`,
    memos.some(({ isPublishing }) => isPublishing) && PUBLISHING_HAD_BEGUN,
  ].filter(Boolean);
  const summary = [remarks.length ? cause.replace(/(?<![.!?])$/, '.') : cause, ...remarks].join(' ');
  return {
    ...(await buildResultSoFar(temporal, execution, summary)),
    ...(otherBranches.length > 0 && { otherBranches }),
  };
}

/** The result of an execution, open or closed. `badInput` is set if its input was refused. `stall` is from `findStall`. */
export async function fetchOutcome(
  temporal: Client,
  execution: Execution,
  stall?: Outage,
): Promise<{ result: Result; badInput?: BadInput }> {
  if (isOpen(execution)) {
    const { waitingFor, step, outage: own } = readProgress(execution);
    const outage = stall ?? own;
    if (outage) return { result: { ...(await buildResultSoFar(temporal, execution, describeOutage(outage))), outage } };
    const summary = waitingFor ? `The run waits for ${waitingFor.kind}.` : `The run is going on: ${step}.`;
    return { result: await buildResultSoFar(temporal, execution, summary) };
  }
  try {
    return { result: await temporal.workflow.result(execution.workflowId, execution.runId) };
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    const { message } = error.cause ?? error;
    const failure = error.cause instanceof ApplicationFailure ? error.cause : undefined;
    if (failure?.type === BAD_INPUT) {
      return { result: await buildResultSoFar(temporal, execution, message), badInput: new BadInput(message) };
    }
    const summary = execution.status.name === 'TERMINATED' ? `The run was terminated: ${message}` : message;
    return {
      result: (failure?.details?.[0] as Result | undefined) ?? (await buildCutShort(temporal, execution, summary)),
    };
  }
}
