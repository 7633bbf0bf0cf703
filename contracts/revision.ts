import { z } from 'zod';
import { keyed, listOf } from './bad-input.js';
import { prose } from './field.js';

/** The workflow that checks a revision and then starts the run again with it. A refused one leaves the run as it was. */
export const REVISE_WORKFLOW = 'revise';

export const toReviseId = (runId: string) => `${runId}/revise`;

const places = (what: string) =>
  listOf(z.string().trim().min(1).max(1000))
    .refine((list) => list.length <= 200, 'has more than 200 places. Name their folder, or revise twice.')
    .default([])
    .describe(`${what} Each is REPO/PATH or REPO/PATH:LINE, as the report or the diff has it, or a folder.`);

/** What a person wants otherwise, having read a run's diff. */
export const revision = keyed({
  text: prose.optional().describe('What to change, in words. This alone needs a model.'),
  drop: places('Edits to take out, which then stay out.'),
  take: places('Skipped or open sites to change after all, or dropped edits to put back.'),
  skip: places('Open sites that need nothing.'),
});
export type Revision = z.input<typeof revision>;

/** The one argument of that workflow. */
export const reviseInput = keyed({
  runId: z.string().min(1).max(1000).describe('The id of a run that has ended.'),
  ...revision.shape,
  unattended: z
    .boolean()
    .optional()
    .describe('Nobody is there: assume rather than ask. By default, as the run had it.'),
}).refine(
  ({ text, drop, take, skip }) => text || drop.length + take.length + skip.length,
  'says nothing. Give words, or a place to drop, take or skip. To have a commit of yours checked, resume the run.',
);
export type ReviseInput = z.output<typeof reviseInput>;
