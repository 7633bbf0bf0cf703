import { ActivityFailure, ApplicationFailure, CancelledFailure, condition, defineSignal } from '@temporalio/workflow';
import { formatTime, OUTAGE, type Outage, type OutageFault, shortenCause } from '../contracts/outage.js';

/** A specialist tells its run what it waits for, and with no `outage` that the wait is over. */
export const outageChanged = defineSignal<[{ childId: string; outage?: Outage }]>('outageChanged');

/** Each try adds about a dozen events to the history. At this pace the longest wait allowed still fits. */
const LONGEST_PAUSE_SECONDS = 300;
/** A fault that has passed by then is not worth a word. */
const QUIET_SECONDS = 3;

interface Waiter {
  /** Called when there is news of an outage, and with nothing when the wait is over. */
  announce(outage: Outage | undefined): void | Promise<void>;
  /** Ends the wait where a cancel does not reach. */
  isStopping?(): boolean;
}

export const isOutage = (error: unknown): error is ApplicationFailure =>
  error instanceof ApplicationFailure && error.type === OUTAGE;

function readFault(error: unknown): (OutageFault & { message: string }) | undefined {
  if (!(error instanceof ActivityFailure && isOutage(error.cause))) return undefined;
  return { ...(error.cause.details?.[0] as OutageFault), message: error.cause.message };
}

function giveUp({ awaited, askedSeconds, message }: OutageFault & { message: string }, since: number) {
  const asked = askedSeconds ? ` It asks for a pause of ${Math.ceil(askedSeconds)} s.` : '';
  const advice = `FIELDWORK_OUTAGE_WAIT allows no longer wait for ${awaited}, which has been down since ${formatTime(since)}. Resume the run when it is back.`;
  return ApplicationFailure.nonRetryable(`${message.trim()}${asked}\n${advice}`, OUTAGE);
}

/** Calls an activity again, after pauses that double, for as long as it finds a service down. No worker is held meanwhile. */
export async function waitOutOutages<Out>(activity: () => Promise<Out>, waiter: Waiter): Promise<Out> {
  const { announce, isStopping = () => false } = waiter;
  let since: number | undefined;
  let announced: Outage | undefined;
  try {
    for (let tries = 1; ; tries++) {
      try {
        return await activity();
      } catch (error) {
        const fault = readFault(error);
        if (!fault) throw error;
        const { awaited, limitSeconds, askedSeconds = 0, message } = fault;
        since ??= Date.now();
        const waited = (Date.now() - since) / 1000;
        if (waited + askedSeconds >= limitSeconds) throw giveUp(fault, since);
        // Runs that met the outage together should not all come back together.
        const backOff = Math.min(2 ** (tries - 1), LONGEST_PAUSE_SECONDS) * (1 + Math.random() / 5);
        const pause = Math.max(askedSeconds, Math.min(backOff, limitSeconds - waited));

        // A message may hold a request's id, and so differ every time. It is looked at after 2, 4, 8... tries.
        const cause = shortenCause(message);
        const isNews = announced
          ? Number.isInteger(Math.log2(tries)) && cause !== announced.cause
          : waited + pause >= QUIET_SECONDS;
        if (isNews) {
          announced = { awaited, cause, since: formatTime(since), until: formatTime(since + limitSeconds * 1000) };
          await announce(announced);
        }
        if (await condition(isStopping, Math.ceil(pause * 1000), { summary: `Waiting for ${awaited}` }))
          throw new CancelledFailure(message);
      }
    }
  } finally {
    if (announced) await announce(undefined);
  }
}
