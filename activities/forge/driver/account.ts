import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Provider } from './forge.js';
import { trackLimits } from './limits.js';

/** GitHub takes 100 from an account, whichever workers they come from. */
const READS_AT_ONCE = 10;
const CACHED_CHARACTERS = 50_000_000;

export interface Token {
  value: string;
  renewAt: number;
}

export interface Answer {
  text: string;
  etag: string | null;
  hasNext: boolean;
  total: number;
}

/** What a worker keeps in memory between its calls as one account. All of it may be lost at any time. */
export const openAccount = ({ looksPerMinute }: Provider) => ({
  limits: trackLimits(looksPerMinute),
  read: pLimit(READS_AT_ONCE),
  /** By address. */
  answers: new LRUCache<string, Answer>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 500,
  }),
  /** By project. */
  tokens: new Map<string, Promise<Token>>(),
});

export type Account = ReturnType<typeof openAccount>;
