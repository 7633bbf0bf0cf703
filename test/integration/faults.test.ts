import { expect, test } from 'vitest';
import { campaign, MOMENTS, plansFor } from '../../bench/faults/campaign.mjs';

/** With this seed the worker is killed in a commit, a model call and a check, and the server in a push. */
const SEED = 6;

test('a run that is killed at every kind of moment ends as an undisturbed one does', async () => {
  const { value: run } = await campaign(plansFor(MOMENTS.length, SEED)).next();

  expect(run.faults).toEqual([]);
  expect(run.kills.map(({ moment }) => moment).sort()).toEqual(MOMENTS.toSorted());
  expect(new Set(run.kills.map(({ victim }) => victim))).toEqual(new Set(['command', 'worker', 'server']));
  const once = { branches: [{ commits: 1, pushes: 1 }], pullRequests: [{ draft: false }] };
  expect(run.published).toMatchObject([once, once]);
});
