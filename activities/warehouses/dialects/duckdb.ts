import { changesConstraints, isSame, listRetyped, mentions, STANDARD, writeRebuild } from '../standard.js';
import type { TableChange, Warehouse } from '../warehouse.js';

function findObstacle(change: TableChange): string | undefined {
  const { old, added, kept, dropped } = change;
  const isAltered = kept.some(([was, is]) => was.name !== is.name || !isSame(was.definition, is.definition));
  const hasKeys = old.constraints.length > 0 || old.columns.some(({ others }) => others);
  const isUsed = (column: { name: string }) =>
    [...old.constraints, ...old.columns.map(({ others }) => others)].some((sql) => mentions(sql, column));
  if (added.some(({ others, isRequired }) => others || isRequired)) return 'add a column that has a constraint';
  if (changesConstraints(change) || kept.some(([was, is]) => !isSame(was.others, is.others)))
    return 'change a constraint';
  if (old.indexes.length && (isAltered || dropped.length)) return 'alter a table that has an index';
  if (hasKeys && dropped.length) return 'always drop a column from a table that has a constraint';
  if (listRetyped(change).some(([, column]) => column.others || isUsed(column)))
    return 'retype a column that has a constraint';
  return undefined;
}

export const duckdb: Warehouse = {
  types: 'VARCHAR|BOOLEAN|INTEGER|BIGINT|DOUBLE|DECIMAL(38, 9)|TIMESTAMP|DATE|BLOB|JSON',
  list: '%[]',
  quotes: '""',
  ddl: {
    ...STANDARD,
    name: 'DuckDB',
    rebuild(change) {
      const obstacle = findObstacle(change);
      const note = `DuckDB cannot ${obstacle}, so the rows move to a new table. It refuses that while a foreign key points at this one.`;
      return obstacle ? { sql: writeRebuild(change), note } : undefined;
    },
  },
};
