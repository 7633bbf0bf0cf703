import { hasJob } from './covered.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';

/** A job fills the column in old rows, from the requested date on. */
export const backfilled: Goal = {
  holdsAlready: (run, found) => hasJob(run, found, /^backfills?$/i),
  expect: expectOnlyAffected,
};
