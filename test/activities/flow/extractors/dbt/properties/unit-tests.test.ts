import { expect, it } from 'vitest';
import { lines, readProject } from './project.js';

const test = (...body: string[]) =>
  lines('unit_tests:', '- name: sums', '  model: fees', ...body.map((line) => `  ${line}`));
const sqlRows = (...rows: string[]) =>
  test('expect:', '  format: sql', '  rows: |', ...rows.map((row) => `    ${row}`));

it('lists the columns of dict and CSV rows, which need no new one', async () => {
  const { summary, add, paths } = await readProject({
    'u.yml': test(
      'given:',
      "- {input: ref('loans'), rows: [{id: 1}, {id: 2, due: 3}]}",
      "- input: source('desk', 'slips')",
      '  format: csv',
      '  rows: |',
      '    id,note',
      '    1,a',
      '- {input: this, format: csv, fixture: before}',
      'expect: {rows: [{total: 1}]}',
    ),
    'tests/fixtures/before.csv': 'id,total\n',
  });
  expect(summary).toEqual([
    'loans tests in the unit test sums: id due',
    'desk.slips tests in the unit test sums: id note',
    'fees tests in the unit test sums: id total',
    'fees tests in the unit test sums: total',
  ]);
  expect(add('id')).toEqual({});
  expect(paths).toContain('tests/fixtures/before.csv');
});

it('adds a typed null to every select of SQL rows', async () => {
  const { add, lists, summary } = await readProject({
    'u.yml': sqlRows(
      "select '😀, from' as note, cast(1 as decimal(9, 2)) as fee, 1 n union all",
      'select',
      "  'b',",
      '  coalesce(2, 3),',
      '  2',
    ),
  });
  expect(summary).toEqual(['fees tests in the unit test sums: note fee n']);
  expect(lists).toMatchObject([{ mustBeWhole: true, mustExist: true }]);
  const cell = 'cast(null as decimal(9, 2)) as shelf';
  expect(add('fee')).toEqual({
    'u.yml': sqlRows(
      `select '😀, from' as note, cast(1 as decimal(9, 2)) as fee, ${cell}, 1 n union all`,
      'select',
      "  'b',",
      '  coalesce(2, 3),',
      `  ${cell},`,
      '  2',
    ),
  });
});

it.each([
  ["'a'", undefined, 'cast(null as varchar)'],
  ["'a'", 'date', 'cast(null as date)'],
  ['1::smallint', undefined, 'cast(null as smallint)'],
  ['cast(null as struct<a int, b int>)', undefined, 'cast(null as struct<a int, b int>)'],
  ['now()', undefined, 'case when 1 = 0 then now() end'],
] as const)('types the null beside %s, given the type %s', async (value, type, cell) => {
  const { add } = await readProject({
    'u.yml': test('expect: {format: sql, fixture: out}'),
    'tests/fixtures/out.sql': `select ${value} as id`,
  });
  expect(add('id', { type })).toEqual({ 'tests/fixtures/out.sql': `select ${value} as id, ${cell} as shelf` });
});

it('refuses SQL in a string with escapes', async () => {
  const { add } = await readProject({ 'u.yml': test("expect: {format: sql, rows: 'select ''a'' as id'}") });
  expect(add('id')).toEqual({ refusal: expect.stringContaining('escapes') });
});

it.each([
  [sqlRows('select * from (values (1)) as t (id)'), 'names each of its columns'],
  [test('expect: {format: csv, fixture: gone}'), 'the fixture gone was not found'],
])('says which rows it cannot read', async (text, cause) => {
  expect((await readProject({ 'u.yml': text })).unknowns).toMatchObject([{ cause: expect.stringContaining(cause) }]);
});

it('applies to the versions that it does not exclude', async () => {
  const listVersions = () => ['1', '2', '3'].map((version) => ({ version, id: `fees.v${version}` }));
  const { lists } = await readProject(
    { 'u.yml': test('versions: {exclude: [2]}', 'expect: {rows: [{id: 1}]}') },
    { listVersions },
  );
  expect(lists.map(({ relation }) => relation)).toEqual(['fees.v1', 'fees.v3']);
});
