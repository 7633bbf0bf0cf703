/** The commands that most warehouses share. Each overrides those that it writes otherwise. */
import type { Column, Commands, Ddl, Table, TableChange, View } from './warehouse.js';

export const alter = ({ target }: Table, ...actions: string[]): Commands => ({
  sql: actions.map((action) => `ALTER TABLE ${target} ${action}`),
});

export const declare = ({ written, definition }: Column) => `${written} ${definition}`.trim();

export const isSame = (a = '', b = '') => a.replace(/\s/g, '').toLowerCase() === b.replace(/\s/g, '').toLowerCase();

/** Whether some SQL has a name, outside its strings. */
export const mentions = (sql: string, { name }: { name: string }) =>
  sql
    .replace(/'(?:''|[^'])*'/g, '')
    .toLowerCase()
    .match(/"[^"]*"|`[^`]*`|[\p{L}\d_$]+/gu)
    ?.some((word) => word.replace(/["`]/g, '') === name) ?? false;

/** A name with an ending, inside any quotes. */
export const addSuffix = (written: string, suffix: string) => written.replace(/["`\]]?$/, `${suffix}$&`);

export const stripSchema = (written: string) => /(?:"[^"]*"|`[^`]*`|\[[^\]]*\]|[^.]*)$/.exec(written)?.[0] ?? written;

/** `varchar(20)` gives `varchar` and `[20]`. */
export function splitType(type: string): [name: string, sizes: number[]] {
  const [, name = type, sizes] = /^([^(]*)\(([\d\s,]+)\)$/.exec(type) ?? [];
  return [name.trim().toLowerCase(), sizes?.split(',').map(Number) ?? []];
}

export const listRetyped = ({ kept }: TableChange) => kept.filter(([old, { type }]) => !isSame(old.type, type));

export const listRenamed = ({ kept }: TableChange) => kept.filter(([old, { name }]) => old.name !== name);

export const changesConstraints = ({ old, table }: TableChange) =>
  !isSame(old.constraints.join(), table.constraints.join());

export function writeCreate({ head, columns, constraints, tail }: Table, name: string): string {
  const entries = [...columns.filter(({ isPartition }) => !isPartition).map(declare), ...constraints];
  const verb = head.replace(/ (or replace|if not exists)\b/gi, '');
  return `${verb} ${name} (\n  ${entries.join(',\n  ')}\n) ${tail}`.trim();
}

/** Fills a table of the new definition, under another name, from the live one. */
export function writeCopy({ table, kept }: TableChange, into: string): string {
  const stored = kept.filter(([, column]) => !column.isComputed);
  const [from, to] = [0, 1].map((side) => stored.map((pair) => pair[side]?.written).join(', '));
  return `INSERT INTO ${into} (${to}) SELECT ${from} FROM ${table.written}`;
}

/** Rebuilds a table in one transaction, so that a failure leaves it as it was. */
export function writeRebuild(change: TableChange): string[] {
  const { table } = change;
  const next = addSuffix(table.written, '_new');
  return [
    'BEGIN',
    writeCreate(table, next),
    writeCopy(change, next),
    `DROP TABLE ${table.written}`,
    `ALTER TABLE ${next} RENAME TO ${stripSchema(table.written)}`,
    ...table.indexes,
    'COMMIT',
  ];
}

/** For a type that cannot be changed in place: the values move to a new column, which takes the old one's name. */
export function swapColumn(column: Column, { table }: TableChange, name: string): Commands {
  const { written, type, definition } = column;
  const why = `${name} cannot make this change of type in place`;
  if (column.others || [...table.constraints, table.tail].some((sql) => mentions(sql, column)))
    return { note: `${why}, and a key or a setting uses ${column.name}: copy the rows into a new table.` };
  const next = addSuffix(written, '_new');
  const lost = isSame(type, definition) ? '' : ` The new column has only the type of "${definition}".`;
  return {
    sql: [
      `ALTER TABLE ${table.target} ADD COLUMN ${next} ${type}`,
      `UPDATE ${table.written} SET ${next} = CAST(${written} AS ${type}) WHERE TRUE`,
      `ALTER TABLE ${table.target} DROP COLUMN ${written}`,
      `ALTER TABLE ${table.target} RENAME COLUMN ${next} TO ${written}`,
    ],
    note: `${why}, so ${column.name} is copied and ends up last. Pause the table's writers meanwhile.${lost}`,
  };
}

export function writeReplace({ text, head }: View, verb = 'OR REPLACE'): string {
  const own = head.replace(/\bcreate\s+(or\s+(replace|alter)\s+)?/i, `CREATE ${verb} `);
  return own.replace(/\s+if\s+not\s+exists\b/i, '') + text.slice(head.length);
}

export const STANDARD: Omit<Ddl, 'name'> = {
  add: (column, { table }) => alter(table, `ADD COLUMN ${declare(column)}`),
  rename: (old, { written }, { table }) => alter(table, `RENAME COLUMN ${old.written} TO ${written}`),
  retype: (_, { written, type }, { table }) => alter(table, `ALTER COLUMN ${written} SET DATA TYPE ${type}`),
  setRequired: ({ written, isRequired }, { table }) =>
    alter(table, `ALTER COLUMN ${written} ${isRequired ? 'SET' : 'DROP'} NOT NULL`),
  setDefault: ({ written, default: value }, { table }) =>
    alter(table, `ALTER COLUMN ${written} ${value ? `SET DEFAULT ${value}` : 'DROP DEFAULT'}`),
  drop: ({ written }, { table }) => alter(table, `DROP COLUMN ${written}`),
  copy: (from, to, { written }) => ({ sql: [`UPDATE ${written} SET ${to.written} = ${from.written}`] }),
  replaceView: (view) => ({ sql: [writeReplace(view)] }),
  createView: ({ text }) => ({ sql: [text] }),
};

/** For a warehouse that has no `CREATE OR REPLACE MATERIALIZED VIEW`. */
export const replacePlainView: Ddl['replaceView'] = (view) =>
  view.kind === 'view' ? STANDARD.replaceView(view) : undefined;
