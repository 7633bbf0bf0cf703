import type { Decisions } from '../../contracts/decisions.js';
import type { RolloutStep } from '../../contracts/result.js';
import type { Flow } from '../flow/graph/flow.js';
import { sortUpstreamFirst } from '../flow/questions/walk.js';
import { findTouched } from '../flow/verdict/index.js';
import { type RepoChange, readDiff } from '../syntax/diff.js';
import { backfillSteps } from './backfills.js';
import { bigQuerySteps } from './bigquery.js';
import { dbtSteps } from './dbt.js';
import { migrationSteps } from './migrations.js';
import { registrySteps } from './registries.js';
import type { StepsOf } from './step.js';
import { tableSteps } from './tables.js';
import { viewSteps } from './views.js';

/** In the order to run them: a column exists before a view reads it, and is filled before models are rebuilt from it. */
const KINDS: StepsOf[] = [registrySteps, migrationSteps, tableSteps, bigQuerySteps, viewSteps, backfillSteps, dbtSteps];

/** What people must run, once the branches are merged, for the change to reach live data. */
export async function rolloutOf(
  changes: RepoChange[],
  decisions: Decisions,
  flows: { base: Flow; change: Flow },
): Promise<RolloutStep[]> {
  const touched = sortUpstreamFirst(flows.change, findTouched(flows.base, flows.change));
  const diffs = (await Promise.all(changes.map(readDiff))).map((diff) => ({ ...diff, ...flows, touched }));
  const steps = KINDS.flatMap((stepsOf) =>
    diffs.map(async (diff) => (await stepsOf(diff, decisions)).map((step) => ({ ...step, repo: diff.repo }))),
  );
  return (await Promise.all(steps)).flat();
}
