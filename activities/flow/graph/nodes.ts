/** The flow's nodes and edges. A query's inner steps have columns too, so that an edit can be placed in the right one. */

import type { Sql } from '../source/pieces.js';
import type { Place, Span, Unknown } from '../source/place.js';
import type { Item, Name, Reference, Select, SetOperation, Statement, TableName, Write } from '../sql/syntax.js';
import type { ColumnList, Definition, Query, RelationKind } from './extractor.js';

export interface Relation {
  id: string;
  name: string;
  kind: RelationKind;
  table?: TableName;
  /** None for a table that is only read here. */
  definitions: Definition[];
  lists: ColumnList[];
  /** Where it is defined or, failing that, first read. */
  place: Place;
}

export type Edge = 'copies' | 'computes' | 'logic' | 'unknown';

export interface Input {
  from: Column;
  edge: Edge;
  /** Absent where nothing names it, as under `*`. */
  reference?: Reference;
}

export interface Column {
  name: string;
  /** Its name in lower case. */
  key: string;
  shape: Shape;
  inputs: Input[];
  /** The item of a select that gives it. */
  item?: Item;
}

/** Where an open list's other columns come from. */
export interface Rest {
  /** They pass from here under their own names. */
  from?: Shape;
  except?: Set<string>;
  /** They are all made from these. */
  inputs?: Input[];
  edge: Edge;
  item?: Item;
}

/** The columns of a relation or of a step, in order. The list is complete if it has no `rest`. */
export interface Shape {
  columns: Column[];
  named: Map<string, Column[]>;
  rest: Rest[];
  /** The columns of the rest that have been asked for. */
  revealed: Map<string, Column | undefined>;
  relation?: Relation;
  step?: Step;
}

/** A source of a select, under the name that the select has for it. */
export interface BoundSource {
  alias?: Name;
  shape: Shape;
  using: Set<string>;
  join?: string;
  /** A table function or `UNNEST` makes its rows. */
  isMade?: boolean;
}

interface StepBase {
  shape: Shape;
  /** What decides its rows. */
  logic: Input[];
  owner: Resolved;
}

export interface SelectStep extends StepBase {
  kind: 'select';
  node: Select;
  sources: BoundSource[];
  /** The columns of its sources that it has one row for each value of, if it groups or is distinct. */
  keys?: Column[];
}

export type Step =
  | SelectStep
  | (StepBase & { kind: 'set'; node: SetOperation; arms: Shape[] })
  /** The column list of a CTE, an alias or a view. */
  | (StepBase & { kind: 'names'; names: Name[]; from: Shape })
  /** Its shape is the relation's own. */
  | (StepBase & { kind: 'write'; write: Write; from: Shape });

/** What would make a database refuse a query. */
export interface Problem {
  /** With no offset or line in it, so that it compares equal across commits. */
  text: string;
  span?: Span;
  /** The name that resolves to nothing. */
  missing?: string;
}

/** One variant of one query, with every name resolved. */
export interface Resolved {
  relation: Relation;
  definition: Definition;
  query: Query;
  sql: Sql;
  statement: Statement;
  /** Each after those that it reads. */
  steps: Step[];
  reads: Map<Relation, Span | undefined>;
  problems: Problem[];
  unknowns: Unknown[];
}

export const newShape = (rest: Rest[] = []): Shape => ({ columns: [], named: new Map(), rest, revealed: new Map() });

export const isOpen = ({ rest }: Shape) => rest.length > 0;

export function addColumn(shape: Shape, name: string, inputs: Input[] = [], item?: Item): Column {
  const column: Column = { name, key: name.toLowerCase(), shape, inputs, item };
  shape.columns.push(column);
  if (name) shape.named.set(column.key, [...(shape.named.get(column.key) ?? []), column]);
  return column;
}

export const listedColumn = (shape: Shape, name: string) => shape.named.get(name.toLowerCase())?.[0];

/** Those in the list, then those of the rest that have been asked for. */
export const knownColumns = ({ columns, revealed }: Shape) =>
  revealed.size ? [...columns, ...[...revealed.values()].filter((column) => column !== undefined)] : columns;

/** A column in the list or, for an open list, the one of that name among the rest. A chain of `*` may be very long. */
export function findColumn(shape: Shape, name: string): Column | undefined {
  const key = name.toLowerCase();
  const lookUp = (each: Shape) => listedColumn(each, key) ?? each.revealed.get(key);
  const listRest = (each: Shape) => each.rest.filter(({ except }) => !except?.has(key));
  const entered = new Set<Shape>();
  for (const stack = [shape]; stack.length; ) {
    const top = stack.at(-1) as Shape;
    if (top.named.has(key) || top.revealed.has(key) || !isOpen(top)) stack.pop();
    else if (!entered.has(top)) {
      entered.add(top);
      stack.push(...listRest(top).flatMap(({ from }) => (from && !entered.has(from) ? from : [])));
    } else {
      const giving = listRest(top).filter(({ from }) => !from || lookUp(from));
      const inputs = giving.flatMap(({ from, inputs: own = [], edge }) =>
        from ? { from: lookUp(from) as Column, edge } : own,
      );
      top.revealed.set(key, giving.length ? { name, key, shape: top, inputs, item: giving[0]?.item } : undefined);
    }
  }
  return lookUp(shape);
}

export const formatColumn = ({ shape, name }: Column) =>
  `${(shape.relation ?? shape.step?.owner.relation)?.name}.${name}`;

/** A relation that only looks at others, and that nobody adds a column to: a script's `SELECT` is one. */
export const isConsumer = ({ kind, table, definitions }: Relation) =>
  ['test', 'semantic-model', 'metric', 'exposure', 'dashboard'].includes(kind) ||
  (kind === 'query' && !table && !definitions[0]?.inProgram);

/** It depends on other relations, and has no query to say which of their columns it uses. */
export const readsWhole = ({ definitions }: Relation) =>
  definitions.some(({ dependsOn, query }) => dependsOn?.length && !query);
