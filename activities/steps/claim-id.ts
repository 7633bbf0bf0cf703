/** A workflow id names a run's branches, checkpoints and pull requests, and any Temporal client can use one again. */

import { isDeepStrictEqual } from 'node:util';
import type { LoadInput } from '../../contracts/activities.js';
import { BadInput, unlessBad } from '../../contracts/bad-input.js';
import { parseRequest, type Request } from '../../contracts/request.js';
import { describeBranches } from '../../contracts/result.js';
import type { EarlierExecution } from '../../contracts/run.js';
import type { Template } from '../../contracts/template.js';
import { listStanding } from '../ship/standing.js';
import type { Checkpoint } from '../state/checkpoint.js';
import type { ActivityContext, Snapshot } from '../state/pinned.js';
import { hash } from '../store/hash.js';

/** A checkpoint's request, with its answers, as today's template reads it. */
function rereadRequest({ inputs }: Template, { request }: Checkpoint): Request {
  try {
    return parseRequest(inputs, request, '');
  } catch (error) {
    if (error instanceof BadInput) return request;
    throw error;
  }
}

export const holdsRequest = (template: Template, request: Request, stored: Checkpoint) =>
  stored.asked === hash(request) || isDeepStrictEqual(rereadRequest(template, stored), request);

/** The web UI copies `resume` and `previous` along with the rest, and the edited request would be passed over. */
export function refuseEditedResume(template: Template, request: Request, resumed: Checkpoint): void {
  if (resumed.asked === hash(request)) return;
  const before = rereadRequest(template, resumed);
  const edited = Object.keys(request).find((key) => !isDeepStrictEqual(request[key], before[key]));
  if (!edited) return;
  throw new BadInput(
    `resume: "previous" is a checkpoint of another request, whose "${edited}" differs. Leave both keys out, and use a workflow id of its own.`,
  );
}

async function describeWorkLeft(around: ActivityContext, runId: string, stored: Checkpoint) {
  const repos = around.live.workspace.repos.filter(({ name }) => name in stored.commits);
  const standing = (await Promise.all(repos.map(({ name }) => listStanding(around, name, runId)))).flat();
  if (standing.length) return `whose branches are not merged: ${describeBranches(standing)}`;
  const { start } = await around.store.get<Snapshot>(stored.snapshot);
  const isUnpublished = !stored.published.length && !isDeepStrictEqual(stored.commits, start);
  return isUnpublished ? 'which has edits that "fieldwork resume" can go on from' : undefined;
}

/**
 * Refuses a request whose id belongs to another that still has something to lose. Gives the mark of the request: that
 * of the earlier executions if it is theirs, so that their branches are its own.
 */
export async function claimId(
  around: ActivityContext,
  { id, workspace }: LoadInput,
  template: Template,
  request: Request,
  earlier: EarlierExecution[],
): Promise<string> {
  const asked = hash(request);
  const holder = earlier.find(({ isFollower }) => isFollower) ?? earlier.find(({ progress }) => progress.checkpoint);
  if (!holder?.progress.checkpoint) return asked;
  const { checkpoint, title } = holder.progress;
  // It may have been pruned, or be in another workspace's store.
  const stored = await around.store.get<Checkpoint>(checkpoint).catch(unlessBad);
  const isSame = stored && holdsRequest(template, request, stored);
  if (isSame && holder.progress.workspace === workspace) return stored.asked;
  const left = holder.isFollower
    ? 'whose pull requests are open'
    : stored && (await describeWorkLeft(around, id, stored));
  if (!left) return asked;
  throw new BadInput(
    `The workflow id "${id}" belongs to another request, "${title}", ${left}. Give this one a workflow id of its own.`,
  );
}
