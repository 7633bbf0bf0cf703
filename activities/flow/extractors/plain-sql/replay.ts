/** Applies scripts' statements in order, to find the tables that they leave. */
import { formatTableName, mayBeSame, pushTo } from '../../graph/catalog.js';
import type { TextFile } from '../../source/place.js';
import type { DialectName } from '../../sql/dialects.js';
import type { TableName } from '../../sql/syntax.js';
import { readDefinition } from './columns.js';
import type { Change, ColumnDefinition } from './read-script.js';

export interface Script {
  file: TextFile;
  changes: Change[];
  dialect: DialectName;
  /** The workspace or the SQL itself shows the dialect. */
  isSure: boolean;
  inProgram?: boolean;
}

export type Scripted = Change & { script: Script };

export interface Table {
  /** The statement that made it or, for one that is made elsewhere, that first names it. */
  origin: Scripted;
  table: TableName;
  written: string;
  columns: (ColumnDefinition & { script: Script })[];
  /** What gives it rows. */
  queries: Scripted[];
  /** The statements that name some of its columns. */
  uses: Scripted[];
}

export const same = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

export function replay(scripts: Script[], isHistory: boolean): { tables: Table[]; queries: Scripted[] } {
  const byName = new Map<string, Table[]>();
  const queries: Scripted[] = [];
  const find = (name: TableName) =>
    byName.get(name.name.toLowerCase())?.findLast(({ table }) => mayBeSame(table, name));
  const drop = (old: Table | undefined) =>
    old &&
    byName.set(
      old.table.name.toLowerCase(),
      byName.get(old.table.name.toLowerCase())?.filter((each) => each !== old) ?? [],
    );
  const put = (table: Table) => {
    pushTo(byName, table.table.name.toLowerCase(), table);
    return table;
  };
  for (const script of scripts) {
    for (const each of script.changes) {
      const change = { ...each, script };
      const old = find(change.table);
      const fresh = () =>
        put({ origin: change, table: change.table, written: change.written, columns: [], queries: [], uses: [] });
      const findColumnIndex = (name: string) => old?.columns.findIndex((column) => same(column.name, name)) ?? -1;
      if (change.does === 'query') queries.push(change);
      else if (change.does === 'write' && !isHistory) (old ?? fresh()).queries.push(change);
      else if (change.does === 'use' || change.does === 'comment') (old ?? fresh()).uses.push(change);
      // A script that drops a table at its end has still used it.
      else if (change.does === 'drop' && isHistory) drop(old);
      else if (change.does === 'create' || change.does === 'define') {
        const copied = change.does === 'create' && change.like ? (find(change.like)?.columns ?? []) : [];
        if (isHistory && old && /\bif\s+not\s+exists\b/i.test(change.cut.sql.text.slice(0, 80))) continue;
        if (isHistory) drop(old);
        const table = fresh();
        if (change.does === 'define') table.queries.push(change);
        else
          Object.assign(table, {
            columns: [...copied, ...change.columns.map((column) => ({ ...column, script }))],
            uses: [change],
          });
      } else if (change.does === 'redefine' && old) old.queries = [change];
      else if (change.does === 'add' && findColumnIndex(change.column.name) < 0)
        (old ?? fresh()).columns.push({ ...change.column, script });
      else if (change.does === 'drop column' && findColumnIndex(change.name) >= 0)
        old?.columns.splice(findColumnIndex(change.name), 1);
      else if (change.does === 'retype' && old && findColumnIndex(change.column.name) >= 0) {
        if (readDefinition(change.column).type)
          old.columns[findColumnIndex(change.column.name)] = { ...change.column, script };
      } else if (change.does === 'rename column' && old) {
        old.columns = old.columns.map((column) =>
          same(column.name, change.name) ? { ...column, name: change.to } : column,
        );
      } else if ((change.does === 'rename' || change.does === 'exchange') && old) {
        const other = change.does === 'exchange' ? find(change.to) : undefined;
        for (const [moved, table] of [
          [old, change.to],
          [other, change.table],
        ] as const) {
          drop(moved);
          if (moved) put({ ...moved, table, written: formatTableName(table) });
        }
      }
    }
  }
  return { tables: [...byName.values()].flat(), queries: isHistory ? [] : queries };
}
