/** Finds, in Temporal, where a run that has ended goes on from. */

import { Context } from '@temporalio/activity';
import { type WorkflowExecutionInfo, type WorkflowHandle, WorkflowNotFoundError } from '@temporalio/client';
import { fromPayloadsAtIndex } from '@temporalio/common';
import type { LoadInput } from '../../contracts/activities.js';
import { BadInput } from '../../contracts/bad-input.js';
import { toFollowId } from '../../contracts/follow.js';
import { type EarlierExecution, type Progress, runInput } from '../../contracts/run.js';
import { listStanding } from '../ship/standing.js';
import type { Checkpoint } from '../state/checkpoint.js';
import type { ActivityContext } from '../state/pinned.js';
import type { Store } from '../store/store.js';

async function describe(id: string, executionId?: string) {
  const handle = Context.current().client.workflow.getHandle(id, executionId);
  const execution = await handle
    .describe()
    .catch((error) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error)));
  return { handle, execution, progress: execution?.memo?.progress as Progress | undefined };
}

function explainOpen(runId: string, waitingFor: Progress['waitingFor'] | undefined): string {
  if (waitingFor?.kind === 'approval')
    return `waits for approval. A person must \`fieldwork approve ${runId}\` or \`fieldwork reject ${runId}\` first; either way it can be revised afterwards.`;
  if (waitingFor)
    return `waits for answers. Give them with \`fieldwork answer ${runId}\`, and revise it once it has ended.`;
  return `is still going on. Revise it once it has ended, or send its specialists a note with \`fieldwork tell ${runId}\`.`;
}

async function readInput(handle: WorkflowHandle) {
  const [started] = (await handle.fetchHistory()).events ?? [];
  const { payloadConverter } = Context.current().client.options.loadedDataConverter;
  const payloads = started?.workflowExecutionStartedEventAttributes?.input?.payloads;
  return runInput.safeParse(fromPayloadsAtIndex(payloadConverter, 0, payloads)).data;
}

/** The newest execution that has a checkpoint. One that was refused as it loaded does not take its place. */
async function describeLastLoaded(id: string) {
  const last = await describe(id);
  if (last.execution?.status.name !== 'FAILED' || last.progress?.checkpoint) return last;
  const loaded: WorkflowExecutionInfo[] = [];
  for await (const each of Context.current().client.workflow.list({ query: `WorkflowId = ${JSON.stringify(id)}` }))
    if ((each.memo?.progress as Progress | undefined)?.checkpoint) loaded.push(each);
  const [newest] = loaded.sort((a, b) => b.startTime.getTime() - a.startTime.getTime());
  return newest ? describe(id, newest.runId) : last;
}

/** The last execution of a run that can be revised. */
export async function findEndedRun(runId: string) {
  const last = await describe(runId);
  if (!last.execution) throw new BadInput(`There is no run "${runId}". \`fieldwork list\` shows the runs.`);
  if (!last.execution.closeTime)
    throw new BadInput(`The run ${runId} ${explainOpen(runId, last.progress?.waitingFor)}`);
  const lastInput = await readInput(last.handle);
  const { handle, execution = last.execution, progress } = lastInput?.resume ? last : await describeLastLoaded(runId);
  const input = execution.runId === last.execution.runId ? lastInput : await readInput(handle);
  if (input?.dryRun)
    throw new BadInput(`The run ${runId} was a dry run, which changed nothing. Run the request, and revise that run.`);
  // A resume that failed to load has no checkpoint of its own.
  const checkpoint = progress?.checkpoint ?? (input?.resume ? input.previous : undefined);
  if (!input || !progress || !checkpoint)
    throw new BadInput(`The run ${runId} ended before it did any work, so there is nothing to revise.`);
  return { workflowType: execution.type, input, progress, checkpoint };
}

/** The workflow that follows a run's pull requests goes on from the run's checkpoint, and so has the later one. */
export async function findLatestCheckpoint(store: Store, runId: string, own: string): Promise<string> {
  const { following, earlier, revisions } = await store.get<Checkpoint>(own);
  const later = following && !earlier && (await describe(toFollowId(runId))).progress?.checkpoint;
  if (!later) return own;
  // It may still be that of an execution before this one.
  return (await store.get<Checkpoint>(later)).revisions?.length === revisions?.length ? later : own;
}

/** The same request again must not undo a revision, so it goes on from one for as long as that has a branch. */
export async function findWhereToGoOn(
  around: ActivityContext,
  { id, workspace, previous, resume }: LoadInput,
  earlier: EarlierExecution[],
  isSameRequest: (stored: Checkpoint) => boolean,
) {
  const { store, live } = around;
  if (previous && resume) return { previous: await findLatestCheckpoint(store, id, previous) };
  async function read(own: string | undefined) {
    // It may have been pruned.
    if (!own || !(await store.get<Checkpoint>(own).catch(() => undefined))) return undefined;
    const checkpoint = await findLatestCheckpoint(store, id, own);
    const stored = await store.get<Checkpoint>(checkpoint);
    return { checkpoint, stored, revisions: stored.revisions?.length ?? 0 };
  }
  // A client may name no checkpoint, or one from before the revision. Temporal's list may lag behind the one it names.
  const last = earlier.find(({ isFollower, progress }) => !isFollower && progress.checkpoint)?.progress;
  const named = await read(previous);
  const listed =
    last?.workspace === workspace && last.checkpoint !== previous ? await read(last.checkpoint) : undefined;
  const newest = listed && isSameRequest(listed.stored) && listed.revisions > (named?.revisions ?? -1) ? listed : named;
  if (!newest || (!newest.revisions && !newest.stored.dropped?.length)) return {};
  const repos = live.workspace.repos.filter(({ name }) => name in newest.stored.commits);
  const standing = await Promise.all(repos.map(({ name }) => listStanding(around, name, id)));
  return standing.flat().length ? { previous: newest.checkpoint, resume: true } : {};
}
