import { planSteps, readIntent } from '../rollout/index.js';
import type { Plan } from '../rollout/plan/order.js';
import { openBothFlows } from '../search/flow.js';
import { listChanges } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { recordEvidence } from '../state/evidence.js';
import { listBaseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { readDiscovery } from '../state/sites.js';
import { hash } from '../store/hash.js';

/** The steps that the run's commits call for. They are kept, so that the thread which has the flows works them out. */
export async function planRollout(run: Run<'sites' | 'decisions' | 'change' | 'evidence'>): Promise<Plan> {
  // The word keeps a plan that was stored with no phases from being used.
  const [changes, key] = [listChanges(run), hash(['phases', listBaseCommits(run), run.change.commits])];
  if (!changes.length) return { steps: [], code: [] };
  const { plannedRollout } = run.evidence;
  if (plannedRollout?.key === key) return plannedRollout;
  const flows = await openBothFlows(run, await readDiscovery(run));
  const plan = await planSteps(
    changes,
    readIntent(run.request, getDecisions(run), run.snapshot.workspace.repos),
    flows,
  );
  recordEvidence(run, { plannedRollout: { key, ...plan } });
  return plan;
}
