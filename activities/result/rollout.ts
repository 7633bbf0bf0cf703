import type { RolloutStep } from '../../contracts/result.js';
import { planSteps, readIntent } from '../rollout/index.js';
import { orderSteps, type Plan } from '../rollout/plan/order.js';
import { PHASES, type PlannedStep } from '../rollout/plan/step.js';
import { openBothFlows } from '../search/flow.js';
import { mergeSteps } from '../ship/merge-steps.js';
import { findPart } from '../ship/parts.js';
import type { RolloutCorrection } from '../state/account.js';
import { listChanges } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { recordEvidence } from '../state/evidence.js';
import { listBaseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { readDiscovery } from '../state/sites.js';
import { hash } from '../store/hash.js';

const computeKey = (run: Run<'change'>) => hash([listBaseCommits(run), run.change.commits]);

/** The steps that the run's commits call for. They are kept, so that the thread which has the flows works them out. */
export async function planRollout(run: Run<'sites' | 'decisions' | 'change' | 'evidence'>): Promise<Plan> {
  const [changes, key] = [listChanges(run), computeKey(run)];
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

/** Those of the plan for the run's present commits. */
export function warnOfRollout(run: Run<'change' | 'evidence'>): string[] {
  const { plannedRollout: plan } = run.evidence;
  return plan?.key === computeKey(run) ? plan.steps.flatMap(({ warns, text }) => (warns ? text : [])) : [];
}

/** A step that the review has rewritten says so, since a model's command is not one that code has tested. */
function applyCorrection(
  steps: PlannedStep[],
  { replaces, text, command, first }: RolloutCorrection,
  repo: string,
): PlannedStep[] {
  if (replaces === undefined)
    return [
      ...steps,
      { kind: 'deploy', repo, text: `${text} (Added by the review.)`, command, phase: first ? 'first' : 'last' },
    ];
  return steps.flatMap((step): PlannedStep | [] => {
    if (step.text !== replaces) return step;
    if (!text && !command && !first) return [];
    const corrected = {
      ...step,
      text: `${text ?? step.text} (Corrected by the review.)`,
      command: command ?? step.command,
    };
    return first ? { ...corrected, phase: 'first' } : corrected;
  });
}

/** What must be done besides the merges: the steps last planned and the specialists', as the review has corrected them. */
export function listLiveSteps(
  run: Run<'change' | 'evidence' | 'specialists'>,
  planned = run.evidence.plannedRollout?.steps ?? [],
): PlannedStep[] {
  const { rollout, corrections = [] } = run.specialists;
  const repo = listChanges(run).at(-1)?.after.repo ?? '';
  const added = rollout.map(({ isFirst, ...step }): PlannedStep => ({ ...step, phase: isFirst ? 'first' : 'last' }));
  return corrections
    .reduce((steps, each) => applyCorrection(steps, each, repo), [...planned, ...added])
    .sort((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase));
}

/** All the steps, with the merges in their place. */
export async function listSteps(run: Run): Promise<RolloutStep[]> {
  const { code, steps } = await planRollout(run);
  const live = listLiveSteps(run, steps);
  return orderSteps(mergeSteps(run), { code, steps: live }, ({ repo, path }) => findPart(run, repo, path));
}
