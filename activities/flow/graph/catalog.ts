/** Says which definitions are one relation, and which relation a table's name means. */

import type { Place } from '../source/place.js';
import type { TableName } from '../sql/syntax.js';
import type { ColumnList, Definition, RelationKind } from './extractor.js';
import type { Relation } from './nodes.js';

/** What a relation with several definitions is taken for. */
const KINDS: RelationKind[] = ['model', 'snapshot', 'view', 'query', 'seed', 'table', 'source'];
const STORED: RelationKind[] = ['table', 'view', 'source', 'seed'];
const DEFAULT_SCHEMAS = ['public', 'dbo', 'main', 'default'];

const same = (a: string | undefined, b: string | undefined) => a?.toLowerCase() === b?.toLowerCase();
const agrees = (a: string | undefined, b: string | undefined) => !a || !b || same(a, b);

export const mayBeSame = (a: TableName, b: TableName) =>
  same(a.name, b.name) && agrees(a.schema, b.schema) && agrees(a.database, b.database);

export const formatTableName = ({ database, schema, name }: TableName) =>
  [database, schema, name].filter(Boolean).join('.');

export function pushTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** A query whose folders give its schema and its name is what makes that table, whatever else declares it. */
const isFiledQuery = ({ kind, table }: Definition) => kind === 'query' && table?.schema !== undefined;

/** A project's source is not its model of that name. But a snapshot states its schema in full, so a source can name it. */
const isSnapshotOf = ({ table }: Definition, { kind, table: own }: Definition) =>
  kind === 'snapshot' && own?.schema !== undefined && same(table?.schema, own.schema);

/** The pairs of definitions that their table's name shows to be one, of those that share that name. */
function* joinByName(namesakes: Definition[], declared: Set<string>): Generator<[Definition, Definition]> {
  const fits = (one: Definition) => (other: Definition) => mayBeSame(one.table as TableName, other.table as TableName);
  const stored = namesakes.filter(({ kind }) => STORED.includes(kind));
  const schemas = new Map(stored.map((each) => [formatTableName(each.table as TableName).toLowerCase(), each]));
  const bySchema = new Map<string | undefined, Definition[]>();
  for (const each of schemas.values()) pushTo(bySchema, each.table?.schema?.toLowerCase(), each);
  const built = namesakes.filter(({ kind }) => !STORED.includes(kind));
  for (const one of stored) {
    const schema = one.table?.schema?.toLowerCase();
    const near = (schema ? (bySchema.get(schema) ?? []) : [...schemas.values()]).filter(fits(one));
    const named = new Set(near.flatMap(({ table }) => table?.schema?.toLowerCase() ?? []));
    // With several schemas to choose from, a name that has none means the default one, or only its like.
    const isSure = (other: Definition) =>
      named.size < 2 ||
      same(one.table?.schema, other.table?.schema) ||
      DEFAULT_SCHEMAS.includes((one.table?.schema ?? other.table?.schema ?? '').toLowerCase());
    // A schema's name may be missing on the side that cannot tell which of several it is.
    for (const other of schema ? near : near.filter(isSure)) yield [one, other];
    const peers = stored.length > 50 ? [] : stored.filter(fits(one));
    const isMade = peers.some(({ id, query }) => query || declared.has(id));
    const makers = built.filter(
      (other) =>
        fits(one)(other) &&
        (!isMade || (isFiledQuery(other) && one.table?.schema !== undefined)) &&
        (isSnapshotOf(one, other) || !peers.some(({ project }) => project && project === other.project)),
    );
    if (makers.length === 1) yield [one, makers[0] as Definition];
  }
}

export class Catalog {
  /** By the id of each of their definitions. */
  readonly byId = new Map<string, Relation>();
  readonly relations: Relation[] = [];
  private readonly byTable = new Map<string, Relation[]>();

  constructor(definitions: Definition[], lists: ColumnList[]) {
    const parents = new Map<string, string>();
    const findRoot = (id: string) => {
      let root = id;
      for (let parent = parents.get(root); parent; parent = parents.get(root)) root = parent;
      return root;
    };
    const join = (a: string, b: string) => {
      const [kept, other] = [findRoot(a), findRoot(b)].sort() as [string, string];
      if (kept !== other) parents.set(other, kept);
    };
    const namesakes = new Map<string, Definition[]>();
    for (const definition of definitions) {
      for (const id of definition.sameAs ?? []) join(definition.id, id);
      if (definition.table) pushTo(namesakes, definition.table.name.toLowerCase(), definition);
    }
    const declared = new Set(lists.filter(({ role }) => role === 'declares').map(({ relation }) => relation));
    for (const group of namesakes.values()) for (const [a, b] of joinByName(group, declared)) join(a.id, b.id);

    const groups = new Map<string, Definition[]>();
    for (const definition of definitions) pushTo(groups, findRoot(definition.id), definition);
    for (const [root, group] of groups) {
      const rank = ({ kind, id: own }: Definition) => KINDS.indexOf(kind) * 2 - Number(declared.has(own));
      // The id is that of what declares it, so that it stays when a change adds one more writer.
      const [{ id, name, kind, place, table }] = group.sort((a, b) => rank(a) - rank(b)) as [Definition];
      this.byId.set(root, this.add({ id, name, kind, place, table, definitions: group, lists: [] }));
    }
    for (const list of lists) {
      const relation = this.byId.get(list.relation);
      const isOutranked = list.role === 'declares' && relation?.definitions.some(isFiledQuery);
      relation?.lists.push(isOutranked ? { ...list, role: 'describes', describesAll: false } : list);
    }
  }

  named(table: string): Relation[] {
    return this.byTable.get(table.toLowerCase())?.filter(({ definitions }) => definitions.length) ?? [];
  }

  private add(relation: Relation): Relation {
    this.relations.push(relation);
    for (const { id } of [relation, ...relation.definitions]) this.byId.set(id, relation);
    for (const name of listNames(relation)) pushTo(this.byTable, name, relation);
    return relation;
  }

  /**
   * The relation that a query means by a table's name: one of the workspace's, else one outside it. `isExternal` says
   * whether a project itself reads a table by that name, which then cannot be one of its own models.
   */
  lookUp(table: TableName, reader: Definition, place: Place, isExternal: (project: string) => boolean): Relation {
    const own = this.byId.get(reader.id);
    const fitting = (this.byTable.get(table.name.toLowerCase()) ?? []).filter((relation) => {
      const isStored = relation.definitions.some(({ kind }) => STORED.includes(kind));
      if (!relation.definitions.length || !listTables(relation).some((each) => mayBeSame(each, table))) return false;
      if (relation === own) return reader.kind === 'table';
      const project = relation.definitions[0]?.project;
      return isStored || !project || !table.schema || hasSchema(relation, table.schema) || !isExternal(project);
    });
    const preferences: ((relation: Relation) => boolean)[] = [
      (each) => hasSchema(each, table.schema),
      ({ kind }) => kind !== 'query',
      (each) => each.place.repo === place.repo,
      (each) => hasSchema(each, reader.table?.schema),
      (each) => DEFAULT_SCHEMAS.some((schema) => hasSchema(each, schema)),
      (each) =>
        sharedFolders(each.place, place) === Math.max(...fitting.map((other) => sharedFolders(other.place, place))),
    ];
    const [best] = preferences.reduce(
      (left, prefers) => (left.length > 1 && left.some(prefers) ? left.filter(prefers) : left),
      fitting,
    );
    const name = formatTableName({ ...table, database: undefined });
    const id = `outside:${formatTableName(table).toLowerCase()}`;
    return (
      best ?? this.byId.get(id) ?? this.add({ id, name, kind: 'source', table, place, definitions: [], lists: [] })
    );
  }
}

export const listTables = (relation: Relation) =>
  [relation, ...relation.definitions].flatMap(({ table }) => table ?? []);

/** What a query or a template may call a relation: its table, or what stands for that in its project. */
export function listNames(relation: Relation): string[] {
  const own = relation.definitions.flatMap(({ table, name }) => (table ? name.split('.').slice(-1) : []));
  return [...new Set([...listTables(relation).map(({ name }) => name), ...own].map((name) => name.toLowerCase()))];
}

const hasSchema = (relation: Relation, schema: string | undefined) =>
  listTables(relation).some((table) => same(table.schema, schema));

function sharedFolders(a: Place, b: Place): number {
  const folders = b.path.split('/');
  return a.path.split('/').findIndex((folder, index) => folder !== folders[index]);
}
