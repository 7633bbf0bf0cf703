import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  type Client,
  type Connection,
  WorkflowExecutionAlreadyStartedError,
  WorkflowUpdateFailedError,
  WorkflowUpdateRPCTimeoutOrCancelledError,
} from '@temporalio/client';
import { BadInput, parse } from '../contracts/bad-input.js';
import { toFollowId } from '../contracts/follow.js';
import { PAGE_NOTE } from '../contracts/report.js';
import type { CheckLog, Result, WaitingFor } from '../contracts/result.js';
import { type Revision, reviseInput } from '../contracts/revision.js';
import {
  type Answers,
  type Note,
  type Progress,
  type RunInput,
  type Verdict,
  WORKSPACE_TEMPLATE,
} from '../contracts/run.js';
import { prose } from '../workflows/markdown.js';
import { getWorkflowType, TEMPLATES } from '../workflows/templates/index.js';
import { type BatchOptions, type BatchWaitOptions, type StartedBatch, startBatch, waitForBatch } from './batch.js';
import {
  type Execution,
  fetchInput,
  fetchLastExecution,
  fetchOutcome,
  hasFailedToLoad,
  isOpen,
  queued,
  readProgress,
} from './execution.js';
import { applyFollowing, hasMovedOn } from './following.js';
import { startRevision } from './revise.js';
import { describeRequest, type RunIdentity, runIdOf, type WrittenRequest } from './run-id.js';
import { fetchProgress, findStall } from './stalled.js';
import { findQueuedTime, hasPolledSince, noWorker } from './unavailable.js';

interface ExecutionOptions {
  /** Nobody is there: specialists assume rather than ask, and a missing input is an error. */
  unattended?: boolean;
  /** Added to the workflow's memo, for your own tools. */
  memo?: Record<string, unknown>;
}

export interface StartOptions extends RunIdentity, ExecutionOptions {}

export interface Started {
  runId: string;
  /** The run was there already, and nothing was started. */
  joined: boolean;
}

export interface WaitOptions {
  /** Return early: once a worker has taken the run, or when it waits for a person. By default, at its end. */
  until?: 'taken' | 'waiting' | 'ended';
  /** Called whenever the run's progress changes. */
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

export interface LogOptions {
  /** A check's `repo/name`, its name alone, a repository, or `proof`. By default those that fail or, if none does, all. */
  check?: string;
  /** Logs are in the workspace's store, and not in Temporal. By default `./fieldwork.yaml`. */
  workspaceFile?: string;
}

export type ListedRun = Progress & { startedAt: Date; endedAt: Date | undefined };

/** Without a digest, a reply is to whatever the run waits for now. Pass the one that the person was shown. */
type Reply<Argument> = Omit<Argument, 'digest'> & { digest?: string };

const QUIET_MILLISECONDS = 5000;

/** A run that has just moved is looked at again soon; one in a long call or build, seldom. */
const choosePause = (quietMilliseconds: number) => Math.min(2000, 100 + quietMilliseconds / 5);

/** Starts and steers runs. `progress`, `status` and `list` need no worker. */
export class Fieldwork {
  constructor(
    readonly temporal: Client,
    private readonly taskQueue: string,
    private readonly workerSeconds: number,
    private readonly ownConnection?: Connection,
  ) {}

  /** Starts a run, or joins the open one for the same request. An unchanged success is reported, not made again. */
  async start(options: StartOptions): Promise<Started> {
    const { workspace, request, unattended, dryRun, key, memo } = options;
    const runId = runIdOf(options);
    const last = await fetchLastExecution(this.temporal, runId);
    const holder = last && readProgress(last).workspace;
    if (holder && holder !== workspace)
      throw new BadInput(`key: "${key}" names a run of the workspace ${holder}. Use another.`);
    if (last && (isOpen(last) || key !== undefined)) return { runId, joined: true };
    const ended = last && (await fetchOutcome(this.temporal, last)).result;
    if (ended && (await hasMovedOn(this.temporal, ended))) return { runId, joined: true };
    const previous = ended?.checkpoint;
    return this.#execute(runId, { workspace, request, unattended, dryRun, previous }, memo, key !== undefined);
  }

  /** Goes on from where a run stopped, keeping its finished stages and people's commits. An open run is joined. */
  async resume(runId: string, { unattended, memo }: ExecutionOptions = {}): Promise<Started> {
    const last = await this.#find(runId);
    if (isOpen(last)) return { runId, joined: true };
    const [input, { result }] = await Promise.all([fetchInput(this.temporal, last), fetchOutcome(this.temporal, last)]);
    // A resume that failed to load has no checkpoint of its own, and must not cost the one that it began from.
    const previous = result.checkpoint ?? (input.resume ? input.previous : undefined);
    const again = { ...input, unattended: unattended ?? input.unattended, previous, resume: previous !== undefined };
    return this.#execute(runId, again, memo, false);
  }

  /** Opens a run that has ended again, with what a person wants otherwise. One that is refused changes nothing. */
  async revise(runId: string, revision: Revision, { unattended, memo }: ExecutionOptions = {}): Promise<Started> {
    const input = parse(reviseInput, { ...revision, runId, unattended }, 'The revision');
    await this.#find(runId);
    await startRevision(this.temporal, input, { taskQueue: this.taskQueue, workerSeconds: this.workerSeconds, memo });
    return { runId, joined: false };
  }

  /** The run's result. Throws `BadInput` if the request was refused, and `Unavailable` if no worker takes it. */
  async wait(runId: string, { until = 'ended', onProgress, signal }: WaitOptions = {}): Promise<Result> {
    const patientUntil = Date.now() + this.workerSeconds * 1000;
    let shown: Progress | undefined;
    let movedAt = Date.now();
    // Once a worker has been seen, its loss is waited out: the run goes on when another comes.
    let taken = false;
    for (;;) {
      const execution = await this.#find(runId);
      // Looking for a bug costs a call for each specialist, so a run that is moving is spared it.
      const mayBeStalled = shown?.outage || Date.now() - movedAt > QUIET_MILLISECONDS;
      const progress = mayBeStalled ? await fetchProgress(this.temporal, execution) : readProgress(execution);
      if (!isDeepStrictEqual(progress, shown)) {
        onProgress?.(progress);
        movedAt = Date.now();
      }
      shown = progress;

      const since = findQueuedTime(execution);
      taken ||= since === undefined;
      const early = (until === 'taken' && taken) || (until !== 'ended' && progress.waitingFor !== null);
      if (early || !isOpen(execution)) {
        const { result, badInput } = await fetchOutcome(this.temporal, execution);
        if (badInput) throw badInput;
        return result;
      }
      if (!taken && since !== undefined && Date.now() > patientUntil) {
        taken = await hasPolledSince(this.temporal, execution, since);
        if (!taken) throw noWorker(execution, `The run ${runId} stays queued until then.`);
      }
      await sleep(choosePause(Date.now() - movedAt), undefined, { signal });
    }
  }

  /** Starts each request as its own run. Those on one entity go in order, each on the branches of the one before. */
  startBatch(options: BatchOptions): Promise<StartedBatch> {
    return startBatch(this.temporal, this.taskQueue, options);
  }

  /** A result for each request. One that was refused has the status `failed`. */
  waitForBatch(batch: StartedBatch, options: BatchWaitOptions = {}): Promise<Result[]> {
    return waitForBatch(this.temporal, batch, options, this.workerSeconds);
  }

  /** The result if the run has ended, else as much of one as is known, with the status `running` or `waiting`. */
  async status(runId: string): Promise<Result> {
    const execution = await this.#find(runId);
    const { result } = await fetchOutcome(this.temporal, execution, await findStall(this.temporal, execution));
    return applyFollowing(this.temporal, result);
  }

  async progress(runId: string): Promise<Progress> {
    return fetchProgress(this.temporal, await this.#find(runId));
  }

  /** The whole logs of a run's checks, whether it has ended or not. It needs no worker. */
  async logs(runId: string, { check, workspaceFile = 'fieldwork.yaml' }: LogOptions = {}): Promise<CheckLog[]> {
    const { readLogs } = await import('../activities/result/logs.js');
    return readLogs(workspaceFile, await this.status(runId), check);
  }

  /** Each run once, as its newest execution has it, newest first. */
  async list({ workspace }: { workspace?: string } = {}): Promise<ListedRun[]> {
    const types = [...TEMPLATES.map(({ name }) => getWorkflowType(name)), WORKSPACE_TEMPLATE];
    const query = `WorkflowType IN (${types.map((type) => `'${type}'`).join(', ')})`;
    const runs = new Map<string, ListedRun>();
    for await (const listed of this.temporal.workflow.list({ query })) {
      const execution =
        (hasFailedToLoad(listed) && (await fetchLastExecution(this.temporal, listed.workflowId))) || listed;
      const { workflowId, startTime: startedAt, closeTime: endedAt } = execution;
      const seen = runs.get(workflowId);
      if (!seen || seen.startedAt < startedAt) runs.set(workflowId, { ...readProgress(execution), startedAt, endedAt });
    }
    return [...runs.values()]
      .filter((run) => workspace === undefined || run.workspace === workspace)
      .sort((a, b) => b.startedAt.getTime() - a.startedAt.getTime());
  }

  answer(runId: string, answers: Reply<Answers>): Promise<void> {
    return this.#reply(runId, 'answer', 'answers', answers);
  }

  approve(runId: string, verdict: Reply<Verdict>): Promise<void> {
    return this.#reply(runId, 'approve', 'approval', verdict);
  }

  reject(runId: string, verdict: Reply<Verdict>): Promise<void> {
    return this.#reply(runId, 'reject', 'approval', verdict);
  }

  async tell(runId: string, note: Note): Promise<void> {
    await this.#update(await this.#findOpen(runId), 'tell', note);
  }

  /** Asks a run to stop; `wait` tells when it has. A run that has ended stays as it is. */
  async cancel(runId: string): Promise<void> {
    if (isOpen(await this.#find(runId))) await this.temporal.workflow.getHandle(runId).cancel();
  }

  async close(): Promise<void> {
    await this.ownConnection?.close();
  }

  async #find(runId: string): Promise<Execution> {
    const execution = await fetchLastExecution(this.temporal, runId);
    if (!execution) throw new BadInput(`There is no run "${runId}". \`fieldwork list\` shows the runs.`);
    return execution;
  }

  async #findOpen(runId: string): Promise<Execution> {
    const execution = await this.#find(runId);
    if (isOpen(execution)) return execution;
    const { status } = readProgress(execution);
    throw new BadInput(`The run ${runId} has ended (${status}). \`fieldwork resume ${runId}\` opens it again.`);
  }

  async #execute(runId: string, input: RunInput, memo: object | undefined, once: boolean): Promise<Started> {
    const request = input.request as WrittenRequest;
    const { title, entity } = describeRequest(request);
    const progress: Progress = {
      ...queued(runId),
      workspace: input.workspace,
      template: request.template,
      title,
      entity,
      checkpoint: input.resume ? input.previous : undefined,
    };
    try {
      await this.temporal.workflow.start(getWorkflowType(request.template), {
        workflowId: runId,
        taskQueue: this.taskQueue,
        args: [input],
        memo: { ...memo, progress },
        staticSummary: `${prose(title)}${input.dryRun ? ' (dry run)' : ''}${input.resume ? ' (resumed)' : ''}`,
        staticDetails: PAGE_NOTE,
        workflowIdConflictPolicy: 'USE_EXISTING',
        workflowIdReusePolicy: once ? 'REJECT_DUPLICATE' : 'ALLOW_DUPLICATE',
      });
      return { runId, joined: false };
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return { runId, joined: true };
      throw error;
    }
  }

  async #reply(runId: string, update: string, kind: WaitingFor['kind'], reply: { digest?: string }): Promise<void> {
    const follower = await fetchLastExecution(this.temporal, toFollowId(runId));
    const isFollowers =
      follower && readProgress(follower).waitingFor && !readProgress(await this.#find(runId)).waitingFor;
    const execution = isFollowers ? follower : await this.#findOpen(runId);
    const { waitingFor } = readProgress(execution);
    if (waitingFor?.kind !== kind) {
      throw new BadInput(
        `The run ${runId} does not wait for ${kind}. \`fieldwork status ${runId}\` shows where it is.`,
      );
    }
    await this.#update(execution, update, { ...reply, digest: reply.digest ?? waitingFor.digest });
  }

  async #update(execution: Execution, name: string, argument: object): Promise<void> {
    const handle = this.temporal.workflow.getHandle(execution.workflowId, execution.runId);
    const deadline = Date.now() + this.workerSeconds * 1000;
    try {
      await this.temporal.withDeadline(deadline, () => handle.executeUpdate(name, { args: [argument] }));
    } catch (error) {
      if (error instanceof WorkflowUpdateFailedError) throw new BadInput((error.cause ?? error).message);
      if (error instanceof WorkflowUpdateRPCTimeoutOrCancelledError) throw noWorker(execution, 'Then try again.');
      throw error;
    }
  }
}
