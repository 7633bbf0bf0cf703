import { describe, it } from 'vitest';
import { expectDraft, type Files } from '../../../support/flow.js';

const TABLES = {
  'parcels.sql': 'create table parcels (id int primary key, ship_code text«, gift_note text», weight int);',
  'letters.sql': 'create table letters (id int, stamp text, grams int);',
};

const expectView = (sql: string, open?: RegExp[]) =>
  expectDraft({ ...TABLES, 'post.sql': `create view post as ${sql};` }, {}, open);

describe('a set operation gains the field at one position in every arm', () => {
  it.each([
    [
      'with a null where an arm has no value',
      'select id, ship_code«, gift_note» from parcels union all select id, stamp«, null as gift_note» from letters',
    ],
    [
      'with the name in a first arm that has no value',
      'select id, stamp«, null as gift_note» from letters union all select id, ship_code«, gift_note» from parcels',
    ],
    [
      'as a copy of a typed null',
      'select ship_code«, gift_note» from parcels union all select null::text as ship_code«, null::text as gift_note» from letters',
    ],
    [
      'in brackets',
      'with u as ((select id, ship_code«, gift_note» from parcels) union all (select id, stamp«, null as gift_note» from letters)) select * from u',
    ],
    [
      'of three',
      "select ship_code«, gift_note», id from parcels union all select 'x'«, null as gift_note», 0 union all select ship_code«, gift_note», weight from parcels",
    ],
    [
      'where a star puts it',
      'select * from parcels union all select id, stamp«, null as gift_note», grams from letters',
    ],
    [
      'through stars over CTEs',
      'with a as (select id, ship_code«, gift_note», weight from parcels), b as (select id, stamp«, null as gift_note», grams from letters) select * from a union all select * from b',
    ],
    [
      'and keeps its order',
      'select ship_code«, gift_note», id from parcels union all select stamp«, null as gift_note», id from letters order by ‹2›«3»',
    ],
    [
      'where both arms have the rows of one key',
      'select id, ship_code«, gift_note» from parcels except select id, ship_code«, gift_note» from parcels where weight > 5',
    ],
  ])('%s', (_, sql) => expectView(sql));

  it('or, by name, only where there is a value', () =>
    expectView(
      'select id, ship_code«, gift_note» from parcels union all by name select stamp as ship_code, id from letters',
    ));

  it.each(['union', 'except', 'intersect'])('unless %s compares the rows with others', (operator) =>
    expectView(`select id, ship_code from parcels ${operator} select id, stamp from letters`, [/compares whole rows/]),
  );
});

describe('a pivot, which groups by all that it does not name, is left open', () => {
  it.each<[string, string, RegExp]>([
    ['where the precedent passes it', 'select * from parcels pivot (sum(id) for weight in (1, 2))', /passes a pivot/],
    ['where it turns the precedent', "select * from parcels pivot (sum(id) for ship_code in ('a'))", /groups by other/],
  ])('%s', (_, sql, reason) => expectView(sql, [reason]));
});

describe('a list of names gains the field where its query does', () => {
  it.each([
    [
      "a CTE's",
      'with c (a, code«, gift_note», b) as (select id, ship_code«, gift_note», weight from parcels) select * from c',
    ],
    [
      "a subquery's",
      'select s.code«, s.gift_note» from (select ship_code«, gift_note», id from parcels) as s (code«, gift_note», n)',
    ],
    ["a table alias's", 'select n, w from parcels as p (n, code«, gift_note», w)'],
    [
      'one over a star, though the field goes no further',
      'with c (a, b«, gift_note», w) as (select * from parcels) select w from c',
    ],
  ])('%s', (_, sql) => expectView(sql));

  it("a view's", () =>
    expectDraft({
      ...TABLES,
      'post.sql': 'create view post (code«, gift_note», n) as select ship_code«, gift_note», id from parcels;',
    }));
});

describe('a position in ORDER BY keeps its column', () => {
  it.each([
    ['after an item', 'select ship_code«, gift_note», id from parcels order by ‹2›«3» desc, 1'],
    ['as one in DISTINCT ON does', 'select distinct on (‹2›«3») ship_code«, gift_note», weight from parcels'],
    ['after a star', 'select * from parcels order by ‹3›«4» limit 10'],
  ])('%s', (_, sql) => expectView(sql));
});

describe('a table is filled with the field by each of its writers', () => {
  it.each<[string, Files]>([
    [
      'with lists',
      {
        'archive.sql': 'create table archive (id int, ship_code text«, gift_note text», weight int);',
        'a.sql': 'INSERT INTO archive (ship_code«, gift_note», id)\nSELECT ship_code«, gift_note», id FROM parcels;',
        'b.sql': 'insert into archive (id, ship_code) select id, stamp from letters;',
      },
    ],
    [
      'with no lists, last',
      {
        'archive.sql': 'create table archive (id int, code text, weight int«, gift_note text»);',
        'a.sql': 'insert into archive select id, ship_code, weight«, gift_note» from parcels;',
        'b.sql': 'insert into archive select id, stamp, grams«, null as gift_note» from letters;',
      },
    ],
    [
      'from a union with no list',
      {
        'archive.sql': 'create table archive (code text, id int«, gift_note text»);',
        'a.sql':
          'insert into archive select ship_code, id«, gift_note» from parcels union all select stamp, id«, null as gift_note» from letters;',
      },
    ],
    [
      'from a star, where that puts it',
      {
        'archive.sql': 'create table archive (id int, code text«, gift_note text», weight int);',
        'a.sql': 'insert into archive select * from parcels;',
      },
    ],
    [
      'on a conflict',
      {
        'archive.sql': 'create table archive (id int primary key, ship_code text«, gift_note text»);',
        'a.sql': `insert into archive (id, ship_code«, gift_note») select id, ship_code«, gift_note» from parcels
on conflict (id) do update set ship_code = excluded.ship_code«, gift_note = excluded.gift_note»;`,
      },
    ],
    [
      'in a merge',
      {
        'archive.sql': 'create table archive (id int, ship_code text«, gift_note text»);',
        'a.sql': `merge into archive t using parcels s on t.id = s.id
when matched then update set t.ship_code = s.ship_code«, t.gift_note = s.gift_note»
when not matched then insert (id, ship_code«, gift_note») values (s.id, s.ship_code«, s.gift_note»);`,
      },
    ],
    [
      'that has the column and leaves it empty',
      {
        'parcels.sql': 'create table parcels (id int, ship_code text, gift_note text);',
        'load.sql': 'insert into parcels (id, ship_code«, gift_note») select id, ship_code«, gift_note» from inbox;',
      },
    ],
    ['but for rows of constants', { 'rows.sql': "insert into parcels (id, ship_code) values (1, 'a'), (2, 'b');" }],
  ])('%s', (_, files) => expectDraft({ ...TABLES, ...files }));

  it.each(['(?, ?)', '(:id, :ship_code)'])(
    'while values %s, which a program binds, are left open by themselves',
    (values) =>
      expectDraft(
        {
          ...TABLES,
          'load.sql': `insert into parcels (id, ship_code) values ${values};`,
          'post.sql': 'create view post as select ship_code«, gift_note» from parcels;',
        },
        {},
        [/gift_note has to be given its value here, as ship_code is/],
      ),
  );

  it('when a query made the table', () =>
    expectDraft({
      ...TABLES,
      'archive.sql': `create table archive as select ship_code«, gift_note», id from parcels;
insert into archive select stamp«, null as gift_note», id from letters;`,
    }));

  it('when the table is declared elsewhere, and the writer lists its columns', () =>
    expectDraft({
      'load.sql': 'insert into parcels (id, ship_code«, gift_note») select id, ship_code«, gift_note» from inbox;',
    }));

  it('but not by position into a table that is declared elsewhere', () =>
    expectDraft({ ...TABLES, 'load.sql': 'insert into vault select ship_code, id from parcels;' }, {}, [
      /its columns are not declared here/,
    ]));

  it('and not at all where a row of values has no place for it', () =>
    expectDraft(
      {
        'parcels.sql': 'create table parcels (id int, ship_code text);',
        'rows.sql': "insert into parcels values (1, 'a');",
      },
      {},
      [/^A value goes by position/],
    ));
});

it.each([
  'create external table parcels (id int, ship_code string, weight int«, gift_note string») location "s3://b/p";',
  'create table parcels (id int, ship_code string, weight int«, gift_note string») stored as textfile;',
])('a table over files gains the field last: %s', (sql) => expectDraft({ 'parcels.sql': sql }));
