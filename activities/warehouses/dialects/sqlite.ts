import { changesConstraints, isSame, STANDARD, writeRebuild } from '../standard.js';
import type { Column, TableChange, Warehouse } from '../warehouse.js';

const cannotBeAdded = ({ others, default: value = '' }: Column) =>
  /\b(primary|unique|stored)\b/i.test(others) || /^(\(|current_)/i.test(value) || (value && /references/i.test(others));

function findObstacle(change: TableChange): string | undefined {
  const { added, kept, dropped } = change;
  const describe = (column: Column) => `${column.type} ${column.default} ${column.isRequired} ${column.others}`;
  if (added.some(cannotBeAdded)) return 'add a key, or a column whose value is computed';
  if (changesConstraints(change)) return 'change a constraint';
  if (kept.some(([old, column]) => !isSame(describe(old), describe(column)))) return "change a column's definition";
  return dropped.some(({ others }) => /\b(primary|unique|references)\b/i.test(others)) ? 'drop a key' : undefined;
}

export const sqlite: Warehouse = {
  sign: /\b(autoincrement|pragma|without rowid)\b|\)\s*strict\b/i,
  types: 'TEXT|INTEGER|INTEGER|INTEGER|REAL|REAL|TEXT|TEXT|BLOB|TEXT',
  quotes: '""',
  ddl: {
    ...STANDARD,
    name: 'SQLite',
    viewsLockColumns: true,
    replaceView: () => undefined,
    rebuild(change) {
      const obstacle = findObstacle(change);
      const note = `SQLite cannot ${obstacle} in place, so the rows move to a new table. Use sqlite3 -bail, so that an error stops the rest, and create its triggers again.`;
      // With foreign keys on, dropping the old table would delete the rows that refer to it.
      return obstacle ? { sql: ['PRAGMA foreign_keys = OFF', ...writeRebuild(change)], note } : undefined;
    },
  },
};
