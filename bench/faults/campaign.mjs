import fc from 'fast-check';
import pLimit from 'p-limit';
import { compare } from './compare.mjs';
import { disturbedRun } from './run.mjs';

const VICTIMS = ['command', 'worker', 'server'];

/** At all but the last, the run is held while the kill is made. The last is a time on the clock. */
export const MOMENTS = ['commit', 'model call', 'check', 'push', 'pushed', 'pull request', 'any moment'];

/**
 * The kills of each run: one at every moment, whose victims take turns from a seeded start. A seeded `share` says
 * which time that the moment comes.
 */
export function plansFor(kills, seed) {
  const draws = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: MOMENTS.length + kills });
  const firstVictims = draws.splice(0, MOMENTS.length);
  const plans = [];
  while (draws.length) {
    const plan = draws.splice(0, MOMENTS.length).map((draw, index) => ({
      moment: MOMENTS[index],
      victim: VICTIMS[(firstVictims[index] + plans.length) % VICTIMS.length],
      share: draw / 1000,
    }));
    plans.push(plan);
  }
  return plans;
}

/** Makes one undisturbed run, and then yields how each plan's run compares with it. `jobs` of them go on at once. */
export async function* campaign(plans, jobs = 1) {
  const undisturbed = await disturbedRun([]);
  const timed = ({ share, ...kill }) =>
    kill.moment === 'any moment'
      ? { ...kill, afterSeconds: share * undisturbed.seconds }
      : { ...kill, passOver: Math.floor(share * undisturbed.reached[kill.moment]) };
  const inTurn = pLimit(jobs);
  yield* plans.map((plan) => inTurn(async () => compare(await disturbedRun(plan.map(timed)), undisturbed)));
}
