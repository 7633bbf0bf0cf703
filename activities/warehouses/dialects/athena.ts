import { alter, declare, STANDARD } from '../standard.js';
import type { Ddl, Table, Warehouse } from '../warehouse.js';
import { describeFileTables } from './hive.js';
import { trino } from './trino.js';

const isIceberg = ({ tail }: Table) => /table_type'? ?= ?'iceberg/i.test(tail);

/** Athena has no CASCADE. */
const FILES = describeFileTables('');

const ICEBERG: Pick<Ddl, 'rename' | 'retype' | 'drop' | 'copy'> = {
  ...STANDARD,
  rename: (old, column, { table }) => alter(table, `CHANGE COLUMN ${old.written} ${declare(column)}`),
  retype: (_, column, { table }) => alter(table, `CHANGE COLUMN ${column.written} ${declare(column)}`),
};

const choose = (table: Table) => (isIceberg(table) ? ICEBERG : FILES);

export const athena: Warehouse = {
  ...trino,
  ddl: {
    ...FILES,
    name: 'Athena',
    claims: /table_type'? ?= ?'iceberg|'projection\.enabled'/i,
    rename: (old, column, change) => choose(change.table).rename(old, column, change),
    retype: (old, column, change) => choose(change.table).retype(old, column, change),
    drop: (column, change) => choose(change.table).drop(column, change),
    copy: (from, to, table) => choose(table).copy(from, to, table),
  },
};
