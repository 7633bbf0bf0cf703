import { alter, declare, replacePlainView, STANDARD } from '../standard.js';
import type { Column, Commands, Ddl, Table, Warehouse } from '../warehouse.js';
import { spark } from './spark.js';

/** Files of these formats are read by the names of their columns. Text files are read by position. */
const isReadByName = ({ tail }: Table) => /parquet|avro|json/i.test(tail);

const refusePartition = ({ name, isPartition }: Column): Commands | undefined =>
  isPartition ? { note: `The table is partitioned by ${name}: load its rows into a new table.` } : undefined;

/** The commands for tables that are files under a metastore. `cascade` carries each to the partitions that exist. */
export function describeFileTables(cascade: string): Omit<Ddl, 'name'> {
  function alterAll(table: Table, action: string): Commands {
    if (!cascade || !/\bpartitioned by\b/i.test(table.tail)) return alter(table, action);
    // Athena reads the same definitions, and only the workspace's dialect can tell the two apart.
    const note = /\blocation\s*'s3:/i.test(table.tail) ? 'If the table is in Athena, leave CASCADE out.' : undefined;
    return { ...alter(table, action + cascade), ...(note && { note }) };
  }
  const change: Ddl['retype'] = (old, column, { table }) =>
    refusePartition(column) ?? alterAll(table, `CHANGE COLUMN ${old.written} ${declare(column)}`);
  return {
    ...STANDARD,
    add: (column, { table }) =>
      refusePartition(column) ?? { ...alterAll(table, `ADD COLUMNS (${declare(column)})`), oldRows: 'null' },
    rename: (old, column, own) =>
      isReadByName(own.table)
        ? { note: `Its files are read by name, so ${column.name} would be null in all of them: write them again.` }
        : change(old, column, own),
    retype: (_, column, own) => ({
      note: 'Only the metadata changes, so see that old files still read under the new type.',
      ...change(column, column, own),
    }),
    setRequired: undefined,
    setDefault: (column, own) => change(column, column, own),
    drop(column, { old, table }) {
      const listStored = ({ columns }: Table) => columns.filter(({ isPartition }) => !isPartition);
      const isLast = listStored(old).indexOf(column) >= listStored(table).length;
      if (/\borc\b|orcserde/i.test(table.tail) || !(isLast || isReadByName(table)))
        return { note: `Its files are read by position, so without ${column.name} they must be written again.` };
      return (
        refusePartition(column) ?? alterAll(table, `REPLACE COLUMNS (${listStored(table).map(declare).join(', ')})`)
      );
    },
    copy: (from, to) => ({ note: `Write each partition again, with ${from.name} as ${to.name}.` }),
    replaceView: replacePlainView,
  };
}

export const hive: Warehouse = {
  ...spark,
  sign: undefined,
  ddl: { ...describeFileTables(' CASCADE'), name: 'Hive', claims: /\b(stored as|row format)\b/i },
};
