import type { Step } from '../../contracts/activities.js';
import { namesIn, titleFor } from '../../contracts/request.js';
import { addUsage, isBlamed, NO_USAGE, type StageResult } from '../../contracts/result.js';
import { isPassedByVerdict, isProved } from '../owners/candidates.js';
import { isPending } from '../state/checkpoint.js';
import { changesOf, type Run } from '../state/run.js';
import { stageChecks } from '../commands/plan.js';

export const totalUsage = ({ state }: Run) => Object.values(state.usage).reduce(addUsage, NO_USAGE);

const titleOf = ({ snapshot, state }: Run) => titleFor(snapshot.template, state.request);

export function stagesOf(run: Run): StageResult[] {
  return run.template.stages.map(({ name }, index) => {
    const sites = run.state.sites.filter((site) => site.stage === index && site.owner);
    const checks = stageChecks(run, index).flatMap((ref) =>
      run.state.checks.filter((check) => check.repo === ref.repo && check.name === ref.name),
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
export async function stepOf(run: Run): Promise<Step> {
  const due = run.state.sites.filter(isPending).map((site) => site.stage);
  return {
    checkpoint: await run.store.put(run.state),
    title: titleOf(run),
    entity: run.state.request.entity ?? namesIn(run.state.request, run.template.search?.follow),
    commits: Object.fromEntries(changesOf(run).map(({ after }) => [after.repo, after.commit])),
    stages: stagesOf(run),
    due: due.length ? Math.min(...due) : null,
    usage: totalUsage(run),
  };
}
