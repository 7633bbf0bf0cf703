/** What has been published, and how its pull requests, merges and releases stand. */

import { type PartRef, partKey } from '../../contracts/merge-order.js';
import type { Branch, Landing, Usage } from '../../contracts/result.js';
import type { Owned } from './owned.js';

/** A repository's change, or one part of it. That of a read-only repository has no branch. */
export interface Published extends PartRef, Pick<Branch, 'branch' | 'commit' | 'pullRequest'> {
  /** The branch that it is meant for, which was checked out. */
  wanted?: string;
}

/** `held`: work is left, a check fails, or something must happen first. */
export type Readiness = 'ready' | 'unverified' | 'held';

export interface Followed {
  /** As Fieldwork last judged it. */
  stance: Readiness;
  /** The lines of the change as it was first proposed, in the store. */
  first: string;
  /** The ids of the comments that have been taken up. */
  comments: string[];
  /** The pull request's `revision` when its comments were last read. */
  revision?: string;
  /** The branch that it was to be merged into when it was last brought up to date. */
  base?: string;
  /** How often each CI job's failure has gone back. */
  repairs: Record<string, number>;
  /** The repositories whose raised pin has been pushed. */
  pins: string[];
  landing: Landing;
}

export interface Release {
  tag: string;
  version: string;
}

interface Following {
  /** Following has a token budget of its own. */
  usedBefore: Usage;
  /** By the key of their part. */
  pulls: Record<string, Followed>;
  /** The repositories in which a person's commit to one part conflicts with a later part, and so is unchecked. */
  conflicted: string[];
  /** The hash of all that the pull requests were last brought up to date with. */
  shown?: string;
  /** The hash of what the forges last said, and when they first said it. A quiet look so changes no checkpoint. */
  seen?: { digest: string; since: number };
}

export interface Shipping {
  /** In the order of their merge. */
  published: Published[];
  /** The parts that have been merged, by their key, each with the commit that brought it into the base. */
  landed: Record<string, { commit: string; isDeployed?: boolean }>;
  /** The needed repositories that have been released with the change. */
  releases: Record<string, Release>;
  following?: Following;
  /** The branches of earlier executions, each at the commit that the change has taken in, until this one has published its own. */
  earlier?: Published[];
  /** The branches of repositories whose edits have all been dropped. A later revision may fill them again. */
  emptied?: Published[];
  /** People have had a hand in the branches, so they are added to and never replaced. */
  addsOnTop?: boolean;
}

export interface WithShipping {
  readonly shipping: Owned<Shipping>;
}

const own = ({ shipping }: WithShipping) => shipping as Shipping;

export function setPublished(run: WithShipping, published: Published[]): void {
  own(run).published = published;
}

/** The branches that a run has, as an execution that goes on from it finds them. */
export function listEarlier({
  published,
  earlier = [],
  emptied = [],
}: Pick<Owned<Shipping>, 'published' | 'earlier' | 'emptied'>): Published[] {
  const unfollowed = emptied.map(({ pullRequest: _, ...each }) => each);
  const all = [...published.filter(({ branch }) => branch), ...earlier, ...unfollowed];
  return all.filter((one) => one === all.find((each) => partKey(each) === partKey(one)));
}

export function setAside(run: WithShipping): void {
  Object.assign(own(run), { earlier: listEarlier(run.shipping), published: [] });
}

/** A repository's branches are to be replaced, and not added to. */
export function forgetEarlier(run: WithShipping, repo: string): void {
  own(run).earlier = run.shipping.earlier?.filter((each) => each.repo !== repo);
}

/** The branches of repositories that are no longer `changed` are not to be merged. */
export function endPublishing(run: WithShipping, changed: string[]): void {
  const { published } = run.shipping;
  const emptied = published.filter((each) => !changed.includes(each.repo) && !run.shipping.landed[partKey(each)]);
  const rest = published.filter((each) => !emptied.includes(each));
  Object.assign(own(run), { published: rest, earlier: undefined, emptied: emptied.length ? emptied : undefined });
}

export function addOnTopFromNow(run: WithShipping): void {
  own(run).addsOnTop = true;
}

/** A part that was merged or closed is to be proposed again. */
export function reopenPart(run: WithShipping, published: Published): void {
  delete own(run).landed[partKey(published)];
  delete own(run).following?.pulls[partKey(published)];
  delete published.pullRequest;
}

export function markLanded(run: WithShipping, part: PartRef, landed: Shipping['landed'][string]): void {
  own(run).landed[partKey(part)] = landed;
}

export function markReleased(run: WithShipping, repo: string, release: Release): void {
  own(run).releases[repo] = release;
}

export function beginFollowing(run: WithShipping, following: Following): void {
  own(run).following = following;
}

export function markShown(run: WithShipping, shown: string): void {
  const { following } = own(run);
  if (following) following.shown = shown;
}

/** Returns since when the forges have said the same. */
export function markSeen(run: WithShipping, digest: string): number {
  const { following } = own(run);
  const seen = following?.seen?.digest === digest ? following.seen : { digest, since: Date.now() };
  if (following) following.seen = seen;
  return seen.since;
}

export function markConflicted(run: WithShipping, repo: string, isConflicted: boolean): void {
  const { following } = own(run);
  if (following)
    following.conflicted = [...following.conflicted.filter((each) => each !== repo), ...(isConflicted ? [repo] : [])];
}
