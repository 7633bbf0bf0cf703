import { ApplicationFailure, type Info } from '@temporalio/activity';
import type { ApplicationFailureOptions } from '@temporalio/common';
import { BadInput } from '../contracts/bad-input.js';
import { BAD_INPUT } from '../contracts/run.js';
import { GitError } from './store/git.js';
import { DISK_IS_FULL, FREE_SOME } from './store/space.js';
import { maskSecrets } from './text/secrets.js';

/** The first and the longest pause before another try, in milliseconds. */
const PAUSES = { model: [1000, 60_000], other: [300, 30_000] } as const;

/** About ten seconds of pauses, for a fault that may pass but more often needs a person, who may be waiting. */
const FEW_TRIES = 6;

/** What Temporal needs to know of an error, as plain data that can pass between threads. */
export function faultOf(error: unknown): ApplicationFailureOptions {
  if (error instanceof ApplicationFailure) {
    const { message, type, nonRetryable, nextRetryDelay, details } = error;
    return {
      message,
      type: type ?? undefined,
      nonRetryable: nonRetryable ?? false,
      nextRetryDelay: nextRetryDelay ?? undefined,
      details: details ?? undefined,
    };
  }
  // Errors of git and of forges say whether they are final.
  const { name, message, final, retryAfterMs } = error as Error & { final?: boolean; retryAfterMs?: number };
  const lacksAdvice = DISK_IS_FULL.test(message) && !message.includes(FREE_SOME);
  return {
    message: maskSecrets(lacksAdvice ? `${message}\n${FREE_SOME}` : message),
    type: name,
    nonRetryable: final ?? name === BAD_INPUT,
    nextRetryDelay: retryAfterMs,
  };
}

/** No cause is attached: its message and stack would enter history unmasked. */
export function failureOf(error: unknown, { activityType, attempt }: Info): ApplicationFailure {
  const fault = faultOf(error);
  const [first, longest] = PAUSES[activityType === 'callModel' ? 'model' : 'other'];
  const nextRetryDelay = fault.nextRetryDelay ?? Math.min(first * 2 ** (attempt - 1), longest);
  const nonRetryable = fault.nonRetryable || (attempt >= FEW_TRIES && DISK_IS_FULL.test(fault.message ?? ''));
  return ApplicationFailure.create({ ...fault, nonRetryable, nextRetryDelay });
}

/** Before a run has begun, a remote that stays out of reach most likely has a wrong URL. */
export function unreachableAsBadInput(error: unknown, { attempt }: Info): never {
  if (!(error instanceof GitError) || attempt < FEW_TRIES) throw error;
  throw new BadInput(
    `A repository cannot be read, after ${attempt} tries. Check each "url" and the network.\n${error.message}`,
  );
}
