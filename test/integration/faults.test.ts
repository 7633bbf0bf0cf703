import { expect, test } from 'vitest';
import { planRun, prepareCampaign, SETUPS } from '../../bench/faults/campaign.mjs';

/** These plans hit every kind of victim, each early enough that its moment comes again if it is dead the first time. */
const SEEDS = { embedded: 1107, fleet: 1298 };

test.each(Object.entries(SETUPS))(
  'a run that is killed at every kind of moment ends as an undisturbed one does: %s',
  async (name, setup) => {
    const disturb = await prepareCampaign(setup);
    const run = await disturb(planRun(setup, { seed: SEEDS[name] }));

    expect(run.faults).toEqual([]);
    expect(run.kills.map(({ moment }) => moment).sort()).toEqual(setup.moments.toSorted());
    expect(new Set(run.kills.map(({ victim }) => victim))).toEqual(new Set(setup.victims));
    const once = { branches: [{ commits: 1, pushes: 1 }], pullRequests: [{ draft: false }] };
    expect(run.published).toMatchObject([once, once]);
  },
);
