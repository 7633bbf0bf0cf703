import type { Search } from '../../contracts/site.js';
import { columnsOf, type Model, originsOf } from '../syntax/models.js';
import type { Select } from '../syntax/selects.js';
import { findName } from '../syntax/spellings.js';
import { companyOf } from './company.js';
import { type Entity, isExact, nameKey } from './entity.js';
import type { Graph } from './graph.js';
import { type LineageNode, modelsFor, walk } from './lineage.js';
import { namingOf } from './naming.js';
import type { Place } from './places.js';

/** A stage on the precedent's way through SQL. */
export interface RouteNode extends LineageNode {
  /** Why the new field need not come here, though the precedent does. */
  doubt?: string;
  /** The name in `until` that this stage lies beyond. */
  past?: string;
}

/** The hops, by the keys of their names. */
export type Route = Map<string, RouteNode>;

/** Each round is a search, and only a chain of `select *` models needs more than one. */
const ROUNDS = 8;
/** A reader that takes less than this part of a wide table picks its columns for a purpose of its own. */
const NARROW = { share: 0.2, ofColumns: 15 };

const isNamed = (code: string, names: string[]) =>
  names.some((name) => findName(code, name).some(({ whole }) => whole));

export const selectsNaming = ({ selects, source }: Model, names: string[]): Select[] =>
  selects.filter(({ start, clauses }) => isNamed(source.code.slice(start, clauses[0]?.end), names));

export function hasColumn(model: Model, name: string): boolean {
  if (!model.selects.length) return isNamed(model.source.code.slice(model.start, model.end), [name]);
  return columnsOf(model).names.some((column) => nameKey(column) === nameKey(name));
}

/** The tables that a model takes the names from. */
function inputsFor(model: Model, names: string[]): string[] {
  const naming = selectsNaming(model, names);
  if (naming.length) return [...new Set(naming.flatMap((select) => originsOf(model, select, names)))];
  return columnsOf(model).open ? model.reads : [];
}

const gives = (model: Model, names: string[]) => columnsOf(model).open || names.some((name) => hasColumn(model, name));

/** The columns of the stage before, with those that reach it through `*`. */
function columnsBefore({ via }: LineageNode, stages: Map<string, LineageNode>): string[] {
  const before = stages.get(nameKey(via ?? ''));
  if (!before) return [];
  const columns = before.models.map(columnsOf);
  const inherited = columns.some(({ open }) => open) ? columnsBefore(before, stages) : [];
  return [...new Set([...inherited, ...columns.flatMap(({ names }) => names)])];
}

function doubtAbout(
  stage: LineageNode,
  stages: Map<string, LineageNode>,
  names: string[],
  search: Search,
): string | undefined {
  if (stage.distance <= 0 || !search.adds.length) return undefined;
  const before = columnsBefore(stage, stages);
  for (const model of stage.models) {
    const { source, start, end } = model;
    const strangers = inputsFor(model, names).filter((table) => !stages.has(nameKey(table)));
    const isUnion = /\bunion\b/i.test(source.code.slice(start, end));
    if (isUnion && strangers.length > 1)
      return `it unites ${stage.via} with ${strangers.length} tables that will not have the new field`;
    if (selectsNaming(model, names).some((select) => groupsBy(model, select, names))) {
      return 'it groups by the precedent, so another column may change its grain: add it only if it cannot split a group';
    }
    const used = new Set(source.code.slice(start, end).match(/\w+/g));
    const taken = before.filter((column) => used.has(column)).length;
    if (!columnsOf(model).open && before.length >= NARROW.ofColumns && taken < before.length * NARROW.share) {
      return `it takes only ${taken} of the ${before.length} columns of ${stage.via}`;
    }
  }
  return undefined;
}

function groupsBy({ source }: Model, select: Select, names: string[]): boolean {
  const isPlain = select.items.some(({ column }) => column && isNamed(column, names));
  const aggregates = select.items.filter(({ start, end }) => source.code.slice(start, end).includes('(')).length;
  // Grouping by nearly every column of a wide table only removes repeated rows.
  const keys = select.items.length - aggregates;
  return isPlain && select.clauses.some(({ keyword }) => keyword === 'group by') && keys < NARROW.ofColumns;
}

/** The entity's own models: those named for it or, where SQL calls it something else, the tables with its fields. */
export function startsOf(graph: Graph, places: Place[], homes: Place[], entity: Entity): string[] {
  const hasOwnHome = homes.some((home) => isExact(namingOf(home, entity)));
  const named = modelsFor(graph, entity).filter((name) => isExact(entity.fit(name)) || !hasOwnHome);
  if (named.length) return named;
  const tables = places.filter(({ model, select }) => model && !select);
  const isOwn = (place: Place) => {
    const { level } = companyOf(place, homes);
    return level === 'same' || (level !== 'none' && namingOf(place, entity).share === 1);
  };
  return [...new Set(tables.filter(isOwn).flatMap(({ declared }) => declared ?? []))];
}

/** Follows the names from the entity's own models up to where they enter SQL, and down as far as they are passed on. */
export async function routeOf(graph: Graph, starts: string[], names: string[], search: Search): Promise<Route> {
  const isDone = (model: Model) => search.adds.length > 0 && search.adds.every((name) => hasColumn(model, name));
  const stages = await walk(
    graph,
    starts,
    {
      up: (model) => (isDone(model) ? [] : inputsFor(model, names)),
      goesOn: (stage, known) =>
        (!stage.models.length || stage.models.some((model) => gives(model, names))) &&
        !doubtAbout(stage, known, names, search),
      down: (reader, stage) => {
        const inputs = selectsNaming(reader, names).length ? inputsFor(reader, names) : reader.reads;
        return inputs.some((table) => nameKey(table) === nameKey(stage.name));
      },
    },
    ROUNDS,
  );
  const route: Route = new Map();
  for (const [key, stage] of stages) route.set(key, { ...stage, doubt: doubtAbout(stage, stages, names, search) });
  for (const last of search.until) {
    for (const hop of after(route, last))
      if (!search.until.some((name) => nameKey(name) === nameKey(hop.name))) hop.past ??= last;
  }
  return route;
}

/** The hops that read a table, directly or not. */
function after(route: Route, table: string): RouteNode[] {
  const reached = new Set([nameKey(table)]);
  for (const key of reached) {
    for (const [other, { models }] of route) {
      if (models.some(({ reads }) => reads.some((name) => nameKey(name) === key))) reached.add(other);
    }
  }
  return [...reached].slice(1).flatMap((key) => route.get(key) ?? []);
}

/** How many hops of the route lie before each, by the longest way. */
export function depthsOf(stages: Map<string, LineageNode>): Map<string, number> {
  const depths = new Map<string, number>();
  const depthOf = (key: string): number => {
    const known = depths.get(key);
    if (known !== undefined) return known;
    // A model may read itself, or one that reads it.
    depths.set(key, 0);
    const inputs = stages.get(key)?.models.flatMap(({ reads }) => reads.map(nameKey)) ?? [];
    const depth = Math.max(-1, ...inputs.filter((input) => stages.has(input)).map(depthOf)) + 1;
    depths.set(key, depth);
    return depth;
  };
  for (const key of stages.keys()) depthOf(key);
  return depths;
}
