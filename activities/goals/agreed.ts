import { findDrift } from '../reports/drift.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';

/** The entity's declarations have the same fields. */
export const agreed: Goal = {
  holdsAlready: async (run) => (await findDrift(run)).findings.length === 0,
  expect: expectOnlyAffected,
};
