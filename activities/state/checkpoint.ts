import type { Ending } from '../../contracts/activities.js';
import type { Decisions } from '../../contracts/decisions.js';
import type { PartRef } from '../../contracts/merge-order.js';
import type { Request } from '../../contracts/request.js';
import type {
  Approval,
  Branch,
  CheckResult,
  Evidence,
  Landing,
  Lesson,
  Result,
  Usage,
} from '../../contracts/result.js';
import type { Outcome, Site } from '../../contracts/site.js';
import type { Knowledge, Specialist } from '../../contracts/specialist.js';
import type { Template } from '../../contracts/template.js';
import type { Workspace } from '../../contracts/workspace.js';
import type { Base } from '../store/repository.js';

/** A commit id for each repository, by name. */
export type Commits = Record<string, string>;

/** Everything that a run reads and must not see change. */
export interface Snapshot {
  /** With no URL, which may hold a key, and no gate, which is always read live. `protect` is complete. */
  workspace: Workspace;
  template: Template;
  specialists: Specialist[];
  knowledge: Knowledge[];
  bases: Record<string, Base>;
  /** The commits that the run starts on: the bases, or the tips of the branch that a report is about. */
  start: Commits;
  /** The other runs' branches that stand in for bases. */
  stackedOn: Record<string, string>;
  /** Where each of those left the real base: the last commit that holds nothing a model wrote. */
  forks: Commits;
  hasModel: boolean;
}

/** All work is a site: a hit, a template's task, a failed check, a finding. One with no outcome is still to do. */
export interface TrackedSite extends Site {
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
  /** The id of the review comment that it stands for, until that is answered. */
  comment?: string;
  draft?: { outcome: Outcome; reason: string };
  outcome?: Outcome;
  /** The reason for the outcome. */
  verdict?: string;
}

/** What an owner's next assignment continues from. */
export interface Context {
  transcript: string;
  knowledge: string[];
  commits: Commits;
  told: string[];
  /** What it said of its work, which the review reads. */
  summary: string;
}

/** A repository's change, or one part of it. That of a read-only repository has no branch. */
export type Published = PartRef & Pick<Branch, 'branch' | 'commit' | 'pullRequest'>;

/** `held`: work is left, a check fails, or something must happen first. */
export type Stance = 'ready' | 'unverified' | 'held';

export interface Followed {
  /** As Fieldwork last judged it. */
  stance: Stance;
  /** The lines of the change as it was first proposed, in the store. */
  first: string;
  /** The ids of the comments that have been taken up. */
  comments: string[];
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

/** A repository's base with its pins raised, the repositories that those are of, and the files that hold them. */
interface Pins {
  commit: string;
  raised: string[];
  paths: string[];
}

/** A run's whole state. Every activity reads one from the store and writes the next. */
export interface Checkpoint {
  version: 1;
  snapshot: string;
  /** The hash of the request as it came, before any answer. */
  asked: string;
  request: Request;
  commits: Commits;
  /** The search's `Discovery`, in the store. */
  discovery?: string;
  /** Absent until sites and owners are settled. */
  decisions?: Decisions;
  /** The repositories whose decisions can no longer be amended. */
  fixed: string[];
  sites: TrackedSite[];
  nextSiteId: number;
  /** The one owner of each file, by `repo/path`. */
  owners: Record<string, string>;
  contexts: Record<string, Context>;
  /** The commits on which formatters and generators last ran. */
  generated: Commits;
  /** The hash of the commits as a model last changed them. An approval to run them with credentials names it. */
  written?: string;
  /** The repositories whose changelog has the run's entry. */
  logged: string[];
  /** `on` is the hash of the commits that a check ran on or, for a CI job, its one commit. */
  checks: (CheckResult & { on: string })[];
  proof?: CheckResult & { on: string };
  /** What the flow's verdict showed of the commits that it last judged. */
  evidence?: Evidence[];
  /** The files that `compile` wrote, in the store, by repository and commit. Empty where it failed. */
  compiled?: Record<string, string>;
  /** The relations that the request's entity may mean, while a person is asked which. */
  choices?: string[];
  review?: { summary: string; on: string };
  reports: Result['reports'];
  /** The steps that specialists have added to those that code finds. */
  rollout: Result['rollout'];
  /** The steps that code finds, with a hash of the commits that call for them. */
  plannedRollout?: { key: string; steps: Result['rollout'] };
  warnings: string[];
  gateWarnings: string[];
  approvals: Approval[];
  lessons: Lesson[];
  usage: Record<string, Usage>;
  versions: Record<string, string>;
  /** In the order of their merge. */
  published: Published[];
  /** The parts that have been merged, by their key, each with the commit that brought it into the base. */
  landed: Record<string, { commit: string; isDeployed?: boolean }>;
  /** The needed repositories that have been released with the change. */
  releases: Record<string, Release>;
  pins: Record<string, Pins>;
  following?: {
    /** Following has a token budget of its own. */
    usedBefore: Usage;
    /** By the key of their part. */
    pulls: Record<string, Followed>;
    /** The repositories in which a person's commit to one part conflicts with a later part, and so is unchecked. */
    tangled: string[];
    /** The hash of all that the pull requests were last brought up to date with. */
    shown?: string;
  };
  /** What a watched command printed when it failed. */
  breach?: string;
  ended?: Ending & { seconds: number; stagesReached: number };
}

export const specialistOf = (owner: string) => owner.split(':')[0] ?? owner;

export const isPending = (site: TrackedSite) => site.outcome === undefined;

export function settle(site: TrackedSite, outcome: Outcome, verdict: string): void {
  Object.assign(site, { outcome, verdict });
}
