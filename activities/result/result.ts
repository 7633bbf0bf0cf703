import type { Ending } from '../../contracts/activities.js';
import { openRollout } from '../../contracts/report.js';
import type { Result, RolloutStep } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { findGenerator } from '../owners/choose.js';
import { outOfSight } from '../search/sight.js';
import { revertSteps } from '../ship/merge-steps.js';
import { getDecisions } from '../state/decisions.js';
import type { Run } from '../state/run.js';
import { readDiscovery } from '../state/sites.js';
import { totalUsage } from '../state/specialists.js';
import { assessRun } from './assess.js';
import { describeRepos, listPatches } from './branches.js';
import { describeStages } from './progress.js';
import { warnOfBranches } from './revised.js';
import { listSteps, warnOfRollout } from './rollout.js';

async function rollout(run: Run): Promise<RolloutStep[]> {
  const { published } = run.shipping;
  const { breach } = run.evidence;
  const sites = run.sites.all;
  if (breach !== undefined) return revertSteps(run);
  if (!published.length && !run.template.report) return [];
  const unknown = sites.filter(
    (site) => site.generated && !findGenerator(run, site) && published.some(({ repo }) => repo === site.repo),
  );
  const generate = [...new Map(unknown.map((site) => [fileKey(site), site])).values()].map(
    ({ repo, path }): RolloutStep => ({
      kind: 'generate',
      repo,
      path,
      text: `See whether ${repo}/${path} must be generated again: the workspace does not say how.`,
    }),
  );
  return [...(run.numbers.numbering?.steps ?? []), ...generate, ...(await listSteps(run))];
}

function describeReview(run: Run<'sites' | 'evidence'>): Result['review'] {
  const findings = run.sites.all
    .filter(({ origin, raisedBy }) => origin === 'compatibility' || raisedBy === 'review')
    .map(({ repo, path, line, raisedBy: rule = '', reason: message, outcome, origin, isByName }) => ({
      rule,
      repo,
      path,
      line,
      message,
      // A finding of the review is skipped only once the review has withdrawn it.
      resolved: outcome === 'changed' || (outcome === 'skipped' && (origin === 'finding' || isByName === true)),
    }));
  const outcome = findings.some(({ resolved }) => !resolved) ? 'findings' : run.evidence.review ? 'passed' : 'not-run';
  return { outcome, summary: run.evidence.review?.summary, findings };
}

/** The result of a run that is judged by its state, unless it has an `ending` that stopped it early. */
export async function buildResult(run: Run, reached: number, ending?: Ending): Promise<Result> {
  const { ref } = run;
  const assessment = await assessRun(run);
  const { status, summary } = ending ?? assessment;
  const seconds = run.evidence.ended?.seconds ?? (Date.now() - ref.startedAt) / 1000;
  const found = await readDiscovery(run);
  const present = status === 'exists' && !run.sites.all.length ? found.sites : [];
  const proofLog = run.evidence.proof?.excerpt ? [{ title: 'The proof', text: run.evidence.proof.excerpt }] : [];
  const result: Result = {
    runId: ref.id,
    template: run.template.name,
    status,
    verified: assessment.verified && (run.shipping.published.length > 0 || run.template.report !== undefined),
    summary,
    request: run.request,
    repos: describeRepos(run, assessment),
    patches: await listPatches(run),
    stages: describeStages(run).map((stage, index) =>
      index < reached ? stage : { ...stage, status: status === 'exists' ? 'skipped' : 'pending' },
    ),
    sites: [
      ...assessment.sites,
      ...present.map(({ repo, path, line, rank, reason }) => ({
        repo,
        path,
        line,
        outcome: 'skipped' as const,
        reason: rank === 'edit' ? 'Already there.' : reason,
      })),
    ],
    checks: assessment.checks,
    proof: run.evidence.proof?.outcome ?? 'not-run',
    evidence: [...(run.evidence.verdict ?? [])],
    impact: found.impact,
    comparison: run.evidence.comparison,
    decisions: getDecisions(run),
    review: describeReview(run),
    rollout: await rollout(run),
    outOfSight: run.sites.discovery ? outOfSight(run, found) : [],
    reports: [...run.evidence.reports, ...proofLog],
    warnings: [...run.people.gateWarnings, ...run.evidence.warnings, ...warnOfBranches(run), ...warnOfRollout(run)],
    approvals: [...run.people.approvals],
    lessons: [...run.people.lessons],
    waitingFor: null,
    usage: totalUsage(run),
    usageBySpecialist: run.specialists.usage,
    versions: run.specialists.versions,
    seconds,
  };
  return { ...result, rollout: openRollout(result) };
}
