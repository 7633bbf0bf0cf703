import { z } from 'zod';
import { identifier } from '../../contracts/field.js';
import type { Finding } from '../../contracts/site.js';
import { maskSecrets } from '../text/secrets.js';

const words = (most: number) =>
  z
    .string()
    .trim()
    .min(1)
    .transform((text) => maskSecrets(text).slice(0, most));

const findings = z
  .array(z.object({ path: z.string(), line: z.int().min(1).default(1), message: words(1500) }))
  .max(50)
  .default([]);

/** What a specialist that edits gives to `finish`. */
export const account = z.object({
  summary: words(1000).describe('Where the value is born and how it arrives, in a sentence or two.'),
  sites: z
    .array(
      z.object({
        ids: z.array(z.int()).optional(),
        outcome: z.enum(['changed', 'skipped', 'open']),
        reason: words(800),
      }),
    )
    .describe(
      'Your sites, in groups. A group with no `ids` is all the rest. changed: by you or the draft. skipped: needs nothing. open: needs work that you could not do.',
    ),
  findings: findings.describe("Places in others' files that need something which their sites miss."),
  decisions: z
    .array(
      z.object({
        field: z.string(),
        repo: z.string().optional(),
        name: identifier.optional(),
        declaredType: z.string().max(200).optional(),
        nullable: z.boolean().optional(),
        number: z.int().optional(),
        sample: z.unknown().optional(),
        after: z.string().max(200).optional(),
        reason: words(300),
      }),
    )
    .max(100)
    .default([])
    .describe(
      'Only where you departed from the decisions. Once another has edited the repository, a new name or type is only an objection.',
    ),
  assumptions: z.array(words(500)).max(20).default([]),
  prerequisites: z
    .array(words(500))
    .max(10)
    .default([])
    .describe('What must be true outside these repositories before the merge.'),
  rollout: z
    .array(words(500))
    .max(10)
    .default([])
    .describe('Mostly empty: code lists the generators, merges, migrations, DDL and refreshes. Any other later step.'),
});

/** What one that only reads gives. */
export const report = z.object({
  summary: words(12_000).describe('Your report, in Markdown.'),
  findings: findings.describe('Each thing that must be changed, and how.'),
});

/** What the review gives. */
export const reviewReport = z.object({
  summary: words(12_000).describe('Where the value is born, whether it arrives, and what you doubt.'),
  findings: report.shape.findings,
  rollout: z
    .array(
      z.object({
        step: z.int().optional(),
        text: words(800).optional(),
        command: words(2000).optional(),
        first: z.boolean().optional(),
      }),
    )
    .max(20)
    .default([])
    .describe(
      'Corrections: `text` replaces that step, or with no `step` is a new one. `first` puts it before all. A `step` alone removes it.',
    ),
  withdrawn: z.array(z.int()).default([]).describe("The findings that their owner's answer has settled."),
});

/** It takes the place of the step whose text is `replaces`, if any. With no `text`, that step is dropped. */
export interface RolloutCorrection {
  replaces?: string;
  text?: string;
  command?: string;
  first?: boolean;
}

export type Finish = Omit<z.output<typeof account>, 'findings' | 'sites' | 'prerequisites'> & {
  prerequisites?: string[];
  sites: Required<z.output<typeof account>['sites'][number]>[];
  findings: Omit<Finding, 'rule'>[];
  corrections?: RolloutCorrection[];
  withdrawn?: number[];
};
