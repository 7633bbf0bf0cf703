import { planSteps, readIntent } from '../rollout/index.js';
import type { Plan } from '../rollout/plan/order.js';
import { openBothFlows } from '../search/flow.js';
import type { RolloutCorrection } from '../state/account.js';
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

/** A step that the review has rewritten says so, since a model's command is not one that code has tested. */
function applyCorrection(steps: RolloutStep[], { replaces, text, command }: RolloutCorrection, repo: string) {
  if (replaces === undefined)
    return [...steps, { kind: 'deploy' as const, repo, text: `${text} (Added by the review.)`, command }];
  return steps.flatMap((step) => {
    if (step.text !== replaces) return step;
    if (!text && !command) return [];
    return { ...step, text: `${text ?? step.text} (Corrected by the review.)`, command: command ?? step.command };
  });
}

/** What must be done to live data, besides the merges: the steps last planned and the specialists', as corrected. */
export function listLiveSteps(
  run: Run<'change' | 'evidence' | 'specialists'>,
  planned = run.evidence.plannedRollout?.steps ?? [],
): RolloutStep[] {
  const { rollout, corrections = [] } = run.specialists;
  const repo = listChanges(run).at(-1)?.after.repo ?? '';
  return corrections.reduce((steps, each) => applyCorrection(steps, each, repo), [...planned, ...rollout]);
}
