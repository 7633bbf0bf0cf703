/** Metrics, saved queries and exposures. The SQL that is composed for them says what they read, and is never run. */

import { asFlag, asText, get, getText, items, locate, oneOrMany, type Value } from '../../../formats/yaml.js';
import type { Definition, Query } from '../../../graph/extractor.js';
import type { Dangling } from '../../../source/place.js';
import {
  type Composition,
  embedSql,
  type Fragment,
  finishQuery,
  joinFragments,
  makeComputed,
  markUnknown,
  nameTable,
  quoteName,
  startQuery,
  whereAll,
} from './compose.js';
import { type Call, claimId, parseCall, type Reading, resolveReference } from './project.js';
import { readKey, type SemanticLayer, type SemanticModel } from './semantic-models.js';

interface MetricQuery extends Composition {
  layer: SemanticLayer;
  /** The measures that it reads, whose own time dimensions `metric_time` stands for. */
  measures: { model: SemanticModel; measure?: Value }[];
  conditions: Fragment[][];
}

const refer = (query: Composition, id: string, name: string) =>
  `${nameTable(query, id)}.${quoteName(query, name.toLowerCase())}`;

function referToMetric(query: MetricQuery, name: string): string | undefined {
  const id = query.layer.metrics.get(name.toLowerCase());
  return id && refer(query, id, name);
}

function referToMetricTime(query: MetricQuery): string {
  const times = query.measures.flatMap(({ model, measure }) => {
    const name = getText(measure, 'agg_time_dimension') ?? getText(model.entry, 'defaults', 'agg_time_dimension');
    return name ? refer(query, model.id, name) : [];
  });
  return `coalesce(${[...times, 'null'].join(', ')})`;
}

/** The SQL for `Dimension('order__status')` and its kin. A time dimension's name may end in a grain. */
function expandCall(query: MetricQuery, { name, strings: [path = ''] }: Call): string | undefined {
  if (name.toLowerCase() === 'metric') return referToMetric(query, path);
  const steps = path.toLowerCase().split('__');
  if (name === 'Entity') {
    const entity = steps.at(-1) ?? '';
    const model = query.measures.find((it) => it.model.elements.has(entity))?.model ?? query.layer.entities.get(entity);
    return model && refer(query, model.id, entity);
  }
  if (name !== 'Dimension' && name !== 'TimeDimension') return undefined;
  if (steps[0] === 'metric_time') return referToMetricTime(query);
  for (const [entity, dimension = ''] of [steps.slice(-2), steps.slice(-3, -1)]) {
    const model = query.layer.dimensions.get(`${entity}__${dimension}`);
    if (model) return refer(query, model.id, dimension);
  }
  return undefined;
}

const embed = (query: MetricQuery, value: Value) => embedSql(query, value, (call) => expandCall(query, call));

function addFilters(query: MetricQuery, filters: Value | undefined): void {
  for (const filter of oneOrMany(filters)) query.conditions.push(embed(query, filter));
}

const dependOn = (query: MetricQuery, sql: Fragment[]) => query.conditions.push(['(', ...sql, ') is not null']);

function referOrMark(query: MetricQuery, value: Value, sql: string | undefined, dangling?: Dangling): Fragment {
  const cause = `${asText(value)} is not in the semantic layer`;
  return makeComputed(value, sql ?? markUnknown(query, locate(value), cause, dangling));
}

/** An input is a name, or a map with a name and a filter. */
function readInput(query: MetricQuery, input: Value, kind: 'measure' | 'metric'): Fragment {
  const value = get(input, 'name') ?? input;
  const name = asText(value)?.toLowerCase() ?? '';
  let sql = kind === 'metric' ? referToMetric(query, name) : undefined;
  const model = kind === 'measure' ? query.layer.measures.get(name) : undefined;
  if (model) {
    const measure = model.elements.get(name);
    query.measures.push({ model, measure });
    sql = refer(query, model.id, name);
    const window = get(measure, 'non_additive_dimension');
    for (const key of [...oneOrMany(get(window, 'name')), ...items(get(window, 'window_groupings'))])
      dependOn(query, [makeComputed(key, refer(query, model.id, asText(key) ?? ''))]);
  }
  addFilters(query, get(input, 'filter'));
  return referOrMark(query, value, sql, { kind, name });
}

const joinTables = ({ tables, conditions }: MetricQuery): Fragment[] => [
  tables.size ? ` from ${[...tables.values()].map((name) => `s.${name} as ${name}`).join(' cross join ')}` : '',
  ...whereAll(conditions),
];

function readConversion(query: MetricQuery, conversion: Value | undefined): void {
  const properties = items(get(conversion, 'constant_properties'));
  for (const [index, { model }] of query.measures.entries()) {
    const keys = properties.map((property) => get(property, index ? 'conversion_property' : 'base_property'));
    for (const key of [get(conversion, 'entity'), ...keys].flatMap(oneOrMany)) {
      const name = asText(key)?.toLowerCase().split('__').at(-1) ?? '';
      dependOn(query, [referOrMark(query, key, model.elements.has(name) ? refer(query, model.id, name) : undefined)]);
    }
  }
}

function composeMetric(query: MetricQuery, metric: Value, alias: Fragment): Fragment[] {
  const parameters = get(metric, 'type_params');
  const conversion = get(parameters, 'conversion_type_params');
  const measures = [get(parameters, 'measure'), get(conversion, 'base_measure'), get(conversion, 'conversion_measure')];
  const metrics = [get(parameters, 'numerator'), get(parameters, 'denominator'), ...items(get(parameters, 'metrics'))];
  const read = (values: (Value | undefined)[], kind: 'measure' | 'metric') =>
    values.flatMap((input) => (input ? { input, sql: readInput(query, input, kind) } : []));
  const inputs = [...read([...measures, ...items(get(parameters, 'measures'))], 'measure'), ...read(metrics, 'metric')];
  if (!inputs.length)
    return [
      'select ',
      markUnknown(query, query.place, "the metric's inputs are in a form that is not read"),
      ' as ',
      alias,
    ];
  addFilters(query, get(metric, 'filter'));
  readConversion(query, conversion);
  if (conversion || getText(metric, 'type')?.toLowerCase() === 'cumulative')
    dependOn(query, [referToMetricTime(query)]);

  const expression = get(parameters, 'expr');
  if (!expression || !asText(expression))
    return [
      'select sum(',
      ...joinFragments(
        inputs.map(({ sql }) => [sql]),
        ' / ',
      ),
      ') as ',
      alias,
      ...joinTables(query),
    ];
  const named = inputs.map(({ input, sql }) => [
    sql,
    ` as ${getText(input, 'alias') ?? getText(input, 'name') ?? asText(input)}`,
  ]);
  const inner = ['select ', ...joinFragments(named, ', '), ...joinTables(query)];
  return ['select sum(', ...embed(query, expression), ') as ', alias, ' from (', ...inner, ') as inputs'];
}

/** The form before dbt 1.6, whose expressions are over a model's own columns, or over `metric()` calls. */
function composeLegacyMetric(query: MetricQuery, metric: Value, expression: Value, alias: Fragment): Fragment[] {
  const model = resolveReference(query.reading, get(metric, 'model'));
  if (model) {
    nameTable(query, model);
    const fields = items(get(metric, 'filters')).map((filter) => get(filter, 'field'));
    for (const column of [get(metric, 'timestamp'), get(metric, 'dimensions'), ...fields].flatMap(oneOrMany))
      dependOn(query, embed(query, column));
  }
  const value = asText(expression)?.trim() === '*' ? ['1'] : embed(query, expression);
  return ['select sum(', ...value, ') as ', alias, ...joinTables(query)];
}

function composeSavedQuery(query: MetricQuery, saved: Value): Fragment[] {
  const parameters = get(saved, 'query_params');
  const selected = items(get(parameters, 'metrics')).map((metric) => [readInput(query, metric, 'metric')]);
  for (const group of items(get(parameters, 'group_by'))) {
    const text = asText(group) ?? '';
    dependOn(query, [
      referOrMark(query, group, expandCall(query, parseCall(text) ?? { name: 'Dimension', strings: [text] })),
    ]);
  }
  addFilters(query, get(parameters, 'where'));
  return ['select ', ...(selected.length ? joinFragments(selected, ', ') : ['1']), ...joinTables(query)];
}

function define(
  reading: Reading,
  id: string,
  entry: Value,
  rest: Pick<Definition, 'kind' | 'query' | 'dependsOn'>,
): void {
  const place = locate(get(entry, 'name') ?? entry);
  reading.definitions.push({ id, name: getText(entry, 'name') ?? '', project: reading.project.id, place, ...rest });
}

function compose(
  reading: Reading,
  layer: SemanticLayer,
  entry: Value,
  write: (query: MetricQuery, alias: Fragment) => Fragment[],
): Query {
  const name = get(entry, 'name') ?? entry;
  const query: MetricQuery = { ...startQuery(reading, locate(name)), layer, measures: [], conditions: [] };
  return finishQuery(query, write(query, makeComputed(name, quoteName(query, readKey(entry)))));
}

export function readMetrics(reading: Reading, layer: SemanticLayer, metrics: Value[]): void {
  const stated = new Set(metrics.map(readKey));
  const implied = [...layer.measures].flatMap(([name, model]) => {
    const measure = model.elements.get(name);
    return measure && asFlag(get(measure, 'create_metric')) && !stated.has(name) ? measure : [];
  });
  const all = [...metrics, ...implied].map((entry) => ({ entry, id: claimId(reading, 'metric', readKey(entry)) }));
  for (const { entry, id } of all) layer.metrics.set(readKey(entry), id);
  for (const [index, { entry, id }] of all.entries()) {
    const legacy = get(entry, 'expression') ?? get(entry, 'sql');
    const query = compose(reading, layer, entry, (it, alias) => {
      if (index >= metrics.length)
        return ['select sum(', readInput(it, entry, 'measure'), ') as ', alias, ...joinTables(it)];
      return legacy ? composeLegacyMetric(it, entry, legacy, alias) : composeMetric(it, entry, alias);
    });
    define(reading, id, entry, { kind: 'metric', query });
  }
}

export function readSavedQuery(reading: Reading, layer: SemanticLayer, saved: Value): void {
  const query = compose(reading, layer, saved, (it) => composeSavedQuery(it, saved));
  define(reading, claimId(reading, 'saved-query', readKey(saved)), saved, { kind: 'metric', query });
}

export function readExposure(reading: Reading, layer: SemanticLayer, exposure: Value): void {
  const dependsOn = items(get(exposure, 'depends_on')).flatMap((value) => {
    const call = parseCall(asText(value) ?? '');
    const metric = call?.name === 'metric' && layer.metrics.get(call.strings.at(-1)?.toLowerCase() ?? '');
    return metric || (resolveReference(reading, value) ?? []);
  });
  define(reading, claimId(reading, 'exposure', readKey(exposure)), exposure, { kind: 'exposure', dependsOn });
}
