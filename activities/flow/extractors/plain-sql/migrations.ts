/** Gives the next migration of a series its SQL. */
import {
  type ColumnChange,
  type Purpose,
  type Series,
  type StoredColumn,
  type Written,
  writeMigration,
  writeStatements,
} from '../../../migrations/index.js';
import { findName } from '../../../syntax/spellings.js';
import { WAREHOUSES } from '../../../warehouses/dialects/index.js';
import { refuseRequired, refuseToEdit, toAddition } from '../../formats/migrations.js';
import type { Addition, Definition, ListChange, NewColumn } from '../../graph/extractor.js';
import { insertAfter } from '../../source/lists.js';
import { findWritten } from '../../source/pieces.js';
import { applyEdits, type Edit, type Span, type TextFile } from '../../source/place.js';
import { tokenizeSql } from '../../sql/parser.js';
import { listOutermost, readKeyword } from '../../sql/tokens.js';
import { readSqlType, spellName, spellTypeBeside, unwrapType } from '../../sql/words.js';
import { readDefinition, writeDefinition } from './columns.js';
import { type Scripted, same, type Table } from './replay.js';
import { quoteColumn } from './written.js';

export type SqlSeries = Series<TextFile>;
type TableColumn = Table['columns'][number];

const DOWN_SECTION = /^--\s*(\+goose down|\+migrate down|migrate:down)/im;
/** These of ClickHouse hold no rows, and take no `ALTER`. */
const QUEUE = /\bengine\s*=?\s*(Kafka|RabbitMQ|NATS)\b/i;

/** Where a file stops leading forward. */
export const findEndOfUp = ({ text }: Pick<TextFile, 'text'>) => DOWN_SECTION.exec(text)?.index;

export const readCluster = (sql: string) => / on cluster \S+/i.exec(sql.slice(0, 400).replace(/\s+/g, ' '))?.[0] ?? '';

const findColumn = ({ columns }: Table, name: string) =>
  columns.find((column) => same(column.name, name)) as TableColumn;

function describeColumn(column: TableColumn): StoredColumn {
  const { name, type, has } = readDefinition(column);
  // After a renaming, its tokens still have the old name.
  const own = same(column.tokens[0]?.text ?? '', column.name)
    ? name
    : spellName(column.name, name, column.script.dialect);
  const definition = quoteColumn(column, column.script)?.definition.replace(/ (AFTER \S+|FIRST|USING .*)$/i, '');
  return { name: own ?? column.name, type, nullable: !has(/^(NOT|PRIMARY)$/), definition };
}

/** A stretch of a statement as its file has it, with the edits that lie in it. Nothing, if any lies elsewhere. */
function quoteEdited({ cut, script }: Scripted, span: Span, edits: Edit[]): string | undefined {
  const place = script.inProgram ? undefined : findWritten(cut.sql, span);
  if (!place || edits.some(({ path, start, end }) => path !== place.path || start < place.start || end > place.end))
    return undefined;
  return applyEdits(script.file.text.slice(0, place.end), edits).slice(place.start);
}

function recreateQueue(table: Table, series: SqlSeries, changes: ColumnChange[], purpose: Purpose): Written {
  const { origin, columns, written } = table;
  const whole = { start: 0, end: origin.cut.sql.text.length };
  const last = findWritten(origin.cut.sql, readDefinition(columns.at(-1) as TableColumn).span);
  const definitions = changes.map(({ column }) => `${column.name} ${column.definition}`);
  const isPlain =
    last && changes.every(({ does }) => does === 'add') && columns.every(({ cut }) => cut.sql === origin.cut.sql);
  const [now, old] = isPlain
    ? [insertAfter(origin.script.file.text, last, definitions), []].map((edits) => quoteEdited(origin, whole, edits))
    : [];
  if (!now || !old) return { refusal: `${written} is a queue, which has to be dropped and made again` };
  const drop = `DROP TABLE ${written}${readCluster(origin.cut.sql.text)} SYNC;`;
  return writeStatements(series, { up: [drop, `${now};`], down: [drop, `${old};`], order: 1 }, purpose);
}

function write(
  table: Table,
  series: SqlSeries,
  like: TableColumn,
  changes: ColumnChange[],
  purpose: Purpose,
): Addition {
  const { dialect, file } = like.script;
  if (table.written.includes('__')) return refuseToEdit("a tool fills in its table's name");
  const named = table.written + (readCluster(like.cut.sql.text) || readCluster(table.origin.cut.sql.text));
  const whole = changes.map((change) => ({ ...change, table: named }));
  const own = { ...series, dialect };
  const isQueue = QUEUE.test(table.origin.cut.sql.text);
  return toAddition(
    file.repo,
    isQueue ? recreateQueue(table, own, whole, purpose) : writeMigration(own, whole, purpose),
  );
}

/** A tool that keeps a schema of its own has its own word for each type. */
const chooseType = <T extends Pick<NewColumn, 'type' | 'declaredType'>>(
  series: SqlSeries,
  column: T,
  like: string,
): T =>
  column.type && !column.declaredType && readSqlType(like) !== column.type
    ? { ...column, declaredType: series.tool.spellType?.(column.type, series) }
    : column;

export function addByMigration(
  table: Table,
  series: SqlSeries,
  columns: NewColumn[],
  name: string,
  purpose?: Purpose,
): Addition {
  const precedent = findColumn(table, name);
  const { dialect, isSure } = precedent.script;
  const like = describeColumn(precedent);
  const changes: ColumnChange[] = [];
  for (const column of columns) {
    const made = writeDefinition(chooseType(series, column, like.type), precedent, dialect, isSure);
    if ('refusal' in made) return made;
    const definition = made.definition.slice(made.name.length).trim();
    changes.push({
      table: table.written,
      does: 'add',
      like,
      column: { ...column, name: made.name, type: made.type, definition },
    });
  }
  return (
    refuseRequired(columns) ??
    write(
      table,
      series,
      precedent,
      changes,
      purpose ?? { does: 'add', names: columns.map((column) => column.name), like: name },
    )
  );
}

export function changeByMigration(
  table: Table,
  series: SqlSeries,
  asked: ListChange[],
  purpose: Purpose,
  others: Table[],
): Addition {
  const changes: ColumnChange[] = [];
  for (const change of asked) {
    const found = findColumn(table, change.name);
    const { dialect, isSure } = found.script;
    const column = describeColumn(found);
    const isLocking = ({ origin }: Table) =>
      origin.does === 'define' && origin.kind === 'view' && findName(origin.cut.sql.text, table.table.name).length > 0;
    const view = change.does === 'retype' && WAREHOUSES[dialect].ddl.viewsLockColumns && others.find(isLocking);
    if (view) return refuseToEdit(`the view ${view.written} has to be dropped first, and made again`);
    const name =
      change.does === 'rename' ? spellName(change.to, column.name, isSure ? dialect : undefined) : column.name;
    const core =
      change.does === 'retype'
        ? spellTypeBeside(chooseType(series, change, column.type), column.type, dialect)
        : unwrapType(column.type);
    if (!name || core === undefined)
      return refuseToEdit(`the new name or type of ${change.name} has no plain spelling in ${dialect}`);
    // ClickHouse has dictionaries for strings alone.
    const frame = /String/.test(core) ? column.type : column.type.replace(/^LowCardinality\((.*)\)$/, '$1');
    const type = change.does === 'retype' ? frame.replace(unwrapType(column.type), () => core) : column.type;
    const to = { ...column, name, type, definition: column.definition?.replace(column.type, () => type) };
    changes.push(
      change.does === 'drop'
        ? { table: table.written, does: change.does, column }
        : { table: table.written, does: change.does, column, to },
    );
  }
  return asked[0] ? write(table, series, findColumn(table, asked[0].name), changes, purpose) : { edits: [] };
}

/** A materialized view of ClickHouse that writes `TO` a table takes a new query in place, and so misses no insert. */
export function redefineView({ origin, written }: Table, query: Scripted, series: SqlSeries): Definition['redefine'] {
  if (origin.does !== 'define' || !origin.into || written.includes('__')) return undefined;
  return (edits, purpose) => {
    const { text } = query.cut.sql;
    const tokens = query.does === 'redefine' ? [] : (tokenizeSql(text, 'clickhouse') ?? []);
    const as = [...listOutermost(tokens, 0)].find((index) => readKeyword(tokens[index]) === 'AS');
    const span = { start: as === undefined ? 0 : (tokens[as + 1]?.start ?? 0), end: text.length };
    const [now, old] = [edits, []].map((own) => quoteEdited(query, span, own));
    if (!now || !old) return refuseToEdit(`the query of ${written} does not stand in it plainly`);
    const alter = (select: string) => [
      `ALTER TABLE ${written}${readCluster(origin.cut.sql.text)} MODIFY QUERY\n${select};`,
    ];
    // A column has to be in both tables for as long as the query names it.
    const script = { up: alter(now), down: alter(old), order: purpose.does === 'drop' ? -2 : 2 };
    return toAddition(query.script.file.repo, writeStatements(series, script, purpose));
  };
}
