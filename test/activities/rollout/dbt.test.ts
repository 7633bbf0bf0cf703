import { describe, expect, it } from 'vitest';
import { readIntent } from '../../../activities/rollout/index.js';
import { orderSteps } from '../../../activities/rollout/plan/order.js';
import { changeOf, deciding } from '../compatibility/change.js';
import { edit, editing, planFor, stepsFor } from './steps.js';

const PROJECT = { 'dbt_project.yml': 'name: shop\n' };
const model = (config, columns = 'id') => `{{ config(${config}) }}\nselect ${columns} from {{ ref('stg') }}\n`;
const INCREMENTAL = "materialized='incremental'";
const rollout = async (base, edits) =>
  stepsFor([await changeOf({ ...PROJECT, ...base }, edits)], { decisions: deciding({ name: 'tip' }) });
const PATH = 'models/marts/orders.sql';
const addingTip = (config, others = {}) =>
  rollout({ [PATH]: model(config), ...others }, { [PATH]: model(config, 'id, tip') });

describe('an incremental model that gains a column', () => {
  it('needs a full refresh without on_schema_change', async () => {
    expect(await addingTip(INCREMENTAL)).toEqual([
      {
        kind: 'refresh',
        repo: 'repo',
        path: PATH,
        text: expect.stringContaining('passes and never adds tip'),
        command: 'dbt run --select orders --full-refresh',
        oldRows: expect.stringContaining('what the sources still hold'),
      },
    ]);
  });

  it.each([
    ["on_schema_change='append_new_columns'", { kind: 'backfill', oldRows: expect.stringMatching(/^Null in tip/) }],
    ["on_schema_change='fail'", { kind: 'refresh', text: expect.stringContaining('stops') }],
    ['full_refresh=false', { kind: 'ddl', text: expect.stringContaining('by hand') }],
  ])('follows %s', async (config, step) => expect(await addingTip(`${INCREMENTAL}, ${config}`)).toMatchObject([step]));

  it('takes its settings from the model, then its YAML, then the project file', async () => {
    const project = {
      'dbt_project.yml':
        'name: shop\nmodels:\n  +materialized: view\n  shop:\n    marts:\n      +materialized: incremental\n',
    };
    const yaml = {
      'models/all.yml': 'models:\n  - name: orders\n    config:\n      on_schema_change: sync_all_columns\n',
    };
    expect(await addingTip('', project)).toMatchObject([{ kind: 'refresh' }]);
    expect(await addingTip('', { ...project, ...yaml })).toMatchObject([{ kind: 'backfill' }]);
    expect(await addingTip("materialized='table'", { ...project, ...yaml })).toEqual([]);
  });
});

it('follows select * into unchanged models, upstream first, and not past a list of columns', async () => {
  const reading = (columns, from) => `{{ config(${INCREMENTAL}) }} select ${columns} from ${from}`;
  const steps = await rollout(
    {
      'models/stg.sql': 'select id from raw',
      'models/a_last.sql': reading('*', "{{ ref('z_first') }}"),
      'models/z_first.sql': `{{ config(${INCREMENTAL}) }} with s as (select * from {{ ref('view') }}) select * from s`,
      'models/view.sql': "select * from {{ ref('stg') }}",
      'models/listed.sql': reading('id', "{{ ref('stg') }}"),
      'models/joined.sql': reading('o.*, s.id', "{{ ref('other') }} o join {{ ref('stg') }} s on true"),
    },
    { 'models/stg.sql': 'select id, tip from raw' },
  );
  expect(steps.map(({ path }) => path)).toEqual(['models/z_first.sql', 'models/a_last.sql']);
  expect(steps[0].text).toContain('select * from view');
});

it('follows a macro that gains the column', async () => {
  const macros = (columns) => ({
    'macros/m.sql': `{% macro other() %}x{% endmacro %}\n{% macro cols() %}\n${columns}\n{% endmacro %}`,
  });
  const callers = { [PATH]: model(INCREMENTAL, '{{ cols() }}'), 'models/b.sql': model(INCREMENTAL, '{{ other() }}') };
  expect(await rollout({ ...macros('id'), ...callers }, macros('id, tip'))).toMatchObject([
    { path: PATH, kind: 'refresh', text: expect.stringContaining('through the macro cols') },
  ]);
});

it('warns that sync_all_columns drops a removed column', async () => {
  const config = `${INCREMENTAL}, on_schema_change='sync_all_columns'`;
  const [step] = await rollout({ [PATH]: model(config, 'id, fax') }, { [PATH]: model(config) });
  expect(step.text).toContain('drops fax');
});

it('asks nothing for a new model or a comment', async () => {
  const edits = { [PATH]: `-- note\n${model(INCREMENTAL)}`, 'models/new.sql': model(INCREMENTAL, 'tip') };
  expect(await rollout({ [PATH]: model(INCREMENTAL) }, edits)).toEqual([]);
});

it('says that snapshots, in SQL or in YAML, keep null in old versions', async () => {
  const steps = await rollout(
    {
      'models/stg.sql': 'select id from raw',
      'snapshots/a.sql': "{% snapshot history %} select * from {{ ref('stg') }} {% endsnapshot %}",
      'snapshots/b.yml': "snapshots:\n  - name: versions\n    relation: ref('stg')\n",
    },
    { 'models/stg.sql': 'select id, tip from raw' },
  );
  expect(steps.map(({ command }) => command)).toEqual([
    'dbt snapshot --select history',
    'dbt snapshot --select versions',
  ]);
  expect(steps[0].oldRows).toContain('null in tip for good');
});

it('refreshes a seed whose columns changed, and keeps its path text in the command', async () => {
  const base = { "it's/dbt_project.yml": 'seed-paths: [data]\n', "it's/data/$(rates).csv": 'id\n1\n' };
  const [step] = await rollout(base, { "it's/data/$(rates).csv": 'id,tip\n1,2\n' });
  expect(step.command).toBe(`dbt seed --select '$(rates)' --full-refresh --project-dir './it'\\''s'`);
});

it('refreshes an incremental model that a widened column reaches, though its own text is the same', async () => {
  const files = {
    ...PROJECT,
    'models/stg.sql': 'select id, cast(qty as «int→bigint») as qty from raw',
    [PATH]: model(INCREMENTAL, 'id, qty'),
    'models/other.sql': model(INCREMENTAL),
  };
  expect(await editing(files, { widened: 'qty' })).toMatchObject([
    { path: PATH, kind: 'refresh', text: expect.stringContaining('old type of qty') },
  ]);
});

it('says that a dbt view locks a PostgreSQL column that is retyped', async () => {
  const files = {
    ...PROJECT,
    'models/sources.yml': 'sources:\n  - { name: raw, tables: [{ name: orders }] }\n',
    'models/stg.sql': "select qty from {{ source('raw', 'orders') }}",
    'ddl/orders.sql': 'create table raw.orders (qty «int→bigint»);',
  };
  expect(await editing(files, { dialect: 'postgresql' })).toMatchObject([
    { text: expect.stringContaining('drop the view stg') },
    { command: 'ALTER TABLE raw.orders ALTER COLUMN qty TYPE bigint;' },
    { text: expect.stringContaining('have stg and what reads it built again') },
  ]);
});

describe('a seed that gains a column', () => {
  const plan = async (cell, type, others = {}) =>
    planFor([await edit({ ...PROJECT, 'seeds/rates.csv': `id«,tip»\n1«,${cell}»\n`, ...others })], {
      decisions: deciding({ name: 'tip', type }),
    });

  it.each([
    ['', 'string', 'tip is empty in the seed rates, so dbt will take it for integers'],
    ['', undefined, 'tip is empty in the seed rates, so dbt will take it for integers'],
    ['007', 'string', 'dbt will take tip in the seed rates for int32, not string'],
  ])('warns before the merge of %j for a %s', async (cell, type, text) => {
    const planned = await plan(cell, type);
    expect(planned.steps.filter(({ warns }) => warns)).toHaveLength(1);
    const merge = { kind: 'merge', repo: 'repo', text: 'Merge.' };
    expect(orderSteps([merge], { ...planned, code: [] }, () => undefined)).toEqual([
      { kind: 'ddl', repo: 'repo', path: 'seeds/rates.csv', text: expect.stringContaining(text) },
      merge,
      expect.objectContaining({ kind: 'refresh' }),
    ]);
  });

  it.each([
    ['', 'int32', {}],
    ['web', 'string', {}],
    ['1.5', 'decimal', {}],
    ['', 'string', { 'seeds/s.yml': 'seeds: [{name: rates«, config: {column_types: {tip: text}}»}]' }],
  ])('does not warn of %j for a %s with %j', async (cell, type, others) => {
    expect((await plan(cell, type, others)).steps).toMatchObject([{ kind: 'refresh' }]);
  });
});

describe('a new column that may not be null', () => {
  const APPENDS = `${INCREMENTAL}, on_schema_change='append_new_columns'`;
  const checking = (name, check, section = 'models') => ({
    'models/all.yml': `${section}: [{name: ${name}, columns: [{name: id}«, {name: tip, ${check}}»]}]`,
  });
  const readStep = async (files, config = APPENDS) =>
    (await editing({ ...PROJECT, [PATH]: model(config, 'id«, tip»'), ...files }))[0].text;

  it.each([
    [
      'tests: [not_null]',
      'fails the test not_null on orders.tip. So a full refresh, or a fill of those rows, is required',
    ],
    ['constraints: [{type: primary_key}]', 'fails the primary_key constraint on orders.tip'],
    ['tests: [dbt_expectations.expect_column_values_to_not_be_null]', 'is required'],
    ['tests: [{not_null: {config: {where: id > 9}}}]', 'is required if that covers them'],
    ['tests: [unique]', 'only if history matters'],
    ['tests: [{not_null: {config: {severity: warn}}}]', 'only if history matters'],
  ])('follows %s', async (check, text) => expect(await readStep(checking('orders', check))).toContain(text));

  it('sees the test of a model that copies the column', async () => {
    const files = {
      'models/report.sql': "select * from {{ ref('orders') }}",
      ...checking('report', 'tests: [not_null]'),
    };
    expect(await readStep(files)).toContain('the test not_null on report.tip');
  });

  it('asks for a fill where there is no full refresh', async () => {
    const text = await readStep(checking('orders', 'tests: [not_null]'), `${APPENDS}, full_refresh=false`);
    expect(text).toContain('a fill of those rows by hand is required');
    expect(text).not.toContain('if history matters');
    const [snapshot] = await editing({
      ...PROJECT,
      'snapshots/a.sql': '{% snapshot history %} select id«, tip» from raw {% endsnapshot %}',
      ...checking('history', 'tests: [not_null]', 'snapshots'),
    });
    expect(snapshot.text).toContain('a fill of those rows by hand is required');
  });

  it("follows Dataform's nonNull", async () => {
    const config = 'type: "incremental", onSchemaChange: "EXTEND", assertions: { nonNull: ["id"«, "tip"»] }';
    const [step] = await editing({
      'workflow_settings.yaml': 'defaultDataset: shop\n',
      'definitions/orders.sqlx': `config { ${config} }\nselect id«, tip» from raw`,
    });
    expect(step.text).toContain('is required');
  });
});

it.each([
  [undefined, "fieldwork run 'rename fee to tip in orders phase=contract'"],
  ['expand', "fieldwork run 'rename fee to tip in orders phase=contract'"],
  ['one-step', 'dbt run --select orders --full-refresh'],
  ['contract', 'dbt run --select orders --full-refresh'],
])('ends a rename in the phase %s with %s', async (phase, command) => {
  const request = { template: 'rename-field', entity: 'orders', field: 'fee', to: 'tip', phase };
  const files = { ...PROJECT, [PATH]: model(INCREMENTAL, 'fee«, fee as tip»') };
  expect((await editing(files, readIntent(request, deciding(), []))).at(-1).command).toBe(command);
});
