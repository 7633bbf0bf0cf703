import { describe, test } from 'vitest';
import { DBT, expectEdits, ofReaders } from '../../../support/reshape.js';

const move = ofReaders({ code: 'carrier' });
const TABLES = {
  'tables.sql': 'create table old (id int, code text, note text);\ncreate table fresh (id int, carrier text);',
};
const MODELS = {
  ...DBT,
  'models/old.sql': 'select id, code from raw.a',
  'models/fresh.sql': 'select id, carrier, 1 as extra from raw.b',
};
const REF = "{{ ref('‹old›«fresh»') }}";

describe('a move of readers', () => {
  test('renames what a reader names, and keeps what it gives', () =>
    expectEdits(
      {
        ...TABLES,
        'a.sql':
          "select ‹old›«fresh».id, «carrier as »code, lower(‹code›«carrier») as low from ‹old›«fresh» where ‹code›«carrier» <> ''",
        'b.sql':
          'with o as (select * from ‹old›«fresh») select o.«carrier as »code, count(*) as n from o group by ‹code›«carrier»',
      },
      move,
    ));

  test('lists the columns where * would give others, and moves a unit test along', () =>
    expectEdits(
      {
        ...MODELS,
        'models/all.sql': `with o as (select ‹*›«id, carrier as code» from ${REF}) select * from o where code <> ''`,
        'models/schema.yml': `unit_tests:
  - name: keeps
    model: all
    given:
      - input: ref('‹old›«fresh»')
        rows: [{‹code›«carrier»: air}]
    expect:
      rows: [{code: air}]
`,
      },
      move,
    ));

  test('leaves a reader that needs what does not map, and moves the others', () =>
    expectEdits({ ...TABLES, 'a.sql': 'select note from old', 'b.sql': 'select id from ‹old›«fresh»' }, move, [
      /fresh has no column for note/,
    ]));

  test('leaves a mapping to an expression', () =>
    expectEdits({ ...TABLES, 'a.sql': 'select code from old' }, ofReaders({ code: 'lower(carrier)' }), [
      /an expression/,
    ]));
});
