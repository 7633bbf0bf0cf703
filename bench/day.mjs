import { amount, row } from './table.mjs';

const RUNS = 10_000;
const SECONDS = 86_400;

const counted = (what, aRun, per = 'second', seconds = 1) =>
  row('day', what, amount(aRun * RUNS), amount(((aRun * RUNS) / SECONDS) * seconds, `a ${per}`));

const kept = (what, bytes) =>
  row('day', what, amount((bytes * RUNS) / 1e9, 'GB'), amount((bytes * RUNS * 30) / 1e9, 'GB for 30 days'));

/** One run's figures, multiplied out. */
export const dayOf = (run) => [
  counted('Temporal: workflows', 1 + run.children),
  counted('Temporal: activities', run.activities),
  counted('Temporal: history events', run.events),
  kept('Temporal: history', run.bytes),
  row(
    'day',
    'workers: time, less checks and model',
    amount((run.ms * RUNS) / 3.6e6, 'hours'),
    amount((run.ms * RUNS) / 1000 / SECONDS, 'runs at once'),
  ),
  kept('the store', run.stored),
  counted('the provider: calls', run.calls, 'minute', 60),
  counted('the provider: input tokens', run.tokens, 'minute', 60),
  counted('the provider: input tokens outside a repeated prefix', run.tokens - run.repeated, 'minute', 60),
];
