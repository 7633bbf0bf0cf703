import { dbtRelationsIn } from '../syntax/selects.js';
import { shellWord } from '../syntax/shell.js';
import type { Source } from '../syntax/sources.js';
import { configOf, type DbtProject, entriesIn, projectsIn, under } from './dbt-project.js';
import { type Reached, reachedBy } from './dbt-reach.js';
import { inWords, type RepoStep, type StepsOf } from './step.js';

const REBUILT =
  'A full refresh rebuilds them from what the sources still hold; where those lack the value, it is null.';

/** dbt rebuilds views and tables on every run. Incremental models, snapshots and seeds keep what they have. */
export const dbtSteps: StepsOf = async (diff, decisions) => {
  const projects = await projectsIn(diff.after);
  const reached = projects.length ? await reachedBy(diff, projects, decisions) : [];
  const names = reached.map(({ name }) => name);
  const yaml = await diff.after.read(await diff.after.containing(names, ['*.yml', '*.yaml']));
  const entries = (resource: 'models' | 'snapshots') =>
    yaml.flatMap((file) => entriesIn(file, resource).map((entry) => ({ file, entry })));
  const [models, snapshots] = [entries('models'), entries('snapshots')];
  return reached.flatMap((one) => {
    const properties = models.find(
      ({ file, entry }) => under(entry, 'name') === one.name && file.path.startsWith(one.project.folder),
    );
    const declared = snapshots
      .filter(({ entry }) => dbtRelationsIn(String(under(entry, 'relation'))).includes(one.name))
      .flatMap(({ file, entry }) => snapshotSteps({ ...one, name: String(under(entry, 'name')), source: file }));
    const own = { models: modelSteps, seeds: seedSteps, snapshots: snapshotSteps, macros: () => [] }[one.resource];
    return [...own(one, properties?.entry), ...declared];
  });
};

function command(verb: string, { name, project }: { name: string; project: DbtProject }, refresh = true): string {
  const folder = project.folder ? ['--project-dir', shellWord(`./${project.folder.slice(0, -1)}`)] : [];
  return ['dbt', verb, '--select', shellWord(name), ...(refresh ? ['--full-refresh'] : []), ...folder].join(' ');
}

function seedSteps(seed: Reached): RepoStep[] {
  const reshaped = seed.gained.length + seed.lost.length > 0;
  const why = reshaped ? ' Its columns changed, and a plain dbt seed keeps the old table and fails.' : '';
  const text = `Load the seed ${seed.name} again.${why}`;
  const oldRows = "They are replaced by the file's.";
  return [{ kind: 'refresh', path: seed.source.path, text, command: command('seed', seed, reshaped), oldRows }];
}

function snapshotSteps(snapshot: Reached): RepoStep[] {
  if (!snapshot.gained.length) return [];
  const names = inWords(snapshot.gained);
  return [
    {
      kind: 'ddl',
      path: snapshot.source.path,
      text: `The snapshot ${snapshot.name} gains ${names} on its next run. If its check_cols cover that, each row with a value gets a new version.`,
      command: command('snapshot', snapshot, false),
      oldRows: `Versions already recorded hold null in ${names} for good: a snapshot cannot be rebuilt.`,
    },
  ];
}

function isIncremental(source: Source, materialized: string | undefined): boolean {
  if (/^(view|table|ephemeral|materialized_view)$/.test(materialized ?? '')) return false;
  // A macro may set the materialization out of sight.
  return /incremental/.test(materialized ?? '') || /\bis_incremental\(/.test(source.code);
}

/** What the next ordinary run does with an incremental model's changed columns. */
function nextRun({ gained, lost }: Reached, onSchemaChange = 'ignore'): { outcome: string; adapts: boolean } {
  const [added, removed] = [inWords(gained), inWords(lost)];
  if (!added && !removed) return { outcome: 'applies its changed query only to new rows', adapts: true };
  if (onSchemaChange === 'fail') return { outcome: 'has on_schema_change: fail, so its next run stops', adapts: false };
  if (/^(append_new_columns|sync_all_columns)$/.test(onSchemaChange)) {
    const removal =
      onSchemaChange === 'sync_all_columns' ? `drops ${removed}, data and all` : `stops filling ${removed}`;
    const effects = inWords([added && `gains ${added}`, removed && removal].filter(Boolean));
    return { outcome: `${effects} on its next run (on_schema_change: ${onSchemaChange})`, adapts: true };
  }
  const effect = removed ? `fails without ${removed}` : `passes and never adds ${added}`;
  return { outcome: `has no on_schema_change that adapts its table, so a normal run ${effect}`, adapts: false };
}

function modelSteps(model: Reached, properties: unknown): RepoStep[] {
  const { name, source, through, gained, lost } = model;
  const config = configOf(source, model, properties);
  if (!isIncremental(source, config('materialized'))) return [];
  const { outcome, adapts } = nextRun(model, config('on_schema_change'));
  const subject = `The incremental model ${name}${through ? `, changed through ${through},` : ''} ${outcome}.`;
  const kept = gained.length ? `Null in ${inWords(gained)}` : 'As they were';
  const step = { path: source.path };
  if (adapts && lost.length && !gained.length)
    return [{ ...step, kind: 'ddl', text: subject, command: command('run', model, false) }];
  if (config('full_refresh') === 'false') {
    const byHand = adapts ? 'backfill it by hand if history matters' : 'alter its table by hand';
    const text = `${subject} It sets full_refresh: false, so ${byHand}.`;
    return [{ ...step, kind: adapts ? 'backfill' : 'ddl', text, oldRows: `${kept}.` }];
  }
  return [
    {
      ...step,
      kind: adapts ? 'backfill' : 'refresh',
      text: `${subject} ${adapts ? 'Refresh it in full only if history matters.' : 'Refresh it in full, after the models that it reads.'}`,
      command: command('run', model),
      oldRows: adapts ? `${kept}, unless it is refreshed. ${REBUILT}` : REBUILT,
    },
  ];
}
