import type { Step } from '../../contracts/activities.js';
import type { Approval } from '../../contracts/result.js';
import { applyGates, askToApproveChange, describeGate, gatesThatHold, noteNewGates } from '../gates/gates.js';
import { listChanges } from '../state/change.js';
import { addApproval, addLesson, setGateWarnings } from '../state/people.js';
import { getRepo, openRepository } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { hash } from '../store/hash.js';

/** A push hands the code to whatever CI the remote has, and that has credentials. */
const reachesCi = (run: Run<'change'>) =>
  listChanges(run).some(({ after: { repo } }) => {
    const { readOnly, forge } = getRepo(run, repo);
    return !readOnly && (forge || !openRepository(run, repo).isLocal);
  });

export async function readGates(run: Run, { dryRun }: { dryRun: boolean }): Promise<Partial<Step>> {
  const exposed = reachesCi(run) ? run.change.written : undefined;
  const gates = await gatesThatHold(run, exposed);
  noteNewGates(run);
  const noted = { warn: '', ...(dryRun && { approve: 'Will need approval: ', block: 'Would be blocked: ' }) };
  const warnings = Object.entries(noted).flatMap(([action, lead]) =>
    gates.filter((each) => each.action === action).map((each) => lead + describeGate(each, exposed)),
  );
  setGateWarnings(run, warnings);
  if (!dryRun) return applyGates(run, gates, exposed);
  return {
    ending: { status: 'planned', summary: 'This was a dry run: nothing was changed, and no model was called.' },
  };
}

/** The plan is what the stages so far have reported. An approval holds for that text alone. */
export async function showPlan(run: Run, stage: number): Promise<Partial<Step>> {
  const { name, approval } = run.template.stages[stage] ?? {};
  const isUnfinished = run.sites.all.some(
    (site) => site.origin === 'task' && site.stage <= stage && site.outcome === 'open',
  );
  if (isUnfinished)
    return {
      ending: { status: 'needs-attention', summary: `The ${name} stage did not finish, so nothing was edited.` },
    };
  const plan = run.evidence.reports.map(({ title, text }) => `## ${title}\n\n${text}`).join('\n\n');
  return askToApproveChange(run, [`${approval} (${name} stage, version ${hash(plan).slice(0, 8)})`], plan);
}

export async function recordVerdict(run: Run, approval: Approval): Promise<Partial<Step>> {
  addApproval(run, approval);
  if (approval.approved) return {};
  if (approval.reason) addLesson(run, { kind: 'correction', knowledge: [], rule: 'rejection', text: approval.reason });
  const why = approval.reason ? `: ${approval.reason}` : '.';
  return { ending: { status: 'blocked', summary: `${approval.by} rejected it, so nothing was published${why}` } };
}
