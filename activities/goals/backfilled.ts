import { findJob, hasJob } from './covered.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { findStoredPlace } from './homes.js';

const FOLDERS = /^backfills?$/i;

/** A job fills the column in old rows, from the requested date on. */
export const backfilled: Goal = {
  holdsAlready: (run, found) => hasJob(run, found, FOLDERS),
  findHome: async (run, found) => (await findJob(run, found, FOLDERS)) ?? findStoredPlace(run, found),
  expect: expectOnlyAffected,
};
