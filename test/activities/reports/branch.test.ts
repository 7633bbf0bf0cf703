import { describe, expect, test } from 'vitest';
import { compareBranch } from '../../../activities/reports/branch/compare.js';
import { formatRow, listSections, writeComment } from '../../../activities/reports/branch/wording.js';
import { commit, headTree, makeRepo } from '../../support/repos.js';

/** Each repository is its files, and what the branch writes. */
function compareRepos(repos) {
  return compareBranch(
    Object.entries(repos).map(([name, [files, edits]]) => {
      const dir = makeRepo(files);
      const before = { tree: headTree(dir, name) };
      if (edits) commit(dir, edits);
      return { before, after: { tree: headTree(dir, name) } };
    }),
  );
}

const compare = (files, edits) => compareRepos({ dw: [files, edits] });

/** The outcome, and the rows of each section. */
const read = (comparison) => ({
  outcome: comparison.outcome,
  ...Object.fromEntries(listSections(comparison).map(({ title, rows }) => [title, rows.map(formatRow)])),
});

const review = async (files, edits) => read(await compare(files, edits));

const STG = 'models/stg_loans.sql';
const staging = (...items) => ({ [STG]: `select\n  ${items.join(',\n  ')}\nfrom raw.loans\n` });
const LONG = 'models/long_loans.sql';
const SMALL = { 'dbt_project.yml': 'name: library\n', ...staging('loan_id', 'branch', 'days') };
const LIBRARY = {
  ...SMALL,
  [LONG]: "select\n  loan_id,\n  branch as home\nfrom {{ ref('stg_loans') }}\nwhere days > 9\n",
  'models/busy.sql': "select count(*) as n\nfrom {{ ref('long_loans') }}\nwhere home = 'x'\n",
};
const DROP = staging('loan_id', 'days');

describe('what breaks', () => {
  test('a removed column breaks its reader, and touches what lies beyond', async () => {
    const yaml = 'models:\n  - name: stg_loans\n    columns:\n      - name: branch\n';
    expect(await review({ ...LIBRARY, 'models/s.yml': yaml }, DROP)).toEqual({
      outcome: 'breaks',
      Breaks: ['dw/models/long_loans.sql:3  long_loans reads stg_loans.branch, which the branch removes.'],
      Changes: ['dw/models/stg_loans.sql:3  stg_loans.branch is removed.'],
      'Also touched': [
        'dw/models/busy.sql:3  busy: long_loans.home (used in logic)',
        'dw/models/s.yml:4  stg_loans: stg_loans.branch (described)',
      ],
    });
  });

  test('a renaming that its readers follow breaks and touches nothing', async () => {
    const edits = { ...staging('loan_id', 'branch as site', 'days'), [LONG]: LIBRARY[LONG].replace('branch', 'site') };
    expect(await review(LIBRARY, edits)).toEqual({
      outcome: 'passed',
      Changes: ['dw/models/stg_loans.sql:3  stg_loans.branch is renamed to site.'],
    });
  });

  test('a renaming passes through * and into another repository', async () => {
    const dw = { ...SMALL, 'models/loans.sql': "select * from {{ ref('stg_loans') }}\n" };
    const bi = { 'report.sql': 'select\n  branch\nfrom loans\n', 'job.py': 'rows = run("select branch from loans")\n' };
    expect(read(await compareRepos({ dw: [dw, staging('loan_id', 'branch as site', 'days')], bi: [bi] }))).toEqual({
      outcome: 'breaks',
      Breaks: expect.toSatisfy((rows) =>
        [/^bi\/job.py:1 /, /^bi\/report.sql:2 .* loans.branch, which the branch renames to site/].every((row) =>
          rows.some((each) => row.test(each)),
        ),
      ),
      Changes: [
        'dw/models/stg_loans.sql:3  stg_loans.branch is renamed to site.',
        'dw/models/loans.sql:1  loans.branch is renamed to site, by a change upstream.',
      ],
    });
  });

  const ON_BRANCH =
    'models:\n  - name: stg_loans\n    columns:\n      - name: branch\n        data_tests: [not_null]\n';
  const SITES = { 'models/sites.sql': 'select branch, city from raw.sites\n' };
  test.each([
    ['a test', { 'models/a.yml': ON_BRANCH }, 'a.yml'],
    [
      'USING',
      { ...SITES, 'models/a.sql': "select city from {{ ref('stg_loans') }} join {{ ref('sites') }} using (branch)" },
    ],
    ['a union by *', { 'models/a.sql': "select * from {{ ref('stg_loans') }} union all select 1, 'x', 2" }],
    [
      'a name that a source of unknown columns would otherwise seem to give',
      { 'models/a.sql': "select branch from {{ ref('stg_loans') }} l join raw.fines f on f.loan_id = l.loan_id" },
    ],
  ])('a removed column breaks %s', async (_, files, name = 'a.sql') => {
    expect((await compare({ ...SMALL, ...files }, DROP)).breaks.map(({ path }) => path)).toEqual([`models/${name}`]);
  });

  const unionOfStars = (union) => ({
    ...SMALL,
    'models/old.sql': 'select loan_id, branch, days from raw.old_loans',
    'models/a.sql': `select * from {{ ref('stg_loans') }} ${union} select * from {{ ref('old') }}`,
  });
  test.each([
    [
      'union all',
      staging('loan_id', 'days', 'branch'),
      ['a.branch now takes old.days in place of old.branch.', 'a.days now takes old.branch in place of old.days.'],
    ],
    ['union all by name', DROP, ['a.branch no longer takes stg_loans.branch, and has nulls in its place.']],
    [
      'union all by name',
      staging('loan_id', 'branch as site', 'days'),
      ['a.branch no longer takes stg_loans.branch, and has nulls in its place.'],
    ],
    ['union all by name', staging('loan_id', 'days', 'branch', 'shelf'), []],
    ['union all', staging('loan_id', 'branch as site', 'days'), []],
  ])('%s of * breaks if it still builds, but with other values (%#)', async (union, edits, messages) => {
    expect((await compare(unionOfStars(union), edits)).breaks.map(({ message }) => message)).toEqual(messages);
  });

  test('a new order breaks a union of * and a list, though both read the same model', async () => {
    const union =
      "select * from {{ ref('stg_loans') }} union all select loan_id, branch, days from {{ ref('stg_loans') }}";
    const { breaks } = await compare({ ...SMALL, 'models/a.sql': union }, staging('loan_id', 'days', 'branch'));
    expect(breaks.map(({ message }) => message)).toContain('a.days now takes stg_loans.branch too.');
  });

  test('a new column breaks a reader in which its name becomes ambiguous', async () => {
    const join = "select city from {{ ref('stg_loans') }} l join {{ ref('sites') }} s on s.branch = l.branch";
    const { Breaks } = await review({ ...SMALL, ...SITES, 'models/a.sql': join }, staging('branch', 'city'));
    expect(Breaks).toEqual(['dw/models/a.sql:1  In a, city is ambiguous.']);
  });

  test('a quoted name is a column, though it starts as a parameter does', async () => {
    const files = {
      'hits.sql': 'select id, "@timestamp" from raw.h',
      'a.sql': 'select "@timestamp", @since from hits',
    };
    expect((await compare(files, { 'hits.sql': 'select id from raw.h' })).breaks).toMatchObject([{ path: 'a.sql' }]);
  });

  test('what was broken on the base is not laid to the branch', async () => {
    const files = { ...SMALL, 'models/a.sql': "select nosuch from {{ ref('stg_loans') }}" };
    expect((await compare(files, DROP)).outcome).toBe('passed');
  });

  test('a removed model breaks its readers, unless they move', async () => {
    expect(await review(LIBRARY, { [STG]: null })).toMatchObject({
      Breaks: ['dw/models/long_loans.sql:4  long_loans reads stg_loans, which the branch removes or renames.'],
      Changes: expect.arrayContaining(['dw/models/stg_loans.sql:1  stg_loans is removed.']),
    });
    const moved = {
      [STG]: null,
      'models/s.yml': 'sources:\n  - name: raw\n    tables:\n      - name: stg_loans\n',
      [LONG]: LIBRARY[LONG].replace("ref('stg_loans')", "source('raw', 'stg_loans')"),
    };
    expect((await compare(LIBRARY, moved)).outcome).toBe('passed');
  });

  test('a renamed model still reads the outside table that had its name', async () => {
    const sql = 'select branch from raw.sites';
    const moved = { 'models/sites.sql': null, 'models/places.sql': sql };
    expect((await compare({ ...SMALL, 'models/sites.sql': sql }, moved)).breaks).toEqual([]);
  });

  test.each([
    ['removed', null],
    ['given another alias', `{{ config(alias='loans_v2') }}\n${SMALL[STG]}`],
  ])("a model that is %s breaks another project's source", async (_, text) => {
    const bi = {
      'dbt_project.yml': 'name: bi\n',
      'models/s.yml': 'sources:\n  - name: dw\n    tables:\n      - name: stg_loans\n',
      'models/a.sql': "select days from {{ source('dw', 'stg_loans') }}",
    };
    const { breaks } = await compareRepos({ dw: [SMALL, { [STG]: text }], bi: [bi] });
    expect(breaks).toMatchObject([{ repo: 'bi', path: 'models/a.sql' }]);
  });

  test('a migration that drops a column breaks a view, and a reused number is a break too', async () => {
    const files = {
      'migrations/V1__loans.sql': 'create table loans (id int, branch text);\n',
      'views/sites.sql': 'create view sites as select branch from loans;\n',
      'fine.proto': 'syntax = "proto3";\nmessage Fine {\n  int32 id = 1;\n}\n',
    };
    const { breaks } = await compare(files, {
      'migrations/V2__drop.sql': 'alter table loans drop column branch;\n',
      'fine.proto': files['fine.proto'].replace('}', '  int32 cents = 1;\n}'),
    });
    expect(breaks.map(({ path }) => path)).toEqual(['fine.proto', 'views/sites.sql']);
  });

  const reader = (config) => ({ 'models/a.sql': `${config}\nselect branch from {{ ref('stg_loans') }}` });
  const setting = (value) => ({ ...reader(''), 'dbt_project.yml': `name: library\nmodels:\n  +enabled: ${value}\n` });
  test.each([
    ['by a variable', reader("{{ config(enabled=var('audit', false)) }}"), 'passed'],
    ["in the project's file", setting('false'), 'passed'],
    ['on some targets', reader("{{ config(enabled=target.name == 'prod') }}"), 'breaks'],
    ['in one branch', reader("{% if target.name != 'prod' %}{{ config(enabled=false) }}{% endif %}"), 'breaks'],
    ["on some targets, in the project's file", setting(`"{{ target.name == 'prod' }}"`), 'breaks'],
  ])('a reader that is disabled %s', async (_, files, outcome) => {
    const comparison = await compare({ ...SMALL, ...files }, DROP);
    expect(comparison).toMatchObject({ outcome, [outcome === 'passed' ? 'warnings' : 'breaks']: [{ line: 2 }] });
  });

  test('a macro that fills in nulls for absent columns is warned of, and other uses still break', async () => {
    const fill = `{{ fivetran_utils.fill_staging_columns(adapter.get_columns_in_relation(ref('stg_loans')),
      [{'name': 'loan_id'}, {'name': 'branch', 'quote': true}, {'name': 'days', 'alias': 'length'}]) }}`;
    const files = { ...SMALL, 'models/a.sql': `select ${fill}\nfrom {{ ref('stg_loans') }} where loan_id > 0` };
    expect(await review(files, staging('loan_id'))).toMatchObject({
      outcome: 'passed',
      Warnings: [
        expect.stringContaining('null in place of stg_loans.branch'),
        expect.stringContaining('stg_loans.days'),
      ],
    });
    expect((await compare(files, staging('branch', 'days'))).breaks).toMatchObject([{ line: 3 }]);
  });
});

describe('a subquery whose table loses a column that the query around it has', () => {
  const incremental = (items, filter = 'max(days)') => ({
    'models/a.sql': `select ${items} from {{ ref('stg_loans') }}
      {% if is_incremental() %} where days > (select ${filter} from {{ this }}) {% endif %}`,
  });

  test.each([
    ['removed', incremental('loan_id'), 'a reads a.days, which the branch removes.'],
    ['renamed', incremental('loan_id, days as length'), 'a reads a.days, which the branch renames to length.'],
  ])("breaks an incremental model's own filter: %s", async (_, edits, message) => {
    const { breaks } = await compare({ ...SMALL, ...incremental('loan_id, days') }, edits);
    expect(breaks).toMatchObject([{ path: 'models/a.sql', line: 2, message: expect.stringContaining(message) }]);
  });

  test('breaks it once where the outer columns are not known', async () => {
    const files = { ...SMALL, ...staging('*'), ...incremental('loan_id, days') };
    expect(await compare(files, incremental('loan_id'))).toMatchObject({ breaks: [{ line: 2 }], unseen: [] });
  });

  test('breaks nothing if the filter follows', async () => {
    const edits = incremental('loan_id, days as length', 'max(length)');
    expect((await compare({ ...SMALL, ...incremental('loan_id, days') }, edits)).outcome).toBe('passed');
  });

  test.each([
    ["branch in (select branch from {{ ref('stg_loans') }})", 'breaks'],
    ['branch in (select branch from l)', 'breaks'],
    ["exists (select 1 from {{ ref('stg_loans') }} where days = size)", 'passed'],
  ])('in another model: %s', async (condition, outcome) => {
    const files = {
      ...SMALL,
      'models/sites.sql': 'select branch, size from raw.sites',
      'models/a.sql': `with l as (select * from {{ ref('stg_loans') }})
        select size from {{ ref('sites') }} where ${condition}`,
    };
    expect((await compare(files, DROP)).outcome).toBe(outcome);
  });
});

describe('a reference whose target the branch removes', () => {
  const REF = `"ref('sites')"`;
  const SITES = {
    ...SMALL,
    'models/sites.sql': 'select branch from raw.buildings',
    'models/raw.yml': 'sources: [{name: raw, tables: [{name: fines}]}]',
  };
  const MOVE = { 'models/sites.sql': null, 'models/places.sql': SITES['models/sites.sql'], 'models/raw.yml': null };
  const onBranch = (setting) => `models: [{name: stg_loans, columns: [{name: branch, ${setting}}]}]`;
  const exposure = (call) => `exposures: [{name: board, depends_on: [${call}]}]`;

  test.each([
    ['an exposure', exposure(REF), 'sites'],
    ["an exposure's source", exposure(`"source('raw', 'fines')"`), 'raw.fines'],
    ['a semantic model', `semantic_models: [{name: s, model: ${REF}, entities: [{name: branch}]}]`, 'sites'],
    ['a constraint', onBranch(`constraints: [{type: foreign_key, to: ${REF}, to_columns: [branch]}]`), 'sites'],
    ["a unit test's input", `unit_tests: [{name: u, model: stg_loans, given: [{input: ${REF}, rows: []}]}]`, 'sites'],
    ["a unit test's model", 'unit_tests: [{name: u, model: sites, expect: {rows: []}}]', 'sites'],
  ])('breaks %s', async (_, yaml, name) => {
    expect(await compare({ ...SITES, 'models/a.yml': yaml }, MOVE)).toMatchObject({
      breaks: [{ path: 'models/a.yml', message: `This refers to ${name}, which the branch removes or renames.` }],
      unseen: [],
    });
  });

  test.each([
    ['models/a.yml', onBranch(`data_tests: [{relationships: {to: ${REF}, field: branch}}]`)],
    ['tests/a.sql', "select branch from {{ ref('sites') }}"],
  ])('only switches off the data test in %s', async (path, text) => {
    expect(await compare({ ...SITES, [path]: text }, MOVE)).toMatchObject({
      outcome: 'passed',
      warnings: [{ path, message: expect.stringContaining('dbt only warns, and no longer runs the test.') }],
    });
  });

  const layer = (measure) => ({
    'models/layer.yml': `semantic_models:
      - {name: s, model: "ref('stg_loans')", measures: [{name: ${measure}, agg: sum, expr: days}]}`,
  });
  const metric = (name, input = 'lent') => ({
    'models/metric.yml': `metrics: [{name: ${name}, type_params: {measure: ${input}}}]`,
  });
  const LAYER = { ...SMALL, ...layer('lent'), ...metric('lent') };

  test('breaks a metric, where it is a measure', async () => {
    expect(await review(LAYER, layer('length'))).toEqual({
      outcome: 'breaks',
      Breaks: ['dw/models/metric.yml:1  This refers to the measure lent, which the branch removes or renames.'],
    });
  });

  test.each([
    'metrics: [{name: half, type: ratio, type_params: {numerator: lent, denominator: lent}}]',
    'saved_queries: [{name: weekly, query_params: {metrics: [lent]}}]',
    exposure(`"metric('lent')"`),
  ])('breaks what uses a metric, though a measure has its name: %s', async (yaml) => {
    expect((await review({ ...LAYER, 'models/a.yml': yaml }, metric('length'))).Breaks).toEqual([
      'dw/models/a.yml:1  This refers to the metric lent, which the branch removes or renames.',
    ]);
  });

  test.each([
    ['the base lacked it too', metric('lent', 'other')],
    [
      'it may stand in a form that is not read',
      { 'models/layer.yml': 'models: [{name: stg_loans, metrics: [{name: lent}]}]' },
    ],
  ])('is in doubt where %s', async (_, edits) => {
    expect((await compare(LAYER, edits)).outcome).toBe('unknown');
  });
});

describe('what changes', () => {
  test('a column that is added, retyped or computed anew, and a filter', async () => {
    const files = { ...LIBRARY, ...staging('cast(loan_id as int) as loan_id', 'branch', 'days') };
    const edited = staging('cast(loan_id as bigint) as loan_id', 'upper(branch) as branch', 'days', 'fee');
    expect(await review(files, edited)).toMatchObject({
      outcome: 'passed',
      Changes: [
        'dw/models/stg_loans.sql:2  stg_loans.loan_id is retyped from int to bigint.',
        'dw/models/stg_loans.sql:3  stg_loans.branch is computed in a new way.',
        'dw/models/stg_loans.sql:5  stg_loans.fee is added.',
      ],
      'Also touched': [expect.stringContaining('long_loans.sql:2'), expect.stringContaining('busy.sql:3')],
      'Not compared': ['The flow does not check that readers can take a new type.'],
    });
    expect(await review(LIBRARY, { [LONG]: LIBRARY[LONG].replace('> 9', '> 14') })).toEqual({
      outcome: 'passed',
      Changes: ['dw/models/long_loans.sql:1  long_loans joins, filters or groups in a new way.'],
      'Also touched': [expect.stringContaining('busy.sql')],
    });
  });

  test("a table's and a message's columns", async () => {
    const files = {
      'loans.sql': 'create table loans (id int, note varchar(20), site text);\n',
      'fine.proto': 'syntax = "proto3";\nmessage Fine {\n  int32 cents = 1;\n}\n',
    };
    const { Changes } = await review(files, {
      'loans.sql': 'create table loans (id int not null, note varchar(10), branch text);\n',
      'fine.proto': files['fine.proto'].replace('int32', 'int64'),
    });
    expect(Changes).toEqual([
      'dw/loans.sql:1  loans.note is retyped from varchar(20) to varchar(10).',
      'dw/loans.sql:1  loans.site is renamed to branch.',
      'dw/fine.proto:3  Fine.cents is retyped from int32 to int64.',
    ]);
  });

  test("a type's size alone", async () => {
    const table = (size) => ({ 'loans.sql': `create table loans (note varchar(${size}));` });
    expect((await compare(table(20), table(10))).changes).toMatchObject([{ change: 'retyped', type: 'varchar(10)' }]);
  });

  test('nothing, where files are only moved or laid out anew', async () => {
    const proto = 'syntax = "proto3";\nmessage Fine {\n  int32 cents = 1;\n}\n';
    const { summary } = await compare(
      { ...LIBRARY, 'fine.proto': proto },
      {
        [STG]: null,
        'models/staging/stg_loans.sql': 'with l as (select * from raw.loans) SELECT l.loan_id, branch, days FROM l',
        'fine.proto': null,
        'proto/fine.proto': proto,
      },
    );
    expect(summary).toBe('Nothing breaks. No column changes.');
  });
});

describe('a field that stops half way', () => {
  test('in a model that takes all the other columns, and not in one that picks a few', async () => {
    const files = {
      ...SMALL,
      'models/all.sql': "select loan_id, branch, days from {{ ref('stg_loans') }}",
      'models/few.sql': "select loan_id from {{ ref('stg_loans') }}",
      'models/star.sql': "select * from {{ ref('stg_loans') }}",
    };
    expect(await review(files, staging('loan_id', 'branch', 'days', 'fee'))).toMatchObject({
      outcome: 'passed',
      'Stops half way': ['dw/models/all.sql:1  all takes 3 of the 3 other columns of stg_loans, but not fee.'],
    });
  });

  test('between a message and its table, and in what fills a table', async () => {
    const proto = { 'loan.proto': 'syntax = "proto3";\nmessage Loan {\n  int32 id = 1;\n  int32 days = 2;\n}\n' };
    const grown = { 'loan.proto': proto['loan.proto'].replace('}', '  int32 fee = 3;\n}') };
    const dw = {
      'raw_loans.sql': 'create table raw_loans (id int, days int);\n',
      'load.sql': 'insert into raw_loans (id, days) select id, days from landing;\n',
    };
    const stops = async (edits) => read(await compareRepos({ app: [proto, grown], dw: [dw, edits] }))['Stops half way'];
    expect(await stops()).toEqual(['dw/raw_loans.sql:1  raw_loans has 2 of the 2 other columns of Loan, but not fee.']);
    expect(await stops({ 'raw_loans.sql': dw['raw_loans.sql'].replace(')', ', fee int)') })).toEqual([
      'dw/load.sql:1  This fills 2 of the 2 other columns of raw_loans, but not fee.',
    ]);
  });
});

describe('what cannot be read is no all-clear', () => {
  const OPEN = { [STG]: 'select *, days * 2 as fee from raw.loans' };
  test.each([
    ['a Python model', { 'models/a.py': 'def model(dbt, s):\n    return dbt.ref("stg_loans")\n' }, DROP, 'in Python'],
    [
      'an edit to one',
      { 'models/a.py': 'def model(dbt, s): ...' },
      { 'models/a.py': 'def model(d, s): ...' },
      'in Python',
    ],
    ['a macro', { 'models/a.sql': "select {{ acme.spread() }} from {{ ref('stg_loans') }}" }, DROP, 'not installed'],
    ['a program', { 'job.py': 'rows = load("stg_loans")\nprint(rows["branch"])\n' }, DROP, 'job.py:2'],
    ['SQL that does not parse', {}, { [STG]: 'select loan_id,, from (' }, 'does not parse'],
    ['YAML that does not parse', {}, { 'models/s.yml': 'models: [' }, 'does not parse'],
    ['a model that nothing defines', {}, { 'models/a.sql': "select 1 as n from {{ ref('typo') }}" }, 'typo'],
    ['a file that is too large', {}, { 'big.sql': `select 1 ${' '.repeat(2100_000)}` }, 'too large'],
    [
      'a source of unknown columns',
      { ...OPEN, 'models/a.sql': "select fee from {{ ref('stg_loans') }}" },
      { [STG]: 'select * from raw.loans' },
      'are not known',
    ],
  ])('%s', async (_, files, edits, words) => {
    const comparison = await compare({ ...SMALL, ...files }, edits);
    const { outcome, Breaks = [], 'Could not be read': unseen = [] } = read(comparison);
    expect(outcome).not.toBe('passed');
    expect([...Breaks, ...unseen].join()).toContain(words);
    expect(comparison.summary).not.toContain('Nothing breaks');
  });

  test.each(['jobs/ab_tests/report.py', 'etl/samples/load.py', 'gen/load.py'])(
    '%s is named, though its path suggests that it is no part of the pipeline',
    async (path) => {
      const files = { [path]: '\nrun("select branch from stg_loans")\n', 'CHANGELOG.md': 'stg_loans has branch.\n' };
      expect(await compare({ ...SMALL, ...files }, DROP)).toMatchObject({
        summary: 'Nothing that the flow can read breaks. See 1 warning.',
        warnings: [{ path, line: 2, message: expect.stringContaining('names stg_loans.branch') }],
      });
    },
  );

  test('and what lies off the way is no alarm', async () => {
    const files = { ...SMALL, 'models/a.sql': 'select {{ acme.spread() }} from raw.fines', 'job.py': 'branch = 1\n' };
    expect((await compare(files, DROP)).outcome).toBe('passed');
  });

  test('a changed file outside the flow is named', async () => {
    expect(await compare(SMALL, { 'job.py': 'print(1)\n' })).toMatchObject({
      summary: 'Nothing that the flow can read breaks. No column changes. 1 changed file lies outside the flow.',
      limits: ['The flow reads nothing, or only the SQL, of 1 changed file: dw/job.py.'],
    });
  });
});

describe('the comment', () => {
  test('draws what breaks', async () => {
    expect(writeComment(await compare(LIBRARY, DROP))).toContain(
      [
        '```mermaid',
        'flowchart LR',
        '  n0["stg_loans.branch"]',
        '  n1["long_loans.home"]',
        '  n2["busy"]',
        '  n0 -->|copied| n1',
        '  n1 -.->|used in logic| n2',
        '  classDef breaks stroke:#d1242f,stroke-width:2px',
        '  class n1 breaks',
        '```',
      ].join('\n'),
    );
  });

  test('stays small, and says what it leaves out', async () => {
    const name = `c${'é-'.repeat(100)}`;
    const readers = Array.from({ length: 520 }, (_, at) => [`r${at}.sql`, `select "${name}" from loans`]);
    const files = { 'loans.sql': `select id, "${name}" from raw.l`, ...Object.fromEntries(readers) };
    const comparison = await compare(files, { 'loans.sql': 'select id from raw.l' });
    const comment = writeComment(comparison);
    expect(comparison.breaks).toHaveLength(500);
    expect(comment.length).toBeLessThan(25_000);
    for (const words of ['breaks 520 places', /- and \d+ more/, /and \d+ more edges/, 'only the first 500'])
      expect(comment).toMatch(words);
  });
});
