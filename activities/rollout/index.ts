/** Works out what people must run for a change to reach live data. `order.ts` sets that among the merges. */
import type { Decisions } from '../../contracts/decisions.js';
import type { Request } from '../../contracts/request.js';
import { type FileRef, fileKey } from '../../contracts/site.js';
import type { Repo } from '../../contracts/workspace.js';
import type { Flow } from '../flow/graph/flow.js';
import { sortUpstreamFirst } from '../flow/questions/walk.js';
import { findTouched } from '../flow/verdict/index.js';
import { recogniseMigration } from '../migrations/index.js';
import { changesCode, type RepoChange, readDiff } from '../syntax/diff.js';
import { shellWord } from '../syntax/shell.js';
import { planDatabases } from './database/index.js';
import type { Plan } from './plan/order.js';
import { type Change, type Intent, isLive, type PlannedStep, type Planner } from './plan/step.js';
import { planAppends } from './tools/appends.js';
import { planBackfills } from './tools/backfills.js';
import { planBigQuerySchemas } from './tools/bigquery.js';
import { planDataform } from './tools/dataform.js';
import { planDbt } from './tools/dbt.js';
import { planMigrations } from './tools/migrations.js';
import { planRegistries } from './tools/registries.js';
import { planSqlMesh } from './tools/sqlmesh.js';

const SCHEMA_FILE = /\.(proto|avsc|avdl|thrift)$/;

/** Any changed file may be a job that uses the change as soon as it is merged, unless it only declares things. */
function listCode({ diffs, change }: Change): FileRef[] {
  const onlyDeclares = new Map<string, boolean>();
  for (const { place, creation, inProgram } of change.relations.flatMap(({ definitions }) => definitions))
    onlyDeclares.set(fileKey(place), onlyDeclares.get(fileKey(place)) !== false && !!creation && !inProgram);
  return diffs.flatMap(({ repo, edits }) =>
    edits.flatMap((edit) => {
      const { path, after = edit.before } = edit;
      const declares = SCHEMA_FILE.test(path) || onlyDeclares.get(fileKey({ repo, path })) || recogniseMigration(after);
      return after && isLive(after) && !declares && changesCode(edit) ? { repo, path } : [];
    }),
  );
}

function planContraction({ renamed, contraction, diffs }: Change): PlannedStep[] {
  const repo = diffs.at(-1)?.repo;
  if (!renamed || !contraction || !repo) return [];
  const text = `The old name ${renamed.from} stays beside ${renamed.to}. Remove it later, once nothing reads it.`;
  return [{ kind: 'deploy', phase: 'later', repo, text, command: `fieldwork run ${shellWord(contraction)}` }];
}

export async function planSteps(
  changes: RepoChange[],
  intent: Intent,
  flows: { base: Flow; change: Flow },
): Promise<Plan> {
  const touched = sortUpstreamFirst(flows.change, findTouched(flows.base, flows.change));
  const change: Change = {
    ...intent,
    ...flows,
    touched,
    diffs: await Promise.all(changes.map((change) => readDiff(change))),
  };
  async function plan(...planners: Planner[]): Promise<PlannedStep[]> {
    const steps = planners.flatMap((planner) =>
      change.diffs.map(async (diff) => (await planner(diff, change)).map((step) => ({ ...step, repo: diff.repo }))),
    );
    return (await Promise.all(steps)).flat();
  }
  // Within a phase, a column exists before a view reads it, and is filled before models are rebuilt from it.
  const { beforeTables, tables, afterTables } = await planDatabases(change);
  const steps = [
    ...(await plan(planRegistries)),
    ...beforeTables,
    ...(await plan(planMigrations)),
    ...tables,
    ...(await plan(planBigQuerySchemas, planAppends)),
    ...afterTables,
    ...(await plan(planBackfills, planDbt, planDataform, planSqlMesh)),
    ...planContraction(change),
  ];
  return { steps, code: listCode(change) };
}

export function readIntent(
  { template, entity, field, to, phase = 'expand' }: Request,
  decisions: Decisions,
  repos: Repo[],
): Intent {
  const dialects = Object.fromEntries(repos.map(({ name, dialect }) => [name, dialect]));
  if (typeof field !== 'string' || typeof to !== 'string') return { decisions, dialects };
  return {
    decisions,
    dialects,
    renamed: template === 'rename-field' ? { from: field, to } : undefined,
    contraction:
      template === 'rename-field' && phase === 'expand' && entity
        ? `rename ${field} to ${to} in ${entity} phase=contract`
        : undefined,
    widened: template === 'widen-type' ? field : undefined,
  };
}
