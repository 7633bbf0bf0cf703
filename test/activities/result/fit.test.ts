import { expect, test } from 'vitest';
import { fitResult } from '../../../activities/result/fit.js';
import { buildResult, queued } from '../../../client/execution.js';
import { LIMITS } from '../../../contracts/limits.js';

const sites = (outcome, length) =>
  Array.from({ length }, (_, line) => ({ repo: 'app', path: 'é'.repeat(500), line, outcome, reason: 'Why.' }));
const resultWith = (all) => ({ ...buildResult(queued('run'), {}, ''), repos: [{ branch: 'kept' }], sites: all });

test('a result within the limit is left alone', () => {
  const result = resultWith(sites('skipped', 100));
  expect(fitResult(result)).toBe(result);
});

test('a result past the limit loses skipped sites first and open ones last, and says so', () => {
  expect(fitResult(resultWith([...sites('skipped', 2000), ...sites('changed', 500)])).sites).toEqual(
    sites('changed', 500),
  );

  const result = fitResult(resultWith([...sites('changed', 2000), ...sites('open', 1)]));

  expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(LIMITS.payloadBytes);
  expect(result).toMatchObject({ repos: [{ branch: 'kept' }], warnings: [expect.stringContaining('too large')] });
  expect(result.sites[0].outcome).toBe('open');
});
