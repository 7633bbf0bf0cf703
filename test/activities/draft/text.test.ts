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
    ['p.py', 'class P:\n    ship_code: str  # Its code.«\n    gift_note: str  # "type: int"»\n', 'type: int'],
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
    ['tests/p.yml', 'unit_tests:\n  - rows:\n      - {id: 1, ship_code: X}\n', '{{ a }}', /no safe escape/],
    ['tests/p.csv', 'id,ship_code\n1,X\n', ' =1+1', /as a formula/],
    ['tests/p.tsv', 'id\tship_code\n1\tX\n', 'a\tb', /no safe escape/],
  ])('is left open where %s cannot hold it: %s', (path, text, value, reason) =>
    expectLeft('open', path, text, reason, { field: { sample: value, default: value } }),
  );

  it('is a string where the precedent is a character', () =>
    expectDraft('tests/p.go', 'var p = Parcel{ID: 1, ShipCode: \'X\'«, GiftNote: "Enjoy"»}'));
});

describe('a name', () => {
  it.each([
    ['p.ts', 'interface P {\n  shipCode: string;«\n  class: string;»\n}', 'class'],
    ['p.yml', 'columns:\n  - id\n  - ship_code«\n  - "on"»\n', 'on'],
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
    ['p.json', '{"enum": ["Other", "OrderPlaced"«, "Order 日本"»]}', 'Order 日本'],
  ])('of an event keeps its punctuation only as text in %s', (path, marked, event) =>
    expectDraft(path, marked, { like: 'OrderPlaced', event, fields: [] }),
  );

  it.each([
    ['p.ts', 'class P {\n  shipCode: string;\n}', 'constructor'],
    ['p.thrift', 'struct P {\n  1: string ship_code\n}', 'xsd_all'],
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
