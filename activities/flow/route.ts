/** The way that a precedent takes, and which columns already keep it company. */
import { pushTo } from './catalog.js';
import type { NewColumn } from './extractor.js';
import type { Flow } from './flow.js';
import {
  type Column,
  findColumn,
  isConsumer,
  isOpen,
  knownColumns,
  type Relation,
  type SelectStep,
  type Shape,
} from './graph.js';
import { anyEdge, carries, copies, findOrigins, sortUpstreamFirst, walkDown, walkUp } from './walk.js';

/** A new column as it is to be in one relation. */
export interface Form extends NewColumn {
  /** How it is computed there, in SQL or in words. */
  expression?: string;
}

export interface NewField {
  /** Its name in the request. */
  name: string;
  /** It is computed in the entity, or is there already, so nothing upstream needs it. */
  startsAtEntity?: boolean;
  formIn(relation: Relation): Form;
}

export interface Route {
  flow: Flow;
  /** The precedent's name in the request. */
  like: string;
  entity: Column[];
  /** The precedent, wherever it is carried: up to its birth, and down to the end or to `until`. */
  columns: Set<Column>;
  upstream: Set<Column>;
  /** Upstream first, each with its columns of the route. */
  relations: Map<Relation, Column[]>;
  /** The relations that read one of the route's, whether they take the precedent or not. */
  readers: Set<Relation>;
}

export function findRoute(
  flow: Flow,
  like: string,
  entity: Column[],
  isPast: (relation: Relation) => boolean,
  until: Relation[],
): Route {
  const enters = (relation: Relation) => !isConsumer(relation) && !isPast(relation);
  const whole = walkDown(flow, entity, carries, enters);
  const last = [...whole.columns].filter(({ shape }) => until.includes(shape.relation as Relation));
  const beyond = new Set([...walkDown(flow, last, carries).columns].flatMap(({ shape }) => shape.relation ?? []));
  const { columns: downstream, visited } = until.length
    ? walkDown(flow, entity, carries, (each) => enters(each) && (until.includes(each) || !beyond.has(each)))
    : whole;
  const upstream = new Set([...walkUp(flow, entity, carries)].filter((column) => !downstream.has(column)));
  const columns = new Set([...upstream, ...downstream]);
  const unsorted = new Map<Relation, Column[]>();
  for (const column of columns) if (column.shape.relation) pushTo(unsorted, column.shape.relation, column);
  const relations = new Map(
    sortUpstreamFirst(flow, unsorted.keys()).map((relation) => [relation, unsorted.get(relation) ?? []]),
  );
  return { flow, like, entity, columns, upstream, relations, readers: visited };
}

/** The name that a new column takes where its precedent is called `own`, given what the two are called before. */
export function nameBeside(own: string, pairs: [precedent: string, added: string][]): string {
  for (const [precedent, added] of pairs) {
    const at = `_${own.toLowerCase()}_`.indexOf(`_${precedent.toLowerCase()}_`);
    if (at >= 0) return own.slice(0, at) + added + own.slice(at + precedent.length);
  }
  return pairs.at(-1)?.[1] ?? own;
}

const spelling = (name: string) => name.toLowerCase().replace(/[^\p{L}\d]/gu, '');

export const relationOf = ({ shape }: Column) => (shape.relation ?? shape.step?.owner.relation) as Relation;

/** Finds, for a column of the route, the new field's column beside it: its twin. */
export function twinFinder(route: Route, field: NewField): (column: Column) => Column | undefined {
  const twins = new Map<Column, Column | undefined>();
  const isEntity = new Set(route.entity.map(relationOf));

  function byName(column: Column): Column | undefined {
    const { shape } = column;
    const { name } = field.formIn(relationOf(column));
    const names = [nameBeside(column.name, [[route.like, name]]), name].map(spelling);
    const listed = shape.columns.find((each) => names.includes(spelling(each.name)));
    const isUndeclared = isOpen(shape) && !field.formIn(relationOf(column)).expression;
    const passed = listed ?? (isUndeclared ? findColumn(shape, name) : undefined);
    return (
      listed ??
      (passed &&
      [...walkUp(route.flow, [passed], anyEdge)].every(({ inputs }) => inputs.every(({ edge }) => edge !== 'unknown'))
        ? passed
        : undefined)
    );
  }

  function find(column: Column): Column | undefined {
    if (route.upstream.has(column) || route.entity.includes(column)) return byName(column);
    const sources = [...findOrigins(column, carries)].filter((each) => route.columns.has(each));
    const wanted = sources.map(twinOf);
    if (!wanted.length || wanted.includes(undefined))
      return isEntity.has(relationOf(column)) ? byName(column) : undefined;
    const { shape } = column;
    for (const twin of isOpen(shape) ? wanted : []) findColumn(shape, twin?.name ?? '');
    const derives = (each: Column) => {
      const origins = findOrigins(each, field.formIn(relationOf(column)).expression ? anyEdge : carries);
      return wanted.every((twin) => origins.has(twin as Column));
    };
    const expected = nameBeside(column.name, [[route.like, field.name]]).toLowerCase();
    const candidates = knownColumns(shape).filter((each) => !route.columns.has(each) && derives(each));
    const rivals = knownColumns(shape).filter(
      (each) => route.columns.has(each) && nameBeside(each.name, [[route.like, field.name]]).toLowerCase() !== expected,
    );
    const isTheirs = ({ key }: Column) =>
      rivals.some(({ name }) => nameBeside(name, [[route.like, field.name]]).toLowerCase() === key);
    return candidates.find(({ key }) => key === expected) ?? candidates.find((each) => !isTheirs(each));
  }

  function twinOf(column: Column): Column | undefined {
    if (!twins.has(column)) twins.set(column, undefined).set(column, find(column));
    return twins.get(column);
  }
  return twinOf;
}

/** Tells whether a select groups by a key of the rows that bring it the precedent. Then one more of their columns splits no group. */
export function keyFinder({ flow, relations }: Route): (step: SelectStep, source: Shape) => boolean {
  let keys: Set<Column>[][] | undefined;
  return (step, source) => {
    keys ??= [...relations.keys()].flatMap((relation) =>
      relation.lists
        .filter(({ isKey }) => isKey)
        .map(({ columns }) =>
          columns.map(
            ({ name }) => walkDown(flow, [findColumn(flow.shapeOf(relation), name) ?? []].flat(), copies).columns,
          ),
        ),
    );
    return keys.some(
      (key) =>
        key.length && key.every((copied) => step.keys?.some((each) => each.shape === source && copied.has(each))),
    );
  };
}
