import type { Diff } from '../syntax/diff.js';
import { type Column, oldRowsOf } from './ddl.js';
import { changedDefinitions, type Definition, gainedBy, isMigrated, lacking, unchangedNear } from './definitions.js';
import { inWords, type RepoStep, type StepsOf } from './step.js';

interface Dialect {
  /** Matches a `CREATE TABLE` in it. */
  sign: RegExp;
  add(column: string, previous?: Column): string;
  /** Old rows do not take a new column's default. */
  defaultsOnWrite?: boolean;
}

const CLICKHOUSE: Dialect = {
  sign: /\bengine ?= ?(\w*MergeTree|Distributed|Buffer|Null)\b/i,
  add: (column, previous) => `ADD COLUMN ${column} ${previous ? `AFTER ${previous.written}` : 'FIRST'}`,
};
const STANDARD: Dialect = { sign: /./, add: (column) => `ADD COLUMN ${column}` };

/** The first row that matches wins. */
const DIALECTS: Dialect[] = [
  CLICKHOUSE,
  {
    sign: /\b(stored as|row format|using (delta|iceberg|parquet))\b/i,
    add: (column) => `ADD COLUMNS (${column})`,
    defaultsOnWrite: true,
  },
  {
    sign: /\b(varchar2|datetime2|uniqueidentifier)\b|\bdbo\]?\./i,
    add: (column) => `ADD ${column}`,
    defaultsOnWrite: true,
  },
];

const QUEUE_ENGINE = /\bengine ?= ?(Kafka|RabbitMQ|NATS)\b/i;
const DISTRIBUTED = /\bengine ?= ?Distributed ?\((?:[^,]*,){2} ?['"`]?(\w+)/i;

const namesOf = (columns: Column[]) => inWords(columns.map(({ name }) => name));

/** Editing a `CREATE TABLE` changes only databases that are made afterwards. */
export const tableSteps: StepsOf = async (diff) => {
  const tables = changedDefinitions(diff).filter(({ kind, columns }) => kind === 'table' && columns.length);
  const mirrors = await staleMirrors(diff, tables);
  // A Distributed table that had a column before its local table would fail every insert.
  const isFront = ({ text }: Definition) => Number(DISTRIBUTED.test(text) || QUEUE_ENGINE.test(text));
  return [...tables, ...mirrors].sort((a, b) => isFront(a) - isFront(b)).flatMap((table) => stepsFor(diff, table));
};

/** A Distributed table created `AS` a local one copied its columns once, and does not follow it. */
async function staleMirrors(diff: Diff, tables: Definition[]): Promise<Definition[]> {
  const locals = tables.filter((table) => CLICKHOUSE.sign.test(table.text) && gainedBy(table).length);
  return (await unchangedNear(diff, locals)).flatMap((mirror) => {
    const local = locals.find(({ name }) => name === DISTRIBUTED.exec(mirror.text)?.[1]?.toLowerCase());
    return local && !mirror.columns.length ? [{ ...mirror, columns: local.columns, was: local.was }] : [];
  });
}

function stepsFor(diff: Diff, table: Definition): RepoStep[] {
  const { name, was, source } = table;
  const step = { kind: 'ddl', path: source.path } as const;
  if (isMigrated(diff, name) && !was) return [];
  if (!was) return [{ ...step, text: `Create the table ${name} from its definition, before anything writes to it.` }];
  if (QUEUE_ENGINE.test(table.text)) {
    const text = `${name} reads a queue and cannot be altered. Detach its materialized views, drop it, create it again with the same consumer group, and attach them.`;
    return [{ ...step, text, oldRows: 'Messages that were consumed already are not read again.' }];
  }
  const pending = (columns: Column[]) => columns.filter((column) => !isMigrated(diff, name, column.name));
  const redefined = table.columns.filter((column) =>
    was.columns.some((old) => old.name === column.name && typeOf(old) !== typeOf(column)),
  );
  const steps = [
    adding(table, pending(gainedBy(table))),
    redefining(table, pending(redefined)),
    dropping(table, pending(lacking(was.columns, table.columns))),
  ];
  return steps.flatMap((part) => (part ? { ...step, ...part } : []));
}

const typeOf = ({ definition }: Column) => definition.replace(/\s*\b(comment\b|options ?\().*/is, '').toLowerCase();

type Part = Omit<RepoStep, 'kind'> | undefined;

function adding({ name, target, text, columns }: Definition, added: Column[]): Part {
  if (!added.length) return undefined;
  const dialect = DIALECTS.find(({ sign }) => sign.test(text)) ?? STANDARD;
  const clauses = added.map((column) =>
    dialect.add(`${column.written} ${column.definition}`.trim(), columns[columns.indexOf(column) - 1]),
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
function redefining({ name }: Definition, columns: Column[]): Part {
  if (!columns.length) return undefined;
  const changes = inWords(columns.map((column) => `${column.name} to ${column.definition}`));
  return {
    text: `In the live table ${name}, alter ${changes}, before releasing code that relies on it. This may rewrite the table.`,
    oldRows: 'They keep their values, converted to the new type.',
  };
}

function dropping({ name, target }: Definition, columns: Column[]): Part {
  if (!columns.length) return undefined;
  return {
    text: `Drop ${namesOf(columns)} from the live table ${name}, but only once no released code uses it and any replacement is filled.`,
    command: columns.map(({ written }) => `ALTER TABLE ${target} DROP COLUMN ${written};`).join('\n'),
    oldRows: `Their values of ${namesOf(columns)} are lost for good.`,
  };
}
