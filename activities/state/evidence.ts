/** What checks, the flow, the proof and the review have shown of the change, and how the run ended. */

import type { Ending } from '../../contracts/activities.js';
import type { Comparison } from '../../contracts/comparison.js';
import { type CheckResult, checkKey, type Evidence as FlowEvidence, type Result } from '../../contracts/result.js';
import type { Plan } from '../rollout/plan/order.js';
import { hash } from '../store/hash.js';
import type { WithChange } from './change.js';
import type { Owned } from './owned.js';

/** `on` is the hash of the commits that a check ran on or, for a CI job, its one commit. */
export type RecordedCheck = CheckResult & { on: string };

export interface Evidence {
  checks: RecordedCheck[];
  proof?: RecordedCheck;
  /** What the flow's verdict showed of the commits that it last judged. */
  verdict?: FlowEvidence[];
  comparison?: Comparison;
  /** The files that `compile` wrote, in the store, by repository and commit. Empty where it failed. */
  compiled?: Record<string, string>;
  review?: { summary: string; on: string };
  reports: Result['reports'];
  /** The steps that code finds, with a hash of the commits that call for them. */
  plannedRollout?: Plan & { key: string };
  warnings: string[];
  /** Those of the warnings that a later execution need not hold to. */
  passingWarnings?: string[];
  /** The workspace file's gates, as they were last read. */
  gatesRead?: string[];
  /** What a watched command printed when it failed. */
  breach?: string;
  ended?: Ending & { seconds: number; stagesReached: number };
}

export interface WithEvidence {
  readonly evidence: Owned<Evidence>;
}

const own = ({ evidence }: WithEvidence) => evidence as Evidence;

/** Takes the place of the check's earlier result. */
export function recordCheck(run: WithEvidence & WithChange, result: CheckResult, on = hash(run.change.commits)): void {
  dropChecks(run, (each) => checkKey(each) === checkKey(result));
  own(run).checks.push({ ...result, on });
}

export function dropChecks(run: WithEvidence, isStale: (check: RecordedCheck) => boolean): void {
  own(run).checks = run.evidence.checks.filter((check) => !isStale(check));
}

/** Records the latest of the things that a run has one of. */
export function recordEvidence(run: WithEvidence, latest: Partial<Omit<Evidence, 'checks' | 'reports' | 'warnings'>>) {
  Object.assign(own(run), latest);
}

export function addReport(run: WithEvidence, title: string, text: string): void {
  own(run).reports.push({ title, text });
}

/** For warnings that are worked out again. */
export function replaceWarnings(run: WithEvidence, old: readonly string[], latest: string[]): void {
  own(run).warnings = [...run.evidence.warnings.filter((warning) => !old.includes(warning)), ...latest];
}

export function warn(run: WithEvidence, warning: string): void {
  if (!run.evidence.warnings.includes(warning)) own(run).warnings.push(warning);
}

/** Warns of something that is true of this execution alone. */
export function warnForNow(run: WithEvidence, warning: string): void {
  warn(run, warning);
  own(run).passingWarnings = [...new Set([...(run.evidence.passingWarnings ?? []), warning])];
}
