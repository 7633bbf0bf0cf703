import type { ListedColumn as Column } from '../flow/graph/extractor.js';
import type { Flow } from '../flow/graph/flow.js';
import type { DialectName } from '../flow/sql/dialects.js';
import type { Diff } from '../syntax/diff.js';
import { type Created, isMigrated, listCreated, readCreated } from './definitions.js';
import { oldRowsOf } from './old-rows.js';
import { inWords, lacking, type RepoStep, type StepsOf } from './step.js';

interface Dialect {
  add(column: string, previous?: Column): string;
  /** Old rows do not take a new column's default. */
  defaultsOnWrite?: boolean;
}

const CLICKHOUSE: Dialect = {
  add: (column, previous) => `ADD COLUMN ${column} ${previous ? `AFTER ${previous.written?.name}` : 'FIRST'}`,
};
const SPARK: Dialect = { add: (column) => `ADD COLUMNS (${column})`, defaultsOnWrite: true };
const STANDARD: Dialect = { add: (column) => `ADD COLUMN ${column}` };
const DIALECTS: Partial<Record<DialectName, Dialect>> = {
  clickhouse: CLICKHOUSE,
  spark: SPARK,
  databricks: SPARK,
  hive: SPARK,
  athena: SPARK,
  tsql: { add: (column) => `ADD ${column}`, defaultsOnWrite: true },
};

/** Oracle is no dialect of the flow's. It adds a column as T-SQL does. */
const ORACLE = /\bvarchar2\b/i;
const QUEUE_ENGINE = /\bengine ?= ?(Kafka|RabbitMQ|NATS)\b/i;
const DISTRIBUTED = /\bengine ?= ?Distributed\b/i;

const namesOf = (columns: Column[]) => inWords(columns.map(({ name }) => name));

/** Editing a `CREATE TABLE` changes only databases that are made afterwards. */
export const tableSteps: StepsOf = (change) => {
  const tables = listCreated(change)
    .filter(({ kind }) => kind === 'table')
    .map((table) => ({ ...withMirrored(change.change, table), was: table.was && withMirrored(change.base, table.was) }))
    .filter(({ columns }) => columns.length);
  // A Distributed table that had a column before its local table would fail every insert.
  const isFront = ({ code }: Created) => Number(DISTRIBUTED.test(code) || QUEUE_ENGINE.test(code));
  return tables.sort((a, b) => isFront(a) - isFront(b)).flatMap((table) => stepsFor(change, table));
};

/** A Distributed table created `AS` a local one copied its columns once, and does not follow it. */
function withMirrored(flow: Flow, table: Created): Created {
  if (table.columns.length || !DISTRIBUTED.test(table.code)) return table;
  const own = flow.resolve(table.relation).find(({ definition }) => definition.id === table.definition.id);
  const [local] = own?.reads.keys() ?? [];
  return { ...table, columns: local?.definitions.map(({ id }) => readCreated(flow, id)).find(Boolean)?.columns ?? [] };
}

function stepsFor(diff: Diff, table: Created): RepoStep[] {
  const { name, was, path } = table;
  const step = { kind: 'ddl', path } as const;
  if (isMigrated(diff, name) && !was) return [];
  if (!was) return [{ ...step, text: `Create the table ${name} from its definition, before anything writes to it.` }];
  if (QUEUE_ENGINE.test(table.code) && table.code !== was.code) {
    const text = `${name} reads a queue and cannot be altered. Detach its materialized views, drop it, create it again with the same consumer group, and attach them.`;
    return [{ ...step, text, oldRows: 'Messages that were consumed already are not read again.' }];
  }
  const pending = (columns: Column[]) => columns.filter((column) => !isMigrated(diff, name, column.name));
  const types = new Map(was.columns.map((column) => [column.name, typeOf(column)]));
  const redefined = table.columns.filter(
    (column) => types.has(column.name) && types.get(column.name) !== typeOf(column),
  );
  const steps = [
    adding(table, pending(lacking(table.columns, was.columns))),
    redefining(table, pending(redefined)),
    dropping(table, pending(lacking(was.columns, table.columns))),
  ];
  return steps.flatMap((part) => (part ? { ...step, ...part } : []));
}

const typeOf = ({ written }: Column) =>
  written?.definition.replace(/\s*\b(comment\b|options ?\().*/is, '').toLowerCase();

type Part = Omit<RepoStep, 'kind'> | undefined;

function adding({ name, target, code, columns, dialect: own }: Created, added: Column[]): Part {
  if (!added.length) return undefined;
  const dialect = DIALECTS[ORACLE.test(code) ? 'tsql' : own] ?? STANDARD;
  const clauses = added.map((column) =>
    dialect.add(`${column.written?.name} ${column.written?.definition}`.trim(), columns[columns.indexOf(column) - 1]),
  );
  const isLast = dialect === CLICKHOUSE || columns.slice(-added.length).every((column) => added.includes(column));
  const order = isLast ? '' : ' The live table will have its columns in another order than the definition.';
  return {
    text: `Add ${namesOf(added)} to the live table ${name}: editing CREATE TABLE does not change a table that exists.${order}`,
    command: clauses.map((clause) => `ALTER TABLE ${target} ${clause};`).join('\n'),
    oldRows: dialect.defaultsOnWrite ? `Null in ${namesOf(added)}.` : oldRowsOf(added, dialect === CLICKHOUSE),
  };
}

/** Dialects differ too much here for a command to be right without knowing the database. */
function redefining({ name }: Created, columns: Column[]): Part {
  if (!columns.length) return undefined;
  const changes = inWords(columns.map((column) => `${column.name} to ${column.written?.definition}`));
  return {
    text: `In the live table ${name}, alter ${changes}, before releasing code that relies on it. This may rewrite the table.`,
    oldRows: 'They keep their values, converted to the new type.',
  };
}

function dropping({ name, target }: Created, columns: Column[]): Part {
  if (!columns.length) return undefined;
  return {
    text: `Drop ${namesOf(columns)} from the live table ${name}, but only once no released code uses it and any replacement is filled.`,
    command: columns.map(({ written }) => `ALTER TABLE ${target} DROP COLUMN ${written?.name};`).join('\n'),
    oldRows: `Their values of ${namesOf(columns)} are lost for good.`,
  };
}
