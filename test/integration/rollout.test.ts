/** A rollout's commands, run in order on databases that have rows, must leave what the new definitions make. */
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { asAfter, asBefore, edit, planFor } from '../activities/rollout/steps.js';
import { startClickHouse, startDuckDb, startPostgres, startSqlite } from '../support/databases.js';

const RENAMED = { renamed: { from: 'memo', to: 'note' } };

const ROWS = "insert into orders (id, qty, memo) values (1, 5, 'one'), (2, 7, 'two');";

/** A table, a view that lists its columns, a view on that one, and a view of all its columns. */
const shop = ({
  columns = 'qty integer, memo text',
  listed = 'qty, memo',
  id = 'integer',
  more = '',
  entries = '',
}) => `
create table orders (id ${id} primary key, ${columns}, total integer${entries});
create view listed as select id, ${listed}, total from orders;
create view outer_view as select id, total from listed;
create view starred as select * from orders;
create view apart as select total from orders;
${more}`;

/** `between` is what old and new code write while both are live. `expected` maps queries to their rows at the end. */
const COMMON = {
  'adds a column in mid-list': {
    schema: shop({
      columns: "qty integer, «tip integer, kind text not null default 'a;b', »memo text",
      listed: 'qty, «tip, »memo',
    }),
    expected: { 'select id, tip, kind, memo from starred': ['1||a;b|one', '2||a;b|two'] },
  },
  'adds a column with an index, a check and a view of its own': {
    schema: shop({
      columns: 'qty integer, memo text«, tip integer»',
      entries: '«, constraint tip_is_given check (tip > 0)»',
      more: '«create index by_tip on orders (tip); create view tips as select tip from starred;»',
    }),
    expected: { 'select count(*) from tips': ['2'] },
  },
  'adds a unique column': { schema: shop({ columns: 'qty integer, memo text«, code text unique»' }) },
  'renames a column': {
    schema: shop({
      columns: 'qty integer, «memo→note» text',
      listed: 'qty, «memo→note»',
      more: 'create index by_memo on orders («memo→note»);',
    }),
    intent: RENAMED,
    expected: { 'select note from listed': ['one', 'two'] },
  },
  'adds a new name beside a required column, and copies the values': {
    schema: shop({ columns: 'qty integer, memo text not null«, note text not null»', listed: 'qty, memo«, note»' }),
    intent: RENAMED,
    between:
      "insert into orders (id, memo) values (3, 'old'); insert into orders (id, memo, note) values (4, 'new', 'new');",
    expected: { 'select note from listed': ['new', 'old', 'one', 'two'] },
  },
  'widens a column that views use': {
    schema: shop({ columns: 'qty «integer→bigint» not null default 1, memo «varchar(5)→varchar(50)»' }),
    between: "insert into orders (id, qty, memo) values (3, 5000000000, 'a longer one');",
    expected: { 'select qty from listed': ['5', '5000000000', '7'] },
  },
  'widens a key': {
    schema: shop({ id: '«int→bigint»', more: 'create index by_qty on orders (qty);' }),
    between: 'insert into orders (id) values (5000000000);',
    expected: { 'select id from outer_view': ['1', '2', '5000000000'] },
  },
  'widens a cast in a view': {
    schema: shop({ listed: 'cast(qty as «integer→real») / 2 as qty, memo' }),
    expected: { 'select id from listed where qty = 2.5': ['1'] },
  },
  'removes a required column, its index and its view': {
    schema: shop({
      columns: 'qty integer«, memo text not null→»',
      listed: 'qty«, memo→»',
      more: '«create index by_memo on orders (memo); create view memos as select memo from listed;→»',
    }),
    between: "insert into orders (id, qty, memo) values (3, 8, 'old'); insert into orders (id, qty) values (4, 9);",
    expected: { 'select qty from starred': ['5', '7', '8', '9'] },
  },
  'adds, widens and removes at once': {
    schema: shop({ columns: '«tip integer, »qty «integer→bigint»«, memo text→»', listed: '«tip, »qty«, memo→»' }),
    expected: { 'select id, qty from listed': ['1|5', '2|7'] },
  },
};

const POSTGRES = {
  ...COMMON,
  'keeps the grants of views that need not be dropped': {
    schema: `create table orders (id integer, qty «integer→bigint», memo text«, tip integer»);
      create view appended as select id, memo«, tip» from orders;
      create view apart as select id from orders;`,
    rows: `${ROWS} grant select on appended, apart to public;`,
    expected: {
      "select table_name from information_schema.table_privileges where grantee = 'PUBLIC' and table_schema = 'public'":
        ['apart', 'appended'],
    },
  },
  'widens a serial and its sequence, under a materialized view and a filter': {
    schema: `create table "Orders" (id «serial→bigserial», memo text);
      create materialized view totals as select max(id) as last from "Orders";
      create view filtered as select memo from "Orders" where id > 0;`,
    rows: `insert into "Orders" (memo) values ('one');`,
    expected: { 'select last from totals': ['1'], 'select data_type from pg_sequences': ['bigint'] },
  },
};

const SQLITE = {
  ...COMMON,
  'keeps the rows that refer to a table that it rebuilds': {
    schema: shop({
      columns: 'qty integer, memo text«, seen text default current_timestamp»',
      more: 'create table items (id integer, order_id integer references orders (id) on delete cascade);',
    }),
    rows: `${ROWS} insert into items values (1, 1);`,
    expected: { 'select id from items': ['1'], 'select count(seen) from orders': ['2'] },
  },
};

/** A table that feeds another through a materialized view, with a plain view on that. */
const feed = ({
  columns = 'qty Int32, memo String',
  selected = 'id, qty, memo',
  key = 'id',
  id = 'UInt32',
  entries = '',
}) => `
create table orders (id ${id}, ${columns}${entries}) engine = MergeTree order by ${key};
create table kept (id ${id}, ${columns}) engine = ReplacingMergeTree order by ${key};
create materialized view feed to kept as select ${selected} from orders;
create view starred as select * from kept;`;

const CLICKHOUSE = {
  'adds a column in mid-list, with an index': {
    schema: feed({
      columns: 'qty Int32, «tip Int32, »memo String',
      selected: 'id, qty, «tip, »memo',
      entries: '«, index by_tip tip type minmax granularity 1»',
    }),
    later: "insert into orders values (3, 1, 9, 'new');",
    expected: { 'select id, tip from starred': ['1|0', '2|0', '3|9'] },
  },
  'adds a column to the end of the sort key, with no copy': {
    schema: feed({ columns: 'qty Int32, memo String«, shop String»', selected: '*', key: '«id→(id, shop)»' }),
    later: "insert into orders values (1, 1, 'new', 'north');",
    expected: { 'select id, shop from kept final': ['1|', '1|north', '2|'], "show tables like '%old'": [] },
  },
  'adds a column to the middle of the sort key': {
    schema: feed({
      columns: 'qty Int32, memo String«, shop String»',
      selected: 'id, qty, memo«, shop»',
      key: '(id, «shop, »qty)',
    }),
    later: "insert into orders values (3, 1, 'new', 'north');",
    expected: { 'select id, shop from starred': ['1|', '2|', '3|north'] },
  },
  ...Object.fromEntries(
    Object.entries({ 'a column': 'id', 'a column of the sort key': '(id, «memo→note»)' }).map(([what, key]) => [
      `renames ${what}`,
      {
        schema: feed({ columns: 'qty Int32, «memo→note» String', selected: 'id, qty, «memo→note»', key }),
        intent: RENAMED,
        later: "insert into orders values (3, 1, 'new');",
        expected: { 'select note from starred': ['new', 'one', 'two'] },
      },
    ]),
  ),
  'adds a new name, and copies the values': {
    schema: feed({ columns: 'qty Int32, memo String«, note String»', selected: 'id, qty, memo«, note»' }),
    intent: RENAMED,
    expected: { 'select note from starred': ['one', 'two'] },
  },
  'widens a column': {
    schema: feed({ columns: 'qty «Int32→Int64», memo String' }),
    later: "insert into orders values (3, 5000000000, '');",
    expected: { 'select qty from starred': ['5', '5000000000', '7'] },
  },
  'widens the sort key': {
    schema: feed({ id: '«UInt32→UInt64»' }),
    later: "insert into orders values (5000000000, 1, '');",
    expected: { 'select id from starred': ['1', '2', '5000000000'] },
  },
  ...Object.fromEntries(
    Object.entries({
      'a column and its index': {
        selected: 'id, qty«, memo→»',
        entries: '«, index by_memo memo type set(9) granularity 1→»',
      },
      'a column under a star': { selected: '*' },
      'a column of the sort key': { selected: 'id, qty«, memo→»', key: '(id«, memo→», qty)' },
    }).map(([what, own]) => [
      `removes ${what}`,
      {
        schema: feed({ columns: 'qty Int32«, memo String→»', ...own }),
        between: 'insert into orders (id, qty) values (3, 8);',
        later: 'insert into orders values (4, 9);',
        expected: { 'select qty from starred': ['5', '7', '8', '9'] },
      },
    ]),
  ),
  'fills a materialized view that stores its own rows again': {
    schema: `create table orders (id UInt32, qty Int32, memo String) engine = MergeTree order by id;
      create materialized view sums engine = MergeTree order by id as select id, «memo, »qty from orders;`,
    expected: { 'select id, memo from sums': ['1|one', '2|two'] },
  },
};

/** Each `catalog` lists the columns, keys and indexes of all tables and views. */
const DATABASES = {
  postgresql: {
    start: startPostgres,
    scenarios: POSTGRES,
    catalog: [
      `select relname, attname, format_type(atttypid, atttypmod), attnotnull, pg_get_expr(adbin, adrelid)
       from pg_class join pg_attribute on attrelid = pg_class.oid left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
       where relnamespace = 'public'::regnamespace and relkind in ('r', 'v', 'm') and attnum > 0 and not attisdropped`,
      "select indexdef from pg_indexes where schemaname = 'public'",
      "select pg_get_constraintdef(oid) from pg_constraint where connamespace = 'public'::regnamespace",
      "select attname, attnum from pg_attribute where attrelid = to_regclass('listed')",
    ],
  },
  duckdb: {
    start: startDuckDb,
    scenarios: COMMON,
    catalog: [
      'select table_name, column_name, data_type, is_nullable, column_default from information_schema.columns',
      'select index_name, expressions from duckdb_indexes()',
      'select table_name, constraint_text from duckdb_constraints()',
    ],
  },
  sqlite: {
    start: startSqlite,
    scenarios: SQLITE,
    catalog: [
      'select m.name, c.name, c.type, c."notnull", c.dflt_value, c.pk from sqlite_master m, pragma_table_info(m.name) c',
      "select m.name, c.name from sqlite_master m, pragma_index_info(m.name) c where m.type = 'index' and m.sql is not null",
      "select name from sqlite_master where sql like '%check (%' or sql like '%unique%'",
    ],
  },
  clickhouse: {
    start: startClickHouse,
    scenarios: CLICKHOUSE,
    catalog: [
      "select table, position, name, type, is_in_sorting_key from system.columns where database = 'shop' and not match(table, '_old$|^.inner')",
      "select table, name, expr from system.data_skipping_indices where database = 'shop' and table not like '%_old'",
    ],
  },
};

describe.each(Object.entries(DATABASES))('%s', (dialect, { start, scenarios, catalog }) => {
  let database;
  beforeAll(async () => {
    database = await start();
  });
  afterAll(() => database?.stop());

  async function queryAll(queries) {
    const answers = {};
    for (const sql of queries) answers[sql] = (await database.query(sql)).sort();
    return answers;
  }

  it.each(Object.entries(scenarios))(
    '%s',
    async (_, { schema, rows = ROWS, intent, between, later, expected = {} }) => {
      const { steps } = await planFor([await edit({ 'schema.sql': schema })], { dialect, ...intent });
      expect(steps).not.toEqual([]);
      expect(steps.filter(({ command }) => !command)).toEqual([]);
      const runPhase = async (wanted) => {
        for (const { command } of steps.filter(({ phase }) => phase === wanted)) await database.run(command);
      };
      await database.reset();
      await database.run(asAfter(schema));
      const defined = await queryAll(catalog);

      await database.reset();
      await database.run(asBefore(schema) + rows);
      await runPhase('prepare');
      if (between) await database.run(between);
      await runPhase('fill');
      await runPhase('clean up');
      if (later) await database.run(later);

      expect(await queryAll(catalog)).toEqual(defined);
      expect(await queryAll(Object.keys(expected))).toEqual(expected);
    },
  );
});
