import type { Status } from '../../contracts/result.js';

export const BAD_INPUT_EXIT = 2;
export const INTERRUPTED_EXIT = 130;

const EXIT: Record<Status, number> = {
  succeeded: 0,
  exists: 0,
  planned: 0,
  running: 0,
  'needs-attention': 1,
  blocked: 1,
  cancelled: 1,
  failed: 1,
  waiting: 3,
};

/** Among several runs, a failure counts before a wait. */
export function chooseExitStatus(results: { status: Status }[]): number {
  const statuses = results.map(({ status }) => EXIT[status]);
  return statuses.includes(1) ? 1 : Math.max(0, ...statuses);
}
