/** The walks over the graph that every question is made of. */
import { pushTo } from '../graph/catalog.js';
import type { Flow } from '../graph/flow.js';
import { type Column, findColumn, type Input, knownColumns, type Relation, type Shape } from '../graph/nodes.js';

export type Follows = (input: Input, column: Column) => boolean;

export const anyEdge: Follows = () => true;

export const copies: Follows = ({ edge }) => edge === 'copies';

/** A copy, or a value that is made from one of its own name, as when a staging model cleans it. */
export const carries: Follows = ({ edge, from }, { key }) =>
  edge === 'copies' || (edge === 'computes' && from.key === key);

export interface Walk {
  /** With those of inner steps, each after those that it comes from. */
  columns: Set<Column>;
  /** Every relation that has one of them, or reads one that has. */
  visited: Set<Relation>;
}

export function walkDown(
  flow: Flow,
  starts: Column[],
  follows: Follows,
  enters: (relation: Relation) => boolean = () => true,
): Walk {
  const columns = new Set<Column>();
  const byShape = new Map<Shape, Column[]>();
  const due = new Set<Relation>();
  const visited = new Set<Relation>();
  const mark = (column: Column) => {
    const { shape } = column;
    columns.add(column);
    pushTo(byShape, shape, column);
    if (shape.relation)
      for (const each of [shape.relation, ...flow.findReaders(shape.relation).filter(enters)]) due.add(each);
  };
  for (const start of starts) mark(start);
  // A set's iterator also visits what is added on the way, or added again.
  for (const relation of due) {
    due.delete(relation);
    visited.add(relation);
    for (const { shape } of flow.resolve(relation).flatMap(({ steps }) => steps)) {
      for (const { from } of shape.rest)
        for (const { name } of (from && byShape.get(from)) ?? []) findColumn(shape, name);
      for (const column of knownColumns(shape)) {
        if (!columns.has(column) && column.inputs.some((input) => columns.has(input.from) && follows(input, column)))
          mark(column);
      }
    }
  }
  return { columns, visited };
}

/** The columns that these come from, nearest first, with themselves. */
export function walkUp(flow: Flow, starts: Column[], follows: Follows): Set<Column> {
  const columns = new Set(starts);
  for (const column of columns) {
    if (column.shape.relation) flow.resolve(column.shape.relation);
    for (const input of column.inputs) if (follows(input, column)) columns.add(input.from);
  }
  return columns;
}

/** The columns of relations that a column is made from, through the inner steps of its own query. */
export function findOrigins(column: Column, follows: Follows): Set<Column> {
  const [inner, origins] = [new Set([column]), new Set<Column>()];
  for (const each of inner) {
    for (const input of each.inputs)
      if (follows(input, each)) (input.from.shape.relation ? origins : inner).add(input.from);
  }
  origins.delete(column);
  return origins;
}

/** The relations, each after those of them that it reads. */
export function sortUpstreamFirst(flow: Flow, relations: Iterable<Relation>): Relation[] {
  const wanted = new Set(relations);
  const [entered, sorted] = [new Set<Relation>(), new Set<Relation>()];
  for (const stack = [...wanted].reverse(); stack.length; ) {
    const top = stack.at(-1) as Relation;
    if (entered.has(top)) sorted.add(stack.pop() as Relation);
    else stack.push(...[...flow.findInputs(top)].filter((each) => wanted.has(each) && !entered.has(each)));
    entered.add(top);
  }
  return [...sorted];
}

/** The relations that one reads, directly or not. */
export function findAncestors(flow: Flow, relation: Relation): Set<Relation> {
  const ancestors = new Set(flow.findInputs(relation));
  for (const each of ancestors) for (const input of flow.findInputs(each)) ancestors.add(input);
  return ancestors;
}
