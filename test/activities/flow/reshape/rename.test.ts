import { describe, expect, test } from 'vitest';
import { unmark } from '../../../support/flow.js';
import { DBT, draftPlan, expectEdits, ofColumn } from '../../../support/reshape.js';

const [rename, expand, contract] = (['rename', 'expand', 'contract'] as const).map((does) =>
  ofColumn({ does, to: 'carrier' }),
);
const NEW = '‹code›«carrier»';

describe('a renaming in one step', () => {
  test('does not let the column into a reader whose template left it out by its old name', async () => {
    const files = {
      ...DBT,
      'models/parcels.sql': 'select id, code from raw.boxes',
      'models/open.sql': `select 1 as n
        {% for column in adapter.get_columns_in_relation(ref('parcels')) if column.name != 'code' %}, {{ column.name }}{% endfor %}
        from {{ ref('parcels') }}`,
    };
    for (const plan of [rename, expand]) {
      const draft = await draftPlan(files, plan);
      expect(draft).toMatchObject({ files, open: [expect.stringContaining('open gained carrier')] });
    }
  });

  test('aliases a column from outside, and follows its name through every reader', () =>
    expectEdits(
      {
        'parcels.sql': "select id, code« as carrier» from raw.boxes where code <> ''",
        'all.sql': 'select * from parcels',
        'counts.sql': `select p.${NEW}, lower(${NEW}) as low, count(*) as n from "all" p group by p.${NEW} order by ${NEW}`,
        'labels.sql': `select ${NEW} as via, coalesce(${NEW}, 'none') as ${NEW} from parcels`,
        'later.sql': 'select via from labels',
      },
      rename,
    ));

  test('leaves alone a namesake in another table', () =>
    expectEdits(
      {
        'parcels.sql': `select id, kind as ${NEW} from raw.boxes`,
        'joined.sql': `select d.code, d.id from parcels p join raw.depots d on d.code = p.${NEW}`,
      },
      rename,
    ));

  test('reaches YAML, tests, config, macros’ arguments, unit tests and semantic models', () =>
    expectEdits(
      {
        ...DBT,
        'seeds/parcels.csv': `id,${NEW}\n1,air\n`,
        'macros/low.sql': '{% macro low(c) %}lower({{ c }}){% endmacro %}',
        'models/labels.sql': `{{ config(unique_key='${NEW}') }}\nselect ${NEW}, {{ low('${NEW}') }} as low from {{ ref('parcels') }}`,
        'models/schema.yml': `models:
  - name: labels
    tests:
      - dbt_utils.expression_is_true: {expression: "low <> ${NEW}"}
    columns:
      - name: ${NEW}
        tests:
          - relationships: {to: ref('parcels'), field: ${NEW}}
unit_tests:
  - name: lowers
    model: labels
    given:
      - input: ref('parcels')
        format: sql
        rows: select 1 as id, 'A' as ${NEW}
    expect:
      rows:
        - {${NEW}: A, low: a}
semantic_models:
  - name: label
    model: ref('labels')
    dimensions:
      - name: code
«        expr: carrier
»        type: categorical
`,
      },
      rename,
    ));

  test('keeps wire data readable, and renames a stored column in a new migration', () =>
    expectEdits(
      {
        'a.proto': `syntax = "proto3";\nmessage Parcel {\n  string ${NEW} = 2;\n«  reserved "code";\n»}\n`,
        'a.avsc': `{"type": "record", "name": "Parcel", "fields": [{"name": "${NEW}", «"aliases": ["code"], »"type": "string"}]}`,
        'parcel.schema.yaml': `type: object\nrequired: [${NEW}]\nproperties:\n  ${NEW}: {type: string}\n`,
        'migrations/V1__parcels.sql': 'CREATE TABLE parcels (id INT, code TEXT);\n',
        'migrations/V2__rename_code.sql': '«ALTER TABLE parcels RENAME COLUMN code TO carrier;\n»',
      },
      rename,
    ));

  test.each([
    [
      'USING with a table that keeps the name',
      'select id from parcels join raw.depots using (code)',
      /USING compares it/,
    ],
    ['a column that has the name', 'select code, 1 as carrier from parcels', /has a column carrier already/],
    [
      'a name that it would take from another table',
      'select p.code as via, carrier from parcels p, fleet',
      /would not do.*ambiguous/,
    ],
  ])('edits nothing where a reader has %s', async (_, sql, reason) => {
    const files = {
      'parcels.sql': 'select id, code from raw.boxes',
      'fleet.sql': 'select 1 as carrier',
      'reader.sql': sql,
    };
    const draft = await draftPlan(files, rename);
    expect(draft.files).toEqual(files);
    expect(draft.open).toContainEqual(expect.stringMatching(reason));
  });

  test('is blocked by an exposure', async () => {
    const exposure = 'exposures:\n  - name: board\n    depends_on: ["ref(\'parcels\')"]\n';
    const files = { ...DBT, 'models/parcels.sql': 'select id, code from raw.boxes', 'models/e.yml': exposure };
    expect((await draftPlan(files, rename)).blocking).toEqual([expect.stringMatching(/board.*two phases/)]);
  });
});

describe('a renaming in two phases', () => {
  test('leaves open a reader whose columns only the warehouse knows', async () => {
    const files = {
      ...DBT,
      'models/parcels.sql': 'select id, code from raw.boxes',
      'models/wide.sql':
        "select {{ run_query('select name from kept').columns[0] | join(', ') }} from {{ ref('parcels') }}",
    };
    expect((await draftPlan(files, expand)).open).toEqual([expect.stringMatching(/^wide may use parcels.code/)]);
  });

  const EXPANDED = {
    ...DBT,
    'models/parcels.sql': 'select\n  id,\n  kind as code,\n«  kind as carrier,\n»  weight\nfrom raw.boxes',
    'models/counts.sql': "select code, «carrier, »id, count(*) as n from {{ ref('parcels') }} group by 1, 2«, 3»",
    'models/named.sql': "select code, «carrier, »count(*) as n from {{ ref('parcels') }} group by code«, carrier»",
    'models/both.sql':
      "select id, code«, carrier» from {{ ref('parcels') }} union all select id, null«, null as carrier» from raw.bags",
    'models/air.sql': `select id, ${NEW} as via from {{ ref('parcels') }} where ${NEW} = 'air'`,
    'models/schema.yml':
      'models:\n  - name: parcels\n    columns:\n      - name: code\n        tests: [not_null]\n«      - name: carrier\n        tests: [not_null]\n»',
  };

  test('puts the new name beside the old, with its tests, and moves logic over', () => expectEdits(EXPANDED, expand));

  test('expands once', async () => {
    const { after } = unmark(EXPANDED);
    expect(await draftPlan(after, expand)).toMatchObject({ files: after, open: [] });
  });

  test('comes to what one step does', async () => {
    const { before, after } = unmark(EXPANDED);
    const [contracted, renamed] = [await draftPlan(after, contract), await draftPlan(before, rename)];
    expect(contracted.open).toEqual([]);
    expect(contracted.files).toEqual({
      ...renamed.files,
      'models/both.sql': expect.stringContaining('id, null as carrier'),
    });
  });

  test('has a test read the new name, and keep its own', () =>
    expectEdits(
      {
        ...DBT,
        'models/parcels.sql': 'select id, kind as code«, kind as carrier» from raw.boxes',
        'tests/is_known.sql':
          "with p as (select «carrier as »code from {{ ref('parcels') }}) select * from p where code is null",
      },
      expand,
    ));

  test('copies a call of a macro, and not what it is taken to give', () => {
    const key = "{{ dbt_utils.generate_surrogate_key(['id', 'kind']) }}";
    const sql = `select ${key} as code«, ${key} as carrier» from raw.boxes`;
    return expectEdits({ ...DBT, 'models/parcels.sql': sql }, expand);
  });

  test('does not take another column for the new name', () =>
    expectEdits({ 'parcels.sql': 'select code, kind as carrier from raw.boxes' }, expand, [/is not made as code is/]));

  test('leaves logic with the old name while stored rows lack the new', () =>
    expectEdits(
      {
        'parcels.sql': 'create table parcels (id int, code text«, carrier text»);',
        'air.sql': "select id from parcels where code = 'air'",
      },
      expand,
      [/already stored/],
    ));

  test('does not contract while a reader has the old name', async () => {
    const files = {
      'parcels.sql': 'select code, code as carrier from raw.boxes',
      'a.sql': 'select 1 as n, code as via from parcels',
      'b.sql': 'select 1 as n, code from parcels',
    };
    expect((await draftPlan(files, contract)).blocking).toEqual([
      expect.stringMatching(/b has no carrier/),
      expect.stringMatching(/as via/),
    ]);
  });
});
