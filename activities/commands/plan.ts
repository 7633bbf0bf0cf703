import type { CheckRef, Plan } from '../../contracts/activities.js';
import type { PinnedRun } from '../state/pinned.js';

/** A watch runs this many times at most, which bounds the run's history. */
const MOST_WATCHES = 500;

const allChecks = ({ snapshot }: PinnedRun) =>
  snapshot.workspace.repos.flatMap((repo) => repo.checks.map(({ name, after }) => ({ repo: repo.name, name, after })));

const workspaceCheck = ({ snapshot }: PinnedRun, name: string | undefined): CheckRef[] =>
  name && snapshot.workspace.commands[name] ? [{ repo: '', name }] : [];

const toRef = ({ repo, name }: CheckRef) => ({ repo, name });

/** A stage runs only the checks that are marked for those before it: a build may rightly fail until the end. */
export function stageChecks(run: PinnedRun, index: number): CheckRef[] {
  const { stages, report } = run.template;
  const earlier = stages.slice(0, index + 1).map(({ name }) => name);
  const marked = allChecks(run).filter(({ after }) => report || (after && earlier.includes(after)));
  return [...(stages[index]?.checks ? marked.map(toRef) : []), ...workspaceCheck(run, stages[index]?.command)];
}

export const finalChecks = (run: PinnedRun): CheckRef[] => [
  ...allChecks(run).map(toRef),
  ...run.template.stages.flatMap((stage) => workspaceCheck(run, stage.command)),
];

/** All that a specialist may try its edits against. */
export const namedChecks = (run: PinnedRun): CheckRef[] => [
  ...finalChecks(run),
  ...run.template.stages.flatMap((stage) => workspaceCheck(run, stage.watch)),
];

export function buildPlan(run: PinnedRun, tokensSpent: number): Plan {
  const { template, settings } = run;
  const { repos, proof, commands, budget } = run.snapshot.workspace;
  const planWatch = (name: string | undefined) => {
    const command = name ? commands[name] : undefined;
    if (!name || !command) return undefined;
    return {
      name,
      everySeconds: Math.max(command.every, command.window / MOST_WATCHES),
      windowSeconds: command.window,
    };
  };
  return {
    stages: template.stages.map((stage, index) => ({
      name: stage.name,
      checks: stageChecks(run, index),
      approval: stage.approval !== undefined,
      watch: planWatch(stage.watch),
    })),
    finalChecks: finalChecks(run),
    isSearchable: run.isSearchable ?? false,
    changesCode: !template.report,
    generates:
      !template.report &&
      repos.some((repo) => repo.format || repo.changelog || repo.generate.length || repo.needs.length),
    compiles: repos.some((repo) => repo.compile),
    proves: template.proof && proof !== undefined,
    proposes: repos.some((repo) => repo.forge),
    callSeconds: settings.model?.timeoutSeconds ?? null,
    repairs: budget.repairs,
    tokenLimit: tokensSpent + budget.tokens,
    turns: budget.turns,
    seconds: budget.time,
  };
}
