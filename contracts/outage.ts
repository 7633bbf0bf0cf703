import { z } from 'zod';

/** The `type` of an activity's failure when a service is down. The workflow waits, and calls the activity again. */
export const OUTAGE = 'Outage';

/** The one detail of such a failure. */
export interface OutageFault {
  /** What is down, as it reads after "waiting for". */
  awaited: string;
  /** The worker's FIELDWORK_OUTAGE_WAIT. */
  limitSeconds: number;
  /** The pause that the service asked for. */
  askedSeconds?: number;
}

/** What holds a run up, when that is not a person. */
export const outage = z.object({
  awaited: z.string().max(200),
  cause: z.string().max(1000),
  since: z.string().max(40),
  /** When the run gives up. One that waits for a mended worker never does. */
  until: z.string().max(40).optional(),
});
export type Outage = z.output<typeof outage>;

/** A cause goes into the memo, and is shown on one line. */
export const shortenCause = (message: string) => message.replace(/\s+/g, ' ').trim().slice(0, 600);

export function describeOutage({ awaited, cause, since, until }: Outage): string {
  const limit = until ? `, and until ${until} at most` : '';
  return `Waiting for ${awaited} since ${since}${limit}. ${cause}`;
}

export const formatTime = (milliseconds: number) => new Date(milliseconds).toISOString().replace(/\.\d+/, '');
