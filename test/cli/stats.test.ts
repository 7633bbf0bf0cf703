import { expect, test } from 'vitest';
import { summarise } from '../../cli/stats/summarise.js';
import { NO_USAGE } from '../../contracts/result.js';
import { merged, usage } from './stats-fixture.js';

const record = ({ result, ...more }) => ({
  result: { template: 'backfill', status: 'succeeded', usageBySpecialist: {}, sites: [], lessons: [], ...result },
  requestedAt: 0,
  landings: [],
  usage: NO_USAGE,
  ...more,
});

test('a fifth of the lines is not significant; more is, and a closed pull request counts against', () => {
  const landings = [merged(0), merged(2), merged(3), merged(undefined), { state: 'closed' }, { state: 'open' }];
  expect(summarise([record({ landings })]).pullRequests).toEqual({
    open: 1,
    merged: 4,
    closed: 1,
    withoutSignificantEdits: 2,
    share: 0.4,
  });
});

test('with nothing merged or closed, there is no share and no time to merge', () => {
  expect(summarise([record({ landings: [{ state: 'open' }] })])).toMatchObject({
    pullRequests: { share: null },
    secondsToMerge: { runs: 0, median: null, p90: null },
  });
});

test('a change has merged when its last pull request has', () => {
  const stats = summarise([
    record({ publishedAt: 60_000, landings: [merged(0, 1), merged(0, 5)] }),
    record({ publishedAt: 10_000, landings: [merged(0, 1), { state: 'open' }] }),
    record({ publishedAt: 20_000 }),
    record({}),
  ]);
  expect(stats.secondsToBranch).toEqual({ runs: 3, median: 20, p90: 60 });
  expect(stats.secondsToMerge).toEqual({ runs: 1, median: 5 * 3600, p90: 5 * 3600 });
});

test("a specialist's tokens and failures are summed over its data sources", () => {
  const result = {
    status: 'needs-attention',
    usageBySpecialist: { 'population:kafka': usage(100), 'population:rest': usage(200), review: usage(50) },
    sites: [
      { owner: 'population:rest', outcome: 'open' },
      { owner: 'schema', outcome: 'changed' },
      { outcome: 'open' },
    ],
    lessons: [
      { kind: 'check', specialist: 'population' },
      { kind: 'finding', specialist: 'schema' },
      { kind: 'correction' },
    ],
  };
  const { specialists, templates } = summarise([
    record({ result, usage: usage(370) }),
    record({ result: { status: 'failed' } }),
  ]);
  expect(specialists).toMatchObject([
    { specialist: 'population', runs: 1, modelCalls: 2, tokens: 320, failedChecks: 1, findings: 0, openSites: 1 },
    { specialist: 'review', tokens: 60 },
    { specialist: 'schema', tokens: 0, findings: 1, openSites: 0 },
  ]);
  expect(templates).toMatchObject([{ template: 'backfill', runs: 2, needsAttention: 1, failed: 1, tokens: 380 }]);
});
