import type { Client } from '@temporalio/client';
import { fetchLastExecution, isOpen, readProgress } from '../../client/execution.js';
import { toFollowId } from '../../contracts/follow.js';
import type { Status } from '../../contracts/result.js';
import type { RunData } from './run-data.js';

const RESUMABLE: Status[] = ['needs-attention', 'blocked', 'cancelled', 'failed'];

export interface Retention {
  /** Runs that could be resumed are freed too if they ended before this time. */
  before?: number;
  /** On a cluster, whose other workspaces may share the store. */
  workspace?: string;
  /** Another Temporal server keeps runs in the same folder, so one that this server does not know may be open. */
  isShared: boolean;
}

export interface Judgement {
  runId: string;
  keep: boolean;
  reason: string;
}

/** Asks the server about the run itself, since lists of runs lag behind. */
export async function judge(temporal: Client, { runId, savedAt }: RunData, retention: Retention): Promise<Judgement> {
  const keep = (reason: string) => ({ runId, keep: true, reason });
  const free = (reason: string) => ({ runId, keep: false, reason });
  const isOld = (time: number) => retention.before !== undefined && time < retention.before;

  // In this order: a run starts to follow its pull requests before it ends.
  const execution = await fetchLastExecution(temporal, runId);
  if (execution && isOpen(execution)) return keep('it is open');
  const following = await fetchLastExecution(temporal, toFollowId(runId));
  if (following && isOpen(following)) return keep('its pull requests are still followed');
  if (!execution) {
    if (retention.isShared) return keep("it may belong to another workspace file's host");
    return (isOld(savedAt) ? free : keep)('Temporal does not know it');
  }
  const { status, workspace } = readProgress(execution);
  if (retention.workspace && workspace && workspace !== retention.workspace) return keep(`it belongs to ${workspace}`);
  if (!RESUMABLE.includes(status) || isOld(execution.closeTime?.getTime() ?? 0)) return free(status);
  return keep(`it can be resumed (${status})`);
}
