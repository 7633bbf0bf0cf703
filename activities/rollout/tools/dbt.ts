import type { Flow } from '../../flow/graph/flow.js';
import { shellWord } from '../../syntax/shell.js';
import { joinNames, type Planner, type RepoStep } from '../plan/step.js';
import { type Altered, findAltered } from './dbt-changes.js';
import { FILL_BY_HAND, REFRESH_OR_FILL, requireFill } from './null-checks.js';
import { planSeedTypes } from './seed-types.js';

const REBUILT =
  'A full refresh rebuilds them from what the sources still hold; where those lack the value, it is null.';

/** dbt rebuilds views and tables on every run. Incremental models, snapshots and seeds keep what they have. */
export const planDbt: Planner = (diff, change) =>
  findAltered(diff, change).flatMap((one) => {
    if (one.kind === 'seed') return [...planSeedTypes(one, change), ...planSeed(one)];
    if (one.kind === 'snapshot') return planSnapshot(one, change.change);
    return isIncremental(one, change.change.readText(one.place)) ? planModel(one, change.change) : [];
  });

function writeCommand(verb: string, { name, build }: Altered, refresh = true): string {
  const folder = build.folder === '.' ? [] : ['--project-dir', shellWord(`./${build.folder}`)];
  return ['dbt', verb, '--select', shellWord(name), ...(refresh ? ['--full-refresh'] : []), ...folder].join(' ');
}

function planSeed(seed: Altered): RepoStep[] {
  const reshaped = seed.gained.length + seed.lost.length > 0 || seed.widened !== undefined;
  const why = reshaped ? ' Its columns changed, and a plain dbt seed keeps the old table and fails.' : '';
  const text = `Load the seed ${seed.name} again.${why}`;
  const oldRows = "They are replaced by the file's.";
  return [
    {
      kind: 'refresh',
      phase: 'fill',
      path: seed.place.path,
      text,
      command: writeCommand('seed', seed, reshaped),
      oldRows,
    },
  ];
}

function planSnapshot(snapshot: Altered, flow: Flow): RepoStep[] {
  if (!snapshot.gained.length) return [];
  const names = joinNames(snapshot.gained);
  const required = requireFill(flow, snapshot.relation, snapshot.gained, FILL_BY_HAND);
  return [
    {
      kind: 'ddl',
      phase: 'fill',
      path: snapshot.place.path,
      text: `The snapshot ${snapshot.name} gains ${names} on its next run. If its check_cols cover that, each row with a value gets a new version.${required ? ` ${required}` : ''}`,
      command: writeCommand('snapshot', snapshot, false),
      oldRows: `Versions already recorded hold null in ${names} for good: a snapshot cannot be rebuilt.`,
    },
  ];
}

function isIncremental({ build: { materialized } }: Altered, text: string): boolean {
  if (/^(view|table|ephemeral|materialized_view)$/.test(materialized ?? '')) return false;
  // A macro may set the materialization out of sight.
  return /incremental/.test(materialized ?? '') || /\bis_incremental\(/.test(text);
}

/** What the next ordinary run does with an incremental model's changed columns. */
function predictNextRun(
  { gained, lost, widened }: Altered,
  onSchemaChange = 'ignore',
): { outcome: string; adapts: boolean } {
  const [added, removed] = [joinNames(gained), joinNames(lost)];
  if (widened && onSchemaChange !== 'sync_all_columns')
    return { outcome: `may keep the old type of ${widened} on a normal run`, adapts: false };
  if (!added && !removed) return { outcome: 'applies its changed query only to new rows', adapts: true };
  if (onSchemaChange === 'fail') return { outcome: 'has on_schema_change: fail, so its next run stops', adapts: false };
  if (/^(append_new_columns|sync_all_columns)$/.test(onSchemaChange)) {
    const removal =
      onSchemaChange === 'sync_all_columns' ? `drops ${removed}, data and all` : `stops filling ${removed}`;
    const effects = joinNames([added && `gains ${added}`, removed && removal].filter(Boolean));
    return { outcome: `${effects} on its next run (on_schema_change: ${onSchemaChange})`, adapts: true };
  }
  const effect = removed ? `fails without ${removed}` : `passes and never adds ${added}`;
  return { outcome: `has no on_schema_change that adapts its table, so a normal run ${effect}`, adapts: false };
}

function planModel(model: Altered, flow: Flow): RepoStep[] {
  const { name, place, build, through, gained, lost } = model;
  const { outcome, adapts } = predictNextRun(model, build.onSchemaChange);
  const subject = `The incremental model ${name}${through ? `, changed through ${through},` : ''} ${outcome}.`;
  const kept = gained.length ? `Null in ${joinNames(gained)}` : 'As they were';
  const step = { phase: 'fill', path: place.path } as const;
  if (adapts && lost.length && !gained.length)
    return [{ ...step, kind: 'ddl', text: subject, command: writeCommand('run', model, false) }];
  const required = requireFill(flow, model.relation, gained, build.refusesFullRefresh ? FILL_BY_HAND : REFRESH_OR_FILL);
  if (build.refusesFullRefresh) {
    const byHand = adapts ? `backfill it by hand${required ? '' : ' if history matters'}` : 'alter its table by hand';
    const text = `${subject} It sets full_refresh: false, so ${byHand}.${required ? ` ${required}` : ''}`;
    return [{ ...step, kind: adapts ? 'backfill' : 'ddl', text, oldRows: `${kept}.` }];
  }
  return [
    {
      ...step,
      kind: adapts ? 'backfill' : 'refresh',
      text: `${subject} ${adapts ? (required ?? 'Refresh it in full only if history matters.') : 'Refresh it in full, after the models that it reads.'}`,
      command: writeCommand('run', model),
      oldRows: adapts ? `${kept}, unless it is refreshed. ${REBUILT}` : REBUILT,
    },
  ];
}
