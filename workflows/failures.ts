import { ApplicationFailure, rootCause, TemporalFailure } from '@temporalio/workflow';
import type { Ending } from '../contracts/activities.js';
import { BadInput } from '../contracts/bad-input.js';
import { BAD_INPUT } from '../contracts/run.js';

/** Carries an ending up from the depths of a step. */
export class Ended extends Error {
  constructor(readonly ending: Ending) {
    super(ending.summary);
  }
}

export function endOn(ending: Ending | undefined): void {
  if (ending) throw new Ended(ending);
}

/**
 * An error that nothing meant to throw. Never catch one: Temporal then holds the workflow where it is, and tries again
 * until a worker with mended code takes it.
 */
export const isBug = (error: unknown) =>
  !(error instanceof TemporalFailure || error instanceof BadInput || error instanceof Ended);

/** The innermost message, less Temporal's "Activity task failed" around it. */
export const findCause = (error: unknown) =>
  rootCause(error) ?? (error instanceof Error ? error.message : String(error));

export function isBadInput(error: unknown): boolean {
  if (error instanceof BadInput || (error instanceof ApplicationFailure && error.type === BAD_INPUT)) return true;
  return error instanceof Error && isBadInput(error.cause);
}
