/** The statements that another tool runs beside its models, such as a hook or an operation. */

import { formatTableName } from '../../graph/catalog.js';
import type { Definition, Extracted, Query } from '../../graph/extractor.js';
import { findOwnPlace } from '../../graph/own-place.js';
import type { TextFile } from '../../source/place.js';
import type { TableName } from '../../sql/syntax.js';
import { readVariants } from './index.js';
import { defineTables } from './tables.js';

type Owner = Pick<Definition, 'id' | 'name' | 'place' | 'project'>;

/** `owner` is what they belong to. What they do to a table among the query's `relations`, they do to that relation. */
export function defineStatements(file: TextFile, owner: Owner, query: Query): Pick<Extracted, 'definitions' | 'lists'> {
  const { dialect, relations, unknowns } = query;
  const findId = (table: TableName | undefined): string | undefined =>
    table && relations[formatTableName({ ...table, database: undefined }).toLowerCase()];
  const all = readVariants(query.variants, dialect);
  const created = new Set(all.flatMap(({ does, table }) => (does === 'create' ? table.name : [])));
  const changes = all.filter(({ does, table }) => /^(query|write|define)$/.test(does) || created.has(table.name));
  const made = defineTables([{ file, changes, dialect, isSure: true, inProgram: false }]);
  const ids = new Set(made.definitions.map(({ id }) => id));
  const rename = (id: string) => (ids.has(id) ? `${owner.id}:${id}` : id);
  const definitions = made.definitions.map(({ creation: _, query: own, ...definition }): Definition => {
    const temporary = Object.entries(own?.relations ?? {}).map(([name, id]) => [name, rename(id)]);
    const same = definition.kind === 'query' ? undefined : findId(definition.table);
    return {
      ...definition,
      ...(definition.kind === 'query' && { name: owner.name, table: undefined }),
      id: rename(definition.id),
      sameAs: same ? [same] : undefined,
      query: own && { ...own, unknowns, relations: { ...relations, ...Object.fromEntries(temporary) } },
    };
  });
  // What gave no statement may still stand for any.
  if (unknowns.length && !definitions.some((each) => each.query))
    definitions.push({ ...owner, kind: 'query', query: { ...query, variants: [] } });
  // A constraint, an index or a comment may name a column by any of its words.
  const words = all
    .filter((change) => !changes.includes(change))
    .flatMap(({ table, cut: { sql, tokens } }) => {
      const relation = findId(table);
      const locate = (span: (typeof tokens)[number]) => findOwnPlace({ sql, definition: owner as Definition }, span);
      const columns = tokens
        .filter(({ type, text }) => !/STRING/.test(type) && /^\w+$/.test(text))
        .map((token) => ({ name: token.text, place: locate(token) }));
      const label = `a statement of ${owner.name}`;
      return relation && columns[0]
        ? { relation, role: 'logic' as const, label, place: columns[0].place, columns }
        : [];
    });
  return {
    definitions,
    lists: [...made.lists.map((list) => ({ ...list, relation: rename(list.relation) })), ...words],
  };
}
