import { alter, mentions, STANDARD, splitType, swapColumn } from '../standard.js';
import type { Column, Commands, Ddl, TableChange, Warehouse } from '../warehouse.js';

/** `SET DATA TYPE` goes only from left to right here, or to a larger size of the same type. */
const NUMBERS = [
  /^(int64|(small|big|tiny|byte)?int|integer)$/,
  /^(numeric|decimal)$/,
  /^big(numeric|decimal)$/,
  /^float64$/,
];

const add: Ddl['add'] = (column, change) => {
  const { written, without, default: value } = column;
  const definition = value ? without.default.replace(/ NOT NULL\b/i, '') : column.definition;
  const { sql = [] } = alter(change.table, `ADD COLUMN ${written} ${definition}`);
  if (!value) return { sql, oldRows: /^array</i.test(column.type) ? 'an empty array' : undefined };
  return {
    sql: [...sql, ...(STANDARD.setDefault(column, change).sql ?? [])],
    note: `BigQuery adds no column with a default or with NOT NULL, so the default of ${column.name} is set afterwards.`,
    oldRows: 'null, since a default applies only to new rows',
  };
};

const refuseLayout = (column: Column, { old }: TableChange): Commands | undefined =>
  mentions(old.tail.replace(/\boptions ?\(.*/is, ''), column)
    ? { note: `The table is partitioned or clustered by ${column.name}: copy its rows into a new table.` }
    : undefined;

const retype: Ddl['retype'] = (old, column, change) => {
  if (/\bstruct ?</i.test(old.type)) {
    return {
      note: `No ALTER TABLE reaches into a STRUCT. For a new member, save the output of bq show --schema, add the member last in ${column.name}, and give the file to bq update. Any other change takes a new table.`,
      oldRows: 'A new member is null.',
    };
  }
  const [[was], [is]] = [splitType(old.type), splitType(column.type)];
  const [from, to] = [NUMBERS.findIndex((each) => each.test(was)), NUMBERS.findIndex((each) => each.test(is))];
  const isInPlace = was === is || (from >= 0 && to >= from);
  return (
    refuseLayout(column, change) ??
    (isInPlace ? STANDARD.retype(old, column, change) : swapColumn(column, change, 'BigQuery'))
  );
};

export const bigquery: Warehouse = {
  sign: /\b(int64|float64|safe_cast|options\s*\()|`[\w-]+\.[\w.-]+`/i,
  types: 'STRING|BOOL|INT64|INT64|FLOAT64|NUMERIC|TIMESTAMP|DATE|BYTES|JSON',
  list: 'ARRAY<%>',
  quotes: '``',
  backslash: true,
  ddl: {
    ...STANDARD,
    name: 'BigQuery',
    add,
    retype,
    rename: (old, column, change) => refuseLayout(column, change) ?? STANDARD.rename(old, column, change),
    drop: (column, change) => refuseLayout(column, change) ?? STANDARD.drop(column, change),
    setRequired: ({ name, written, isRequired }, { table }) =>
      isRequired
        ? { note: `BigQuery makes a column REQUIRED only in a new table, so ${name} stays NULLABLE.` }
        : alter(table, `ALTER COLUMN ${written} DROP NOT NULL`),
    copy: (from, to, { written }) => ({ sql: [`UPDATE ${written} SET ${to.written} = ${from.written} WHERE TRUE`] }),
  },
};
