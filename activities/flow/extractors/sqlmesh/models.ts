/** What the flow is told of one `MODEL`: its query or its seed, and the statements around the query. */
import { posix } from 'node:path';
import { appendColumns, readHeader } from '../../formats/csv.js';
import { spellNameLike, unquoteName } from '../../formats/spelling.js';
import { toQuery } from '../../formats/sql-text.js';
import { formatTableName } from '../../graph/catalog.js';
import { type ColumnList, type Definition, type Extracted, joinExtracted, type Query } from '../../graph/extractor.js';
import { plain, type Text } from '../../jinja/text.js';
import { OTHER_COLUMNS } from '../../source/pieces.js';
import { makePlace, type TextFile } from '../../source/place.js';
import { keepKnown } from '../../sql/read-query.js';
import type { TableName } from '../../sql/syntax.js';
import { defineStatements } from '../plain-sql/statements.js';
import { listPropertyColumns, type Model, readKind } from './properties.js';
import { renderStatements, type Template } from './render.js';
import { readCall, readProperties, unquote } from './syntax.js';

export type SqlModel = Model & Template & { table: TableName; statements: Text[] };

const QUERY = /^(select|with|from|\(|jinja_query_begin|@(union|with|deduplicate|date_spine)\()/i;

export function parseTableName(written: string): TableName {
  const [name = '', schema, database] = written
    .replace(/^'|'$/g, '')
    .split('.')
    .map((part) => unquoteName(part.replaceAll('`', '')))
    .reverse();
  return { name, schema: keepKnown(schema), database: keepKnown(database) };
}

export const spellTable = (table: TableName) => formatTableName({ ...table, database: undefined });

export function findSeedPath(model: Model, folder: string): string | undefined {
  const written = readKind(model).settings.get('path');
  const path = written && unquote(written).value;
  return (
    path &&
    (path.startsWith('$root/') ? posix.join(`./${folder}`, path.slice(6)) : posix.join(model.file.path, '..', path))
  );
}

function listSeed(model: Model, file: TextFile | undefined): Partial<Extracted> {
  const settings = readProperties(readCall(readKind(model).settings.get('csv_settings') ?? plain(''))?.inner);
  const delimiter = unquote(settings.get('delimiter') ?? plain(',')).value.replace('\\t', '\t') || ',';
  const columns = file ? readHeader(file.text, makePlace(file, 0), delimiter) : 'its CSV is not there, or is too large';
  if (!file || typeof columns === 'string') return { unknowns: [{ place: model.place, cause: String(columns) }] };
  const add: ColumnList['add'] = (added, like) =>
    appendColumns(
      file,
      added.map((column) => ({ ...column, name: spellNameLike(column.name, like) })),
      delimiter,
    );
  const list = {
    relation: model.id,
    role: 'declares',
    label: "the seed's header",
    place: makePlace(file, 0),
    columns,
    add,
  } as const;
  return { paths: [file.path], lists: columns.length ? [list] : [] };
}

function renderQuery(model: SqlModel, query: Text | undefined, findModel: (name: string) => string | undefined): Query {
  const relations = { [spellTable(model.table).toLowerCase()]: model.id };
  if (!query)
    return {
      dialect: model.dialect,
      variants: [],
      relations,
      unknowns: [{ place: model.place, cause: 'the model has no query' }],
    };
  let asksForColumns = false;
  const render = (listColumns?: (id: string) => string[]) => {
    const rendered = renderStatements(model, [query], (table) => {
      const id = findModel(table.value);
      const columns = id ? listColumns?.(id) : undefined;
      asksForColumns = true;
      return columns?.includes(OTHER_COLUMNS) ? undefined : columns;
    });
    return toQuery(rendered, model.dialect, relations);
  };
  const first = render();
  return asksForColumns ? { ...first, withColumns: render } : first;
}

export function defineModel(
  model: SqlModel,
  seed: TextFile | undefined,
  findModel: (name: string) => string | undefined,
): Extracted {
  const { id, table, place, file, dialect } = model;
  const { kind, settings } = readKind(model);
  const name = spellTable(table);
  const definition: Definition = {
    id,
    name,
    table,
    place,
    kind: kind === 'SEED' ? 'seed' : kind === 'EXTERNAL' ? 'source' : 'model',
  };
  const hasQuery = definition.kind === 'model';
  const query = hasQuery
    ? (model.statements.find(({ value }) => QUERY.test(value)) ?? model.statements.at(-1))
    : undefined;
  if (hasQuery) definition.query = renderQuery(model, query, findModel);
  if (kind.startsWith('SCD'))
    definition.appends = ['valid_from', 'valid_to'].map(
      (column) => unquote(settings.get(`${column}_name`) ?? plain(column)).value,
    );
  const parts: Partial<Extracted>[] = [{ definitions: [definition], lists: listPropertyColumns(model) }];
  if (kind === 'SEED') parts.push(listSeed(model, seed));
  const others = model.statements.filter(
    (each) => each !== query && !/^on_virtual_update_(begin|end)$/i.test(each.value),
  );
  if (others.length) {
    const rendered = renderStatements(model, others);
    const unknowns = rendered.unknowns.filter(({ cause }) => cause !== 'the template gives no SQL');
    const around = toQuery({ ...rendered, unknowns }, dialect, { [name.toLowerCase()]: id });
    parts.push(defineStatements(file, { id: `${id}:statements`, name: `${name} (statements)`, place }, around));
  }
  return joinExtracted(parts);
}
