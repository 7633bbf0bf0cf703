/** The sites of a run, and the owner of each file. */

import { REPAIR } from '../../contracts/activities.js';
import { type Discovery, type FileRef, fileKey, type Outcome, type Site } from '../../contracts/site.js';
import { escapeRegExp } from '../text/pattern.js';
import type { WithChange } from './change.js';
import type { Owned } from './owned.js';
import type { PinnedRun } from './pinned.js';

/** All work is a site: a hit, a template's task, a failed check, a finding. One with no outcome is still to do. */
export interface SiteRecord extends Site {
  id: number;
  origin: 'search' | 'task' | 'check' | 'compatibility' | 'finding';
  /** The check, rule or specialist that raised it. */
  raisedBy?: string;
  owner?: string;
  /** The index of the stage in which it is due. */
  stage: number;
  /** The commit that `line` counts in. */
  at: string;
  /** A failure's excerpt. */
  detail?: string;
  /** As the finding that it stands for has it. */
  isByName?: boolean;
  /** For a task of the review: the id of its finding that an owner has answered. */
  answers?: number;
  /** The id of the review comment that it stands for, until that is answered. */
  comment?: string;
  draft?: { outcome: Outcome; reason: string };
  /** Its draft was held back for a reader that a person may yet clear. */
  isHeld?: boolean;
  outcome?: Outcome;
  /** The reason for the outcome. */
  verdict?: string;
  /** What a person has said of it. `taken`: they ask for a change, at a place or in words. */
  byPerson?: 'dropped' | 'skipped' | 'taken';
  /** How it stood before a person settled it. */
  was?: Pick<SiteRecord, 'outcome' | 'verdict' | 'basis' | 'byPerson'>;
}

export type TrackedSite = Readonly<SiteRecord>;

export type NewSite = Site & Pick<TrackedSite, 'origin'> & Partial<TrackedSite>;

export interface Sites {
  all: TrackedSite[];
  nextId: number;
  /** The one owner of each file, by `repo/path`. */
  owners: Record<string, string>;
  /** The search's `Discovery`, in the store. */
  discovery?: string;
}

export interface WithSites extends PinnedRun {
  readonly sites: Owned<Sites>;
}

const own = ({ sites }: WithSites) => sites as Sites;

/** A search says for itself what its sites rest on. */
const BASES = { search: undefined, task: 'fact', check: 'fact', compatibility: 'fact', finding: 'judgement' } as const;

export const isPending = (site: TrackedSite) => site.outcome === undefined;

export const isLeftOut = ({ byPerson }: TrackedSite) => byPerson === 'dropped' || byPerson === 'skipped';

/** Only a hint speaks for or against it, so it takes a specialist, a person or the proof to settle it. */
export const isCandidate = ({ basis, inFlow, rank }: Site) => basis === 'hint' && !(inFlow && rank === 'edit');

export function addSite(run: WithSites & WithChange, site: NewSite): TrackedSite {
  const basis = site.basis ?? BASES[site.origin];
  const tracked = { stage: REPAIR, at: run.change.commits[site.repo] ?? '', ...site, basis, id: own(run).nextId++ };
  own(run).all.push(tracked);
  return tracked;
}

export function dropSites(run: WithSites, isStale: (site: TrackedSite) => boolean): void {
  own(run).all = run.sites.all.filter((site) => !isStale(site));
}

type Amendable = 'basis' | 'comment' | 'detail' | 'draft' | 'isHeld' | 'origin' | 'raisedBy' | 'stage';

export function amendSite(site: TrackedSite, facts: Partial<Pick<TrackedSite, Amendable>>): void {
  Object.assign(site, facts);
}

export function settle(site: TrackedSite, outcome: Outcome, reason: string): void {
  Object.assign(site, { outcome, verdict: reason });
}

export function settleByPerson(site: TrackedSite, how: 'dropped' | 'skipped', reason: string): void {
  const { outcome, verdict, basis, byPerson } = site;
  const was = { outcome, verdict, basis, byPerson };
  Object.assign(site, { outcome: 'skipped', verdict: reason, basis: 'judgement', byPerson: how, was });
}

/** Puts a site as it was before a person dropped its edit. */
export function restoreSite(site: TrackedSite): void {
  const { outcome, verdict, basis, byPerson } = site.was ?? {};
  Object.assign(site, { outcome, verdict, basis, byPerson, was: undefined });
}

/** Makes a site due because a person wants it changed. A draft that fell short there would only do so again. */
export function takeSite(site: TrackedSite, facts: Partial<TrackedSite>): void {
  const draft = site.draft?.outcome === 'open' && site.basis !== 'hint' ? site.draft : undefined;
  const due = { outcome: undefined, verdict: undefined, was: undefined, rank: 'edit', draft };
  Object.assign(site, due, facts, { basis: 'judgement', byPerson: 'taken' });
}

/** Has the sites that were held back drafted anew. */
export function releaseHeld({ sites }: WithSites): void {
  for (const site of sites.all.filter(({ isHeld, outcome }) => isHeld && outcome === 'open'))
    Object.assign(site, { outcome: undefined, verdict: undefined, draft: undefined });
}

/** What is still due has used up its repairs, and later work must not win it more. */
export function leaveOpen({ sites }: WithSites): void {
  for (const site of sites.all.filter((each) => isPending(each) && each.owner !== 'review'))
    settle(site, 'open', site.reason);
}

/** A file keeps its first owner for the whole run. Gives the owner that it has. */
export function claimFile(run: WithSites, file: FileRef, owner: string): string {
  own(run).owners[fileKey(file)] ??= owner;
  return run.sites.owners[fileKey(file)] as string;
}

/** Files have new paths, given by their old ones. Their owners and sites go with them, and so does what is said of them. */
export function followRename(run: WithSites, repo: string, paths: Map<string, string>): void {
  if (!paths.size) return;
  const pattern = new RegExp([...paths.keys()].map(escapeRegExp).join('|'), 'g');
  const update = (text: string) => text.replace(pattern, (path) => paths.get(path) ?? path);
  for (const site of own(run).all.filter((each) => each.repo === repo)) {
    const { path, verdict, draft } = site;
    Object.assign(site, {
      path: paths.get(path) ?? path,
      verdict: verdict && update(verdict),
      draft: draft && { ...draft, reason: update(draft.reason) },
    });
  }
  const owners = [...paths].map(([path, to]) => ({ to, owner: run.sites.owners[fileKey({ repo, path })] }));
  for (const path of paths.keys()) delete own(run).owners[fileKey({ repo, path })];
  for (const { to, owner } of owners) if (owner) claimFile(run, { repo, path: to }, owner);
}

export const NOTHING_FOUND: Discovery = { follow: [], sites: [], route: [], kinds: {}, history: [], notes: [] };

export const readDiscovery = async ({ store, sites }: WithSites) =>
  sites.discovery ? store.get<Discovery>(sites.discovery) : NOTHING_FOUND;

export async function keepDiscovery(run: WithSites, found: Discovery): Promise<void> {
  own(run).discovery = await run.store.put(found);
}
