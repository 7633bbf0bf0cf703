import type { Client } from '@temporalio/client';
import { type Following, RETRYING, toFollowId } from '../contracts/follow.js';
import { describeOutage } from '../contracts/outage.js';
import { openRollout } from '../contracts/report.js';
import type { Result } from '../contracts/result.js';
import { fetchLastExecution, isOpen } from './execution.js';
import { fetchProgress } from './stalled.js';

async function fetchFollower(temporal: Client, { runId, repos }: Result) {
  const follower =
    repos.some(({ pullRequest }) => pullRequest) && (await fetchLastExecution(temporal, toFollowId(runId)));
  return follower ? { follower, ...(follower.memo?.following as Partial<Following> | undefined) } : undefined;
}

/** A result as its pull requests have left it: CI reports, pins are raised and parts are merged after the run ends. */
export async function applyFollowing(temporal: Client, result: Result): Promise<Result> {
  const { follower, standing, landings } = (await fetchFollower(temporal, result)) ?? {};
  if (!follower) return result;
  const { waitingFor, step, outage, refusedSignal } = await fetchProgress(temporal, follower);
  const isLeft = !isOpen(follower) && landings?.some(({ state }) => state === 'open');
  const delay = outage ? describeOutage(outage) : step.startsWith(RETRYING) && `It ${step}`;
  const fault = delay && `Its pull requests are not up to date. ${delay}`;
  const warning = isLeft ? 'Its pull requests are no longer followed, so this is how they last stood.' : fault;
  // A monitor's breach, or a cancel, is the run's own word, of which the pull requests know nothing.
  const isOwnWord = result.status === 'cancelled' || result.rollout.some(({ kind }) => kind === 'revert');
  const now = { ...result, ...standing, ...(isOwnWord && { status: result.status, summary: result.summary }) };
  const warnings = [warning || [], refusedSignal ?? [], now.warnings].flat();
  return { ...now, rollout: openRollout(now), landings, waitingFor, warnings };
}

/** Whether pull requests are still followed, and have a commit or a merge that a new execution would know nothing of. */
export async function hasMovedOn(temporal: Client, result: Result): Promise<boolean> {
  const { follower, standing = result, landings = [] } = (await fetchFollower(temporal, result)) ?? {};
  const tips = ({ repos }: Pick<Result, 'repos'>) => String(repos.map(({ commit }) => commit));
  const isMerged = landings.some(({ state }) => state === 'merged');
  return follower !== undefined && isOpen(follower) && (isMerged || tips(standing) !== tips(result));
}
