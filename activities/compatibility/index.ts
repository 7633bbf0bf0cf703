import type { Decisions } from '../../contracts/decisions.js';
import type { Finding } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import { type RepoChange, readDiff } from '../syntax/diff.js';
import { avroDefaults } from './avro.js';
import { csvInStep } from './csv.js';
import { decisionsKept } from './decisions.js';
import { migrationsInOrder, migrationsUntouched, modelsMigrated } from './migrations.js';
import { numbersKept } from './numbers.js';
import { stillParses } from './parsing.js';
import type { Rule } from './rule.js';
import { testsKept } from './tests.js';

const RULES: Rule[] = [
  stillParses,
  numbersKept,
  avroDefaults,
  migrationsUntouched,
  migrationsInOrder,
  modelsMigrated,
  csvInStep,
  decisionsKept,
  testsKept,
];

/** A weaker test can be the right change, as when a field goes. It is flagged for people, and not sent back. */
export const ONLY_FLAGGED = ['test-weakened'];

/** What a change breaks that a build may not show. What the base had already is never reported. `flow` is the change's. */
export async function findIncompatibilities(
  changes: RepoChange[],
  decisions: Decisions,
  flow: Flow,
): Promise<Finding[]> {
  const diffs = await Promise.all(changes.map((change) => readDiff(change)));
  return (await Promise.all(diffs.flatMap((diff) => RULES.map((rule) => rule(diff, decisions, flow))))).flat();
}
