/** Semantic models, each as a select of its entities, dimensions and measures from its model. */

import { asText, get, getText, items, locate, type Value } from '../../../formats/yaml.js';
import {
  embedSql,
  type Fragment,
  finishQuery,
  joinFragments,
  makeComputed,
  nameTable,
  quoteName,
  startQuery,
} from './compose.js';
import { claimId, type Reading, resolveReference } from './project.js';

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

export const readKey = (entry: Value) => (getText(entry, 'name') ?? '').toLowerCase();

function defineSemanticModel(reading: Reading, entry: Value, nameValue: Value): SemanticModel {
  const [name, place] = [asText(nameValue) ?? '', locate(nameValue)];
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
      expression && asText(expression)
        ? embedSql(query, expression)
        : [makeComputed(own, `${table}.`), ...embedSql(query, own)];
    return [[...sql, ' as ', makeComputed(own, quoteName(query, readKey(element)))]];
  });
  const sql = ['select ', ...joinFragments(selected, ', '), ` from s.${table} as ${table}`];
  const definition = { id, kind: 'semantic-model', name, project: reading.project.id, place } as const;
  reading.definitions.push(table && selected.length ? { ...definition, query: finishQuery(query, sql) } : definition);
  return { id, entry, elements: new Map(listed.map((element) => [readKey(element), element])) };
}

export function readSemanticModels(reading: Reading, entries: Value[]): SemanticLayer {
  const layer: SemanticLayer = { measures: new Map(), dimensions: new Map(), entities: new Map(), metrics: new Map() };
  for (const entry of entries) {
    const name = get(entry, 'name');
    if (!name) continue;
    const model = defineSemanticModel(reading, entry, name);
    const keys = [getText(entry, 'primary_entity')?.toLowerCase() ?? []].flat();
    for (const entity of items(get(entry, 'entities'))) {
      const isKey = getText(entity, 'type')?.toLowerCase() !== 'foreign';
      if (isKey) keys.push(readKey(entity));
      if (isKey || !layer.entities.has(readKey(entity))) layer.entities.set(readKey(entity), model);
    }
    for (const measure of items(get(entry, 'measures'))) layer.measures.set(readKey(measure), model);
    for (const dimension of items(get(entry, 'dimensions')))
      for (const key of keys) layer.dimensions.set(`${key}__${readKey(dimension)}`, model);
  }
  return layer;
}
