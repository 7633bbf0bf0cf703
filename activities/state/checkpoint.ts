/** A run's state as it is stored: one flat, immutable blob. Every activity reads one and writes the next. */

import type { Decisions } from '../../contracts/decisions.js';
import { applyVariant } from '../../contracts/request.js';
import { NO_USAGE } from '../../contracts/result.js';
import { hash } from '../store/hash.js';
import type { Change } from './change.js';
import type { Agreement } from './decisions.js';
import type { Evidence } from './evidence.js';
import type { Numbering } from './numbering.js';
import type { Owned } from './owned.js';
import type { People } from './people.js';
import type { Pinned, Snapshot } from './pinned.js';
import { listEarlier, type Shipping } from './shipping.js';
import type { Sites } from './sites.js';
import type { Specialists } from './specialists.js';

/** Format 1. A key may be added if it is optional, and none is ever renamed. */
export interface Checkpoint
  extends Pick<Pinned, 'asked' | 'request' | 'choices'>,
    Pick<Sites, 'owners' | 'discovery'>,
    Change,
    Omit<Evidence, 'verdict'>,
    People,
    Specialists,
    Omit<Shipping, 'following'> {
  version: 1;
  snapshot: string;
  sites: Sites['all'];
  nextSiteId: number;
  decisions?: Decisions;
  fixed: string[];
  numbering?: Numbering;
  evidence?: Evidence['verdict'];
  following?: Omit<NonNullable<Shipping['following']>, 'conflicted'> & { tangled: string[] };
}

/** A run's state besides what it has pinned. Each part is defined, and changed, in the file of its name. */
export interface Parts {
  sites: Owned<Sites>;
  decisions: Owned<Agreement>;
  numbers: Owned<{ numbering?: Numbering }>;
  change: Owned<Change>;
  evidence: Owned<Evidence>;
  people: Owned<People>;
  specialists: Owned<Specialists>;
  shipping: Owned<Shipping>;
}

const pick = <Key extends keyof Checkpoint>(stored: Checkpoint, ...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, stored[key]])) as Pick<Checkpoint, Key>;

export function unpack(stored: Checkpoint, snapshot: Snapshot): Pinned & Parts {
  const { tangled = [], ...following } = stored.following ?? { usedBefore: NO_USAGE, pulls: {} };
  return {
    ...pick(stored, 'asked', 'request', 'choices'),
    snapshot,
    snapshotId: stored.snapshot,
    template: applyVariant(snapshot.template, stored.request),
    sites: { all: stored.sites, nextId: stored.nextSiteId, ...pick(stored, 'owners', 'discovery') },
    decisions: { agreed: stored.decisions, fixed: stored.fixed },
    numbers: pick(stored, 'numbering'),
    change: pick(stored, 'commits', 'generated', 'written', 'logged', 'pins', 'dropped', 'personal'),
    evidence: {
      verdict: stored.evidence,
      ...pick(
        stored,
        'checks',
        'proof',
        'compiled',
        'comparison',
        'review',
        'reports',
        'plannedRollout',
        'warnings',
        'passingWarnings',
        'gatesRead',
        'breach',
        'ended',
      ),
    },
    people: pick(stored, 'approvals', 'gateWarnings', 'lessons', 'revisions', 'isJustRevised', 'waivers', 'unjudged'),
    specialists: pick(stored, 'contexts', 'usage', 'versions', 'rollout', 'corrections'),
    shipping: {
      ...pick(stored, 'published', 'landed', 'releases', 'earlier', 'emptied', 'addsOnTop'),
      following: stored.following && { ...following, conflicted: tangled },
    },
  };
}

export function pack(state: Pinned & Parts): Owned<Checkpoint> {
  const { snapshotId, asked, request, choices, decisions, change, people, specialists } = state;
  const { all, nextId, ...sites } = state.sites;
  const { verdict, ...evidence } = state.evidence;
  const { conflicted = [], ...following } = state.shipping.following ?? { usedBefore: NO_USAGE, pulls: {} };
  return {
    version: 1,
    snapshot: snapshotId,
    asked,
    request,
    choices,
    sites: all,
    nextSiteId: nextId,
    ...sites,
    decisions: decisions.agreed,
    fixed: decisions.fixed,
    ...state.numbers,
    ...change,
    evidence: verdict,
    ...evidence,
    ...people,
    ...specialists,
    ...state.shipping,
    following: state.shipping.following && { ...following, tangled: conflicted },
  };
}

export function startCheckpoint(
  snapshotId: string,
  { start, forks, hasModel }: Snapshot,
  request: Checkpoint['request'],
): Checkpoint {
  return {
    version: 1,
    snapshot: snapshotId,
    asked: hash(request),
    request,
    commits: { ...start },
    fixed: [],
    sites: [],
    nextSiteId: 1,
    owners: {},
    contexts: {},
    generated: { ...start },
    checks: [],
    reports: [],
    rollout: [],
    warnings: [],
    gateWarnings: [],
    approvals: [],
    lessons: [],
    usage: {},
    versions: {},
    ...(hasModel && Object.keys(forks).length > 0 && { written: hash(start) }),
    logged: [],
    published: [],
    landed: {},
    releases: {},
    pins: {},
  };
}

/**
 * Keeps finished work, and puts what was left undone back in the queue, unless a revision has just said what is to be
 * done. Checks run again: their cause may be mended.
 */
export function reopenCheckpoint(
  state: Checkpoint,
  fresh: Checkpoint,
  { hasModel, template, bases }: Snapshot,
): Checkpoint {
  const { isJustRevised } = state;
  const sites = state.sites
    .filter(({ origin }) => origin !== 'check' && (origin !== 'compatibility' || template.report || isJustRevised))
    .map((site) =>
      hasModel && !isJustRevised && site.owner && site.outcome === 'open'
        ? { ...site, outcome: undefined, verdict: undefined }
        : site,
    );
  const hasNewCommands = state.snapshot !== fresh.snapshot;
  return {
    ...state,
    snapshot: fresh.snapshot,
    sites,
    isJustRevised: undefined,
    // A base may have moved since the start, under a person's merge or rebase.
    generated: template.report
      ? fresh.generated
      : Object.fromEntries(Object.entries(bases).map(([name, { commit }]) => [name, commit])),
    checks: hasNewCommands ? [] : state.checks.filter(({ outcome }) => outcome === 'passed'),
    warnings: state.warnings.filter((warning) => !state.passingWarnings?.includes(warning)),
    passingWarnings: undefined,
    proof: undefined,
    compiled: hasNewCommands ? undefined : state.compiled,
    published: [],
    earlier: listEarlier(state),
    breach: undefined,
    ended: undefined,
  };
}
