import { findJob, hasJob } from './covered.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { findCheckedPlace } from './homes.js';

const FOLDERS = /^(monitor(s|ing)?|alert(s|ing)?)$/i;

/** A monitor watches the column for the requested condition. */
export const monitored: Goal = {
  holdsAlready: (run, found) => hasJob(run, found, FOLDERS),
  findHome: async (run, found) => (await findJob(run, found, FOLDERS)) ?? findCheckedPlace(run, found),
  expect: expectOnlyAffected,
};
