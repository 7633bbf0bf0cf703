import type { RolloutStep } from '../../contracts/result.js';
import { rolloutOf } from '../rollout/index.js';
import { hash } from '../store/hash.js';
import { decisionsOf } from '../steps/seed-decisions.js';
import { openBothFlows } from '../search/flow.js';
import { baseCommits, changesOf, type Run } from '../state/run.js';
import { discoveryOf } from '../steps/look-for-target.js';

/** The steps that the run's commits call for. They are kept, so that the thread which has the flows works them out. */
export async function planRollout(run: Run): Promise<RolloutStep[]> {
  const { state } = run;
  const [changes, key] = [changesOf(run), hash([baseCommits(run), state.commits])];
  if (!changes.length) return [];
  if (state.plannedRollout?.key !== key) {
    const flows = await openBothFlows(run, await discoveryOf(run));
    state.plannedRollout = { key, steps: await rolloutOf(changes, decisionsOf(run), flows) };
  }
  return state.plannedRollout.steps;
}
