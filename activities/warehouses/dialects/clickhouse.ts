import {
  addSuffix,
  alter,
  declare,
  isSame,
  listRenamed,
  listRetyped,
  mentions,
  replacePlainView,
  STANDARD,
  writeCopy,
  writeCreate,
} from '../standard.js';
import type { Column, Commands, Ddl, Table, TableChange, View, Warehouse } from '../warehouse.js';

const QUEUE = /\bengine ?= ?(Kafka|RabbitMQ|NATS|S3Queue|AzureQueue)\b/i;
const KEY =
  /\b(order by|partition by|primary key|sample by) (.*?)(?= (?:order by|partition by|primary key|sample by|ttl|settings|comment)\b|$)/gi;

/** Its keys by their clause, each with no brackets around it. The engine's arguments name columns too. */
function readKeys({ tail }: Table): Record<string, string> {
  const keys = Array.from(tail.matchAll(KEY), ([, clause = '', key = '']) => [
    clause.toLowerCase(),
    key.replace(/^\((.*)\)$/, '$1'),
  ]);
  return { ...Object.fromEntries(keys), engine: /\w*MergeTree(\(.*?\))?/.exec(tail)?.[0] ?? '' };
}

/** The new columns that the sort key ends with, if it changes in no other way. `ALTER` can do that much. */
function findKeyExtension({ old, table, added }: TableChange): Column[] | undefined {
  const [was, is] = [readKeys(old), readKeys(table)];
  const keyed = added.filter((column) => mentions(is['order by'] ?? '', column));
  const last = is['order by']?.split(',').slice(-keyed.length) ?? [];
  const print = (keys: object) => JSON.stringify(Object.entries(keys).sort());
  const isExtended =
    keyed.length > 0 &&
    keyed.every(
      (column) => !column.default && !column.isComputed && last.some((each) => isSame(each, column.written)),
    ) &&
    isSame(print({ ...was, 'order by': [was['order by'], ...last].join() }), print(is));
  return isExtended ? keyed : undefined;
}

function writeAdd(column: Column, { columns }: Table): string {
  const previous = columns[columns.indexOf(column) - 1];
  return `ADD COLUMN ${declare(column)} ${previous ? `AFTER ${previous.written}` : 'FIRST'}`;
}

const add: Ddl['add'] = (column, change) => {
  const { table, added } = change;
  const isPlain = !column.default && !column.isComputed && !/^(LowCardinality\()?Nullable\(/.test(column.type);
  const oldRows = isPlain ? 'zero or empty, not null' : undefined;
  if (!findKeyExtension(change)) return { ...alter(table, writeAdd(column, table)), oldRows };
  // A column joins the sort key only in the statement that adds it.
  if (column !== added[0]) return { sql: [], oldRows };
  const actions = [...added.map((each) => writeAdd(each, table)), `MODIFY ORDER BY (${readKeys(table)['order by']})`];
  return {
    ...alter(table, actions.join(', ')),
    oldRows,
    note: 'The sort key grows, and the primary key stays as it is.',
  };
};

function changesKey(change: TableChange): boolean {
  const [was, is] = [readKeys(change.old), readKeys(change.table)];
  const altered = [...listRenamed(change), ...listRetyped(change)];
  if (altered.some(([, column]) => mentions(Object.values(is).join(), column))) return true;
  return Object.keys({ ...was, ...is }).some((key) => !isSame(was[key], is[key])) && !findKeyExtension(change);
}

function rebuild(change: TableChange): Commands | undefined {
  const { table } = change;
  if (QUEUE.test(table.tail)) {
    return {
      sql: [`DROP TABLE ${table.target} SYNC`, writeCreate(table, table.target)],
      note: 'A table that reads a queue cannot be altered. Made again with the same consumer group, it goes on where it was.',
      oldRows: 'Messages that were consumed already are not read again.',
    };
  }
  if (!changesKey(change)) return undefined;
  const note =
    "ClickHouse cannot alter a column of a table's keys, so the rows move to a new table. Pause its writers.";
  if (table.target !== table.written || /\bReplicated/.test(table.tail))
    return { note: `${note} Give that a replication path of its own, fill it on each shard, and EXCHANGE TABLES.` };
  const [next, previous] = [addSuffix(table.written, '_new'), addSuffix(table.written, '_old')];
  return {
    sql: [
      writeCreate(table, next),
      writeCopy(change, next),
      `RENAME TABLE ${table.written} TO ${previous}, ${next} TO ${table.written}`,
    ],
    note: `${note} Drop ${previous} once you have compared the two. An engine that merges rows does so by the new key.`,
  };
}

const writesToTable = ({ kind, head }: View) => kind === 'materialized view' && /\sto\s/i.test(head);

const NEW_ROWS_ONLY = 'The view sees only new inserts, so rows already in its target table stay as they are.';

function createView(view: View): Commands {
  const { kind, text, head, written, query, sources } = view;
  if (kind === 'view') return { sql: [text] };
  if (writesToTable(view))
    return {
      sql: [text],
      note: 'It misses what is inserted into its source while it is gone.',
      oldRows: NEW_ROWS_ONLY,
    };
  if (!sources.every((source) => source && /MergeTree/.test(source) && !/\bttl\b/i.test(source)))
    return { note: 'Its sources may no longer have the rows that it stores: copy those to a table, and back.' };
  return { sql: /\bpopulate\b/i.test(head) ? [text] : [text, `INSERT INTO ${written} ${query}`] };
}

export const clickhouse: Warehouse = {
  sign: /\b(Nullable\(|LowCardinality\(|UInt(8|16|32|64)\b|\w*MergeTree\b)/,
  types: 'String|Bool|Int32|Int64|Float64|Decimal(38, 9)|DateTime|Date|String|-',
  list: 'Array(%)',
  quotes: '``',
  backslash: true,
  ddl: {
    ...STANDARD,
    name: 'ClickHouse',
    add,
    rebuild,
    createView,
    nameView: () => 'VIEW',
    retype: (_, { written, type }, { table }) => alter(table, `MODIFY COLUMN ${written} ${type}`),
    setRequired: undefined,
    setDefault: ({ written, default: value }, { table }) =>
      alter(table, `MODIFY COLUMN ${written} ${value ? `DEFAULT ${value}` : 'REMOVE DEFAULT'}`),
    copy: (from, to, table) =>
      /\bengine\b/i.test(table.tail) && !/MergeTree|Memory/.test(table.tail)
        ? { sql: [] }
        : alter(table, `UPDATE ${to.written} = ${from.written} WHERE 1 SETTINGS mutations_sync = 2`),
    coversTail: (change) => findKeyExtension(change) !== undefined,
    replaceView: (view) =>
      writesToTable(view)
        ? {
            sql: [`ALTER TABLE ${view.target} MODIFY QUERY ${view.query}`],
            note: 'Dropping it would lose the rows inserted meanwhile.',
            oldRows: NEW_ROWS_ONLY,
          }
        : replacePlainView(view),
  },
};
