import { partKey } from '../../contracts/merge-order.js';
import { type Forge, forgeOf } from '../forge/index.js';
import type { Followed, Published } from '../run/checkpoint.js';
import type { Run } from '../run/open-run.js';

export interface Proposed {
  published: Published;
  forge: Forge;
}

/** The published parts that have a forge, as the workspace file now has it. */
export function onForges(run: Run): Proposed[] {
  return run.state.published.flatMap((published) => {
    const repo = run.live.workspace.repos.find(({ name }) => name === published.repo);
    const forge = repo && published.branch ? forgeOf(repo, run.env) : undefined;
    return forge ? { published, forge } : [];
  });
}

export interface OpenPull extends Proposed {
  number: number;
  followed: Followed;
}

/** The pull requests that were open at the last look, in the order of their merge. */
export function openPulls(run: Run): OpenPull[] {
  return onForges(run).flatMap((each) => {
    const followed = run.state.following?.pulls[partKey(each.published)];
    const number = each.published.pullRequest?.number;
    return number && followed?.landing.state === 'open' ? { ...each, number, followed } : [];
  });
}
