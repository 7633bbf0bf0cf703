/** A change to a column as SQL, and the usual ways to lay that out in files. */
import type { SqlDialect } from '../../../contracts/workspace.js';
import { addLines, getLatest, nameNext, ORDER } from './files.js';
import { type ColumnChange, invert, Refusal, type Series, type SqlScript, type StoredColumn } from './tool.js';

type Retype = (column: StoredColumn) => string;

const setDataType: Retype = ({ name, type }) => `ALTER COLUMN ${name} SET DATA TYPE ${type}`;
const setType: Retype = ({ name, type }) => `ALTER COLUMN ${name} TYPE ${type}`;

/** MySQL forgets whatever `MODIFY` does not say again, and SQL Server whether the column takes null. */
const RETYPES: Record<SqlDialect, Retype | undefined> = {
  postgresql: setType,
  redshift: setType,
  duckdb: setType,
  spark: setType,
  databricks: setType,
  snowflake: setDataType,
  bigquery: setDataType,
  trino: setDataType,
  athena: ({ name, type }) => `CHANGE COLUMN ${name} ${name} ${type}`,
  hive: ({ name, type }) => `CHANGE COLUMN ${name} ${name} ${type}`,
  clickhouse: ({ name, type }) => `MODIFY COLUMN ${name} ${type}`,
  mysql: (column) => `MODIFY COLUMN ${column.name} ${define(column).replace(/ (primary key|unique( key)?)\b/gi, '')}`,
  tsql: ({ name, type, nullable }) => `ALTER COLUMN ${name} ${type} ${nullable ? 'NULL' : 'NOT NULL'}`,
  sqlite: undefined,
};

function define({ name, type, nullable, definition, default: value }: StoredColumn): string {
  if (definition === undefined && value !== undefined) throw new Refusal(`the default of ${name} is not given as SQL`);
  return definition ?? `${type}${nullable ? '' : ' NOT NULL'}`;
}

function writeStatement(change: ColumnChange, dialect: SqlDialect, cased: (words: string) => string): string {
  const { table, column } = change;
  const alter = `${cased('ALTER TABLE')} ${table}`;
  const isHive = dialect === 'hive' || dialect === 'athena';
  const unquote = (name: string) => name.replace(/[[\]"]/g, '').replaceAll("'", "''");
  switch (change.does) {
    case 'add': {
      const definition = `${column.name} ${define(column)}`.trim();
      if (isHive) return `${alter} ${cased('ADD COLUMNS')} (${definition});`;
      return `${alter} ${cased(dialect === 'tsql' ? 'ADD' : 'ADD COLUMN')} ${definition};`;
    }
    case 'drop':
      return `${alter} ${cased('DROP COLUMN')} ${column.name};`;
    case 'rename':
      if (dialect === 'tsql')
        return `EXEC sp_rename '${unquote(table)}.${unquote(column.name)}', '${unquote(change.to.name)}', 'COLUMN';`;
      if (isHive) return `${alter} ${cased('CHANGE COLUMN')} ${column.name} ${change.to.name} ${column.type};`;
      return `${alter} ${cased('RENAME COLUMN')} ${column.name} ${cased('TO')} ${change.to.name};`;
    case 'retype': {
      const retype = RETYPES[dialect];
      if (!retype) throw new Refusal(`${dialect} changes a column's type only by building its table again`);
      return `${alter} ${retype(change.to)};`;
    }
  }
}

export function writeScript(series: Series, changes: ColumnChange[]): SqlScript {
  const { text } = getLatest(series).file;
  const isLower = /^\s*(create|alter) /m.test(text) && !/^\s*(CREATE|ALTER) /m.test(text);
  const write = (change: ColumnChange) =>
    writeStatement(change, series.dialect ?? 'postgresql', (words) => (isLower ? words.toLowerCase() : words));
  return { up: changes.map(write), down: changes.map(invert).reverse().map(write) };
}

/** The way up in one file and, where it is given a path, the way down in another. */
export const writeFiles = (series: Series, { up, down, order = 0 }: SqlScript, upPath: string, downPath?: string) => [
  addLines(series, upPath, order, up),
  ...(downPath ? [addLines(series, downPath, -order, down)] : []),
];

/** Both ways in one file, each under a mark. */
export const writeMarked =
  (upMark: string, downMark: string) =>
  (series: Series, title: string, { up, down, order = 0 }: SqlScript) => {
    const path = `${nameNext(series, title)}.sql`;
    return [
      addLines(series, path, ORDER.head, [upMark]),
      addLines(series, path, ORDER.up + order, up),
      addLines(series, path, ORDER.middle, ['', downMark]),
      addLines(series, path, ORDER.down - order, down),
    ];
  };
