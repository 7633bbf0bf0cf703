import { z } from 'zod';
import { keyed } from './bad-input.js';
import { LIMITS } from './limits.js';
import { describeStatus, listBranches, listNextSteps } from './report.js';
import type { Result } from './result.js';
import { fileKey } from './site.js';

export const BATCH_WORKFLOW = 'batch';

/** The one argument of the workflow `batch`. */
export const batchInput = keyed({
  workspace: z.string().describe('The name of a workspace that the worker serves.'),
  runs: z
    .array(
      keyed({
        id: z.string().min(1).max(200).describe("The run's id."),
        request: z.looseObject({ template: z.string() }),
      }),
    )
    .max(LIMITS.batchRows),
  unattended: z.boolean().default(false),
  dryRun: z.boolean().default(false),
  stacks: z
    .record(z.string(), z.record(z.string(), z.string()))
    .default({})
    .describe("Each entity's newest branches, which a long batch hands to its next execution."),
});
export type BatchInput = z.input<typeof batchInput>;

/** The memo `batch` of that workflow. */
export interface BatchProgress {
  /** The ids of the runs that are going on. */
  active: string[];
  /** Those that this execution has yet to start. */
  queued: string[];
  /** How many more wait for its next execution. */
  later: number;
}

const lines = z.array(z.string()).optional();

/** One run of a batch, in a few lines. `status` also says whether a change is verified. */
const runOutline = z.object({
  runId: z.string(),
  status: z.string(),
  summary: z.string(),
  branches: lines,
  evidence: lines,
  openSites: lines,
  next: z.string().optional(),
});
export type RunOutline = z.output<typeof runOutline>;

/** What the workflow returns: how many runs ended in each way, and the first of them, those that need a person first. */
export const batchReport = z.object({ counts: z.record(z.string(), z.number()), runs: z.array(runOutline) });
export type BatchReport = z.output<typeof batchReport>;

const MOST_LINES = 4;

function abridge(all: string[]): string[] {
  const more = all.length > MOST_LINES ? [`and ${all.length - MOST_LINES} more`] : [];
  return [...all.slice(0, MOST_LINES).map((line) => line.slice(0, 250)), ...more];
}

export function outlineRun(result: Result): RunOutline {
  const { runId, summary, evidence = [], sites } = result;
  return {
    runId,
    status: describeStatus(result),
    summary: summary.slice(0, 400),
    branches: abridge(
      listBranches(result).map(({ key, branch, standing }) => `${key}: ${branch}${standing && ` (${standing})`}`),
    ),
    evidence: abridge(evidence.map(({ outcome, repo, text }) => `${outcome} in ${repo}: ${text}`)),
    openSites: abridge(
      sites.filter(({ outcome }) => outcome === 'open').map((site) => `${fileKey(site)}:${site.line}`),
    ),
    next: listNextSteps(result)[0]?.words.join(' '),
  };
}
