/** The SQL that people run by hand, for the tables and views that no tool changes for them. */
import { formatTableName } from '../../flow/graph/catalog.js';
import type { Flow } from '../../flow/graph/flow.js';
import { listedColumn, type Relation } from '../../flow/graph/nodes.js';
import { sortUpstreamFirst } from '../../flow/questions/walk.js';
import { detectDialect } from '../../flow/sql/dialects.js';
import { WAREHOUSES } from '../../warehouses/dialects/index.js';
import { listRetyped } from '../../warehouses/standard.js';
import type { Table } from '../../warehouses/warehouse.js';
import { type Change, isLive, type PlannedStep } from '../plan/step.js';
import { splitChange } from './compare.js';
import { type Created, findEdited, isMigrated, pairCreated, type Redefined, readCreated } from './definitions.js';
import { listDeclared, readColumn, readTable } from './read-table.js';
import { planSqlAlchemy } from './sqlalchemy.js';
import { type AlteredTable, planCopy, planTable } from './tables.js';
import { planUnnamed } from './unnamed.js';
import { type Disturbances, planViews } from './views.js';
import { writeStep } from './wording.js';

/** These ClickHouse engines store nothing, and pass rows to a table that must have their columns first. */
const PASSES_ROWS = /\bengine ?= ?(Distributed|Buffer|Kafka|RabbitMQ|NATS)\b/i;

/** A Distributed table created `AS` a local one copied its columns once, and does not follow it. */
function readWithMirrored(change: Change, flow: Flow, created: Created): Table {
  const table = readTable(flow, created);
  if (table.columns.length || !PASSES_ROWS.test(created.code)) return table;
  const own = flow.resolve(created.relation).find(({ definition }) => definition.id === created.definition.id);
  const [source] = own?.reads.keys() ?? [];
  const local = source?.definitions
    .map((each) => readCreated(change, flow, each))
    .find((each) => each?.kind === 'table');
  const columns = local ? listDeclared(local).map((column) => readColumn(column, local.dialect)) : [];
  return { ...table, columns, constraints: [], tail: PASSES_ROWS.exec(created.code)?.[0] ?? '' };
}

/** What a new migration does is done by the time these steps run. */
function applyMigrated(change: Change, name: string, old: Table, table: Table): Table {
  const isDone = (column: { name: string }) => isMigrated(change, name, column.name);
  if (![...old.columns, ...table.columns].some(isDone)) return old;
  return { ...table, columns: [...old.columns.filter((each) => !isDone(each)), ...table.columns.filter(isDone)] };
}

/** A table that is new, is gone, or is made by a query. */
function planWhole(change: Change, { old, created }: Redefined): PlannedStep[] {
  const subject = (created ?? old) as Created;
  const { name, written, text, definition } = subject;
  if (isMigrated(change, name)) return [];
  if (!created)
    return [
      writeStep(
        subject,
        'clean up',
        `drop the table ${written} once nothing needs its rows, since it is no longer defined`,
      ),
    ];
  if (!old) {
    const sql = [text, ...readTable(change.change, created).indexes];
    return [writeStep(created, definition.query ? 'fill' : 'prepare', `create the table ${written}`, { sql })];
  }
  const listNames = (flow: Flow, { relation }: Created) =>
    flow
      .resolveShape(relation)
      .columns.map(({ key }) => key)
      .join();
  if (old.code === created.code && listNames(change.base, old) === listNames(change.change, created)) return [];
  const oldRows = 'They are computed again from what its sources still hold.';
  const sql = /^create or replace\b/i.test(created.code) ? [text] : undefined;
  const task = `build the table ${written} again from its query, unless a job does so on each run`;
  return [{ ...writeStep(created, 'fill', task, { sql, oldRows }), kind: 'refresh' }];
}

/** A table that migrations define, as far as the flow knows it before and after the new ones. */
function readMigrated(change: Change, relation: Relation): (AlteredTable & { base: Relation }) | undefined {
  const list = relation.lists.find(({ role, isHistory }) => role === 'declares' && isHistory);
  const base = list && change.base.relation(list.relation);
  const old = base?.lists.find(({ role, isHistory }) => role === 'declares' && isHistory);
  if (!list || !base || !old || !relation.table || !list.columns.every(({ written }) => written)) return undefined;
  const text = change.change.readText(list.place);
  if (!isLive({ ...list.place, text })) return undefined;
  const shown = change.dialects?.[list.place.repo] ?? detectDialect(text);
  const [dialect, written] = [shown ?? 'postgresql', formatTableName(relation.table)];
  const toTable = ({ columns }: typeof list): Table => ({
    ...{ written, target: written, head: '', constraints: [], tail: '', indexes: [] },
    columns: columns.map((column) => readColumn(column, dialect)),
  });
  const { repo, path } = list.place;
  return { repo, path, ddl: WAREHOUSES[dialect].ddl, isGuessed: !shown, old: toTable(old), table: toTable(list), base };
}

export async function planDatabases(change: Change) {
  const { base, renamed } = change;
  const edited = [...new Set([...change.touched, ...findEdited(change, change.change)])];
  // A table is ready for a value before what writes to it is.
  const sinksFirst = sortUpstreamFirst(change.change, edited).reverse();
  const passesRows = ({ old, created = old }: Redefined) => Number(PASSES_ROWS.test(created?.code ?? ''));
  const pairs = pairCreated(change, findEdited(change, base), sinksFirst)
    .filter(({ old, created = old }) => created?.kind === 'table')
    // A job that makes its table anew on each run needs no help.
    .filter(({ created }) => !(created?.definition.inProgram && /^create or replace\b/i.test(created.code)))
    .sort((a, b) => passesRows(a) - passesRows(b));

  const disturbances: Disturbances = {
    prepare: { columns: [], rebuilt: new Set() },
    'clean up': { columns: [], rebuilt: new Set() },
  };
  function noteColumns(relation: Relation, { old, table, ddl }: AlteredTable): void {
    const { prepare, cleanUp } = splitChange(old, table, ddl, renamed);
    const find = ({ name }: { name: string }) => listedColumn(base.resolveShape(relation), name) ?? [];
    disturbances.prepare.columns.push(...listRetyped(prepare).flatMap(([column]) => find(column)));
    disturbances['clean up'].columns.push(...cleanUp.dropped.flatMap(find));
  }

  const [whole, steps, cleaning]: [PlannedStep[][], PlannedStep[], PlannedStep[][]] = [[], [], []];
  const copied = new Set<Relation>();
  for (const { old, created } of pairs) {
    const table = created && readWithMirrored(change, change.change, created);
    if (!old || !created || !table?.columns.length) {
      whole.unshift(planWhole(change, { old, created }));
      continue;
    }
    const altered = { ...created, old: readWithMirrored(change, base, old), table };
    noteColumns(old.relation, altered);
    const phases = planTable({ ...altered, old: applyMigrated(change, created.name, altered.old, table) }, renamed);
    for (const phase of ['prepare', 'clean up'] as const)
      if (phases[phase].isRebuilt) disturbances[phase].rebuilt.add(old.relation);
    steps.push(...phases.prepare.steps, ...planCopy(altered, renamed));
    cleaning.unshift(phases['clean up'].steps);
    copied.add(created.relation);
  }
  for (const relation of edited) {
    const migrated = readMigrated(change, relation);
    if (migrated) noteColumns(migrated.base, migrated);
    if (migrated && !copied.has(relation)) steps.push(...planCopy(migrated, renamed));
  }

  const others = await Promise.all(
    change.diffs.flatMap((diff) => [planSqlAlchemy(diff, change, pairs), planUnnamed(diff, change)]),
  );
  const { before, after } = planViews(change, disturbances);
  return { beforeTables: before, tables: [whole, steps, cleaning, others].flat(2), afterTables: after };
}
