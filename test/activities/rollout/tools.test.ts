import { describe, expect, it } from 'vitest';
import { changeOf, deciding } from '../compatibility/change.js';
import { asAfter, asBefore, editing, stepsFor } from './steps.js';

const TIP = { decisions: deciding({ name: 'tip' }) };
const listCommands = async (...args) => (await editing(...args)).map(({ command }) => command);

describe('a table that SQLAlchemy declares', () => {
  const model = (body) =>
    `import sqlalchemy as sa\n\nclass Order(Base):\n    __tablename__ = "orders"\n    id = sa.Column(sa.Integer, primary_key=True)\n    ${body}\n`;

  it.each([
    ['«tip = sa.Column(sa.Numeric(9, 2))»', ['ALTER TABLE orders ADD COLUMN tip NUMERIC(9, 2);']],
    ['«tip: Mapped[int | None]»', ['ALTER TABLE orders ADD COLUMN tip INTEGER;']],
    [
      '«kind: Mapped[str] = mapped_column("Kind", server_default="it\'s")»',
      [`ALTER TABLE orders ADD COLUMN "Kind" TEXT DEFAULT 'it''s' NOT NULL;`],
    ],
    ['qty = sa.Column(sa.«Integer→BigInteger»)', ['ALTER TABLE orders ALTER COLUMN qty TYPE BIGINT;']],
    ['«fax = sa.Column(sa.String(20))→»', ['ALTER TABLE orders DROP COLUMN fax;']],
    ['«tip = sa.Column(Money)»', [undefined]],
    ['«items: Mapped[list["Item"]] = relationship()»', []],
  ])('is altered for %s', async (body, commands) => {
    expect(await listCommands({ 'app/models.py': model(body) })).toEqual(commands);
  });

  it('is in the database that the repository connects to', async () => {
    const files = {
      'db.py':
        'from sqlalchemy import *\nengine = create_engine("mysql+pymysql://db/shop")\norders = Table("orders", meta, Column("id", Integer)«, Column("tip", Integer)», schema="shop")',
    };
    expect(await editing(files)).toMatchObject([
      { database: 'MySQL', command: 'ALTER TABLE shop.orders ADD COLUMN tip INT AFTER id;' },
    ]);
  });

  it('takes a migration where the repository has Alembic', async () => {
    const text = model('«tip = sa.Column(sa.Integer)»');
    const base = { 'models.py': asBefore(text), 'db/versions/a.py': 'down_revision = None' };
    const plan = async (more) => stepsFor([await changeOf(base, { 'models.py': asAfter(text), ...more })]);
    expect(await plan()).toMatchObject([{ command: 'alembic revision --autogenerate' }]);
    const migration = { 'db/versions/b.py': 'down_revision = "a"\nop.add_column("orders", sa.Column("tip"))' };
    expect(await plan(migration)).toMatchObject([{ command: 'alembic upgrade head' }]);
  });
});

it.each([
  ['df.write.format("delta").mode("append").save(path)', 'Delta', 'mergeSchema', '.option("mergeSchema", "true")'],
  [
    'bigquery.LoadJobConfig(write_disposition="WRITE_APPEND")',
    'BigQuery',
    'ALLOW_FIELD_ADDITION',
    '.allow(ALLOW_FIELD_ADDITION)',
  ],
])('has the table of %s take the column first, unless the job does that', async (write, database, word, option) => {
  const columns = 'df = rows.select("id"«, "tip"»)\n';
  const step = { database, path: 'job.py', text: expect.stringContaining(word) };
  expect(await editing({ 'job.py': columns + write }, TIP)).toMatchObject([step]);
  expect(await editing({ 'columns.py': columns, 'job.py': write }, TIP)).toMatchObject([step]);
  expect(await editing({ 'job.py': columns + write + option }, TIP)).toEqual([]);
});

it.each([
  [
    'type: "incremental"',
    [
      {
        kind: 'refresh',
        command: 'dataform run ./dw/ --actions orders --full-refresh',
        text: expect.stringContaining('never adds tip'),
      },
    ],
  ],
  [
    'type: "incremental", name: "sales", onSchemaChange: "EXTEND"',
    [{ kind: 'backfill', command: expect.stringContaining('--actions sales') }],
  ],
  ['type: "incremental", protected: true', [{ kind: 'ddl', text: expect.stringContaining('by hand') }]],
  ['type: "table"', []],
])('follows the Dataform config %s', async (config, steps) => {
  const files = {
    'dw/workflow_settings.yaml': 'defaultDataset: shop\n',
    'dw/definitions/orders.sqlx': `config { ${config} }\nselect id«, tip» from raw.orders`,
  };
  expect(await editing(files, TIP)).toMatchObject(steps);
});

it('applies one SQLMesh plan for a project, and restates a forward-only model', async () => {
  const model = (name, kind) =>
    `MODEL (\n  name shop.${name},\n  kind ${kind}\n);\nselect id, day«, tip» from raw.orders`;
  const files = {
    'mesh/config.yaml': 'gateways: {}\nmodel_defaults: { dialect: duckdb }\n',
    'mesh/models/a.sql': model('a', 'FULL'),
    'mesh/models/b.sql': model('b', 'INCREMENTAL_BY_TIME_RANGE (time_column day, forward_only true)'),
  };
  expect(await listCommands(files, TIP)).toEqual([
    'sqlmesh -p ./mesh/ plan',
    'sqlmesh -p ./mesh/ plan --restate-model shop.b',
  ]);
});

it('follows select * into a Dataform incremental table that is not edited', async () => {
  const files = {
    'workflow_settings.yaml': 'defaultDataset: shop\n',
    'definitions/staged.sqlx': 'config { type: "view" }\nselect id«, tip» from raw.orders',
    'definitions/kept.sqlx': 'config { type: "incremental" }\nselect * from $\u007bref("staged")}',
  };
  expect(await listCommands(files)).toEqual(['dataform run --actions kept --full-refresh']);
});

it('lets a SQLMesh plan drop a column of a forward-only model', async () => {
  const kind = 'INCREMENTAL_BY_TIME_RANGE (time_column day, forward_only true)';
  const files = {
    'config.yaml': 'gateways: {}\nmodel_defaults: { dialect: duckdb }\n',
    'models/a.sql': `MODEL (name shop.a, kind ${kind});\nselect id, day«, fax→» from raw.orders`,
  };
  expect(await listCommands(files)).toEqual(['sqlmesh plan --allow-destructive-model shop.a']);
});
