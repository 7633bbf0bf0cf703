import { describe, expect, it } from 'vitest';
import { lines, readProject } from './project.js';

const onModel = (setting: string) => readProject({ 'm.yml': lines('models:', '- name: loans', `  ${setting}`) });
const onColumn = (setting: string) => onModel(`columns:\n  - name: due\n    ${setting}`);

describe('generic tests', () => {
  it.each(['{to: "ref(\'days\', v=2)", field: day}', '{arguments: {to: "ref(\'days\', v=2)", field: day}}'])(
    'name both ends of a relationship: %s',
    async (body) => {
      const { summary, lists } = await onColumn(`data_tests: [unique, {relationships: ${body}}]`);
      expect(summary.slice(1)).toEqual([
        'loans tests in the test unique: due',
        'loans tests in the test relationships: due',
        'days.v2 tests in the test relationships: day',
      ]);
      expect(lists.slice(1).every(({ mustExist, add }) => mustExist && !add)).toBe(true);
    },
  );

  it('name the columns in their arguments, unless they are disabled', async () => {
    const { summary } = await onModel(
      'tests: [{test_name: unique, column_name: id}, {pkg.together: {combination_of_columns: [a, b]}}, {not_null: {column_name: c, config: {enabled: false}}}]',
    );
    expect(summary).toEqual(['loans tests in the test unique: id', 'loans tests in the test pkg.together: a b']);
  });

  it("only may name a column in an argument of a project's own test", async () => {
    const { lists } = await onModel('tests: [{rises: {order_column: due, step: day}}]');
    expect(lists).toMatchObject([{ columns: [{ name: 'due' }] }]);
    expect(lists[0]?.mustExist).toBeUndefined();
  });

  it('give their SQL as a query whose pieces lead back to the YAML', async () => {
    const { sql, definitions, textAt } = await onColumn(
      'tests: [{dbt_utils.expression_is_true: {expression: ">= lent", config: {where: fee > 0}}}]',
    );
    expect(sql('the test dbt_utils.expression_is_true')).toBe(
      'select (fee > 0) as checked_0, (due >= lent) as checked_1 from <loans>',
    );
    const pieces = definitions[0]?.query?.variants[0]?.pieces ?? [];
    expect(pieces.filter(({ kind }) => kind === 'text').map(({ place }) => textAt(place))).toEqual([
      'fee > 0',
      'due',
      '>= lent',
    ]);
  });

  it('say what they could not work out', async () => {
    const { definitions, unknowns } = await onModel(
      `tests: [{holds: {expression: "a > {{ limit() }}"}}, {relationships: {to: ref('missing')}}]`,
    );
    expect(definitions[0]?.query?.unknowns).toMatchObject([{ cause: '{{ limit() }} could not be worked out' }]);
    expect(unknowns).toMatchObject([{ cause: "ref('missing') names nothing in the project" }]);
  });

  it('compare every column when an equality lists none', async () => {
    const { definitions } = await onModel(
      "tests: [{dbt_utils.equality: {compare_model: ref('kept'), exclude_columns: [b]}}]",
    );
    expect(definitions[0]?.query?.withColumns?.(() => ['a', 'b']).variants[0]?.text).toBe(
      'select "a" from s.t0 union all select "a" from s.t1',
    );
  });

  it('gain a new column where they list all columns', async () => {
    const { add } = await onModel('tests: [{expect_table_columns_to_match_set: {column_list: ["id", "due"]}}]');
    expect(add('id')).toEqual({ 'm.yml': expect.stringContaining('["id", "shelf", "due"]') });
  });
});

it('reads constraints', async () => {
  const { summary, sql } = await onModel(
    `constraints: [{type: foreign_key, columns: [book], to: "ref('books')", to_columns: [id]}, {type: check, expression: fee >= 0}]`,
  );
  expect(summary).toEqual([
    'loans tests in the foreign_key constraint: book',
    'books tests in the foreign_key constraint: id',
  ]);
  expect(sql('the check constraint')).toContain('fee >= 0');
});

it("gives a source's loaded_at_field to the tables that keep its freshness check", async () => {
  const { summary } = await readProject({
    's.yml':
      'sources: [{name: desk, loaded_at_field: seen, tables: [{name: a}, {name: b, freshness: null}, {name: c, config: {loaded_at_field: sent}}]}]',
  });
  expect(summary).toEqual(['desk.a logic in loaded_at_field: seen', 'desk.c logic in loaded_at_field: sent']);
});
