import { describe, it } from 'vitest';
import { type Asked, expectDraft, type Files } from '../../../support/flow.js';

const PARCELS = "{{ ref('stg_parcels') }}";

const expectProject = (files: Files, asked: Asked = {}, open?: RegExp[]) =>
  expectDraft(
    {
      'dbt_project.yml': 'name: post',
      'models/stg_parcels.sql': 'select id, ship_code«, gift_note», weight from raw.inbox',
      ...files,
    },
    asked,
    open,
  );

describe('a field is carried through a dbt project', () => {
  it.each<[string, Files]>([
    [
      'in a macro that lists the columns',
      {
        'macros/columns.sql': '{% macro label_columns() %}\n  id,\n  ship_code«,\n  gift_note»\n{% endmacro %}',
        'models/labels.sql': `select {{ label_columns() }} from ${PARCELS}`,
      },
    ],
    [
      'beside the call of a macro that a model off the route shares',
      {
        'macros/columns.sql': '{% macro label_columns() %}ship_code, id{% endmacro %}',
        'models/labels.sql': `select {{ label_columns() }}«, gift_note» from ${PARCELS}`,
        'models/letters.sql': 'select {{ label_columns() }} from raw.letters',
      },
    ],
    [
      "beside the call of a macro whose items have the caller's alias",
      {
        'macros/columns.sql': '{% macro label_columns(of) %}{{ of }}.id, {{ of }}.ship_code{% endmacro %}',
        'models/labels.sql': `select {{ label_columns('p') }}«, p.gift_note» from ${PARCELS} as p`,
      },
    ],
    [
      'as a null in a branch that has a null for the precedent',
      {
        'models/labels.sql': `select {% if target.name == 'prod' %}ship_code«, gift_note»{% else %}null as ship_code«, null as gift_note»{% endif %} from ${PARCELS}`,
      },
    ],
    [
      'in a variable that lists the columns',
      {
        'dbt_project.yml': 'name: post\nvars:\n  label_columns:\n    - id\n    - ship_code«\n    - gift_note»\n',
        'models/labels.sql': `select {{ var('label_columns') | join(', ') }} from ${PARCELS}`,
      },
    ],
    [
      'beside a variable that a model off the route shares',
      {
        'dbt_project.yml': 'name: post\nvars:\n  label_columns: [id, ship_code]\n',
        'models/labels.sql': `select {{ var('label_columns') | join(', ') }}«, gift_note» from ${PARCELS}`,
        'models/letters.sql': "select {{ var('label_columns') | join(', ') }} from raw.letters",
      },
    ],
    [
      'by a macro that asks for the columns',
      { 'models/labels.sql': `select {{ dbt_utils.star(ref('stg_parcels'), prefix='p_') }} from ${PARCELS}` },
    ],
    [
      'but not past a macro that leaves out the precedent',
      {
        'models/labels.sql': `select {{ dbt_utils.star(ref('stg_parcels'), except=['ship_code'«, 'gift_note'»]) }} from ${PARCELS}`,
      },
    ],
    [
      'into the columns that a merge updates',
      {
        'models/labels.sql': `{{ config(materialized='incremental', unique_key='id', merge_update_columns=['ship_code'«, 'gift_note'»]) }}
select id, ship_code«, gift_note» from ${PARCELS}`,
      },
    ],
    [
      'in both branches of an incremental model',
      {
        'models/labels.sql': `{{ config(materialized='incremental') }}
{% if is_incremental() %}
select id, ship_code«, gift_note» from ${PARCELS} where id > (select max(id) from {{ this }})
{% else %}
select id, ship_code«, gift_note» from ${PARCELS}
{% endif %}`,
      },
    ],
    [
      'once, where the branches share their items',
      {
        'models/labels.sql': `{{ config(materialized='incremental') }}
select ship_code«, gift_note», id from ${PARCELS} {% if is_incremental() %} where id > 5 {% endif %} order by ‹2›«3»`,
      },
    ],
    [
      'through a snapshot, and into the columns that it checks',
      {
        'snapshots/log.sql': `{% snapshot parcel_log %}
{{ config(unique_key='id', strategy='check', check_cols=['ship_code'«, 'gift_note'», 'weight']) }}
select * from ${PARCELS}
{% endsnapshot %}`,
        'models/labels.sql': "select ship_code«, gift_note» from {{ ref('parcel_log') }} where dbt_valid_to is null",
      },
    ],
    [
      'into a contract',
      {
        'models/labels.sql': `select ship_code«, gift_note» from ${PARCELS}`,
        'models/labels.yml': `models:
  - name: labels
    config: {contract: {enforced: true}}
    columns:
      - name: ship_code
        data_type: varchar(20)«
      - name: gift_note
        data_type: varchar(20)»
`,
      },
    ],
    [
      'into a fixture that must have every column',
      {
        'models/labels.sql': `select id from ${PARCELS}`,
        'models/tests.yml': `unit_tests:
  - name: keeps_all
    model: labels
    given:
      - input: ref('stg_parcels')
        format: sql
        rows: select 1 as id, 'a' as ship_code«, cast(null as text) as gift_note», 2 as weight
    expect:
      rows: [{id: 1}]
`,
      },
    ],
    [
      'in the version that has the precedent',
      {
        'models/labels_v1.sql': `select id from ${PARCELS}`,
        'models/labels_v2.sql': `select id, ship_code«, gift_note» from ${PARCELS}`,
        'models/labels.yml': 'models:\n  - name: labels\n    latest_version: 1\n    versions: [{v: 1}, {v: 2}]\n',
        'models/bills.sql': "select ship_code«, gift_note» from {{ ref('labels', v=2) }}",
      },
    ],
    [
      'from a seed and the table of its name',
      {
        'ddl/inbox.sql': 'create table inbox (ship_code text, id int«, gift_note text»);',
        'seeds/inbox.csv': 'ship_code,id«,gift_note»\na,1«,»\n',
        'models/stg_parcels.sql': "select id, ship_code«, gift_note» from {{ ref('inbox') }}",
      },
    ],
    [
      'from a table that a source calls by another name',
      {
        'ddl/inbox.sql': 'create table raw.inbox (id int, ship_code text«, gift_note text»);',
        'models/sources.yml':
          'sources:\n  - name: post\n    schema: raw\n    tables:\n      - {name: feed, identifier: inbox}\n',
        'models/stg_parcels.sql': "select id, ship_code«, gift_note» from {{ source('post', 'feed') }}",
      },
    ],
  ])('%s', (_, files) => expectProject(files));

  it("from a seed that stands in for a package's source", () =>
    expectProject({
      'models/sources.yml': 'sources:\n  - name: post\n    schema: raw\n    tables:\n      - name: inbox\n',
      'models/all_mail.sql': "select * from {{ source('post', 'inbox') }}",
      'models/stg_parcels.sql': "select id, ship_code«, gift_note» from {{ ref('all_mail') }}",
      'trial/dbt_project.yml': 'name: trial',
      'trial/packages.yml': 'packages:\n  - local: ../\n',
      'trial/seeds/inbox.csv': 'id,ship_code«,gift_note»\n1,a«,»\n',
    }));

  it('by a loop over the columns of a relation', () =>
    expectProject({
      'models/labels.sql': `with every as (
  select {% for each in adapter.get_columns_in_relation(ref('stg_parcels')) %}"{{ each.name }}" as {{ each.name }}{{ ',' if not loop.last }} {% endfor %}
  from ${PARCELS}
)
select ship_code«, gift_note» from every`,
    }));

  it('and left open where such a loop would not list it', () =>
    expectProject(
      {
        'models/labels.sql': `select {% for each in adapter.get_columns_in_relation(ref('stg_parcels')) if 'code' in each.name %}{{ each.name }}, {% endfor %} 1 as one from ${PARCELS}`,
      },
      {},
      [/gift_note does not arrive in labels/],
    ));

  it('past a test that compares whole rows, and one that gives two columns one name', () =>
    expectProject({
      'tests/same_rows.sql': `select * from ${PARCELS} except select * from old.parcels`,
      'tests/same_count.sql': `select * from (select count(*) as n from ${PARCELS}) a join (select max(id) as n from old.parcels) b on a.n <> b.n`,
    }));

  it('from the top of a long chain down to the entity at its end', () => {
    const link = (at: number) =>
      `select id, ship_code«, gift_note» from {{ ref('${at ? `hop_${at - 1}` : 'stg_parcels'}') }}`;
    const hops = Array.from({ length: 1000 }, (_, at) => [`models/hop_${at}.sql`, link(at)]);
    return expectProject(Object.fromEntries(hops), { entity: 'hop_999' });
  });

  it('no further than it is asked to go', () =>
    expectProject(
      {
        'models/labels.sql': `select id, ship_code«, gift_note» from ${PARCELS}`,
        'models/bills.sql': "select id, ship_code from {{ ref('labels') }}",
      },
      { until: ['labels'] },
    ));

  it('while a union past that point, which a star feeds, is kept whole', () =>
    expectProject(
      {
        'models/post.sql': `select * from ${PARCELS} union all select id, stamp«, null as gift_note», grams from raw.letters`,
      },
      { until: ['stg_parcels'] },
    ));

  it('up to a judgement, and what lies past that waits', () =>
    expectProject(
      {
        'models/counts.sql': `select ship_code, count(*) as n from ${PARCELS} group by 1`,
        'models/bills.sql': "select ship_code, n from {{ ref('counts') }}",
      },
      {},
      [/counts groups by ship_code/, /bills takes ship_code from counts, which does not have gift_note yet/],
    ));

  it('and not into a whole query that a model off the route shares', () =>
    expectProject(
      {
        'macros/labels.sql': '{% macro labels_of(source) %}select id, ship_code from {{ source }}{% endmacro %}',
        'models/labels.sql': "{{ labels_of(ref('stg_parcels')) }}",
        'models/letters.sql': "{{ labels_of('raw.letters') }}",
      },
      {},
      [/no file has a place/],
    ));
});
