import type { Comparison } from './comparison.js';
import type { Decisions } from './decisions.js';
import type { Outage } from './outage.js';
import type { Request } from './request.js';
import type { Basis, FileRef, Finding, Impact, Outcome } from './site.js';

/** `planned` ends a dry run. */
export type Status =
  'succeeded' | 'exists' | 'planned' | 'needs-attention' | 'blocked' | 'cancelled' | 'failed' | 'waiting' | 'running';

export interface Usage {
  modelCalls: number;
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** The part of the input that was written to the provider's cache. It is absent if none was. */
  cacheWriteTokens?: number;
  /** The calls to a model whose price the worker had, and what those cost. Both are absent if there were none. */
  pricedCalls?: number;
  dollars?: number;
}

export const NO_USAGE: Usage = { modelCalls: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

function combineUsage(a: Usage, b: Usage, sign: 1 | -1): Usage {
  const combine = (key: keyof Usage) => (a[key] ?? 0) + sign * (b[key] ?? 0);
  const pricedCalls = combine('pricedCalls');
  const cacheWriteTokens = combine('cacheWriteTokens');
  return {
    modelCalls: combine('modelCalls'),
    inputTokens: combine('inputTokens'),
    cachedTokens: combine('cachedTokens'),
    outputTokens: combine('outputTokens'),
    ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
    // Rounded, so that a sum has no tail of binary fractions.
    ...(pricedCalls > 0 && { pricedCalls, dollars: Number(combine('dollars').toFixed(9)) }),
  };
}

export const addUsage = (a: Usage, b: Usage) => combineUsage(a, b, 1);

export const usageSince = (before: Usage, after: Usage) => combineUsage(after, before, -1);

export const countTokens = (usage: Usage) => usage.inputTokens + usage.outputTokens;

export interface StageResult {
  name: string;
  /** `skipped`: it had no site and no check. */
  status: 'pending' | 'running' | 'succeeded' | 'skipped' | 'needs-attention';
  /** The owners that have work in it, such as `population:kafka`. */
  specialists: string[];
}

export type CheckOutcome = 'passed' | 'failed' | 'not-run';

export interface CheckResult {
  /** Empty for a command of the workspace. */
  repo: string;
  name: string;
  /** It ran on this part of the repository's change, without the later ones. */
  part?: string;
  outcome: CheckOutcome;
  /** Why the outcome does not count yet: a CI job has not reported, or the check ran against an old package. */
  pending?: string;
  /** Nothing waits for this `pending` job: the forge skipped it, or allows it to fail. It verifies nothing either. */
  waived?: boolean;
  /** It fails on the base too, so the change is not to blame. */
  alreadyFailing?: boolean;
  /** It passed only on a second try. */
  flaky?: boolean;
  /** The telling lines of a failure. */
  excerpt?: string;
  /** The whole log, in the store. */
  log?: string;
}

/** All that a check printed, the last time that it ran. */
export interface CheckLog {
  /** As `checkKey` writes it. */
  check: string;
  outcome: CheckOutcome;
  text: string;
}

export const checkKey = ({ repo, name, part }: Pick<CheckResult, 'repo' | 'name' | 'part'>) =>
  `${repo ? `${repo}/` : ''}${name}${part ? ` (${part})` : ''}`;

/** Whether a check counts against the change. */
export const isBlamed = ({ outcome, alreadyFailing, pending }: CheckResult) =>
  outcome === 'failed' && !alreadyFailing && !pending;

export interface SiteResult extends FileRef {
  line: number;
  outcome: Outcome;
  reason: string;
  owner?: string;
  basis?: Basis;
}

/** What a claim about the change rests on. */
export interface Evidence {
  repo: string;
  kind: 'flow';
  /** `unknown` names what the flow could not see. */
  outcome: 'passed' | 'failed' | 'unknown';
  text: string;
}

/** One thing that people must do for the change to reach live data. */
export interface RolloutStep {
  /** `finish` comes first, while the change is a draft. */
  kind:
    | 'finish'
    | 'merge'
    | 'patch'
    | 'release'
    | 'bump'
    | 'generate'
    | 'ddl'
    | 'refresh'
    | 'backfill'
    | 'deploy'
    | 'revert';
  repo: string;
  part?: string;
  path?: string;
  /** The kind of database that it is for, such as `PostgreSQL`. */
  database?: string;
  /** What to do, and why. */
  text: string;
  command?: string;
  /** What rows from before the change will hold. */
  oldRows?: string;
}

export interface Question {
  /** The key of its answer: an input's name, or the specialist that asks. */
  id: string;
  text: string;
  choices?: string[];
}

/** What an approval would let through. */
export interface Preview {
  repos: string[];
  /** The fields to add, as they were decided. */
  fields: string[];
  /** Those that have changed or, with no `diff`, those that are to. */
  files: (FileRef & { note: string })[];
  /** How many are left out of `files`. */
  moreFiles: number;
  /** The start of the change so far. Absent before any edit. */
  diff?: string;
}

/** What a run waits for. A reply carries the digest, so that it cannot release anything else. */
export type WaitingFor =
  | { kind: 'answers'; digest: string; questions: Question[] }
  | { kind: 'approval'; digest: string; reasons: string[]; plan?: string; preview?: Preview };

export interface Approval {
  approved: boolean;
  by: string;
  reason?: string;
  at: string;
  /** What was approved or rejected. */
  of: string[];
}

export interface Branch {
  baseBranch: string;
  branch: string;
  commit: string;
  /** Work is left, a check fails, or something must happen before it is merged. A pull request is one until it is verified too. */
  draft: boolean;
  /** What must happen before it is merged. */
  waitsFor?: string[];
  pullRequest?: { number: number; url: string };
}

/** Its branch holds the repository's whole change. */
export interface RepoResult extends Branch {
  name: string;
  base: string;
  /** Where the change was split: each part in order, built on the one before. The last is the whole. */
  parts?: (Branch & { part?: string })[];
}

/** A branch that a run has published, and that nobody has merged or deleted. */
export type StandingBranch = { repo: string } & Pick<Branch, 'branch' | 'commit' | 'pullRequest'>;

export const PUBLISHING_HAD_BEGUN =
  'Publishing had begun, so there may be branches or pull requests that are not listed.';

export const describeBranches = (branches: StandingBranch[]) =>
  branches
    .map(({ repo, branch, pullRequest }) => `${branch} in ${repo}${pullRequest ? ` (${pullRequest.url})` : ''}`)
    .join(', ');

/** What became of one pull request. */
export interface Landing {
  repo: string;
  part?: string;
  url: string;
  state: 'open' | 'merged' | 'closed';
  mergedAt?: string;
  /** The lines that the merged change adds or removes, or that Fieldwork's first commit did if those are more. */
  lines?: number;
  /** How many of those lines differ between the two, white space aside. */
  editedLines?: number;
}

/** The change to a read-only repository. */
export interface Patch {
  repo: string;
  base: string;
  /** For the repository's owner. */
  note: string;
  /** For `git apply`. One past 64 KB is left out: `fieldwork diff RUN --repo NAME` prints any. */
  diff?: string;
}

/** Something that went wrong on the way, or that a person set right. `fieldwork learn` groups these. */
export interface Lesson {
  kind: 'check' | 'finding' | 'correction';
  specialist?: string;
  /** The knowledge that the specialist had. */
  knowledge: string[];
  repo?: string;
  path?: string;
  /** The check's name or the finding's rule. */
  rule?: string;
  text: string;
  /** What the owner said of its mend. */
  mend?: string;
}

export interface Result {
  runId: string;
  template: string;
  status: Status;
  /** Every changed repository had checks, and all passed on the final commit. */
  verified: boolean;
  /** Why the run ended as it did, in a sentence or two. */
  summary: string;
  request: Request;
  repos: RepoResult[];
  /** Of a run that stopped short: the branches that it had pushed, and that `repos` lacks. */
  otherBranches?: StandingBranch[];
  patches: Patch[];
  /** What has become of its pull requests. Only `status` gives this. */
  landings?: Landing[];
  stages: StageResult[];
  sites: SiteResult[];
  checks: CheckResult[];
  proof: CheckOutcome;
  /** Results of 0.1.0 have neither of these two. */
  evidence?: Evidence[];
  impact?: Impact[];
  /** What the branch of a `review-branch` changes and breaks. */
  comparison?: Comparison;
  decisions: Decisions;
  review: {
    outcome: 'passed' | 'findings' | 'not-run';
    summary?: string;
    findings: (Finding & { resolved: boolean })[];
  };
  rollout: RolloutStep[];
  /** What was searched, and where the route comes from or goes to places that the workspace does not show. */
  outOfSight: string[];
  /** Assessments, plans and the like, as Markdown. */
  reports: { title: string; text: string }[];
  warnings: string[];
  approvals: Approval[];
  lessons: Lesson[];
  waitingFor: WaitingFor | null;
  /** What holds up a run that is `running`. */
  outage?: Outage;
  usage: Usage;
  usageBySpecialist: Record<string, Usage>;
  /** The hash of each specialist and knowledge file that was read. */
  versions: Record<string, string>;
  seconds: number;
  /** Where `resume` goes on from. */
  checkpoint?: string;
}
