// A seeded dbt project: three staging models, and six models that are chains of steps.
import { stringify } from 'yaml';
import { makeRandom } from './random.mjs';
import { makeSources } from './sources.mjs';
import { MACROS, STEPS } from './steps.mjs';

const MODELS = 6;
export const SQL_TYPES = { key: 'integer', text: 'varchar', number: 'decimal(18,3)' };

export const isPayload = ({ type }) => type === 'text' || type === 'number';
const refTo = (name) => `{{ ref('${name}') }}`;

const LAYOUTS = [
  (items, word = 'select') => `${word}\n    ${items.join(',\n    ')}`,
  (items, word = 'select') => `${word}\n    ${items.join('\n  , ')}`,
  (items, word = 'select') => `${word} ${items.join(', ')}`,
  (items, word = 'select') => `${word.toUpperCase()}\n    -- keys first\n    ${items.join(',\n    ')}`,
];

/** A staging model, whose columns each know their `raw` name. `withColumns` gives it as someone's edit would leave it. */
function makeStaging(random, table, renamed) {
  const [name, select, hasCtes] = [`stg_${table.name}`, random.pick(LAYOUTS), random.chance(0.6)];
  const source = `{{ source('raw', '${table.name}') }}`;
  const withColumns = (columns) => {
    const list = select(columns.map(({ raw, name }) => (raw === name ? name : `${raw} as ${name}`)));
    const sql = hasCtes
      ? `with source as (\n    select * from ${source}\n),\n\nrenamed as (\n${list}\nfrom source\n)\n\nselect * from renamed`
      : `${list}\nfrom ${source}`;
    return { name, ref: refTo(name), path: `models/staging/${name}.sql`, sql, columns, config: {}, withColumns };
  };
  return withColumns(
    table.columns.map(({ name: raw, type, samples }) => ({
      raw,
      name: raw === renamed ? `${raw}_value` : raw,
      type,
      samples,
    })),
  );
}

function takeStep(kind, relation, context) {
  const { random } = context;
  const { columns } = relation;
  for (;;) {
    const one = random.pick(columns.filter(isPayload));
    const some = columns.filter((column) => column.type === 'key' || column === one || random.chance(0.85));
    const step = random.pick(Object.values(kind))({ ...context, ...relation, one, some, select: random.pick(LAYOUTS) });
    if (step.fits !== false && (kind === STEPS.LAST || step.columns.some(isPayload))) return step;
  }
}

function makeModel(index, parent, context) {
  const { random, entity, key } = context;
  const isLast = index > 1 && random.chance(0.2);
  const isAtRunTime =
    parent.config.materialized !== 'ephemeral' && parent.columns.filter(isPayload).length > 1 && random.chance(0.06);
  const kinds = [
    isAtRunTime ? STEPS.AT_RUN_TIME : STEPS.PLAIN,
    ...(isLast ? [STEPS.LAST] : random.chance(0.4) ? [STEPS.PLAIN] : []),
  ];

  const ctes = random.chance(0.4) ? [['imported', `select * from ${parent.ref}`]] : [];
  let { columns } = parent;
  for (const kind of kinds) {
    const step = takeStep(kind, { from: ctes.at(-1)?.[0] ?? parent.ref, columns, parent }, context);
    ctes.push([`step_${ctes.length + 1}`, step.sql]);
    ({ columns } = step);
  }

  const materialized = random.pick(
    isLast ? ['table'] : ['view', 'view', 'view', 'table', 'table', 'incremental', 'ephemeral'],
  );
  const config = { materialized, ...(random.chance(0.1) && { alias: `${entity}_report_${index}` }) };
  let body = `select * from ${ctes.at(-1)[0]}`;
  if (materialized === 'incremental') {
    const { name } = random.pick(columns.filter(({ type }) => type === 'key' || type === 'number'));
    Object.assign(config, { unique_key: key, on_schema_change: random.pick(['ignore', 'append_new_columns']) });
    body += `\n{% if is_incremental() %}\nwhere ${name} > (select max(${name}) from {{ this }})\n{% endif %}`;
  } else if (random.chance(0.5)) body = ctes.pop()[1];

  const name = `${isLast ? 'agg' : random.pick(['int', 'fct'])}_${entity}s_${index}`;
  const settings = Object.entries(config).map(([setting, value]) => `${setting}='${value}'`);
  const head = ctes.map(([cte, sql]) => `${cte} as (\n${sql.replace(/^/gm, '    ')}\n)`).join(',\n\n');
  const sql = `{{ config(${settings.join(', ')}) }}\n\n${head && `with ${head}\n\n`}${body}`;
  return { name, ref: refTo(name), path: `models/marts/${name}.sql`, sql, columns, config, isLast };
}

/** Descriptions, and for some models a test or an enforced contract. */
function describe(model, { random, key }) {
  const hasContract =
    model.config.materialized === 'table' &&
    model.columns.every(({ type }) => type !== 'derived') &&
    random.chance(0.5);
  const tested = random.chance(0.25) && random.pick(model.columns.filter(isPayload));
  const columns = model.columns
    .filter((column) => hasContract || column === tested || random.chance(0.7))
    .map((column) => ({
      name: column.name,
      description: `The ${column.name.replaceAll('_', ' ')}.`,
      ...(hasContract && { data_type: SQL_TYPES[column.type] }),
      ...(column === tested && { data_tests: [{ not_null: { config: { where: `${column.name} is not null` } } }] }),
      ...(column.name === key && random.chance(0.3) && { data_tests: ['unique'] }),
    }));
  return { name: model.name, ...(hasContract && { config: { contract: { enforced: true } } }), columns };
}

export function makeProject(seed) {
  const random = makeRandom(seed);
  const sources = makeSources(random);
  const renamed = random.pick(sources.main.columns.filter(isPayload)).name;
  const [main, twin, lookup] = [sources.main, sources.twin, sources.lookup].map((table) =>
    makeStaging(random, table, renamed),
  );

  const project = { macros: { ...MACROS }, vars: {}, reports: [] };
  const taken = new Map();
  const fresh = (name) => {
    taken.set(name, (taken.get(name) ?? 0) + 1);
    return taken.get(name) > 1 ? `${name}_${taken.get(name)}` : name;
  };
  const context = { ...sources, main, twin, lookup, random, project, fresh };
  const marts = [];
  for (let index = 1; index <= MODELS; index++)
    marts.push(makeModel(index, random.pick([main, ...marts.filter(({ isLast }) => !isLast)].slice(-3)), context));

  const key = { name: sources.key, data_tests: ['unique'] };
  const describeStaging = ({ columns }) =>
    stringify({
      version: 2,
      sources: [{ name: 'raw', tables: [sources.main, sources.twin, sources.lookup].map(({ name }) => ({ name })) }],
      models: [
        {
          name: main.name,
          columns: [key, ...columns.filter(isPayload).map(({ name }) => ({ name, description: `As loaded.` }))],
        },
      ],
    });
  /** The files of the main staging model, were these its columns. */
  const stagingFiles = (columns) => ({
    [main.path]: `${main.withColumns(columns).sql}\n`,
    'models/staging/_staging.yml': describeStaging({ columns }),
  });

  const asserted = random.pick([main, ...marts.filter(({ isLast }) => !isLast)]);
  const files = {
    'dbt_project.yml': stringify({ name: 'shop', profile: 'shop', vars: project.vars }),
    ...Object.fromEntries([twin, lookup, ...marts].map(({ path, sql }) => [path, `${sql}\n`])),
    ...stagingFiles(main.columns),
    'models/marts/_marts.yml': stringify({
      version: 2,
      models: marts.filter(() => random.chance(0.7)).map((model) => describe(model, context)),
    }),
    ...Object.fromEntries(Object.entries(project.macros).map(([name, text]) => [`macros/${name}.sql`, text])),
    ...(random.chance(0.3) && {
      'tests/assert_no_blanks.sql': `select * from ${asserted.ref}\nwhere cast(${random.pick(asserted.columns.filter(isPayload)).name} as varchar) = ''\n`,
    }),
  };
  const reportColumns = {
    name: 'report_columns',
    columns: ['report', 'name'].map((name, at) => ({
      name,
      type: 'text',
      values: project.reports.map((row) => row[at]),
    })),
  };
  return {
    files,
    entity: main,
    lookup,
    stagingFiles,
    source: sources.main,
    otherSources: [sources.twin, sources.lookup, reportColumns],
  };
}
