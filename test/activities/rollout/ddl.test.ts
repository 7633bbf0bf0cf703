import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { HOSTILE } from '../../support/hostile.js';
import { changeOf } from '../compatibility/change.js';
import { editing, stepsFor } from './steps.js';

const rollout = async (base, edits) => stepsFor([await changeOf(base, edits)]);

describe('a CREATE TABLE edited in place', () => {
  it('yields an ALTER that runs, and leaves old rows as it says', async () => {
    const create =
      'CREATE TABLE IF NOT EXISTS orders (\n id INT,« -- why\n "note" TEXT DEFAULT \'a,  b\',\n tip NUMERIC(9, 2),»\n PRIMARY KEY (id));';
    const [{ command, oldRows }] = await editing({ 'schema.sql': create });
    const script = `${create.replace(/«[^»]*»/, '')} INSERT INTO orders VALUES (1); ${command}`;
    const program =
      'import sqlite3,sys; db=sqlite3.connect(":memory:"); db.executescript(sys.argv[1]); print(db.execute("select * from orders").fetchall())';
    expect(execFileSync('python3', ['-c', program, script], { encoding: 'utf8' }).trim()).toBe("[(1, 'a,  b', None)]");
    expect(oldRows).toBe("note is its default, 'a,  b'. tip is null.");
  });

  it('keeps a hostile default as text', async () => {
    const values = HOSTILE.slice(0, -1).filter((value) => !/\\|\{[{%#]/.test(value));
    const columns = values.map((value, index) => `,\n n${index} TEXT DEFAULT '${value.replaceAll("'", "''")}'`);
    const [{ command }] = await editing({ 'schema.sql': `CREATE TABLE orders (id INT«${columns.join('')}»);` });
    const script = `CREATE TABLE orders (id INT); INSERT INTO orders VALUES (1); ${command}`;
    const program =
      'import json,sqlite3,sys; db=sqlite3.connect(":memory:"); db.executescript(sys.argv[1]); print(json.dumps(db.execute("select * from orders").fetchone()))';
    expect(JSON.parse(execFileSync('python3', ['-c', program, script], { encoding: 'utf8' }))).toEqual([1, ...values]);
  });

  it.each([
    ['db.py', 'DDL = """CREATE TABLE orders (id INT«, tip INT»)"""', 'ALTER TABLE orders ADD COLUMN tip INT;'],
    [
      't.sql',
      'CREATE TABLE `p.d.orders` (id INT64«, tip STRUCT<a INT64, b INT64>»)',
      'ALTER TABLE `p.d.orders` ADD COLUMN tip STRUCT<a INT64, b INT64>;',
    ],
    [
      't.hql',
      'CREATE EXTERNAL TABLE orders (id INT«, tip INT») STORED AS PARQUET',
      'ALTER TABLE orders ADD COLUMNS (tip INT);',
    ],
    ['t.sql', 'CREATE TABLE orders (id VARCHAR2(9)«, tip INT»)', 'ALTER TABLE orders ADD tip INT;'],
    ['t.sql', 'CREATE TABLE dbo.orders (id INT«, tip INT»)', 'ALTER TABLE dbo.orders ADD tip INT;'],
  ])('is altered in the dialect of %s: %s', async (path, text, command) => {
    expect(await editing({ [path]: text })).toMatchObject([{ kind: 'ddl', path, command }]);
  });

  it('says which database each step is for, and when that is a guess', async () => {
    const files = { 'a.sql': 'create table t (id int«, tip int»)' };
    expect(await editing(files, { dialect: 'duckdb' })).toMatchObject([
      { database: 'DuckDB', text: 'In the DuckDB database of repo/a.sql, alter the table t: add tip.' },
    ]);
    expect((await editing(files))[0].text).toContain('taken for PostgreSQL until');
  });

  it.each([
    ['t.sql', 'CREATE TABLE {{ db }}.orders (id INT«, tip INT»)', '{{ db }}'],
    ['t.sql', 'CREATE TABLE $\u007bschema}.orders (id INT«, tip INT»)', '$\u007bschema}'],
    ['job.py', 'db.run(f"CREATE TABLE {schema}.orders (id INT«, tip INT»)")', '{schema}'],
    ['job.py', 'db.run(f"CREATE TABLE IF NOT EXISTS {target} (id INT«, tip INT»)")', '{target}'],
    ['job.py', 'DDL = """CREATE TABLE {target} (id INT«, tip INT»)"""\ndb.run(DDL.format(target=name))', '{target}'],
    ['t.sql', 'CREATE TABLE {{ params.table }} (id INT«, tip INT»)', '{{ params.table }}'],
  ])('gives no command that has a blank in it, for %s: %s', async (path, text, blank) => {
    const [step, ...others] = await editing({ [path]: text });
    expect([step.command, others]).toEqual([undefined, []]);
    expect(step.text).toContain(`Put in what ${blank} stands for`);
    expect(step.text).toContain('ADD COLUMN tip INT');
  });

  it('renames only what the request renames', async () => {
    const files = { 't.sql': 'create table t (id int, «fax→phone» text)' };
    expect((await editing(files)).map(({ command }) => command)).toEqual([
      'ALTER TABLE t ADD COLUMN phone text;',
      'ALTER TABLE t DROP COLUMN fax;',
    ]);
    expect(await editing(files, { renamed: { from: 'fax', to: 'phone' } })).toMatchObject([
      { command: 'ALTER TABLE t RENAME COLUMN fax TO phone;', text: expect.stringContaining('pause') },
    ]);
  });

  it('is the same table in another file', async () => {
    const steps = await rollout(
      { 'a.sql': 'create table t (id int)' },
      { 'a.sql': null, 'b.sql': 'create table t (id int, tip int)' },
    );
    expect(steps.map(({ command }) => command)).toEqual(['ALTER TABLE t ADD COLUMN tip int;']);
  });

  it('needs nothing as a fixture, a temporary table, or the dump of a new migration', async () => {
    expect(
      await editing({
        'tests/t.sql': 'create table t (id int«, tip int»)',
        'q.sql': 'create temp table t (id int«, tip int»)',
      }),
    ).toEqual([]);
    const steps = await rollout(
      { 'dump.sql': 'create table t (id int)' },
      { 'dump.sql': 'create table t (id int, tip int)', 'V2__tip.sql': 'alter table t add tip int;' },
    );
    expect(steps.map(({ command }) => command)).toEqual(['flyway migrate']);
  });
});

it('alters ClickHouse from the local table outwards', async () => {
  const steps = await editing({
    'a_view.sql': 'CREATE MATERIALIZED VIEW mv TO local AS SELECT id«, tip» FROM queue;',
    'b_queue.sql': 'CREATE TABLE queue (id UInt64«, tip Int64») ENGINE = Kafka;',
    'c_all.sql': "CREATE TABLE everywhere ON CLUSTER '{c}' AS local ENGINE = Distributed('{c}', db, local, rand());",
    'd_local.sql': "CREATE TABLE local ON CLUSTER '{c}' (id UInt64«, tip Int64») ENGINE = MergeTree ORDER BY id;",
  });
  expect(steps.map(({ command }) => command)).toEqual([
    'DROP VIEW mv;',
    "ALTER TABLE local ON CLUSTER '{c}' ADD COLUMN tip Int64 AFTER id;",
    "ALTER TABLE everywhere ON CLUSTER '{c}' ADD COLUMN tip Int64 AFTER id;",
    'DROP TABLE queue SYNC;\nCREATE TABLE queue (\n  id UInt64,\n  tip Int64\n) ENGINE = Kafka;',
    'CREATE MATERIALIZED VIEW mv TO local AS SELECT id, tip FROM queue;',
  ]);
  expect(steps[1].oldRows).toBe('tip is zero or empty, not null.');
});

it('recreates a changed view, and an unchanged one that selects * from a changed table', async () => {
  const steps = await editing({
    'table.sql': 'create table shop.orders (id int«, tip int»);',
    'views.sql': `create or replace view listed as select id«, tip» from shop.orders;
      create view starred as select * from shop.orders;
      create view narrow as select id from shop.orders;
      create view elsewhere as select * from archive.orders;`,
  });
  expect(steps.slice(1)).toMatchObject([
    { command: 'CREATE OR REPLACE view listed as select id, tip from shop.orders;' },
    { command: 'CREATE OR REPLACE view starred as select * from shop.orders;' },
  ]);
});

describe('new migrations', () => {
  it.each([
    ['db/V2__tip.sql', '', 'flyway migrate'],
    ['my db/2_tip.up.sql', '', `migrate -path 'my db' -database "$DATABASE_URL" up`],
    ['db/2_tip.sql', '-- +goose Up', 'goose -dir db up'],
    ['db/versions/ab_tip.py', 'down_revision = "a"', 'alembic upgrade head'],
    ['shop/migrations/0002_tip.py', 'from django.db import migrations', 'python manage.py migrate'],
    ['db/migrate/2025_tip.rb', 'class Tip < ActiveRecord::Migration', 'bin/rails db:migrate'],
    ['prisma/migrations/2025_tip/migration.sql', '', 'npx prisma migrate deploy'],
    ['migrations/002_tip.sql', '', undefined],
  ])('are applied by the tool of %s', async (path, text, command) => {
    expect(await rollout({}, { [path]: text })).toMatchObject([{ kind: 'ddl', path, command }]);
  });

  it('are one step a series, which reads only the way up', async () => {
    const steps = await rollout(
      {},
      {
        'm/10_b.up.sql':
          'alter table t add column if not exists b int not null default 0, add constraint c check (b > 0);',
        'm/9_a.up.sql': 'alter table t add a text;',
        'm/9_a.down.sql': 'alter table t drop column a;',
      },
    );
    expect(steps).toMatchObject([
      {
        text: expect.stringMatching(/9_a.up.sql and 10_b.up.sql .* before releasing/),
        oldRows: 'a is null; b is its default, 0.',
      },
    ]);
  });

  it('run between the drop and the creation of a view that locks their column, in any repository', async () => {
    const database = await changeOf(
      { 'V1__t.sql': 'create table t (id int, qty int);' },
      { 'V2__qty.sql': 'alter table t alter column qty type bigint;' },
    );
    const reports = await changeOf(
      { 'v.sql': 'create view v as select qty from t;' },
      { 'README.md': 'Hello' },
      'reports',
    );
    expect((await stepsFor([database, reports], { dialect: 'postgresql' })).map(({ command }) => command)).toEqual([
      'DROP VIEW v;',
      'flyway migrate',
      'create view v as select qty from t;',
    ]);
  });

  it('are followed by a copy where they add a new name beside the old', async () => {
    const change = await changeOf(
      { 'V1__t.sql': 'create table t (fax text);' },
      { 'V2__phone.sql': 'alter table t add phone text;' },
    );
    expect(await stepsFor([change], { renamed: { from: 'fax', to: 'phone' } })).toMatchObject([
      { command: 'flyway migrate' },
      { kind: 'backfill', command: 'UPDATE t SET phone = fax;' },
    ]);
  });

  it('wait for the release if they drop a column', async () => {
    const [{ text }] = await rollout({}, { 'V2__fax.sql': 'alter table t drop column fax;' });
    expect(text).toContain('first release the code');
  });
});

it('updates a BigQuery table from its schema file', async () => {
  const schema =
    '[{"name": "to", "type": "RECORD", "fields": [{"name": "id", "type": "STRING"}«, {"name": "tags", "type": "STRING", "mode": "REPEATED"}»]}]';
  expect(await editing({ 'orders.json': schema })).toMatchObject([
    { command: 'bq update "$TABLE" ./orders.json', oldRows: expect.stringContaining('to.tags is an empty array') },
  ]);
});

it('registers a schema only where the repository uses a registry', async () => {
  const schema = { 'order.proto': 'message Order { «bool tip = 1;» }' };
  expect(await editing(schema)).toEqual([]);
  expect(await editing({ ...schema, 'app.properties': 'schema.registry.url=x' })).toMatchObject([
    { kind: 'deploy', path: 'order.proto' },
  ]);
  expect(await editing({ ...schema, 'buf.yaml': 'name: buf.build/a/b' })).toMatchObject([{ command: 'buf push' }]);
});

it('puts DDL before a backfill, whichever repository comes first', async () => {
  const jobs = await changeOf({}, { 'backfills/tip.py': 'main()', 'tests/test_backfill.py': '' }, 'jobs');
  const database = await changeOf({}, { 'V2__tip.sql': 'alter table t add tip int;' }, 'database');
  expect(await stepsFor([jobs, database])).toMatchObject([
    { repo: 'database', kind: 'ddl' },
    { repo: 'jobs', kind: 'backfill', command: 'python3 ./backfills/tip.py' },
  ]);
});
