import { alter, STANDARD } from '../standard.js';
import type { Commands, Ddl, Table, Warehouse } from '../warehouse.js';

/** Delta does these only once a property of the table allows it. */
const COLUMN_MAPPING = { key: 'delta.columnMapping.mode', value: 'name' };
const TYPE_WIDENING = { key: 'delta.enableTypeWidening', value: 'true' };

/** The commands of Spark's SQL, where a table that names no format has `usualFormat`. */
export function describeSparkTables(usualFormat: string): Omit<Ddl, 'name'> {
  const readFormat = ({ tail }: Table) => (/\b(?:using|stored as) (\w+)/i.exec(tail)?.[1] ?? usualFormat).toLowerCase();

  function evolve(table: Table, { sql = [] }: Commands, property?: typeof COLUMN_MAPPING): Commands {
    const format = readFormat(table);
    if (format !== 'delta' && format !== 'iceberg')
      return { note: 'Spark does that only to a Delta or Iceberg table: write the rows into a new one.' };
    if (format !== 'delta' || !property || table.tail.includes(property.key)) return { sql };
    return {
      sql: [...(alter(table, `SET TBLPROPERTIES ('${property.key}' = '${property.value}')`).sql ?? []), ...sql],
      note: `${property.key} raises the table's protocol, which older readers refuse.`,
    };
  }

  return {
    ...STANDARD,
    add(column, change) {
      const { name, written, isPartition, without, default: value } = column;
      if (isPartition) return { note: `The table is partitioned by ${name}: load its rows into a new table.` };
      const { sql = [] } = alter(
        change.table,
        `ADD COLUMNS (${written} ${without.default.replace(/ NOT NULL\b/i, '')})`,
      );
      return {
        sql: [...sql, ...((value && STANDARD.setDefault(column, change).sql) || [])],
        note: readFormat(change.table) === 'delta' ? 'Streams that read the table stop: start them again.' : undefined,
        oldRows: 'null',
      };
    },
    rename: (old, column, change) => evolve(change.table, STANDARD.rename(old, column, change), COLUMN_MAPPING),
    retype: (old, { written, type }, { table }) =>
      /\bstruct ?</i.test(old.type)
        ? { note: `Alter each member by its path, as in ADD COLUMNS (${written}.MEMBER TYPE).` }
        : evolve(table, alter(table, `ALTER COLUMN ${written} TYPE ${type}`), TYPE_WIDENING),
    setRequired: (column, change) => evolve(change.table, STANDARD.setRequired?.(column, change) ?? {}),
    drop: (column, change) => evolve(change.table, STANDARD.drop(column, change), COLUMN_MAPPING),
    copy: (from, to, table) => evolve(table, STANDARD.copy(from, to, table)),
  };
}

export const spark: Warehouse = {
  sign: /\b(using\s+(delta|parquet|iceberg)|lateral\s+view|stored\s+as)\b|\w`? +string\s*[,)]/i,
  types: 'STRING|BOOLEAN|INT|BIGINT|DOUBLE|DECIMAL(38, 9)|TIMESTAMP|DATE|BINARY|-',
  list: 'ARRAY<%>',
  quotes: '``',
  backslash: true,
  ddl: { ...describeSparkTables('parquet'), name: 'Spark' },
};
