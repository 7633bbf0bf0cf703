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
  summary: words(1000).describe('One or two sentences.'),
  sites: z
    .array(z.object({ ids: z.array(z.int()), outcome: z.enum(['changed', 'skipped', 'open']), reason: words(800) }))
    .describe(
      'Every one of your sites. changed: by you or the draft. skipped: needs nothing. open: needs work that you could not do.',
    ),
  findings: findings.describe("Places in others' files that need something which their sites miss."),
  decisions: z
    .array(
      z.object({
        field: z.string().describe('As the request names it.'),
        repo: z.string().optional().describe('Only if it holds for one of your repositories alone.'),
        name: identifier.optional(),
        declaredType: z
          .string()
          .max(200)
          .optional()
          .describe('Only if it is not the usual form of the requested type.'),
        nullable: z.boolean().optional(),
        number: z.int().optional().describe('Its wire number, in every file.'),
        sample: z.unknown().optional(),
        after: z.string().max(200).optional(),
        reason: words(300),
      }),
    )
    .max(100)
    .default([])
    .describe(
      'Only what you changed in the decisions. Once another has edited the repository, a new name or type counts as an objection, and the old one stands.',
    ),
  assumptions: z.array(words(500)).max(20).default([]),
  rollout: z
    .array(words(500))
    .max(10)
    .default([])
    .describe(
      'What a person must do for this to reach live data, besides merging, migrating and refreshing what you changed.',
    ),
});

/** What one that only reads gives. */
export const report = z.object({
  summary: words(12_000).describe('Your report, in Markdown.'),
  findings: findings.describe('Each thing that must be changed, and how.'),
});

export type Finish = Omit<z.output<typeof account>, 'findings'> & { findings: Omit<Finding, 'rule'>[] };
