import type { Ending } from '../../contracts/activities.js';
import type { Result, RolloutStep } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { patchesOf, reposOf } from './branches.js';
import { mergeSteps, revertSteps } from '../ship/merge-steps.js';
import { decisionsOf } from '../steps/seed-decisions.js';
import { fitted } from './fit.js';
import type { Run } from '../state/run.js';
import { generatorOf } from '../owners/choose.js';
import { planRollout } from './rollout.js';
import { outOfSight } from '../search/sight.js';
import { stagesOf, totalUsage } from './progress.js';
import { discoveryOf } from '../steps/look-for-target.js';
import { verdictOf } from './assess.js';

async function rollout(run: Run): Promise<RolloutStep[]> {
  const { published, breach, sites } = run.state;
  if (breach !== undefined) return revertSteps(run);
  if (!published.length && !run.template.report) return [];
  const unknown = sites.filter(
    (site) => site.generated && !generatorOf(run, site) && published.some(({ repo }) => repo === site.repo),
  );
  const generate = [...new Map(unknown.map((site) => [fileKey(site), site])).values()].map(
    ({ repo, path }): RolloutStep => ({
      kind: 'generate',
      repo,
      path,
      text: `See whether ${repo}/${path} must be generated again: the workspace does not say how.`,
    }),
  );
  return [...generate, ...mergeSteps(run), ...(await planRollout(run)), ...run.state.rollout];
}

function reviewOf({ state }: Run): Result['review'] {
  const findings = state.sites
    .filter(({ origin, raisedBy }) => origin === 'compatibility' || raisedBy === 'review')
    .map(({ repo, path, line, raisedBy: rule = '', reason: message, outcome }) => ({
      rule,
      repo,
      path,
      line,
      message,
      resolved: outcome === 'changed',
    }));
  const outcome = findings.some(({ resolved }) => !resolved) ? 'findings' : state.review ? 'passed' : 'not-run';
  return { outcome, summary: state.review?.summary, findings };
}

/** The result of a run that is judged by its state, unless it has an `ending` that stopped it early. */
export async function resultOf(run: Run, reached: number, ending?: Ending): Promise<Result> {
  const { state, ref } = run;
  const verdict = await verdictOf(run);
  const { status, summary } = ending ?? verdict;
  const seconds = state.ended?.seconds ?? (Date.now() - ref.startedAt) / 1000;
  const found = await discoveryOf(run);
  const present = status === 'exists' && !state.sites.length ? found.sites : [];
  const proofLog = state.proof?.excerpt ? [{ title: 'The proof', text: state.proof.excerpt }] : [];
  return {
    runId: ref.id,
    template: run.template.name,
    status,
    verified: verdict.verified && (state.published.length > 0 || run.template.report !== undefined),
    summary,
    request: state.request,
    repos: reposOf(run, verdict),
    patches: await patchesOf(run),
    stages: stagesOf(run).map((stage, index) =>
      index < reached ? stage : { ...stage, status: status === 'exists' ? 'skipped' : 'pending' },
    ),
    sites: [
      ...verdict.sites,
      ...present.map(({ repo, path, line, rank, reason }) => ({
        repo,
        path,
        line,
        outcome: 'skipped' as const,
        reason: rank === 'edit' ? 'Already there.' : reason,
      })),
    ],
    checks: verdict.checks,
    proof: state.proof?.outcome ?? 'not-run',
    evidence: state.evidence ?? [],
    impact: found.impact,
    decisions: decisionsOf(run),
    review: reviewOf(run),
    rollout: await rollout(run),
    outOfSight: state.discovery ? outOfSight(run, found) : [],
    reports: [...state.reports, ...proofLog],
    warnings: [...state.gateWarnings, ...state.warnings],
    approvals: state.approvals,
    lessons: state.lessons,
    waitingFor: null,
    usage: totalUsage(run),
    usageBySpecialist: state.usage,
    versions: state.versions,
    seconds,
  };
}

/** Ends a run. One that only reports an earlier execution keeps that one's ending. */
export async function conclude(run: Run, stagesReached: number, ending: Ending | undefined): Promise<Result> {
  const result = await resultOf(run, run.state.ended?.stagesReached ?? stagesReached, ending);
  const { status, summary, seconds } = result as Result & Ending;
  run.state.ended ??= { status, summary, stagesReached, seconds };
  return fitted({ ...result, checkpoint: await run.store.put(run.state) });
}
