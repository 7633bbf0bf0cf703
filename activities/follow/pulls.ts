import { partKey } from '../../contracts/merge-order.js';
import { connectForge, type Forge } from '../forge/index.js';
import { getLiveRepo } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { Followed, Published } from '../state/shipping.js';

export interface Proposed {
  published: Published;
  forge: Forge;
}

/** The published parts that have a forge, as the workspace file now has it. */
export function onForges(run: Run<'shipping'>): Proposed[] {
  return run.shipping.published.flatMap((published) => {
    const repo = getLiveRepo(run, published.repo);
    const forge = repo && published.branch ? connectForge(repo, run.env) : undefined;
    return forge ? { published, forge } : [];
  });
}

export interface FollowedPull extends Proposed {
  number: number;
  followed: Followed;
}

/** The pull requests, in the order of their merge. */
export function listPulls(run: Run<'shipping'>): FollowedPull[] {
  return onForges(run).flatMap((each) => {
    const followed = run.shipping.following?.pulls[partKey(each.published)];
    const number = each.published.pullRequest?.number;
    return number && followed ? { ...each, number, followed } : [];
  });
}

/** Those that were open at the last look. */
export const openPulls = (run: Run<'shipping'>) =>
  listPulls(run).filter(({ followed }) => followed.landing.state === 'open');
