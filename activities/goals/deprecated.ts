import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { areAllMarked } from './marked.js';

/** The field or event is marked as deprecated, in each format's own way. */
export const deprecated: Goal = {
  holdsAlready: (run, found) => areAllMarked(run, found, { pattern: /deprecat/i }),
  expect: expectOnlyAffected,
};
