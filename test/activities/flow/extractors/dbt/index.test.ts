import { describe, expect, it } from 'vitest';
import { extract, spell, toFile } from './repository.js';

const SOURCES = `
sources:
  - name: app
    schema: "{{ var('app_schema', 'raw') }}"
    tables:
      - name: orders
        identifier: "{{ var('orders_table', 'Order Log') }}"
  - name: moving
    schema: "{{ 'live' if target.name == 'prod' else 'trial' }}"
    tables: [{ name: visits }]
`;

describe('projects', () => {
  it('follows each project’s own paths and ignores', async () => {
    const { definitions, paths } = await extract({
      'dbt_project.yml': 'name: shop\nmodel-paths: [sql]',
      '.dbtignore': 'old/\n*.tmp.sql\n!kept.tmp.sql',
      'sql/a.sql': 'select 1',
      'sql/old/b.sql': 'select 1',
      'sql/c.tmp.sql': 'select 1',
      'sql/kept.tmp.sql': 'select 1',
      'models/d.sql': 'select 1',
      'sql/inner/dbt_project.yml': 'name: inner\nmodel-paths: [models, ../../shared]',
      'sql/inner/models/e.sql': 'select 1',
      'shared/f.sql': 'select 1',
      'tests/g.sql': 'select 1',
      'tests/generic/h.sql': '{% test h(model) %}select 1{% endtest %}',
      'analyses/i.sql': 'select 1',
    });
    expect(definitions.map(({ id, kind }) => `${kind} ${id}`).sort()).toEqual([
      'model r:inner:model:e',
      'model r:inner:model:f',
      'model r:shop:model:a',
      'model r:shop:model:kept.tmp',
      'query r:shop:analysis:i',
      'test r:shop:test:g',
    ]);
    expect(paths).toEqual(expect.arrayContaining(['dbt_project.yml', 'sql/a.sql', 'tests/generic/h.sql']));
    expect(paths).not.toContain('models/d.sql');
  });

  it('uses an installed package’s macros, and not its models', async () => {
    const { sql, find } = await extract({
      'dbt_packages/acme/dbt_project.yml': 'name: acme',
      'dbt_packages/acme/models/rates.sql': 'select 1',
      'dbt_packages/acme/macros/m.sql': `{% ### not a tag ### %}
        {% macro cents(c) %}{{ adapter.dispatch('cents', 'acme')(c) }}{% endmacro %}
        {% macro default__cents(c) %}{{ c }} / 100{% endmacro %}
        {% macro postgres__cents(c) %}{{ c }} / 100.0{% endmacro %}`,
      'models/a.sql': "select {{ acme.cents('x') }} from {{ ref('rates') }}",
    });
    expect(sql('a')).toEqual(['select x / 100.0 from ~.rates']);
    expect(find('rates')).toMatchObject({ kind: 'source', table: { name: 'rates' } });
  });

  it('takes a package’s source for the seed that its installer points it at', async () => {
    const { find, inputs } = await extract({
      'dbt_project.yml': `name: shop\nvars:\n  shop:\n    visits: "{{ source('moving', 'visits') }}"`,
      'models/sources.yml': SOURCES,
      'models/a.sql': 'select 1',
      'trial/dbt_project.yml': `name: trial\nvars:\n  orders_table: some_orders\n  shop:\n    visits: "{{ ref('some_visits') }}"`,
      'trial/packages.yml': 'packages:\n  - local: ../',
      'trial/seeds/some_orders.csv': 'id\n1\n',
      'trial/seeds/some_visits.csv': 'id\n1\n',
      'trial/tests/t.sql': "select * from {{ ref('a') }}",
    });
    expect(find('app.orders').sameAs).toEqual(['r:trial:seed:some_orders']);
    expect(find('moving.visits').sameAs).toEqual(['r:trial:seed:some_visits']);
    expect(inputs('t')).toEqual(['r:shop:model:a']);
  });

  it.each([
    [{ 'profiles.yml': 'p:\n  target: b\n  outputs: { a: { type: duckdb }, b: { type: fabric } }' }, 'tsql', 'fabric'],
    [{ 'requirements.txt': 'dbt-core\ndbt-snowflake==1.9' }, 'snowflake', 'snowflake'],
    [{ 'models/b.sql': 'select safe_cast(a as int64)' }, 'bigquery', 'bigquery'],
    [{ 'models/b.sql': 'select 1 -- not an int64' }, 'postgresql', 'postgres'],
  ])('finds the warehouse from %j', async (files, dialect, adapter) => {
    const project = { 'dbt_project.yml': 'name: shop\nprofile: p', 'models/a.sql': '{{ target.type }}', ...files };
    const { find, sql } = await extract(project);
    expect([find('a').query?.dialect, sql('a')]).toEqual([dialect, [adapter]]);
  });

  it('reports files that do not parse, and leaves them to others', async () => {
    const { find, unknowns, paths } = await extract({
      'macros/m.sql': '{% macro m( %}{% endmacro %}',
      'models/a.sql': 'select {% if %}',
      'models/deep.sql': `{{ ${'('.repeat(20_000)}1${')'.repeat(20_000)} }}`,
    });
    expect(unknowns).toMatchObject([{ place: { path: 'macros/m.sql' } }]);
    expect(find('a').query).toMatchObject({ variants: [], unknowns: [{ place: { start: 13 } }] });
    expect(find('deep').query?.unknowns).toMatchObject([{ cause: 'the template is nested too deeply' }]);
    expect(paths).toEqual(['dbt_project.yml']);
  });
});

describe('relations', () => {
  it('gives a source the schema that every run agrees on', async () => {
    const { find, sql } = await extract({
      'models/sources.yml': SOURCES,
      'models/a.sql': "select 1 from{{ source('app', 'orders') }}",
    });
    expect(find('app.orders').table).toEqual({ schema: 'raw', name: 'Order Log' });
    expect(find('moving.visits').table).toEqual({ name: 'visits' });
    expect(sql('a')).toEqual(['select 1 from ~."Order Log"']);
  });

  it('tells apart two models with one alias', async () => {
    const { sql, inputs } = await extract({
      'dbt_project.yml': 'name: shop\nmodels:\n  shop:\n    eu:\n      +alias: sales',
      'models/eu/a.sql': 'select 1',
      'models/b.sql': "{{ config(alias='sal' ~ 'es') }} select 1",
      'models/c.sql': "{{ ref('a') }} {{ ref('b') }} {{ this }}",
    });
    expect(sql('c')).toEqual(['~.sales ~.sales ~.c']);
    expect(inputs('c')).toEqual(['r:shop:model:a', 'r:shop:model:b', 'r:shop:model:c']);
  });

  it('passes a macro’s check that it was given a relation', async () => {
    const { sql } = await extract({
      'models/a.sql': "{{ this is mapping and this.get('metadata', {}).get('type').endswith('Relation') }}",
    });
    expect(sql('a')).toEqual(['True']);
  });

  it('resolves versions', async () => {
    const { inputs } = await extract({
      'models/m.yml':
        'models:\n  - name: a\n    latest_version: 2\n    versions: [{ v: 1, defined_in: old }, { v: 2 }, { v: 3 }]',
      'models/old.sql': 'select 1',
      'models/a.sql': 'select 2',
      'models/a_v3.sql': 'select 3',
      'models/b.sql': "{{ ref('a') }} {{ ref('a', v=1) }} {{ ref('shop', 'a', version='3') }}",
    });
    expect(inputs('b')).toEqual(['r:shop:model:a.v2', 'r:shop:model:a.v1', 'r:shop:model:a.v3']);
  });

  it('gives the plain id to the enabled one of two namesakes', async () => {
    const { definitions } = await extract({
      'models/one/a.sql': "{{ config(enabled=target.type == 'snowflake') }} select 1",
      'models/two/a.sql': 'select 2',
    });
    expect(definitions.map(({ id }) => id)).toEqual(['r:shop:model:a@models/one/a.sql', 'r:shop:model:a']);
  });

  it('reads snapshots in blocks and in YAML', async () => {
    const { find, sql } = await extract({
      'snapshots/s.sql':
        "{% snapshot s %}{{ config(target_schema='past') }} select * from {{ ref('a') }}{% endsnapshot %}",
      'snapshots/t.yml': `snapshots:
        - name: t
          relation: ref('a')
          config: { hard_deletes: new_record, snapshot_meta_column_names: { dbt_valid_to: ended } }`,
    });
    expect([sql('s'), sql('t')]).toEqual([['select * from ~.a'], ['select * from ~.a']]);
    expect(find('s').table).toEqual({ schema: 'past', name: 's' });
    expect(find('t').appends).toEqual(['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'ended', 'dbt_is_deleted']);
  });

  it('knows only what a Python model depends on', async () => {
    const { find } = await extract({
      'models/sources.yml': SOURCES,
      'models/a.sql': 'select 1',
      'models/p.py': `def model(dbt, session):\n  return dbt.ref("a").join(dbt.source('app', 'orders'))`,
    });
    expect(find('p')).toMatchObject({
      dependsOn: ['r:shop:model:a', 'r:shop:source:app.orders'],
      query: { variants: [], unknowns: [{ cause: 'the model is written in Python' }] },
    });
  });
});

describe('a model', () => {
  it('has a full build first, and no variant that raises an error', async () => {
    const { sql } = await extract({
      'models/a.sql': `{% if target.name == 'old' %}{{ exceptions.raise_compiler_error('no') }}{% endif %}
        select a from {{ env_var('DB') }}.s.t {% if is_incremental() %}where a > 0{% endif %}`,
    });
    expect(sql('a')).toEqual(['select a from run_value.s.t', 'select a from run_value.s.t where a > 0']);
  });

  it('leads back to the variable that lists its columns, which no other model can change', async () => {
    const { find, sql, show } = await extract({
      'dbt_project.yml': `name: shop\nvars:\n  from: "{{ ref('a') }}"\n  kept: [z]\n  shop:\n    kept:\n      - name: "x"\n        pii: no\n`,
      'models/a.sql': "{% do var('kept').append({'name': 'y'}) %}select 1{% if var('more', false) %}, m{% endif %}",
      'models/b.sql': "select {{ var('kept') | join(', ', attribute='name') }} from {{ var('from') }}",
    });
    const piece = find('b').query?.variants[0]?.pieces.find(({ kind }) => kind === 'literal');
    expect(sql('b')).toEqual(['select x from ~.a']);
    expect([show(piece?.place), show(piece?.element)]).toEqual(['x', 'name: "x"\n        pii: no']);
    expect(find('a').query?.switchedOff?.map(show)).toEqual([', m']);
  });

  it('is rendered again with the columns that it asks for', async () => {
    const { find } = await extract({
      'models/a.sql': 'select 1',
      'models/b.sql':
        "select {{ adapter.get_columns_in_relation(ref('a')) | map(attribute='name') | reject('eq', 'y') | join(', ') }}",
    });
    const { query } = find('b');
    expect(spell(query)).toEqual(['select __other_columns__']);
    expect(spell(query?.withColumns?.(() => ['x', 'y', 'z']))).toEqual(['select x, z']);
    expect(spell(query?.withColumns?.(() => ['w']))).toEqual(['select w']);
  });

  it('shows the query that it runs while it is compiled', async () => {
    const { find, sql } = await extract({
      'models/a.sql': `{% set day = run_query('select max(day) from ' ~ ref('b')).columns[0][0] %} select '{{ day }}' as d`,
    });
    expect(find('a').query?.unknowns).toEqual([]);
    expect(sql('a (while compiling)')).toEqual(['select 1 as found where 1 in (select max(day) from ~.b )']);
  });

  it('may use regular expressions, but not for ever', async () => {
    const { find, sql } = await extract({
      'models/a.sql':
        "{{ modules.re.sub('^(.)_', '\\\\1', 'a_b') }} {{ modules.re.match('B', 'bc', modules.re.I).group(0) }}",
      'models/b.sql': "{{ modules.re.match('(a+)+$', 'a' * 60 ~ '!') }}",
    });
    expect(sql('a')).toEqual(['ab b']);
    expect(find('b').query?.unknowns).toMatchObject([{ cause: expect.stringContaining('too') }]);
  });

  it('keeps its own rendering beside dbt’s', async () => {
    const text = 'select x from "db"."main"."a"';
    const { find, sql } = await extract(
      { 'models/a.sql': 'select 1', 'models/b.sql': "select y from {{ ref('a') }}" },
      { compiled: [toFile('target/compiled/shop/models/b.sql', text)] },
    );
    expect(sql('b')).toEqual(['select y from ~.a']);
    expect(find('b').query).toMatchObject({
      compiled: { text, pieces: [{ kind: 'computed', place: { path: 'models/b.sql' } }] },
      relations: { 'main.a': 'r:shop:model:a' },
    });
  });
});

describe('after a commit', () => {
  const files = {
    'macros/m.sql': '{% macro m() %}x{% endmacro %}',
    'models/a.sql': 'select {{ m() }}',
    'models/b.sql': "select {{ later() }} from {{ ref('a') }}",
    'models/c.sql': "select {{ var('v', 1) }}",
  };

  it.each([
    [{ 'macros/m.sql': '{% macro m() %}y{% endmacro %}' }, ['a']],
    [{ 'macros/n.sql': '{% macro later() %}y{% endmacro %}' }, ['b']],
    [{ 'models/a.sql': 'select 2' }, ['a']],
    [{ 'models/a.yml': 'models: [{ name: a, config: { alias: z } }]' }, ['b']],
    [{ 'dbt_project.yml': 'name: shop\nvars: { v: 2 }' }, ['a', 'b', 'c']],
  ])('renders again only what %j touches', async (change, touched) => {
    const [before, after] = [await extract(files), await extract({ ...files, ...change })];
    const isNew = (name: string) => before.find(name).query?.variants !== after.find(name).query?.variants;
    expect(['a', 'b', 'c'].filter(isNew)).toEqual(touched);
  });
});
