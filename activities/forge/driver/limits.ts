import type { Response } from 'undici';

const HOUR_MS = 3_600_000;

/** The shares of the hour's requests that polling aims to leave for other work, and that it never touches. */
const SPARED = 0.2;
const RESERVED = 0.1;

/** So many looks may come at once before `looksPerMinute` holds. */
const BURST = 20;

/** What is left of a rate limit, as an answer's headers have it, with the reset on this machine's clock. */
export function parseAllowance(headers: Response['headers']) {
  const read = (name: string) => Number(headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`) ?? NaN);
  const [limit, remaining, reset] = [read('limit'), read('remaining'), read('reset')];
  if (Number.isNaN(remaining + reset)) return undefined;
  return { share: remaining && remaining / limit, resetAt: Date.now() + measureWait(headers, reset * 1000) };
}

/** The forge's own clock is the one that its time was read from. */
export const measureWait = (headers: Response['headers'], until: number) =>
  until - (Date.parse(headers.get('date') ?? '') || Date.now());

/** One worker's view of one account's rate limits. The headers count every worker's requests, so no two need talk. */
export function trackLimits(looksPerMinute = Number.POSITIVE_INFINITY) {
  const gapMs = 60_000 / looksPerMinute;
  let allowance = { share: 1, resetAt: 0 };
  let barredUntil = 0;
  let looksPaidAt = 0;

  return {
    note(headers: Response['headers']): void {
      const told = parseAllowance(headers);
      if (told && told.share >= 0) allowance = told;
    },
    /** GitHub may ban an account that goes on calling after a refusal. */
    bar(milliseconds: number): void {
      barredUntil = Math.max(barredUntil, Date.now() + milliseconds);
    },
    barredMs: () => Math.max(0, barredUntil - Date.now()),
    hasRoom(): boolean {
      const now = Date.now();
      const isSpent = allowance.share <= RESERVED && now < allowance.resetAt;
      return !isSpent && now >= barredUntil && looksPaidAt - now <= BURST * gapMs;
    },
    countLook(): void {
      looksPaidAt = Math.max(looksPaidAt, Date.now()) + gapMs;
    },
    /** Nothing while the requests are spent no faster than the hour passes. The further ahead they are, the longer. */
    restSeconds(): number {
      const leftMs = allowance.resetAt - Date.now();
      const usable = (allowance.share - SPARED) / (1 - SPARED);
      const wanted = leftMs > 0 ? HOUR_MS * (1 - usable / (leftMs / HOUR_MS)) : 0;
      // Those that wait for the reset must not all come back at it.
      const latest = leftMs + (Math.random() * HOUR_MS) / 6;
      return Math.max(0, Math.min(wanted, latest), barredUntil - Date.now()) / 1000;
    },
  };
}

export type Limits = ReturnType<typeof trackLimits>;
