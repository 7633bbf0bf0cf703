/** Bounds on a template's work. They are counted and not timed, so that a busy machine gives the same answer. */

/** A template went past a bound. Its message is a clause for the user. */
export class LimitError extends Error {}

const MAX_STEPS = 3_000_000;
const MAX_SIZE = 4_000_000;
const CHARACTERS_A_STEP = 64;

// Evaluation is synchronous, so one counter serves every filter and method without being handed to each.
let left = Number.POSITIVE_INFINITY;

export function withBudget<T>(work: () => T): T {
  const outer = left;
  left = MAX_STEPS;
  try {
    return work();
  } finally {
    left = outer;
  }
}

export function spend(steps = 1): void {
  left -= steps;
  if (!(left >= 0)) throw new LimitError('the template takes too many steps');
}

/** Pays for a text of this length, before it is made or searched. */
export function spendOnText(length: number): void {
  if (length > MAX_SIZE) throw new LimitError('the template makes too long a text');
  spend(Math.max(0, length) / CHARACTERS_A_STEP);
}
