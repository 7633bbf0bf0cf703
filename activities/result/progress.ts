import type { Step } from '../../contracts/activities.js';
import { listInputNames, writeRequestTitle } from '../../contracts/request.js';
import { isBlamed, type StageResult } from '../../contracts/result.js';
import { stageChecks } from '../commands/plan.js';
import { isPassedByVerdict, isProved } from '../owners/candidates.js';
import { listEveryName } from '../search/entities.js';
import { listSearchSpellings } from '../search/spellings.js';
import { listChanges } from '../state/change.js';
import type { PinnedRun } from '../state/pinned.js';
import { type Run, saveRun } from '../state/run.js';
import { isPending } from '../state/sites.js';
import { totalUsage } from '../state/specialists.js';

const getTitle = ({ snapshot, request }: PinnedRun) => writeRequestTitle(snapshot.template, request);

export function describeStages(run: Run<'sites' | 'evidence'>): StageResult[] {
  return run.template.stages.map(({ name }, index) => {
    const sites = run.sites.all.filter((site) => site.stage === index && site.owner);
    const checks = stageChecks(run, index).flatMap((ref) =>
      run.evidence.checks.filter((check) => check.repo === ref.repo && check.name === ref.name),
    );
    const isLeft =
      sites.some(
        (site) => isPending(site) || (site.outcome === 'open' && !isProved(run, site) && !isPassedByVerdict(run, site)),
      ) || checks.some(isBlamed);
    const status = isLeft ? 'needs-attention' : sites.length || checks.length ? 'succeeded' : 'skipped';
    return { name, status, specialists: [...new Set(sites.flatMap((site) => site.owner ?? []))] };
  });
}

/** Saves the state as a checkpoint, and tells the orchestrator where the run stands. */
export async function saveStep(run: Run): Promise<Step> {
  const due = run.sites.all.filter(isPending).map((site) => site.stage);
  const branches = run.shipping.published.filter(({ branch }) => branch);
  const { request, template } = run;
  const entity = request.entity ?? listInputNames(request, template.search?.follow);
  // Where a template is about whole tables, what it adds or moves to is one too.
  const targets = template.search?.unit === 'entity' ? [template.search.adds, 'to'] : [];
  const named = [...entity, ...targets.flatMap((input) => listInputNames(request, input))];
  return {
    checkpoint: await saveRun(run),
    title: getTitle(run),
    entity,
    spellings: listSearchSpellings(listEveryName(run.snapshot.workspace.repos, named)),
    commits: Object.fromEntries(listChanges(run).map(({ after }) => [after.repo, after.commit])),
    branches: branches.length ? branches : undefined,
    stages: describeStages(run),
    due: due.length ? Math.min(...due) : null,
    usage: totalUsage(run),
  };
}
