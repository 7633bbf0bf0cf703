/** Splits a table's change in two, with a table between them that the old code and the new can both use. */
import { sameName } from '../../syntax/spellings.js';
import { mentions } from '../../warehouses/standard.js';
import type { Column, Ddl, Table, TableChange } from '../../warehouses/warehouse.js';
import { findLacking, type Intent } from '../plan/step.js';

export function findRenamed(from: Table, to: Table, renamed: Intent['renamed']): [Column, Column] | undefined {
  const old = from.columns.find(({ name, written }) =>
    [name, written].some((each) => sameName(each, renamed?.from ?? '')),
  );
  const column = to.columns.find(({ name, written }) =>
    [name, written].some((each) => sameName(each, renamed?.to ?? '')),
  );
  return renamed && old && column ? [old, column] : undefined;
}

/** The database renames a column in whatever uses it, so that is no change of its own. */
function followRename(table: Table, [old, { written }]: [Column, Column]): Table {
  const rename = (sql: string) =>
    sql.replace(/'(?:''|[^'])*'|"[^"]*"|`[^`]*`|[\p{L}\d_$]+/gu, (word) => (mentions(word, old) ? written : word));
  return {
    ...table,
    columns: table.columns.map((column) => ({ ...column, others: rename(column.others) })),
    constraints: table.constraints.map(rename),
    indexes: table.indexes.map(rename),
    tail: rename(table.tail),
  };
}

function compareTables(old: Table, table: Table, rename?: [Column, Column]): TableChange {
  const byName = new Map(
    old.columns.map((each) => [each.name === rename?.[0].name ? rename[1].name : each.name, each]),
  );
  const kept = table.columns.flatMap((column): [Column, Column][] => {
    const was = byName.get(column.name);
    return was ? [[was, column]] : [];
  });
  const staying = new Set(kept.flat());
  const [added = [], dropped = []] = [table, old].map(({ columns }) => columns.filter((each) => !staying.has(each)));
  return { old, table, added, kept, dropped };
}

/** An insert that leaves it out fails. A key cannot be made optional. */
const needsValue = (column: Column, { constraints }: Table) =>
  column.isRequired &&
  !column.default &&
  !column.isComputed &&
  !/serial|identity|auto_?increment|primary/i.test(`${column.type} ${column.others}`) &&
  !constraints.some((each) => /\bprimary key\b/i.test(each) && mentions(each, column));

export function splitChange(was: Table, table: Table, ddl: Ddl, renamed: Intent['renamed']) {
  const pair = findRenamed(was, table, renamed);
  const isRename = pair && findLacking([pair[0]], table.columns).length && findLacking([pair[1]], was.columns).length;
  const rename = isRename ? pair : undefined;
  const old = rename ? followRename(was, rename) : was;
  const { kept, dropped } = compareTables(old, table, rename);
  const wasRequired = new Set(kept.flatMap(([each, column]) => (each.isRequired ? column : [])));
  const relax = (column: Column, owner: Table): Column =>
    ddl.setRequired && needsValue(column, owner) && !wasRequired.has(column)
      ? { ...column, isRequired: false, definition: column.without.notNull }
      : column;
  const columns = table.columns.map((column) => relax(column, table));
  for (const column of dropped) columns.splice(old.columns.indexOf(column), 0, relax(column, old));
  const between = { ...(dropped.length ? old : table), columns };
  return { prepare: compareTables(old, between, rename), cleanUp: compareTables(between, table) };
}
