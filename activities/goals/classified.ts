import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { areAllMarked } from './marked.js';

const PERSONAL_DATA = {
  pattern: /pii|personal|sensitive|policy_?tag/i,
  keys: ['meta', 'tags', 'config', 'labels', 'policy_tags', 'policyTags', 'classification', 'pii', 'sensitive'],
};

/** Each column is tagged as personal data. */
export const classified: Goal = {
  holdsAlready: (run, found) => areAllMarked(run, found, PERSONAL_DATA),
  expect: expectOnlyAffected,
};
