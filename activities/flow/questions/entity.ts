/** Finds the relations that a request's entity names, and its column in them. */
import { snakeCase } from 'change-case';
import pluralize from 'pluralize';
import { listTables } from '../graph/catalog.js';
import type { Flow } from '../graph/flow.js';
import { type Column, findColumn, isConsumer, isOpen, knownColumns, type Relation } from '../graph/nodes.js';
import { carries, findAncestors, walkUp } from './walk.js';

/** The layers of a warehouse, which hold one entity under one name. */
const LAYER =
  /^(stg|staging|src|source|raw|base|int|dim|fct|fact|mart|bronze|silver|gold)_+|_(tmp|local|dist|distributed|queue|raw)$/g;

const keys = new Map<string, string>();

/** A name without its letter case, separators and number. */
export function nameKey(name: string): string {
  const key = keys.get(name) ?? snakeCase(name).split('_').map(pluralize.singular).join('');
  if (keys.size < 100_000) keys.set(name, key);
  return key;
}

/** `stg_github__issue` is `issue`, of `github`. */
export function withoutLayer(name: string): { own: string; system?: string } {
  const [own = '', system] = name.toLowerCase().replace(LAYER, '').split('__').reverse();
  return { own, system };
}

const listEntityNames = (relation: Relation) => [
  relation.name,
  ...relation.definitions.flatMap(({ name, aliases = [] }) => [name, ...aliases]),
  ...listTables(relation).flatMap(({ database, schema, name }) => [
    name,
    `${schema}.${name}`,
    `${database}.${schema}.${name}`,
  ]),
];

/** Those that have the very name, then those that have it but for its spelling, then those of other layers. */
export function findNamed(flow: Flow, asked: string, isIn: (relation: Relation) => boolean = () => true): Relation[][] {
  const bare = asked.split('.').at(-1) ?? '';
  const key = nameKey(bare);
  const isLayerName = (name: string) =>
    [withoutLayer(name).own, name.toLowerCase().replace(LAYER, '')].some((each) => nameKey(each) === key);
  const root = key.slice(0, Math.max(3, key.length - 2));
  // An irregular plural, such as `people`, has no root in common with its key.
  const mayBe = (name: string) =>
    name.toLowerCase().endsWith(bare.toLowerCase()) ||
    name
      .toLowerCase()
      .replace(/[^\p{L}\d]/gu, '')
      .includes(root.slice(-3));
  flow.using((word) => mayBe(word) && isLayerName(word));
  const tests: ((name: string) => boolean)[] = [
    (name) => name.toLowerCase() === asked.toLowerCase(),
    (name) => bare === asked && nameKey(name) === key,
    (name) => bare === asked && !name.includes('.') && isLayerName(name),
  ];
  const tiers = tests.map((): Relation[] => []);
  for (const relation of flow.relations.filter((each) => !isConsumer(each) && isIn(each))) {
    const names = listEntityNames(relation).filter(mayBe);
    tiers[tests.findIndex((test) => names.some(test))]?.push(relation);
  }
  return tiers;
}

/** The other relations that hold the same entity, to judge by their names. */
export const findLayers = (flow: Flow, relation: Relation) =>
  findNamed(flow, withoutLayer(snakeCase(relation.table?.name ?? relation.name)).own)
    .flat()
    .filter((each) => each !== relation);

const spelling = (name: string) => name.toLowerCase().replace(/[^\p{L}\d]/gu, '');

/** A column that the relation is known to have: it lists it, or something takes it from there by name. */
export function findKnownColumn(flow: Flow, relation: Relation, name: string): Column | undefined {
  const shape = flow.resolveShape(relation);
  const listed =
    shape.named.get(name.toLowerCase())?.[0] ?? shape.columns.find((each) => spelling(each.name) === spelling(name));
  if (listed || !isOpen(shape)) return listed;
  const column = findColumn(shape, name);
  const isListed = ({ lists }: Relation) =>
    lists.some(({ columns }) => columns.some((each) => spelling(each.name) === spelling(name)));
  const passing = new Set([relation]);
  for (const each of column ? passing : []) {
    for (const reader of [each, ...flow.findReaders(each)]) {
      const inputs = flow
        .resolve(reader)
        .flatMap(({ steps }) =>
          steps.flatMap((step) => [...step.logic, ...knownColumns(step.shape).flatMap((own) => own.inputs)]),
        );
      const named = inputs
        .filter(({ reference, from }) => reference && from.key === column?.key)
        .map(({ from }) => from);
      if (walkUp(flow, named, carries).has(column as Column)) return column;
      if (isOpen(flow.resolveShape(reader))) passing.add(reader);
    }
  }
  const above = column ? [...walkUp(flow, [column], carries)].flatMap((each) => each.shape.relation ?? []) : [];
  return above.some(isListed) ? column : undefined;
}

/** The columns of a relation that something upstream calls by that name. */
function findRenamed(flow: Flow, relation: Relation, name: string): Column[] {
  const isWanted = (column: Column) =>
    [...walkUp(flow, [column], carries)].some(({ key }) => key === name.toLowerCase());
  return flow.resolveShape(relation).columns.filter(isWanted);
}

export interface Located {
  /** The relations that the entity names best, whether they have the column or not. */
  relations: Relation[];
  columns: Column[];
  /** The names of relations that have nothing to do with each other, of which the request may mean any. */
  choices?: string[];
}

const FORMATS: Partial<Record<Relation['kind'], string>> = { message: 'message', record: 'record' };

/** What tells a relation from its namesakes: its schema, its package or its source system. */
function findQualifier(relation: Relation): string | undefined {
  if (!FORMATS[relation.kind]) return (relation.table?.schema ?? withoutLayer(relation.name).system)?.toLowerCase();
  const full = relation.definitions
    .flatMap(({ aliases = [] }) => aliases)
    .find((alias) => alias.endsWith(`.${relation.name}`));
  return full?.slice(0, -relation.name.length - 1);
}

function findChoices(flow: Flow, relations: Relation[]): string[] | undefined {
  // Finding ancestors parses every query upstream, so it waits until two names differ.
  let lines: Set<Relation>[] | undefined;
  const isLinked = (a: Relation, b: Relation) => {
    lines ??= relations.map((each) => findAncestors(flow, each).add(each));
    return lines.some((line) => line.has(a) && line.has(b));
  };
  const rivals = relations.filter((a) =>
    relations.some((b) => {
      const [one, other] = [findQualifier(a), findQualifier(b)];
      return (
        one &&
        other &&
        one !== other &&
        FORMATS[a.kind] === FORMATS[b.kind] &&
        a.place.repo === b.place.repo &&
        !isLinked(a, b)
      );
    }),
  );
  const spell = (each: Relation) =>
    each.name.includes('.') || withoutLayer(each.name).system
      ? each.name
      : `${findQualifier(each)}.${each.table?.name ?? each.name}`;
  return rivals.length ? [...new Set(rivals.map(spell))] : undefined;
}

/**
 * The relations of the best tier that has the column. A program or a loader may lie between two layers of one entity,
 * so those of other tiers are added where no query links them. `everyLayer` adds any whose column no edge links.
 */
export function locate(flow: Flow, tiers: Relation[][], field: string | undefined, everyLayer: boolean): Located {
  const named = tiers.find((tier) => tier.length) ?? [];
  if (!field) return { relations: named, columns: [], choices: findChoices(flow, named) };
  const known = tiers.map((tier) => tier.flatMap((relation) => findKnownColumn(flow, relation, field) ?? []));
  const best = known.find((tier) => tier.length) ?? named.flatMap((relation) => findRenamed(flow, relation, field));
  const listRelations = (columns: Column[]) => [...new Set(columns.flatMap(({ shape }) => shape.relation ?? []))];
  if (!best.length) return { relations: named, columns: [] };
  const upstream = walkUp(flow, best, carries);
  const isApart = (column: Column) =>
    !upstream.has(column) &&
    ![...walkUp(flow, [column], carries)].some((each) => upstream.has(each)) &&
    !findChoices(flow, listRelations([...best, column]));
  const apart = known.flat().filter(isApart);
  const listSources = (column: Column) =>
    listRelations([column]).flatMap((each) => [each, ...findAncestors(flow, each)]);
  const sources = new Set(everyLayer ? [] : best.flatMap(listSources));
  const startsLayer = (column: Column) =>
    !listSources(column).some((each) => sources.has(each)) &&
    ![...walkUp(flow, [column], carries)].some((each) => each !== column && apart.includes(each));
  const columns = [...best, ...(everyLayer ? apart : apart.filter(startsLayer))];
  return { relations: listRelations(columns), columns, choices: findChoices(flow, listRelations(best)) };
}

/** The columns that a relation lists or, of one that is open, that others take from it. */
export function listColumns(flow: Flow, relation: Relation): Column[] {
  const shape = flow.resolveShape(relation);
  const passing = new Set(isOpen(shape) ? [relation] : []);
  for (const each of passing)
    for (const reader of flow.findReaders(each))
      if (flow.resolve(reader) && isOpen(flow.resolveShape(reader))) passing.add(reader);
  return knownColumns(shape).filter(({ name }) => name);
}
