// A dbt project of any size, in domains of twenty models. Every domain has the same column names, as real ones do.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import { commitText, git } from './pipeline.mjs';

const MODELS_A_DOMAIN = 20;
const TABLES = ['orders', 'refunds', 'invoices', 'payments', 'shipments', 'quotes', 'returns', 'accounts'];
const PLAIN = ['account_id', 'status', 'channel', 'currency', 'quantity', 'country', 'note'];
const STAGED = ['id', ...PLAIN, 'amount', 'created_at', 'created_on'];

const SHARED = {
  'dbt_project.yml': stringify({
    name: 'warehouse',
    profile: 'warehouse',
    vars: { channels: ['web', 'store', 'partner'] },
    models: { warehouse: { '+materialized': 'view' } },
  }),
  'profiles.yml': stringify({ warehouse: { target: 'dev', outputs: { dev: { type: 'duckdb', path: ':memory:' } } } }),
  'macros/money.sql': '{% macro from_cents(column) %}round({{ column }} / 100.0, 2){% endmacro %}\n',
  'macros/ratio.sql': '{% macro ratio(a, b) %}({{ a }}) / nullif({{ b }}, 0){% endmacro %}\n',
  'macros/by_channel.sql': `{% macro by_channel(column) %}
  {% for channel in var('channels') %}
    sum(case when channel = '{{ channel }}' then {{ column }} end) as {{ channel }}_{{ column }}{{ ',' if not loop.last }}
  {% endfor %}
{% endmacro %}\n`,
};

const listed = (columns) => columns.join(',\n        ');

/** Each model with its folder, its SQL and the columns that YAML describes, the first of which is its key. */
function modelsOf(domain, previous) {
  const name = (layer, own, home = domain) => `${layer}_${home}_${own}`;
  const ref = (...parts) => `{{ ref('${name(...parts)}') }}`;
  const staging = TABLES.map((table) => ({
    folder: 'staging',
    name: name('stg', table),
    columns: STAGED,
    sql: `with source as (
    select * from {{ source('${domain}', '${table}') }}
),

renamed as (
    select
        ${table}_key as id,
        ${listed(PLAIN)},
        {{ from_cents('amount_cents') }} as amount,
        cast(created as timestamp) as created_at,
        cast(created as date) as created_on
    from source
    where not is_deleted
)

select * from renamed`,
  }));
  const intermediate = TABLES.slice(0, 6).map((table, index) => ({
    folder: 'intermediate',
    name: name('int', table),
    columns: [],
    sql: `with ${table} as (
    select * from ${ref('stg', table)}
),

accounts as (
    select id, country, status from ${ref('stg', 'accounts')}
),

related as (
    select account_id, count(*) as related_count, sum(amount) as related_amount
    from ${ref('stg', TABLES[index + 1])}
    group by 1
)

select
    ${table}.*,
    accounts.country as account_country,
    accounts.status as account_status,
    coalesce(related.related_count, 0) as related_count,
    related.related_amount,
    row_number() over (partition by ${table}.account_id order by ${table}.created_at) as account_sequence
from ${table}
left join accounts on accounts.id = ${table}.account_id
left join related on related.account_id = ${table}.account_id`,
  }));
  const facts = [0, 2, 4].map((index) => ({
    folder: 'marts',
    name: name('fct', TABLES[index]),
    columns: [...STAGED, 'unit_price', 'kind'],
    sql: `{{ config(materialized='incremental', unique_key='id') }}

with unioned as (
    select *, '${TABLES[index]}' as kind from ${ref('int', TABLES[index])}
    union all
    select *, '${TABLES[index + 1]}' as kind from ${ref('int', TABLES[index + 1])}
),

final as (
    select
        ${listed(STAGED)},
        {{ ratio('amount', 'quantity') }} as unit_price,
        kind
    from unioned
    {% if is_incremental() %}
    where created_at > (select max(created_at) from {{ this }})
    {% endif %}
)

select * from final`,
  }));
  const daily = ['orders', 'invoices'].map((table) => ({
    folder: 'marts',
    name: name('agg', table),
    columns: ['created_on', 'row_count', 'total', 'web_amount', 'store_amount', 'partner_amount'],
    sql: `{{ config(materialized='table') }}

select
    created_on,
    count(*) as row_count,
    sum(amount) as total,
    {{ by_channel('amount') }}
from ${ref('fct', table)}
where status <> 'cancelled'
group by 1`,
  }));
  const report = {
    folder: 'marts',
    name: name('rpt', 'revenue'),
    columns: ['created_on', 'total', 'invoiced_share', 'neighbour_total'],
    sql: `select
    orders.*,
    {{ ratio('invoices.total', 'orders.total') }} as invoiced_share,
    neighbour.total as neighbour_total
from ${ref('agg', 'orders')} as orders
left join ${ref('agg', 'invoices')} as invoices on invoices.created_on = orders.created_on
left join ${ref('agg', 'orders', previous)} as neighbour on neighbour.created_on = orders.created_on`,
  };
  return [...staging, ...intermediate, ...facts, ...daily, report];
}

function filesOf(index) {
  const domain = `d${index}`;
  const models = modelsOf(domain, `d${Math.max(0, index - 1)}`);
  const describe = ({ name, columns }) => ({
    name,
    description: `One row for each ${columns[0]} of ${name}.`,
    columns: columns.map((column, at) => ({
      name: column,
      description: `The ${column.replaceAll('_', ' ')} of the row.`,
      ...(at === 0 && { data_tests: ['unique'] }),
    })),
  });
  const properties = (folder) => [
    `models/${domain}/${folder}/_models.yml`,
    stringify({ version: 2, models: models.filter((model) => model.folder === folder).map(describe) }),
  ];
  const sources = [{ name: domain, tables: TABLES.map((name) => ({ name })) }];
  return [
    ...models.map(({ folder, name, sql }) => [`models/${domain}/${folder}/${name}.sql`, `${sql}\n`]),
    properties('staging'),
    properties('marts'),
    [`models/${domain}/staging/_sources.yml`, stringify({ version: 2, sources })],
  ];
}

/** The column whose impact is asked for. It reaches its own domain and the next. */
export const COLUMN = { entity: 'stg_d1_orders', field: 'amount' };

/** A bare repository with so many models, and its workspace file. */
export function makeDbtProject(folder, models) {
  const dir = join(folder, 'warehouse');
  const commit = (files, parent) => git(dir, ['fast-import', '--quiet', '--depth=0'], commitText(files, parent));
  const domains = Array.from({ length: models / MODELS_A_DOMAIN }, (_, index) => filesOf(index));
  git('.', ['init', '--quiet', '--bare', '--initial-branch=main', dir]);
  commit([...Object.entries(SHARED), ...domains.flat()]);
  const [file, workspace] = [join(folder, 'fieldwork.yaml'), basename(folder)];
  writeFileSync(file, stringify({ name: workspace, repos: [{ name: 'warehouse', url: 'warehouse' }] }));
  let changes = 0;
  return {
    dir,
    file,
    workspace,
    /** Commits one more column, made from `COLUMN`, to a model on its way, and gives that column's name. */
    changeModel() {
      const [path, sql] = domains[1].find(([each]) => each.endsWith('agg_d1_orders.sql'));
      const column = `largest_${++changes}`;
      commit(
        [[path, sql.replace('as total,', `as total,\n    max(amount) as ${column},`)]],
        'from refs/heads/main^0\n',
      );
      return column;
    },
  };
}
