import { expect, test } from 'vitest';
import { planRun, prepareCampaign, SETUPS } from '../../bench/faults/campaign.mjs';

/** With this seed the embedded worker is killed in a commit, a model call and a check, and its server in a push. */
const SEED = 6;

test.each(Object.entries(SETUPS))(
  'a run that is killed at every kind of moment ends as an undisturbed one does: %s',
  async (_, setup) => {
    const disturb = await prepareCampaign(setup);
    const run = await disturb(planRun(setup, { seed: SEED }));

    expect(run.faults).toEqual([]);
    expect(run.kills.map(({ moment }) => moment).sort()).toEqual(setup.moments.toSorted());
    expect(new Set(run.kills.map(({ victim }) => victim))).toEqual(new Set(setup.victims));
    const once = { branches: [{ commits: 1, pushes: 1 }], pullRequests: [{ draft: false }] };
    expect(run.published).toMatchObject([once, once]);
  },
);
