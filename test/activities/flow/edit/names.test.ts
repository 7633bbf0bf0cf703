import { describe, it } from 'vitest';
import { expectDraft } from '../../../support/flow.js';

const TABLES = {
  'parcels.sql': 'create table parcels (id int, depot int, ship_code text«, gift_note text»);',
  'depots.sql': 'create table depots (depot int, city text, gift_note text);',
  'vans.sql': 'create table vans (depot int, ship_code text);',
};

const expectView = (sql: string, open?: RegExp[]) =>
  expectDraft({ ...TABLES, 'post.sql': `create view post as ${sql};` }, {}, open);

describe('names in a join', () => {
  it.each([
    [
      'qualifies the field where another table has its name',
      'select ship_code«, p.gift_note», city from parcels p join depots d using (depot)',
    ],
    [
      'qualifies it by a table that has no alias',
      'select ship_code«, parcels.gift_note» from parcels join depots using (depot)',
    ],
    [
      'qualifies an old reference that it would make ambiguous',
      "select id, «d.»gift_note as motto from parcels p join depots d using (depot) where «d.»gift_note <> ''",
    ],
    [
      "takes nothing from a table with the precedent's name",
      'select p.ship_code«, p.gift_note», v.ship_code as van_code from parcels p join vans v using (depot)',
    ],
    ['leaves alone a reader of the namesake only', 'select id, v.ship_code from parcels p join vans v using (depot)'],
    [
      'follows each side of a self-join',
      'select a.*, b.ship_code as next_ship_code«, b.gift_note as next_gift_note» from parcels a join parcels b on b.id = a.id + 1',
    ],
    ['gives two copies of the precedent one field', 'select ship_code«, gift_note», ship_code as label from parcels'],
  ])('%s', (_, sql) => expectView(sql));

  it.each<[string, string, RegExp]>([
    [
      'the select has another column of that name',
      'select ship_code, d.gift_note from parcels p join depots d using (depot)',
      /not the one from upstream/,
    ],
    [
      'two sides would give it one name',
      'select a.ship_code, b.ship_code as label from parcels a join parcels b on b.id = a.id + 1',
      /two columns called gift_note/,
    ],
    [
      'a natural join would compare it',
      'select id, city from parcels natural join depots',
      /joins or filters of post changed/,
    ],
  ])('leaves it open where %s', (_, sql, reason) => expectView(sql, [reason]));
});

describe('what a star leaves out', () => {
  it.each([
    ['in brackets', 'select * exclude (ship_code«, gift_note») from parcels'],
    ['with none', 'select * exclude «(»ship_code«, gift_note)» from parcels'],
    ['in a CTE', 'with c as (select * exclude (id, ship_code«, gift_note») from parcels) select * from c'],
  ])('it leaves out of the field too: %s', (_, sql) => expectView(sql));

  it("it leaves out in BigQuery's words", () =>
    expectDraft(
      { ...TABLES, 'post.sql': 'create view post as select * except (ship_code«, gift_note») from parcels;' },
      { dialect: 'bigquery' },
    ));

  it('it leaves out of a table that is declared elsewhere', () =>
    expectDraft({ 'post.sql': 'create view post as select * exclude (ship_code«, gift_note») from parcels;' }));

  it.each([
    ['another column', 'select * exclude (depot) from parcels'],
    ['the precedent, to give it again', 'select * exclude (ship_code), trim(ship_code) as ship_code from parcels'],
    ['nothing, and renames the precedent', 'select * rename (ship_code as label) from parcels'],
  ])('needs no edit if it is %s', (_, sql) => expectView(sql));
});

describe('a star that hides the precedent leaves the field open', () => {
  it.each<[string, RegExp]>([
    ['sha256(ship_code)', /hidden by sha256/],
    ["'hidden'", /post gained gift_note/],
  ])('behind %s', (value, reason) => expectView(`select * replace (${value} as ship_code) from parcels`, [reason]));
});

describe('a table', () => {
  it('is not its namesake in another schema', () =>
    expectDraft(
      {
        'a.sql': 'create table sent.parcels (id int, ship_code text«, gift_note text»);',
        'b.sql':
          'create table lost.parcels (id int, ship_code text);\ncreate view claims as select ship_code from lost.parcels;',
      },
      { entity: 'sent.parcels' },
    ));

  it.each([
    [
      "without its precedent's constraints",
      "CREATE TABLE parcels (\n  id BIGINT,\n  ship_code TEXT NOT NULL UNIQUE DEFAULT 'x' CHECK (ship_code <> ''),«\n  gift_note TEXT,»\n  PRIMARY KEY (id, ship_code)\n);",
      {},
    ],
    [
      "with its precedent's length",
      'CREATE TABLE parcels (id INT, ship_code VARCHAR(20)«, gift_note VARCHAR(20)»);',
      { type: 'string' },
    ],
    [
      'of another type',
      'create table parcels (\n  ship_code text«,\n  gift_note bigint not null default 0»\n);',
      { type: 'int64', nullable: false, default: 0 },
    ],
    [
      'in ClickHouse',
      "CREATE TABLE parcels ON CLUSTER c (\n  ship_code Nullable(String) COMMENT 'Its code'«,\n  gift_note Nullable(Int64) COMMENT 'A note.'»\n) ENGINE = MergeTree ORDER BY ship_code;",
      { type: 'int64', description: 'A note.' },
    ],
    [
      'in BigQuery',
      'CREATE TABLE parcels (\n  id INT64,\n  ship_code STRING OPTIONS(description="Code")«,\n  gift_note ARRAY<STRING> OPTIONS(description="A note.")»\n);',
      { type: 'list<string>', description: 'A note.' },
    ],
    [
      'in T-SQL',
      'CREATE TABLE dbo.parcels (\r\n  [ship_code] NVARCHAR(20) NULL«,\r\n  [gift_note] NVARCHAR(20) NULL»\r\n);',
      {},
    ],
    [
      'by ALTER',
      'CREATE TABLE parcels (id INT);\nALTER TABLE parcels ADD COLUMN ship_code TEXT;«\nALTER TABLE parcels ADD COLUMN gift_note TEXT;»\n',
      {},
    ],
    [
      'with a comment',
      "CREATE TABLE parcels (ship_code TEXT«, gift_note TEXT»);\nCOMMENT ON COLUMN parcels.ship_code IS 'Its code';«\nCOMMENT ON COLUMN parcels.gift_note IS 'A note.';»\n",
      { description: 'A note.' },
    ],
    [
      'and its index does not',
      'create table parcels (ship_code text«, gift_note text»);\ncreate index by_code on parcels (ship_code);',
      {},
    ],
  ] as const)('gains a column %s', (_, sql, field) => expectDraft({ 'parcels.sql': sql }, { fields: [field] }));

  it.each<[string, string, RegExp, string]>([
    [
      'beside a computed one',
      'create table parcels (id int, ship_code text generated always as (id) stored);',
      /computes/,
      'gift_note',
    ],
    [
      'named by a reserved word of no known dialect',
      'create table parcels (ship_code text);',
      /reserved word/,
      'order',
    ],
  ])('is left open for a column %s', (_, sql, reason, name) =>
    expectDraft({ 'parcels.sql': sql }, { fields: [{ name }] }, [reason]),
  );

  it.each([
    [
      'make.py',
      'SQL = """\n  CREATE TABLE parcels (\n    id int,\n    ship_code text«,\n    gift_note text»\n  )\n"""\n',
    ],
    ['make.go', 'package p\nconst q = `\nCREATE TABLE parcels (\n\tship_code text«,\n\tgift_note text»\n)`\n'],
  ])('gains a column inside %s', (path, text) => expectDraft({ [path]: text }));

  it('is not read for more by a program, unless someone decides so', () =>
    expectDraft({ ...TABLES, 'show.py': 'rows = db.run("SELECT id, ship_code FROM parcels")\n' }, {}, [
      /A program takes ship_code/,
    ]));
});

describe('a record', () => {
  it('gains the field, and one inside it with the same precedent does not', () =>
    expectDraft(
      {
        'parcel.avsc': `{"type": "record", "name": "Parcel", "fields": [
  {"name": "ship_code", "type": ["null", "string"], "default": null},«
  {"name": "gift_note", "type": ["null", "string"], "default": null},»
  {"name": "van", "type": {"type": "record", "name": "Van", "fields": [{"name": "ship_code", "type": "string"}]}}
]}`,
      },
      { entity: 'Parcel' },
    ));

  it('is left open for a name that is reserved', () =>
    expectDraft(
      { 'parcel.proto': 'syntax = "proto3";\nmessage Parcel {\n  reserved "gift_note";\n  string ship_code = 1;\n}\n' },
      { entity: 'Parcel' },
      [/gift_note is reserved/],
    ));
});

describe('a table outside the workspace, in a join', () => {
  const draft = (select: string, open?: RegExp[]) =>
    expectDraft({ 'depots.sql': TABLES['depots.sql'], 'parcels.sql': `create view parcels as ${select};` }, {}, open);

  it('is taken to have the field where it has the precedent by that name', () =>
    draft('select i.ship_code«, i.gift_note» from inbox i join routes r using (depot)'));

  it('is not, where the precedent is renamed', () =>
    draft('select i.code as ship_code from inbox i join routes r using (depot)', [/nothing shows that it has one/]));

  it('is not, where another table of the join has the field', () =>
    draft('select i.ship_code from inbox i join depots d using (depot)', [/d has one/]));
});
