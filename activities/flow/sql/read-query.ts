import { OTHER_COLUMNS, UNKNOWN_VALUE } from '../source/pieces.js';
import type { DialectName } from './dialects.js';
import { child, listNodes, type Node, unwrap } from './parser.js';
import { listExpressions, QUERIES, readExpression, readName, readNames, readPosition } from './read-expression.js';
import type { Cte, Expression, Item, Name, QueryNode, Select, Source, TableName } from './syntax.js';

/** What reading one statement gathers on its way. */
export interface Reading {
  dialect: DialectName;
  tables: TableName[];
  /** The names of the CTEs in sight, in lower case. */
  ctes: Set<string>;
  /** The expressions that pick columns with no name. */
  picking: Expression[];
}

/** The keys of a select that are read by themselves. Whatever else it has counts as a condition. */
const OWN_KEYS = new Set([
  'expressions',
  'from',
  'joins',
  'lateral_views',
  'with',
  'group_by',
  'order_by',
  'distinct_on',
  'into',
]);
const WRAPPERS = new Set(['subquery', 'paren', 'annotated']);

export const emptySelect = (form: Select['form'], more: Partial<Select> = {}): Select => ({
  kind: 'select',
  form,
  ctes: [],
  items: [],
  sources: [],
  conditions: [],
  orders: [],
  orderedBy: [],
  isDistinct: false,
  ...more,
});

export function read(reading: Reading, node: unknown): Expression {
  const expression = readExpression(node, (inner) => readQuery(reading, inner));
  if (expression.picksColumns) reading.picking.push(expression);
  return expression;
}

export const starItem = (qualifier?: Name, isRest?: boolean): Item => ({
  expression: { references: [], subqueries: [], print: 0 },
  star: { qualifier, isRest, except: [], replace: [], rename: [] },
});

export function isQuery(node: Node | undefined): boolean {
  const [type, body] = unwrap(node);
  return QUERIES.has(type) || (WRAPPERS.has(type) && isQuery(child(body, 'this')));
}

/** A part of a table's name, unless only a run knows it. */
export const keepKnown = (part: string | undefined) => (part?.includes(UNKNOWN_VALUE) ? undefined : part || undefined);

/** BigQuery lets one pair of quotes hold all the parts. */
export function readTable(table: Node | undefined): NonNullable<Source['table']> {
  const parts = readNames([table?.catalog, table?.schema, table?.name]);
  const [name = '', schema, database] = parts.flatMap(({ text }) => text.split('.')).reverse();
  return { name, schema: keepKnown(schema), database: keepKnown(database), parts };
}

export function readQuery(reading: Reading, node: Node | undefined): QueryNode {
  const [type, body] = unwrap(node);
  if (type === 'select') return readSelect(reading, body);
  if (WRAPPERS.has(type)) return readQuery(reading, child(body, 'this'));
  if (type === 'values') return readRows(reading, listExpressions(body).map(listExpressions));
  if (!QUERIES.has(type)) return emptySelect('select', { items: [starItem()], sources: readSources(reading, node) });
  const byName = Boolean(body.by_name || body.corresponding);
  const isDistinct = type !== 'union' || !body.all;
  const ctes = readCtes(reading, body);
  const sides = [child(body, 'left'), child(body, 'right')].map((side) => readQuery(reading, side));
  const arms = sides.flatMap((side) =>
    side.kind === 'set' && side.byName === byName && side.isDistinct === isDistinct && !side.ctes.length
      ? side.arms
      : side,
  );
  const orderedBy = listExpressions(body.order_by).flatMap((order) => readPosition(child(order, 'this')) ?? []);
  return { kind: 'set', ctes, arms, byName, isDistinct, orderedBy };
}

/** Rows of constants differ only in their width, so one of each width stands for them all. */
export function readRows(reading: Reading, rows: Node[][]): QueryNode {
  const arms = new Map<string, Select>();
  for (const [index, row] of rows.entries()) {
    const items = row.map((value) => ({ expression: read(reading, value) }));
    const isConstant = items.every(({ expression: each }) => !each.references.length && !each.subqueries.length);
    const key = isConstant ? `width ${row.length}` : `row ${index}`;
    if (!arms.has(key)) arms.set(key, emptySelect('row', { items }));
  }
  const [only, ...more] = arms.values();
  return only && !more.length
    ? only
    : { kind: 'set', ctes: [], arms: [...arms.values()], byName: false, isDistinct: false };
}

const listCtes = (body: Node) => listNodes(child(body, 'with')?.ctes);

/** ClickHouse's `WITH 1 AS k` names a value and no query. */
const namesQuery = (cte: Node) => isQuery(child(cte, 'this')) && cte.alias_first !== false;

export function readCtes(reading: Reading, body: Node): Cte[] {
  return listCtes(body)
    .filter(namesQuery)
    .map((cte) => {
      const name = readName(cte.alias) as Name;
      const query = readQuery(reading, child(cte, 'this'));
      reading.ctes.add(name.text.toLowerCase());
      return { name, columns: readNames(cte.columns), query };
    });
}

export function readItem(reading: Reading, node: Node): Item {
  const [type, body] = unwrap(node);
  if (type === 'annotated') return readItem(reading, child(body, 'this') ?? {});
  if (type === 'star') {
    const pairs = Array.isArray(body.rename) ? body.rename.map(readNames) : [];
    const replace = listNodes(body.replace).map((alias) => readItem(reading, { alias }));
    const star = {
      qualifier: readName(body.table),
      except: readNames(body.except),
      replace,
      rename: pairs as [Name, Name][],
    };
    return { ...starItem(), star };
  }
  const assigned = type === 'eq' && reading.dialect === 'tsql' ? readName(body.left) : undefined;
  if (assigned) return { alias: assigned, expression: read(reading, body.right) };
  const expression = read(reading, type === 'alias' ? body.this : node);
  const [last, qualifier] = expression.plain?.parts.toReversed() ?? [];
  if (last?.text === '*' || last?.text.toLowerCase() === OTHER_COLUMNS) return starItem(qualifier, last.text !== '*');
  if (type === 'dot' && readName(body.field)?.text === '*')
    return { ...starItem(), star: { except: [], replace: [], rename: [], value: read(reading, body.this) } };
  return { alias: type === 'alias' ? readName(body.alias) : undefined, expression };
}

/** One entry of `FROM` or `JOIN`. Brackets may hold several. */
export function readSources(reading: Reading, node: Node | undefined, conditions: Expression[] = []): Source[] {
  const [type, body] = unwrap(node);
  const named = { alias: readName(body.alias), columns: readNames(body.column_aliases), using: [] };
  const inner = child(body, 'this');
  if (type === 'table') {
    const table = readTable(body);
    if (table.schema || !reading.ctes.has(table.name.toLowerCase())) reading.tables.push(table);
    return [{ ...named, table }];
  }
  if (type === 'joined_table') {
    return [...readSources(reading, child(body, 'left'), conditions), ...readJoins(reading, body, conditions)];
  }
  if (type === 'pivot' || type === 'unpivot') {
    const [pivoted] = readSources(reading, inner, conditions);
    const made = read(reading, [body.expressions, body.fields, body.columns, body.using, body.group]);
    return [{ ...named, columns: readNames([body.value_column, body.name_column]), pivoted, made }];
  }
  if (isQuery(node)) return [{ ...named, query: readQuery(reading, node) }];
  if (!inner || !(WRAPPERS.has(type) || ['alias', 'lateral', 'table_sample'].includes(type))) {
    const alias = named.alias ?? readName(body.table_alias);
    return [{ ...named, alias, made: read(reading, type === 'unnest' ? [inner, body.expressions] : node) }];
  }
  const [first, ...others] = readSources(reading, inner, conditions) as [Source, ...Source[]];
  const columns = named.columns.length ? named.columns : first.columns;
  return [{ ...first, alias: named.alias ?? first.alias, columns }, ...others];
}

export function readJoins(reading: Reading, body: Node, conditions: Expression[]): Source[] {
  return listNodes(body.joins).flatMap((join) => {
    const [first, ...others] = readSources(reading, child(join, 'this'), conditions) as [Source, ...Source[]];
    if (join.on || join.match_condition) conditions.push(read(reading, [join.on, join.match_condition]));
    return [{ ...first, join: String(join.kind), using: readNames(join.using) }, ...others];
  });
}

function readSelect(reading: Reading, body: Node): Select {
  const conditions: Expression[] = [];
  const ctes = readCtes(reading, body);
  const items = listExpressions(body).map((item) => readItem(reading, item));
  const sources: Source[] = [
    ...listExpressions(body.from).flatMap((source) => readSources(reading, source, conditions)),
    ...readJoins(reading, body, conditions),
    ...listNodes(body.lateral_views).map((view) => ({
      alias: readName(view.table_alias),
      columns: readNames(view.column_aliases),
      made: read(reading, view.this),
      using: [],
    })),
    ...listCtes(body)
      .filter((cte) => !namesQuery(cte))
      .map((cte) => ({ columns: readNames([cte.alias]), made: read(reading, cte.this), using: [], join: 'With' })),
  ];
  // `DISTINCT ON` names columns and positions just as `ORDER BY` does.
  const orders = [
    ...listNodes(body.distinct_on),
    ...listExpressions(body.order_by).map((ordered) => child(ordered, 'this')),
  ];
  const others = Object.entries(body).filter(
    ([key, value]) => child(value) && !OWN_KEYS.has(key) && !/comments/.test(key),
  );
  for (const [, value] of others) if (!Array.isArray(value) || value.length) conditions.push(read(reading, value));
  const keys = listExpressions(body.group_by).map((key) => readPosition(key) ?? read(reading, key));
  const spans = [
    ...items.flatMap(({ alias, expression, star }) => [alias, expression.references[0], star?.qualifier]),
    ...sources.flatMap(({ table, alias }) => [table?.parts[0], alias]),
  ];
  return emptySelect('select', {
    ctes,
    items,
    sources,
    conditions,
    orders: orders.flatMap((order) => (readPosition(order) ? [] : read(reading, order))),
    orderedBy: orders.flatMap((order) => readPosition(order) ?? []),
    groups: body.group_by ? (keys.length ? keys : 'all') : undefined,
    isDistinct: Boolean(body.distinct) && !listNodes(body.distinct_on).length,
    anchor: spans.find((span) => span && span.start >= 0)?.start,
  });
}
