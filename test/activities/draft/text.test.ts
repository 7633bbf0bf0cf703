import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { HOSTILE } from '../../support/hostile.js';
import { drafted, expectDraft, expectLeft } from './drafting.js';

describe('a description', () => {
  it.each([
    [
      'P.java',
      'class P {\n  /** Its code. */\n  String shipCode;«\n  /** a * / b */\n  String giftNote;»\n}',
      'a *\\ b',
    ],
    [
      'p.sql',
      'CREATE TABLE p (\n  ship_code TEXT, /*!80023 INVISIBLE */«\n  gift_note TEXT, /* A note. */»\n  id INT\n);',
      'A note.',
    ],
    [
      'p.sql',
      'CREATE TABLE p (\n  -- Its code.\n  ship_code TEXT,«\n  -- "+goose Down"\n  gift_note TEXT,»\n  id INT\n);',
      '+goose Down',
    ],
    ['p.py', 'class P:\n    ship_code: str  # Its code.«\n    gift_note: str  # "type: int"»\n', 'type: int'],
    [
      'p.sql',
      "CREATE TABLE p (id INT64, ship_code STRING OPTIONS(description='Its')«, gift_note STRING OPTIONS(description='It\\x27s')»);",
      "It's",
    ],
    [
      'p.sql',
      "CREATE TABLE p (ship_code STRING COMMENT 'Its'«, gift_note STRING COMMENT 'It’s ＼'», id INT);",
      "It's \\",
    ],
    ['p.sql', "COMMENT ON COLUMN p.ship_code IS E'Its';«\nCOMMENT ON COLUMN p.gift_note IS '$ $ $ (a)';»\n", '$$ $(a)'],
    [
      'p.py.j2',
      "F = [\n    Field('ship_code', STRING, 'Its code'),«\n    Field('gift_note', STRING, '{ { a }}'),»\n]",
      '{{ a }}',
    ],
    [
      'p.mdx',
      '- `ship_code`: Its code.«\n- `gift_note`: \\{a} \\<B /\\> \\&lt; \\_c\\_ d_e»\n',
      '{a} <B /> &lt; _c_ d_e',
    ],
  ])('is only text in %s: %s', (path, marked, description) => expectDraft(path, marked, { field: { description } }));
});

describe('a value', () => {
  it.each([
    ['p.yml', "id: 1\nship_code: 'X'\n", (text) => parse(text, { version: '1.1' })],
    ['p.yml', 'row: {id: 1, ship_code: X}\n', (text) => parse(text, { version: '1.1' }).row],
    ['p.json', '{"id": 1, "ship_code": "X"}\n', JSON.parse],
  ])('is read back from %s as it was given: %s', async (name, text, read) => {
    for (const sample of HOSTILE.slice(0, -1)) {
      const { texts } = await drafted({ [`tests/${name}`]: text }, { field: { sample } });
      expect(read(texts[`tests/${name}`])).toEqual({ id: 1, ship_code: 'X', gift_note: sample });
    }
  });

  it.each([
    ['p.sql', 'CREATE TABLE p (id INT, ship_code TEXT);', 'a\\b', /no safe escape/],
    ['p.sql', 'CREATE TABLE p (id INT, ship_code TEXT);', '{{ a }}', /no safe escape/],
    ['tests/p.yml', 'unit_tests:\n  - rows:\n      - {id: 1, ship_code: X}\n', '{{ a }}', /no safe escape/],
    ['tests/p.rb', 'row = {\n  id: 1,\n  ship_code: "X",\n}', '#{a}', /no safe escape/],
    ['p.py', "run('CREATE TABLE p (id INT, ship_code TEXT)')", ' + secret + ', /a quote in the copy would end/],
    ['tests/p.csv', 'id,ship_code\n1,X\n', ' =1+1', /as a formula/],
    ['tests/p.tsv', 'id\tship_code\n1\tX\n', 'a\tb', /no safe escape/],
  ])('is left open where %s cannot hold it: %s', (path, text, value, reason) =>
    expectLeft('open', path, text, reason, { field: { sample: value, default: value } }),
  );

  it('is a string where the precedent is a character', () =>
    expectDraft('tests/p.go', 'var p = P{ID: 1, ShipCode: \'X\'«, GiftNote: "Enjoy"»}'));
});

describe('a name', () => {
  it.each([
    ['p.ts', 'interface P {\n  shipCode: string;«\n  class: string;»\n}', 'class'],
    ['p.yml', 'columns:\n  - id\n  - ship_code«\n  - "on"»\n', 'on'],
    ['p.sql', 'CREATE TABLE `p` (id INT AUTO_INCREMENT, ship_code TEXT«, `rank` TEXT»);', 'rank'],
    ['p.sql', 'CREATE TABLE p (id INT, ship_code TEXT«, rank TEXT»);', 'rank'],
  ])('is quoted only where it must be in %s: %s', (path, marked, name) =>
    expectDraft(path, marked, { field: { name } }),
  );

  it.each([
    [
      'p.py',
      'class E(Enum):\n    Other = "Other"\n    OrderPlaced = "OrderPlaced"«\n    OrderSent = "Order: Sent"»\n',
      'Order: Sent',
    ],
    ['p.yml', 'events:\n  - other\n  - OrderPlaced«\n  - "Order: Sent"»\n', 'Order: Sent'],
    ['p.json', '["Other", "OrderPlaced"«, "Order 日本"»]', 'Order 日本'],
  ])('of an event keeps its punctuation only as text in %s', (path, marked, event) =>
    expectDraft(path, marked, { like: 'OrderPlaced', event, fields: [] }),
  );

  it.each([
    ['p.ts', 'class P {\n  shipCode: string;\n}', 'constructor'],
    ['p.thrift', 'struct P {\n  1: string ship_code\n}', 'xsd_all'],
    ['p.sql', 'CREATE TABLE p (id INT, ship_code TEXT);', 'Returning'],
  ])('that is reserved in %s is refused', (path, text, name) =>
    expectLeft('open', path, text, /reserved word/, { field: { name } }),
  );

  it.each(['3d_view', 'Order 日本'])('that makes no identifier is refused: %s', (event) =>
    expectLeft('open', 'p.proto', 'enum E {\n  OTHER = 0;\n  PLACED = 1;\n}', /no identifier/, {
      like: 'placed',
      event,
      fields: [],
    }),
  );
});
