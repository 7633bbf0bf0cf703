import { z } from 'zod';
import { keyed } from './bad-input.js';
import { LIMITS } from './limits.js';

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
