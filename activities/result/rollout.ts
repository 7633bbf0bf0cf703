import type { RolloutStep } from '../../contracts/result.js';
import { rolloutOf } from '../rollout/index.js';
import { openBothFlows } from '../search/flow.js';
import { listChanges } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { recordEvidence } from '../state/evidence.js';
import { listBaseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { readDiscovery } from '../state/sites.js';
import { hash } from '../store/hash.js';

/** The steps that the run's commits call for. They are kept, so that the thread which has the flows works them out. */
export async function planRollout(run: Run<'sites' | 'decisions' | 'change' | 'evidence'>): Promise<RolloutStep[]> {
  const [changes, key] = [listChanges(run), hash([listBaseCommits(run), run.change.commits])];
  if (!changes.length) return [];
  const { plannedRollout } = run.evidence;
  if (plannedRollout?.key === key) return plannedRollout.steps;
  const flows = await openBothFlows(run, await readDiscovery(run));
  const steps = await rolloutOf(changes, getDecisions(run), flows);
  recordEvidence(run, { plannedRollout: { key, steps } });
  return steps;
}
