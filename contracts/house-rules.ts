import { z } from 'zod';
import { didYouMean, keyed, listOf } from './bad-input.js';
import { slug } from './template.js';

export const PLACEHOLDERS = ['run', 'title', 'ticket', 'template', 'entity', 'part'] as const;
export type Placeholder = (typeof PLACEHOLDERS)[number];

const pattern = z
  .string()
  .trim()
  .regex(/^[^\p{Cc}]{1,300}$/u, 'write one line')
  .superRefine((text, context) => {
    for (const [, name = ''] of text.matchAll(/\{(\w+)\}/g)) {
      if (PLACEHOLDERS.some((each) => each === name)) continue;
      const advice = didYouMean(name, PLACEHOLDERS) || ` Use one of: ${PLACEHOLDERS.join(', ')}.`;
      context.addIssue(`{${name}} stands for nothing.${advice}`);
    }
  });

/** One value, or one for each template that differs from `default`. */
const byTemplate = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess(
    (value) => (typeof value === 'string' || Array.isArray(value) ? { default: value } : value),
    z.record(slug, schema),
  );

/** `{run}` keeps a pattern from ever naming a branch that is not this run's, such as the base. */
const branch = pattern
  .regex(/^(?!.*(\.\.|\/[/.]|\.lock(\/|$)))[\w{][\w{}./-]*[\w}]$/, 'is not the name of a branch')
  .refine((text) => text.includes('{run}'), 'needs {run} in it, so that each run has a branch of its own.');

const path = pattern.regex(/^(?!(.*\/)?\.(\.|git)?(\/|$))[^/\\]+(\/[^/\\]+)*$/i, 'write a path within the repository');

export const houseRules = {
  branch: byTemplate(branch).optional().describe('The name of a branch. By default fieldwork/{run}.'),
  title: byTemplate(pattern).optional().describe('The title of a pull request and its commit. By default {title}.'),
  labels: byTemplate(listOf(pattern)).optional().describe('The labels of a pull request.'),
  changelog: z
    .preprocess(
      (value) => (typeof value === 'string' ? { path: value } : value),
      keyed({
        path,
        under: pattern.default('## Unreleased').describe('The line that entries follow. A new file has none.'),
        entry: byTemplate(pattern).optional().describe('By default "- {title}".'),
      }),
    )
    .optional()
    .describe('The file that gets an entry for each change.'),
};
