/** The way that a precedent takes through the flow. */
import { pushTo } from '../graph/catalog.js';
import type { NewColumn } from '../graph/extractor.js';
import type { Flow } from '../graph/flow.js';
import { type Column, isConsumer, type Relation } from '../graph/nodes.js';
import { carries, sortUpstreamFirst, walkDown, walkUp } from './walk.js';

/** A new column as it is to be in one relation. */
export interface ColumnForm extends NewColumn {
  /** How it is computed there, in SQL or in words. */
  expression?: string;
}

export interface NewField {
  /** Its name in the request. */
  name: string;
  /** It is computed in the entity, or is there already, so nothing upstream needs it. */
  startsAtEntity?: boolean;
  getForm(relation: Relation): ColumnForm;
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
export function deriveName(own: string, pairs: [precedent: string, added: string][]): string {
  for (const [precedent, added] of pairs) {
    const at = `_${own.toLowerCase()}_`.indexOf(`_${precedent.toLowerCase()}_`);
    if (at >= 0) return own.slice(0, at) + added + own.slice(at + precedent.length);
  }
  return pairs.at(-1)?.[1] ?? own;
}

export const getRelation = ({ shape }: Column) => (shape.relation ?? shape.step?.owner.relation) as Relation;

/** In the entity and upstream of it, the new field may be born, so nothing has to hand it over. */
export const mayBeBirth = ({ upstream, entity }: Route, column: Column) =>
  upstream.has(column) || entity.includes(column);
