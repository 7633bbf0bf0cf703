import { ApplicationFailure, type Info } from '@temporalio/activity';
import { type ApplicationFailureOptions, msToNumber } from '@temporalio/common';
import { BadInput } from '../contracts/bad-input.js';
import { OUTAGE, type OutageFault } from '../contracts/outage.js';
import { BAD_INPUT } from '../contracts/run.js';
import type { Settings } from '../contracts/settings.js';
import { GitError } from './store/git.js';
import { DISK_IS_FULL, FREE_SOME } from './store/space.js';
import { maskSecrets } from './text/secrets.js';

/** The first and the longest pause before another try, in milliseconds. */
const PAUSES = { model: [1000, 60_000], other: [300, 30_000] } as const;

/** About ten seconds of pauses, for a fault that may pass but more often needs a person, who may be waiting. */
const FEW_TRIES = 6;

/** What Node and git say of a connection that is set up wrongly. It looks like an outage, and no wait cures it. */
const MISCONFIGURED =
  /self[- ]signed certificate|unable to (get local issuer|verify the first) certificate|certificate verification failed|SSL certificate problem|does not match certificate|wrong version number|bad port/i;

/** What the errors of git and of forges say of themselves. */
interface Classified extends Error {
  final?: boolean;
  /** The service that is down, if that is the cause. */
  awaited?: string;
  retryAfterMs?: number;
}

/** What Temporal needs to know of an error, as plain data that can pass between threads. */
export function describeFault(error: unknown): ApplicationFailureOptions {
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
  const { name, message, final, awaited, retryAfterMs } = error as Classified;
  const lacksAdvice = DISK_IS_FULL.test(message) && !message.includes(FREE_SOME);
  return {
    message: maskSecrets(lacksAdvice ? `${message}\n${FREE_SOME}` : message),
    type: awaited ? OUTAGE : name,
    details: awaited ? [{ awaited }] : undefined,
    nonRetryable: final ?? name === BAD_INPUT,
    nextRetryDelay: retryAfterMs,
  };
}

/**
 * A fault is final, or an outage, which the workflow waits out, or else gets the few tries of the retry policy. No cause
 * is attached: its message and stack would enter history unmasked.
 */
export function toFailure(error: unknown, { activityType, attempt }: Info, settings: Settings): ApplicationFailure {
  const fault = describeFault(error);
  const message = fault.message ?? '';
  const [first, longest] = PAUSES[activityType === 'callModel' ? 'model' : 'other'];
  const nextRetryDelay = fault.nextRetryDelay ?? Math.min(first * 2 ** (attempt - 1), longest);
  if (fault.type !== OUTAGE) {
    const nonRetryable = fault.nonRetryable || (attempt >= FEW_TRIES && DISK_IS_FULL.test(message));
    return ApplicationFailure.create({ ...fault, nonRetryable, nextRetryDelay });
  }
  if (MISCONFIGURED.test(message)) {
    return ApplicationFailure.nonRetryable(`${message} Check the address, and the authorities that the worker trusts.`);
  }
  const [{ awaited }] = fault.details as [Pick<OutageFault, 'awaited'>];
  const askedSeconds = fault.nextRetryDelay ? msToNumber(fault.nextRetryDelay) / 1000 : undefined;
  const detail: OutageFault = { awaited, askedSeconds, limitSeconds: settings.outageSeconds };
  // It stays retryable for an activity that 0.1.0 scheduled, whose policy does not hand outages to the workflow.
  return ApplicationFailure.create({ ...fault, nextRetryDelay, details: [detail] });
}

/** Before a run has begun, a remote that has never answered most likely has a wrong URL. One that has is waited for. */
export function refuseUnreachable(error: unknown, { attempt }: Info): never {
  if (!(error instanceof GitError) || (error.awaited && !error.isFirstContact)) throw error;
  if (attempt < FEW_TRIES && !MISCONFIGURED.test(error.message)) throw new GitError(error.message);
  throw new BadInput(
    `A repository cannot be read, after ${attempt} tries. Check each "url" and the network.\n${error.message}`,
  );
}
