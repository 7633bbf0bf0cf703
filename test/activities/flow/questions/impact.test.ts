import { describe, expect, test } from 'vitest';
import { toImpact, writeImpactReport } from '../../../../activities/columns/impact-report.js';
import { findNamed, locate } from '../../../../activities/flow/questions/entity.js';
import { findUses } from '../../../../activities/flow/questions/impact.js';
import { flowOf } from '../../../support/flow.js';

async function impactOf(files, { entity = 'loans', field = 'branch', dialect = undefined } = {}) {
  const flow = await flowOf(files, dialect);
  return toImpact(flow, findUses(flow, locate(flow, findNamed(flow, entity), field, false).columns));
}

/** Each use in a query, as `relation.column edge`, with `!` where it breaks. */
const usesOf = async (files, asked) =>
  (await impactOf(files, asked))
    .filter(({ edge }) => edge !== 'describes')
    .map(({ relation, column, edge, breaks }) => `${relation}.${column} ${edge}${breaks ? '!' : ''}`)
    .sort();

const LOANS = 'create table loans (loan_id int, branch varchar(9), days int);\n';
const DBT = {
  'dbt_project.yml': 'name: library\n',
  'models/stg_loans.sql': 'select loan_id, branch, days from raw.loans',
};

describe('what a query does with a column', () => {
  test.each([
    ['a copy under another name', 'select branch as site from loans', ['v.site copies!']],
    ['a cast', 'select cast(branch as text) as site from loans', ['v.site copies!']],
    ['a computed column', "select branch || '-' as label from loans", ['v.label computes!']],
    ['a filter', "select loan_id from loans where branch = 'x'", ['v.branch logic!']],
    ['a window', 'select rank() over (partition by branch order by days) as r from loans', ['v.r logic!']],
    ['a star', 'select * from loans', ['v.branch copies']],
    ['a star that leaves it out', 'select * exclude (branch) from loans', ['v.branch logic!']],
    ['a star that renames it', 'select * rename (branch as site) from loans', ['v.site copies!']],
    ['a star that replaces it', 'select * replace (upper(branch) as branch) from loans', ['v.branch computes!']],
    ['a star that a later select narrows', 'with a as (select * from loans) select days from a', []],
    [
      'an inner select that names it',
      'with a as (select days, branch from loans) select days from a',
      ['v.branch logic!'],
    ],
    ["a CTE's column list", 'with a (x, y) as (select days, branch from loans) select y from a', ['v.y copies!']],
    ["an alias's column list", 'select b from loans as l (a, b, c)', ['v.b copies!']],
    ['a later arm of a union', 'select name from other union all select branch from loans', ['v.name copies!']],
    ['a union by name', 'select 1 as n union all by name select branch from loans', ['v.branch copies!']],
    ['a join with USING', 'select days from loans join sites using (branch)', ['v.branch logic!']],
    ['a namesake in a joined table', 'select s.branch from loans l join sites s on s.id = l.loan_id', []],
    [
      'a correlated subquery',
      'select (select max(n) from sites s where s.code = l.branch) as n from loans l',
      ['v.branch logic!'],
    ],
    ["a lambda's parameter of its name", 'select list_transform([1], branch -> branch + days) as n from loans', []],
    ['an alias of its name', 'select days as n from (select days, days as branch from loans) x where branch > 1', []],
    ['a CTE that hides the table', "with loans as (select 'x' as branch) select branch from loans", []],
    [
      'a recursive CTE',
      'with recursive r as (select branch as b from loans union all select b from r) select b from r',
      ['v.b copies!'],
    ],
    ['a comment and a string', "select days -- branch\n, 'branch' as word from loans", []],
  ])('%s', async (_, query, uses) => {
    expect(await usesOf({ 'a.sql': `${LOANS}create view v as ${query};` }, { dialect: 'duckdb' })).toEqual(uses);
  });

  test.each([
    ["select columns('^br') from loans"],
    ["select days from loans where columns('^br') is not null"],
    ["select coalesce(*columns('^br')) as site from loans"],
    ["with a as (select COLUMNS(c -> c like 'br%') from loans) select count(1) as n from a"],
    ['select #2 as site from loans'],
  ])('is unknown where columns are picked with no name: %s', async (query) => {
    const inDbt = { ...DBT, 'models/v.sql': query.replace('loans', "{{ ref('stg_loans') }}") };
    const inView = { 'a.sql': `${LOANS}create view v as ${query};` };
    expect(await usesOf(inView, { dialect: 'duckdb' })).toEqual(['v.branch unknown']);
    expect(await usesOf(inDbt, { entity: 'stg_loans', dialect: 'duckdb' })).toEqual(['v.branch unknown']);
  });

  test.each([
    [
      'postgresql',
      'create materialized view v as select distinct on (days) "branch"::text as site from public.loans',
      'copies',
    ],
    [
      'snowflake',
      'create or replace secure view v as select f.value::string as site from loans, lateral flatten(input => branch) f',
      'computes',
    ],
    [
      'bigquery',
      'create view v as select part as site from `acme.library.loans` l, unnest(split(l.branch)) as part',
      'computes',
    ],
    [
      'spark',
      'create table v using delta as select site from loans lateral view explode(split(`branch`, ",")) t as site',
      'computes',
    ],
    ['trino', 'create view v as select site from loans cross join unnest(split(branch, 0x2c)) as t (site)', 'computes'],
    [
      'clickhouse',
      "create view v as select site from loans array join splitByChar(',', branch) as site prewhere days > 1",
      'computes',
    ],
    ['duckdb', 'create view v as select branch as site, count(*) from loans group by all', 'copies'],
    ['tsql', 'GO\ncreate view v as select top 5 site = l.[branch] from [dbo].[loans] l with (nolock)\nGO', 'copies'],
  ])('is seen in %s', async (dialect, statement, edge) => {
    expect(await usesOf({ 'a.sql': LOANS + statement }, { dialect })).toContain(`v.site ${edge}!`);
  });

  test.each([
    ['an insert with a column list', 'insert into log (site, n) select branch, days from loans', 'log.site copies!'],
    ['an insert by position', 'insert into log select days, branch from loans', 'log.site copies!'],
    [
      'a merge',
      'merge into log using loans l on log.n = l.days when matched then update set site = l.branch',
      'log.site copies!',
    ],
    ['an update', 'update log set site = lower(l.branch) from loans l where l.days = log.n', 'log.site computes!'],
    ['a delete', "delete from loans where branch = 'x'", 'loans.branch logic!'],
    [
      'a function body',
      'create function f() returns void as $$ begin insert into log (site) select branch from loans; end $$ language plpgsql',
      'log.site copies!',
    ],
  ])('is seen in %s', async (_, statement, use) => {
    expect(await usesOf({ 'a.sql': `${LOANS}create table log (n int, site text);`, 'b.sql': statement })).toContain(
      use,
    );
  });

  test('is seen on both sides of a branch in a scheduler’s template', async () => {
    const query =
      'select loan_id from {{ params.schema }}.loans {% if params.full %}where days > 0{% else %}where branch = 1{% endif %}';
    expect(await usesOf({ 'a.sql': LOANS, 'due.sql': query })).toEqual(['due.branch logic!']);
  });

  test("is seen in a program's string and in a notebook's cell", async () => {
    const files = {
      'a.sql': LOANS,
      'job.py': 'rows = db.execute(f"select days from loans where branch = {wanted}")\n',
      'book.py':
        '# Databricks notebook source\n# MAGIC %sql\n# MAGIC create table v as\n# MAGIC select branch from loans\n',
    };
    expect((await impactOf(files)).map(({ path, line }) => `${path}:${line}`).sort()).toEqual([
      'a.sql:1',
      'book.py:4',
      'job.py:1',
    ]);
  });
});

describe('an impact', () => {
  test('follows a computed column and stars to the end, and marks only what names the column or a copy', async () => {
    const files = {
      ...DBT,
      'models/a.sql': "select upper(branch) as site, days from {{ ref('stg_loans') }}",
      'models/b.sql': "select * from {{ ref('a') }}",
      'models/c.sql': "select count(*) as n from {{ ref('b') }} where site = 'X'",
      'models/d.sql': "select n from {{ ref('c') }}",
    };
    expect(await usesOf(files, { entity: 'stg_loans' })).toEqual(['a.site computes!', 'b.site copies', 'c.site logic']);
  });

  test('passes through a table whose columns nobody lists', async () => {
    const files = {
      ...DBT,
      'models/stg_loans.sql': 'select * from raw.loans',
      'models/a.sql': "select branch from {{ ref('stg_loans') }}",
      'models/b.sql': "select * from {{ ref('stg_loans') }}",
    };
    expect(await usesOf(files)).toEqual(['a.branch copies!', 'b.branch copies', 'stg_loans.branch copies']);
  });

  test('reaches tests, metrics and exposures', async () => {
    const yaml = `models:
  - name: stg_loans
    columns: [{ name: branch, data_tests: [not_null] }]
semantic_models:
  - name: lending
    model: ref('stg_loans')
    measures: [{ name: sites, agg: count_distinct, expr: branch }]
metrics:
  - { name: open_sites, type: simple, type_params: { measure: sites } }
exposures:
  - { name: weekly, type: dashboard, depends_on: ["metric('open_sites')"] }
`;
    const impact = await impactOf({ ...DBT, 'models/all.yml': yaml }, { entity: 'stg_loans' });
    expect([...new Set(impact.map(({ relation }) => relation))]).toEqual([
      'stg_loans',
      'lending',
      'open_sites',
      'weekly',
    ]);
    expect(impact.find(({ edge }) => edge === 'tests')).toMatchObject({ line: 3, breaks: true });
  });

  test('says what it could not see, unless the text cannot touch the column', async () => {
    const files = {
      ...DBT,
      'models/a.sql': "{{ acme.roll_up(ref('stg_loans')) }}",
      'one.sql': 'select branch ))) from stg_loans',
      'two.sql': 'select days ))) from stg_loans',
    };
    const unknown = (await impactOf(files, { entity: 'stg_loans' })).filter(({ edge }) => edge === 'unknown');
    expect(unknown.map(({ path, cause }) => [path, cause])).toEqual([
      ['models/a.sql', expect.stringContaining('acme.roll_up')],
      ['one.sql', expect.stringContaining('does not parse')],
    ]);
  });

  test('is drawn as a tree with what breaks first, and as a graph in which a name is only text', async () => {
    const files = {
      'a.sql': `${LOANS}create view a as select * from loans;\ncreate view b as select branch as "x""]-->y" from loans;`,
    };
    const report = writeImpactReport(['loans.branch'], await impactOf(files));
    expect(report).toContain(
      'loans.branch\n├─ b.x"]-->y  (copied, BREAKS)  r/a.sql:3\n├─ a.branch  (copied)  r/a.sql:2\n',
    );
    expect(report).toContain('n2["b.x#34;#93;#45;#45;#62;y"]');
  });
});

describe('nothing is cut in silence', () => {
  const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, index) => make(index)));

  test('a chain of 3,000 models is followed to its end', async () => {
    const chain = many(3000, (index) => [`m${index}.sql`, `select * from ${index ? `m${index - 1}` : 'raw.loans'}`]);
    expect(await usesOf({ ...chain, 'last.sql': 'select branch from m2999' })).toContain('last.branch copies!');
  });

  test('300 other tables with a column of that name hide no reader, and are not listed', async () => {
    const others = many(300, (index) => [`o${index}.sql`, `select branch from other${index}`]);
    expect(await usesOf({ ...others, 'a.sql': LOANS, 'z.sql': 'select branch from loans' })).toEqual([
      'z.branch copies!',
    ]);
  });

  test('a view after 20,000 inserts on one line is found', async () => {
    const rows = Array.from(
      { length: 20_000 },
      (_, index) => `insert into loans (loan_id, branch) values (${index}, 'b');`,
    );
    expect(await usesOf({ 'a.sql': `${LOANS}${rows.join('')}create view v as select branch from loans;` })).toContain(
      'v.branch copies!',
    );
  });

  test.each([
    [
      'a query nested 500 deep',
      `${'select * from ('.repeat(500)}select branch from {{ ref('stg_loans') }}${') x'.repeat(500)}`,
    ],
    [
      'a template that never ends',
      "{% set l = [1] %}{% for i in l %}{% do l.append(i) %}{% endfor %}{% macro m() %}{{ m() }}{% endmacro %}select {{ m() }} from {{ ref('stg_loans') }}",
    ],
  ])('%s is unknown', async (_, text) => {
    expect(await usesOf({ ...DBT, 'models/a.sql': text }, { entity: 'stg_loans' })).toEqual(['a.branch unknown']);
  });

  test('models that read each other come to an end', async () => {
    const files = { 'a.sql': 'select l.branch, b.n from raw.loans l, b', 'b.sql': 'select branch as n from a' };
    expect(await usesOf(files)).toContain('a.branch copies!');
  });
});
