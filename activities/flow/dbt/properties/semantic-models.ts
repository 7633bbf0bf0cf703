/** Semantic models, each as a select of its entities, dimensions and measures from its model. */
import {
  computedAt,
  embedSql,
  type Fragment,
  finishQuery,
  joinFragments,
  nameTable,
  quoteName,
  startQuery,
} from './compose.js';
import { claimId, type Reading, resolveReference } from './project.js';
import { get, items, locate, textAt, textOf, type Value } from './yaml.js';

export interface SemanticModel {
  id: string;
  entry: Value;
  /** Its entities, dimensions and measures, by their names in lower case. */
  elements: Map<string, Value>;
}

/** What a metric can refer to, by names in lower case. */
export interface SemanticLayer {
  measures: Map<string, SemanticModel>;
  /** By `entity__dimension`, for each entity that identifies the semantic model's rows. */
  dimensions: Map<string, SemanticModel>;
  entities: Map<string, SemanticModel>;
  /** The id of each metric. */
  metrics: Map<string, string>;
}

export const keyOf = (entry: Value) => (textAt(entry, 'name') ?? '').toLowerCase();

function defineSemanticModel(reading: Reading, entry: Value, nameValue: Value): SemanticModel {
  const [name, place] = [textOf(nameValue) ?? '', locate(nameValue)];
  const id = claimId(reading, 'semantic-model', name);
  const listed = ['entities', 'dimensions', 'measures'].flatMap((key) => items(get(entry, key)));
  const model = resolveReference(reading, get(entry, 'model'));
  const query = startQuery(reading, place);
  const table = model && nameTable(query, model);
  const selected = listed.flatMap((element): Fragment[][] => {
    const [own, expression] = [get(element, 'name'), get(element, 'expr')];
    if (!own) return [];
    // Qualified, a name that is also a keyword is still a column.
    const sql =
      expression && textOf(expression)
        ? embedSql(query, expression)
        : [computedAt(own, `${table}.`), ...embedSql(query, own)];
    return [[...sql, ' as ', computedAt(own, quoteName(query, keyOf(element)))]];
  });
  const sql = ['select ', ...joinFragments(selected, ', '), ` from s.${table} as ${table}`];
  const definition = { id, kind: 'semantic-model', name, project: reading.project.id, place } as const;
  reading.definitions.push(table && selected.length ? { ...definition, query: finishQuery(query, sql) } : definition);
  return { id, entry, elements: new Map(listed.map((element) => [keyOf(element), element])) };
}

export function readSemanticModels(reading: Reading, entries: Value[]): SemanticLayer {
  const layer: SemanticLayer = { measures: new Map(), dimensions: new Map(), entities: new Map(), metrics: new Map() };
  for (const entry of entries) {
    const name = get(entry, 'name');
    if (!name) continue;
    const model = defineSemanticModel(reading, entry, name);
    const keys = [textAt(entry, 'primary_entity')?.toLowerCase() ?? []].flat();
    for (const entity of items(get(entry, 'entities'))) {
      const isKey = textAt(entity, 'type')?.toLowerCase() !== 'foreign';
      if (isKey) keys.push(keyOf(entity));
      if (isKey || !layer.entities.has(keyOf(entity))) layer.entities.set(keyOf(entity), model);
    }
    for (const measure of items(get(entry, 'measures'))) layer.measures.set(keyOf(measure), model);
    for (const dimension of items(get(entry, 'dimensions')))
      for (const key of keys) layer.dimensions.set(`${key}__${keyOf(dimension)}`, model);
  }
  return layer;
}
