/** What the flow keeps of a parsed statement: who names what. Offsets are those of the SQL that was parsed. */
import type { Span } from '../source/place.js';
import type { DialectName } from './dialects.js';

/** A relation's name in the warehouse. A part that is absent is not known. */
export interface TableName {
  database?: string;
  schema?: string;
  name: string;
}

export interface Name extends Span {
  text: string;
}

/** `a`, `t.a`, or `t.a.member`. Only the scope can tell a qualifier from a column. */
export interface Reference extends Span {
  parts: Name[];
  /** It is a key of a window, and no part of the value. */
  inWindow?: boolean;
  inAggregate?: boolean;
  /** It may as well be a unit of time, as in `datediff(day, a, b)`, or a function's schema. */
  mayBeKeyword?: boolean;
}

export interface Expression {
  references: Reference[];
  subqueries: QueryNode[];
  /** For each subquery after `IN`, how many values it is compared with. */
  widths?: Map<QueryNode, number>;
  /** The reference that it is, but for brackets and casts. */
  plain?: Reference;
  isCast?: boolean;
  aggregates?: boolean;
  /** It builds a record of its arguments, as `struct` and `json_object` do. */
  packs?: boolean;
  /** A template could not work out a part of it. */
  isUnknown?: boolean;
  /** It picks columns by a pattern or by their position, as `COLUMNS('^a')` and `#2` do. */
  picksColumns?: boolean;
  /** It takes a value from the program that sends it. */
  hasParameter?: boolean;
  /** Equal for expressions that differ only in their references. */
  print: number;
}

export interface Star {
  qualifier?: Name;
  /** It spreads the members of this value, as in `f(x).*`, and no table's columns. */
  value?: Expression;
  /** It stands for those columns only that the select has not listed before it. */
  isRest?: boolean;
  except: Name[];
  replace: Item[];
  rename: [from: Name, to: Name][];
}

export interface Item {
  alias?: Name;
  expression: Expression;
  star?: Star;
}

export interface Source {
  alias?: Name;
  columns: Name[];
  table?: TableName & { parts: Name[] };
  query?: QueryNode;
  /** What a table function, `UNNEST` or `PIVOT` makes its rows from. */
  made?: Expression;
  /** The source whose columns a `PIVOT` or `UNPIVOT` takes, and passes on where it does not name them. */
  pivoted?: Source;
  /** The kind of its join. */
  join?: string;
  using: Name[];
}

export interface Cte {
  name: Name;
  columns: Name[];
  query: QueryNode;
}

export interface Select {
  kind: 'select';
  /** How its items are written: after `SELECT`, as `SET a = b`, or as a row of `VALUES`. */
  form: 'select' | 'assignments' | 'row';
  ctes: Cte[];
  items: Item[];
  sources: Source[];
  /** Filters and join conditions. */
  conditions: Expression[];
  orders: Expression[];
  /** The positions in `DISTINCT ON` and `ORDER BY`, from 1. */
  orderedBy: number[];
  /** A number is a position, from 1. */
  groups?: (Expression | number)[] | 'all';
  isDistinct: boolean;
  /** An offset that lies in it and in no query within it. */
  anchor?: number;
}

export interface SetOperation {
  kind: 'set';
  ctes: Cte[];
  arms: QueryNode[];
  byName: boolean;
  /** It compares whole rows, as all but `UNION ALL` do. */
  isDistinct: boolean;
  /** The positions in its own `ORDER BY`, from 1. */
  orderedBy?: number[];
}

export type QueryNode = Select | SetOperation;

/** One way in which a statement gives a relation rows. */
export interface Write {
  query: QueryNode;
  /** The columns that the query's go into, by position. */
  columns: Name[];
  /** With no `columns`: it `defines` the relation's, or fills those that it has by `position` or by `name`. */
  match: 'defines' | 'position' | 'name';
  /** The columns of a `PARTITION` clause that get a constant, and so no value from the query. */
  constants?: string[];
}

export interface Statement {
  dialect: DialectName;
  writes: Write[];
  tables: TableName[];
  /** Why it could not be read. */
  error?: string;
  /** The parser refused it. Other SQL that cannot be read may be sound. */
  isMalformed?: boolean;
}
