import { describe, expect, test } from 'vitest';
import { draftField, flowOf } from '../../../../support/flow.js';

async function tablesOf(files) {
  const flow = await flowOf(files);
  return Object.fromEntries(
    flow.relations.map((each) => [each.name, flow.resolveShape(each).columns.map(({ name }) => name)]),
  );
}

const CREATE = 'CREATE TABLE parcels (id BIGINT, ship_code VARCHAR(20));\n';

describe('a folder of migrations', () => {
  test('is applied in the order of its numbers, less what leads back', async () => {
    const files = {
      'migrations/1_a.up.sql': 'create table a (x int, y int, z int); create table gone (x int);',
      'migrations/1_a.down.sql': 'drop table a;',
      'migrations/2_b.up.sql': 'alter table a drop column y, add column w text; drop table gone;',
      'migrations/10_c.up.sql':
        'alter table a rename column w to v; alter table a rename to b; create view c as select * from b;',
    };
    expect(await tablesOf(files)).toEqual({ b: ['x', 'z', 'v'], c: ['x', 'z', 'v'] });
  });

  test("stops at the mark of a file's own way back", async () => {
    const files = { 'migrations/001_a.sql': '-- +goose Up\ncreate table a (x int);\n-- +goose Down\ndrop table a;\n' };
    expect(await tablesOf(files)).toEqual({ a: ['x'] });
  });

  test('gains a new one above all versions in its sub-folders, for the table as it is now called', async () => {
    const files = {
      'db/migration/a/V1__make.sql': CREATE.replace('parcels', 'packets'),
      'db/migration/b/V9__other.sql': 'CREATE TABLE other (label TEXT);\n',
      'db/migration/b/V10__rename.sql': 'ALTER TABLE packets RENAME TO parcels;\n',
    };
    expect((await draftField(files)).changed).toEqual({
      'db/migration/a/V11__add_gift_note.sql': 'ALTER TABLE parcels ADD COLUMN gift_note VARCHAR(20);\n',
    });
  });

  test('gains a pair where it has pairs, for a table and the one that distributes it', async () => {
    const up = `CREATE TABLE parcels_local ON CLUSTER '{cluster}' (id UInt64, ship_code Nullable(String)) ENGINE = MergeTree ORDER BY id;
CREATE TABLE parcels ON CLUSTER '{cluster}' AS parcels_local ENGINE = Distributed('{cluster}', default, parcels_local, id);`;
    const { changed } = await draftField({
      'migrations/007_make.up.sql': up,
      'migrations/007_make.down.sql': 'DROP TABLE parcels;',
    });
    const alter = (table, action) => `ALTER TABLE ${table} ON CLUSTER '{cluster}' ${action};\n`;
    const add = 'ADD COLUMN gift_note Nullable(String)';
    expect(changed).toEqual({
      'migrations/008_add_gift_note.up.sql': alter('parcels_local', add) + alter('parcels', add),
      'migrations/008_add_gift_note.down.sql':
        alter('parcels_local', 'DROP COLUMN gift_note') + alter('parcels', 'DROP COLUMN gift_note'),
    });
  });

  test.each([
    ['a required column with no default', { 'migrations/001_a.sql': CREATE }, { nullable: false }, /need a value/],
    ["a tool's own marks", { 'migrations/001_a.sql': `-- changeset a:1\n${CREATE}` }, {}, /marks of its own/],
  ])('is left to a person for %s', async (_, files, field, reason) => {
    expect(await draftField(files, { fields: [field] })).toMatchObject({
      changed: {},
      open: [expect.stringMatching(reason)],
    });
  });

  test('keeps the view that it defined, which is open', async () => {
    const { changed, open } = await draftField({
      'migrations/001_a.sql': `${CREATE}CREATE VIEW labels AS SELECT id, ship_code FROM parcels;`,
    });
    expect(Object.keys(changed)).toEqual(['migrations/002_add_gift_note.sql']);
    expect(open).toEqual([expect.stringMatching(/labels .* migration that may have been applied/)]);
  });
});

describe('a script', () => {
  test('keeps its temporary tables to itself', async () => {
    const script = (from, into) =>
      `create temp table t as select * from ${from}; create table ${into} as select * from t;`;
    const files = {
      'a.sql': 'create table a (x int); create table b (y int);',
      'one.sql': script('a', 'c'),
      'two.sql': script('b', 'd'),
    };
    expect(await tablesOf(files)).toMatchObject({ c: ['x'], d: ['y'] });
  });

  test('loses only the statement that does not parse', async () => {
    expect(
      await tablesOf({
        'a.sql': 'create table a (x int); create view b as select ))); create view c as select x from a;',
      }),
    ).toEqual({ a: ['x'], b: [], c: ['x'] });
  });

  test("that is filed under a table's name gives its columns, though a fixture declares fewer", async () => {
    const files = {
      'sql/mart/totals/query.sql': 'create temp function f(x int64) as ((select x + 1)); select 1 as a, 2 as b',
      'tests/mart.totals.schema.json': '[{"name": "a", "type": "INTEGER", "mode": "NULLABLE"}]',
      'sql/mart/wide/query.sql': 'select * from mart.totals',
    };
    expect(await tablesOf(files)).toMatchObject({ wide: ['a', 'b'] });
  });
});
