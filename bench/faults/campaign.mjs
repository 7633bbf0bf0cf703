import fc from 'fast-check';
import { compare } from './compare.mjs';
import { embedded } from './embedded.mjs';
import { fleet } from './fleet.mjs';
import { disturbedRun } from './run.mjs';

export const SETUPS = { embedded, fleet };

/**
 * The kills of one run: `rounds` at every moment, whose victims take turns from a seeded start. A seeded `share` says
 * which time that the moment comes.
 */
export function planRun({ moments, victims }, { seed, number = 0, rounds = 1 }) {
  const draw = (from, count) => fc.sample(fc.noBias(fc.nat(999)), { seed: from, numRuns: count });
  const firstVictims = draw(seed, moments.length);
  return draw(seed + 1000 * (number + 1), moments.length * rounds).map((share, index) => {
    const turn = number * rounds + Math.floor(index / moments.length);
    return {
      moment: moments[index % moments.length],
      victim: victims[(firstVictims[index % moments.length] + turn) % victims.length],
      share: share / 1000,
    };
  });
}

/** Makes one undisturbed run, and gives a function that makes a plan's run and says how it compares. */
export async function prepareCampaign(setup) {
  const undisturbed = await disturbedRun(setup, []);
  if (undisturbed.status !== 0) throw new Error(`Undisturbed: ${undisturbed.result?.summary ?? undisturbed.stderr}`);
  const timed = ({ share, ...kill }) =>
    kill.moment === 'any moment'
      ? { ...kill, afterSeconds: share * undisturbed.seconds }
      : { ...kill, passOver: Math.floor(share * undisturbed.reached[kill.moment]) };
  return async (plan) => compare(await disturbedRun(setup, plan.map(timed)), undisturbed);
}
