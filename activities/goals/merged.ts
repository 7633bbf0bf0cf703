import { listChanges } from '../state/change.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';

/** The base holds the branch. */
export const merged: Goal = {
  holdsAlready: async (run) => listChanges(run).length === 0,
  expect: expectOnlyAffected,
};
