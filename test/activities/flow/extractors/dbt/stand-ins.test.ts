import { parse } from '@polyglot-sql/sdk';
import { describe, expect, it } from 'vitest';
import { FORMULAS, SHAPES } from '../../../../../activities/flow/extractors/dbt/stand-ins.js';
import { DIALECTS, type DialectName } from '../../../../../activities/flow/sql/dialects.js';
import { extract } from './repository.js';

const PROJECT = 'name: shop\nvars:\n  extra: [plain, { name: n, alias: m, transform_sql: "trim(m)" }]';

const CASES = [
  ["select {{ dbt_utils.star(ref('t'), relation_alias='t', except=['a', 'b']) }}", 'select t.* exclude (a, b)'],
  [
    "{{ dbt_utils.union_relations([ref('t'), ref('u')], source_column_name=none) }}",
    'select * from ~.t union all by name select * from ~.u',
  ],
  ["{{ dbt_utils.union_relations([ref('t')], include=['a']) }}", "select '' as _dbt_source_relation, a from ~.t"],
  ["select {{ dbt_utils.generate_surrogate_key(['a', 'b']) }}", 'select computed_from(a, b)'],
  [
    "select {{ dbt.datediff('a', 'b', 'day') }}, {{ dateadd('day', 1, 'c') }}",
    'select computed_from(a, b), computed_from(1, c)',
  ],
  ["select {{ dbt_date.n_days_ago(7, date='a') }}", 'select computed_from(7, a)'],
  ["select {{ dbt.listagg('a', order_by_clause='order by b') }}", "select string_agg(a, ',' order by b)"],
  [
    "select {{ dbt_utils.pivot('a', ['1st Try'], quote_identifiers=false) }}",
    "select sum(case when a = '1st Try' then 1 else 0 end) as _1st_try",
  ],
  ["select a {{ fivetran_utils.fill_pass_through_columns('extra') }}", 'select a , plain , trim(m) as m'],
  ["{{ fivetran_utils.union_connections('all', 'app', 'orders') }}", 'select * from ~.orders'],
];

describe('a macro of a package that is not installed', () => {
  it.each(CASES)('renders %s', async (model, text) => {
    const { sql, find } = await extract({ 'dbt_project.yml': PROJECT, 'models/a.sql': model });
    expect([sql('a'), find('a').query?.unknowns]).toEqual([[text], []]);
  });

  it.each(Object.keys(DIALECTS) as DialectName[])('gives SQL that parses in %s', async (dialect) => {
    const types = ['string', 'int', 'bigint', 'float', 'numeric', 'boolean', 'timestamp'];
    const casts = `select ${types.map((type) => `{{ dbt.safe_cast('a', dbt.type_${type}()) }}`).join(', ')}`;
    const models = [...CASES.map(([model]) => model), casts].map((model, index) => [`models/m${index}.sql`, model]);
    const { definitions } = await extract({ 'dbt_project.yml': PROJECT, ...Object.fromEntries(models) }, { dialect });
    const texts = definitions.flatMap(({ query }) => query?.variants.map(({ text }) => text) ?? []);
    expect(texts).toHaveLength(models.length);
    expect(texts.filter((text) => !parse(text, dialect as Parameters<typeof parse>[1]).success)).toEqual([]);
  });

  it('is found under each of its names', async () => {
    const names = [SHAPES, FORMULAS].flatMap(Object.entries).flatMap(([home, macros]) =>
      Object.keys(macros).flatMap((signature) =>
        signature
          .split('(')[0]
          ?.split(' ')
          .map((name) => `${home}.${name}`),
      ),
    );
    const { sql } = await extract({
      'models/a.sql': `ok ${names.map((name) => `{{ '${name}' if not ${name} }}`).join('')}`,
    });
    expect(sql('a')).toEqual(['ok']);
  });

  it('places the keys of group_by at its number', async () => {
    const { find, sql, show } = await extract({ 'models/a.sql': '{{ dbt_utils.group_by(n=3) }}' });
    expect(sql('a')).toEqual(['group by 1,2,3']);
    expect(find('a').query?.variants[0]?.pieces.map(({ kind, place }) => [kind, show(place)])).toEqual([
      ['computed', '3'],
    ]);
  });

  it('copies staging columns from the list that names them', async () => {
    const { find, sql, show } = await extract({
      'macros/m.sql':
        '{% macro m() %}{{ return([{"name": "a", "datatype": dbt.type_int()}, {"name": "b", "alias": "c"}]) }}{% endmacro %}',
      'models/a.sql': "{{ fivetran_utils.fill_staging_columns(adapter.get_columns_in_relation(ref('t')), m()) }}",
    });
    const { query } = find('a');
    expect(sql('a')).toEqual(['a, b as c']);
    expect(show(query?.variants[0]?.pieces[0]?.element)).toBe('{"name": "a", "datatype": dbt.type_int()}');
    expect(query?.withColumns).toBeUndefined();
  });
});
