import type { RolloutStep } from '../../contracts/result.js';
import { rolloutOf } from '../rollout/index.js';
import { openBothFlows } from '../search/flow.js';
import { changesOf } from '../state/change.js';
import { decisionsOf } from '../state/decisions.js';
import { recordEvidence } from '../state/evidence.js';
import { baseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { discoveryOf } from '../state/sites.js';
import { hash } from '../store/hash.js';

/** The steps that the run's commits call for. They are kept, so that the thread which has the flows works them out. */
export async function planRollout(run: Run<'sites' | 'decisions' | 'change' | 'evidence'>): Promise<RolloutStep[]> {
  const [changes, key] = [changesOf(run), hash([baseCommits(run), run.change.commits])];
  if (!changes.length) return [];
  const { plannedRollout } = run.evidence;
  if (plannedRollout?.key === key) return plannedRollout.steps;
  const flows = await openBothFlows(run, await discoveryOf(run));
  const steps = await rolloutOf(changes, decisionsOf(run), flows);
  recordEvidence(run, { plannedRollout: { key, steps } });
  return steps;
}
