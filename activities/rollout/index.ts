import type { Decisions } from '../../contracts/decisions.js';
import type { RolloutStep } from '../../contracts/result.js';
import { diffOf, type RepoChange } from '../syntax/diff.js';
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
export async function rolloutOf(changes: RepoChange[], decisions: Decisions): Promise<RolloutStep[]> {
  const diffs = await Promise.all(changes.map(diffOf));
  const steps = KINDS.flatMap((stepsOf) =>
    diffs.map(async (diff) => (await stepsOf(diff, decisions)).map((step) => ({ ...step, repo: diff.repo }))),
  );
  return (await Promise.all(steps)).flat();
}
