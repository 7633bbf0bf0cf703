import { alter, mentions, replacePlainView, STANDARD, stripSchema } from '../standard.js';
import type { Ddl, Warehouse } from '../warehouse.js';

/** These are no types, but an integer with a sequence, which has a type of its own. */
const SERIALS: Record<string, string> = { smallserial: 'smallint', serial: 'integer', bigserial: 'bigint' };

/** With no `USING`, since a cast that is spelled out may cut values short, where this one fails. */
const retype: Ddl['retype'] = (_, column, { table }) => {
  if (table.columns.some((other) => other.isComputed && other !== column && mentions(other.definition, column)))
    return { note: `A generated column uses ${column.name}: drop that first, and add it again afterwards.` };
  const integer = SERIALS[column.type.toLowerCase()];
  const { sql = [] } = alter(table, `ALTER COLUMN ${column.written} TYPE ${integer ?? column.type}`);
  const name = stripSchema(table.written);
  const stem = [name, column.written].map((each) => (each.startsWith('"') ? each.slice(1, -1) : each.toLowerCase()));
  const sequence = `${table.written.slice(0, -name.length)}"${stem.join('_')}_seq"`;
  return {
    sql: integer ? [...sql, `ALTER SEQUENCE ${sequence} AS ${integer}`] : sql,
    note: 'A change of type locks the table, and may rewrite it.',
  };
};

export const postgresql: Warehouse = {
  types: 'TEXT|BOOLEAN|INTEGER|BIGINT|DOUBLE PRECISION|NUMERIC|TIMESTAMP|DATE|BYTEA|JSON',
  list: '%[]',
  quotes: '""',
  ddl: {
    ...STANDARD,
    name: 'PostgreSQL',
    viewsLockColumns: true,
    retype,
    replaceView: (view) => (view.onlyAppends ? replacePlainView(view) : undefined),
  },
};
