import { hasJob } from './covered.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';

/** A monitor watches the column for the requested condition. */
export const monitored: Goal = {
  holdsAlready: (run, found) => hasJob(run, found, /^(monitor(s|ing)?|alert(s|ing)?)$/i),
  expect: expectOnlyAffected,
};
