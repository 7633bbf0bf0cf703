import { alter, mentions, STANDARD, splitType, swapColumn } from '../standard.js';
import type { Warehouse } from '../warehouse.js';
import { postgresql } from './postgresql.js';

const isVarchar = (type: string) => /^(n?varchar|character varying)$/.test(splitType(type.replace(/max/i, '0'))[0]);

export const redshift: Warehouse = {
  types: 'TEXT|BOOLEAN|INTEGER|BIGINT|DOUBLE PRECISION|NUMERIC|TIMESTAMP|DATE|VARBYTE|SUPER',
  quotes: '""',
  ddl: {
    ...postgresql.ddl,
    name: 'Redshift',
    claims: /\b(diststyle|distkey|sortkey|no schema binding)\b/i,
    // Only the size of a VARCHAR changes in place.
    retype: (old, column, change) =>
      isVarchar(old.type) && isVarchar(column.type) && !column.default
        ? { ...alter(change.table, `ALTER COLUMN ${column.written} TYPE ${column.type}`), note: 'Use no transaction.' }
        : swapColumn(column, change, 'Redshift'),
    setRequired: ({ name }) => ({ note: `Redshift cannot change whether ${name} may be null, but in a new table.` }),
    setDefault: ({ name }) => ({ note: `Redshift cannot change the default of ${name}, but in a new table.` }),
    drop: (column, change) =>
      /\b(dist|sort)key\b/i.test(column.others) || mentions(change.old.tail, column)
        ? { note: `${column.name} is a sort or distribution key: first ALTER SORTKEY or DISTKEY, then drop it.` }
        : STANDARD.drop(column, change),
  },
};
