import { alter, declare, STANDARD } from '../standard.js';
import type { Column, TableChange, Warehouse } from '../warehouse.js';

/** `MODIFY` takes the whole definition, less the keys, which it would make a second time. */
const modify = (column: Column, { table }: TableChange) =>
  alter(
    table,
    `MODIFY COLUMN ${declare(column).replace(/('(?:''|\\.|[^'\\])*')| (?:primary key|unique(?: key)?)\b/gi, '$1')}`,
  );

export const mysql: Warehouse = {
  sign: /\b(auto_increment|innodb)\b/i,
  types: 'TEXT|BOOLEAN|INT|BIGINT|DOUBLE|DECIMAL(38, 9)|DATETIME|DATE|BLOB|JSON',
  quotes: '``',
  backslash: true,
  ddl: {
    ...STANDARD,
    name: 'MySQL',
    indexesByTable: true,
    add(column, { table }) {
      const previous = table.columns[table.columns.indexOf(column) - 1];
      return alter(table, `ADD COLUMN ${declare(column)} ${previous ? `AFTER ${previous.written}` : 'FIRST'}`);
    },
    retype: (_, column, change) => modify(column, change),
    setRequired: modify,
    setDefault: modify,
  },
};
