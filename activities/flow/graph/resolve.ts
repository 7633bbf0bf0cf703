/** Turns a statement's queries into steps, each with its columns and what they come from. */

import { findPiece, UNKNOWN_VALUE } from '../source/pieces.js';
import { makeReference } from '../sql/read-expression.js';
import { emptySelect, starItem } from '../sql/read-query.js';
import type {
  Cte,
  Expression,
  Item,
  Name,
  QueryNode,
  Select,
  SetOperation,
  Source,
  Star,
  TableName,
} from '../sql/syntax.js';
import {
  addColumn,
  type BoundSource,
  type Column,
  findColumn,
  type Input,
  isOpen,
  knownColumns,
  listedColumn,
  newShape,
  type Resolved,
  type Rest,
  type SelectStep,
  type Shape,
  type Step,
} from './nodes.js';
import { findSource, isHidden, mergeUsing, resolveReference, type Scope } from './scope.js';

export interface Context {
  owner: Resolved;
  resolveShape(table: TableName & { parts: Name[] }): Shape;
  /** Unknown edges from every relation that the query refers to. */
  unseen(): Rest[];
  ctes: Map<string, Shape>;
  outer?: Scope;
}

const lower = ({ text }: Name) => text.toLowerCase();
const makeCopy = (from: Column): Input => ({ from, edge: 'copies' });
const as = (edge: Input['edge'], inputs: Input[]) =>
  inputs.map((input) => (input.edge === 'logic' || input.edge === 'unknown' ? input : { ...input, edge }));

export function addStep<Own extends Step>(step: Own): Own {
  if (step.kind !== 'write') step.shape.step = step;
  step.owner.steps.push(step);
  return step;
}

export function resolveQuery(context: Context, query: QueryNode): Shape {
  const inner = query.ctes.length ? { ...context, ctes: new Map(context.ctes) } : context;
  for (const cte of query.ctes) inner.ctes.set(lower(cte.name), resolveCte(inner, cte));
  return query.kind === 'select' ? resolveSelect(inner, query) : resolveSet(inner, query);
}

/** A recursive CTE's later arms read its first. One that is not recursive may be named for the table that it reads. */
function resolveCte(context: Context, { name, columns, query }: Cte): Shape {
  const isOwn = ({ table }: Source) => table && !table.schema && table.name.toLowerCase() === lower(name);
  const recurs = (arm: QueryNode) => arm.kind === 'select' && arm.sources.some(isOwn);
  if (query.kind === 'select' || !query.arms.slice(1).some(recurs) || recurs(query.arms[0] as QueryNode)) {
    return rename(context, resolveQuery(context, query), columns);
  }
  const first = resolveQuery(context, query.arms[0] as QueryNode);
  const ctes = new Map(context.ctes).set(lower(name), rename(context, first, columns));
  return rename(context, resolveSet({ ...context, ctes }, query, first), columns);
}

/** A list of names, given to columns by position. */
export function rename({ owner }: Context, from: Shape, names: Name[]): Shape {
  if (!names.length) return from;
  const shape = newShape();
  // Nothing tells which of an open list's columns stands where.
  const unplaced = () => knownColumns(from).map((each): Input => ({ from: each, edge: 'unknown' }));
  for (const [index, { text }] of names.entries()) {
    const column = isOpen(from) ? findColumn(from, text) : from.columns[index];
    addColumn(shape, text, column ? [makeCopy(column)] : unplaced());
  }
  for (const column of isOpen(from) ? [] : from.columns.slice(names.length))
    addColumn(shape, column.name, [makeCopy(column)]);
  if (!isOpen(from) && from.columns.length !== names.length) {
    const side = from.columns.length > names.length ? 'more' : 'fewer';
    owner.problems.push({ text: `a query gives ${side} columns than its column list names`, span: names[0] });
  }
  return addStep({ kind: 'names', names, from, shape, logic: [], owner }).shape;
}

function resolveSet(context: Context, node: SetOperation, first?: Shape): Shape {
  const { owner } = context;
  const arms = node.arms.map((arm, index) => (index === 0 && first ? first : resolveQuery(context, arm)));
  const [leading] = arms as [Shape, ...Shape[]];
  const isOpenEnded = node.byName ? arms.some(isOpen) : isOpen(leading);
  const shape = newShape(isOpenEnded ? arms.map((from) => ({ from, edge: 'copies' })) : []);
  for (const [index, { name }] of (node.byName ? arms.flatMap(({ columns }) => columns) : leading.columns).entries()) {
    if (node.byName && listedColumn(shape, name)) continue;
    // Where a list is open its positions are not known, and such arms only work if they agree in their names.
    const from = (arm: Shape) =>
      node.byName || isOpen(arm) || isOpenEnded ? findColumn(arm, name) : arm.columns[index];
    addColumn(shape, name, arms.flatMap((arm) => from(arm) ?? []).map(makeCopy));
  }
  const widths = new Set(arms.filter((arm) => !isOpen(arm)).map(({ columns }) => columns.length));
  if (!node.byName && widths.size > 1) {
    const anchor = node.arms
      .map((arm) => (arm.kind === 'select' ? arm.anchor : undefined))
      .findLast((at) => at !== undefined);
    const span = anchor === undefined ? undefined : { start: anchor, end: anchor };
    owner.problems.push({ text: 'the arms of a set operation give different numbers of columns', span });
  }
  const logic = node.isDistinct ? as('logic', arms.flatMap(({ columns }) => columns).map(makeCopy)) : [];
  return addStep({ kind: 'set', node, arms, shape, logic, owner }).shape;
}

function resolveExpression(context: Context, scope: Scope, expression: Expression): Input[] {
  const inputs = expression.references.flatMap((reference) => resolveReference(scope, reference, context.owner));
  if (expression.plain) return inputs;
  const selected = expression.subqueries.flatMap((query) => {
    const shape = resolveQuery({ ...context, outer: scope }, query);
    const width = expression.widths?.get(query);
    if (width && shape.columns.length > width)
      context.owner.problems.push({ text: `a subquery after IN gives ${shape.columns.length} columns, not ${width}` });
    return shape.columns.filter(({ item }) => !item?.star).map(makeCopy);
  });
  return as('computes', [...inputs, ...selected]);
}

function bindSource(context: Context, scope: Scope, source: Source): BoundSource {
  const { table, query, join } = source;
  const last = table?.parts.at(-1);
  const alias = source.alias ?? source.pivoted?.alias ?? (table && last && { ...last, text: table.name });
  const bound = { alias, join, using: new Set(source.using.map(lower)) };
  // `FROM orders o, o.lines` takes rows from a column.
  const [first, second] = table?.parts ?? [];
  const holder = first && second && findSource(scope, first.text);
  const isColumn = holder && (holder.shape.named.has(lower(second)) || context.owner.statement.dialect === 'bigquery');
  if (table && !isColumn) {
    const shape =
      (table.schema ? undefined : context.ctes.get(table.name.toLowerCase())) ?? context.resolveShape(table);
    return { ...bound, shape: rename(context, shape, source.columns) };
  }
  if (query)
    return { ...bound, shape: rename(context, resolveQuery({ ...context, outer: scope }, query), source.columns) };
  const pivoted = source.pivoted && bindSource(context, scope, source.pivoted);
  const made = source.made ?? { references: [makeReference(table?.parts ?? [])], subqueries: [], print: 0 };
  const inputs = as(
    'computes',
    resolveExpression(context, pivoted ? { sources: [pivoted], outer: scope } : scope, made),
  );
  const shape = newShape(source.columns.length && !pivoted ? [] : [{ inputs, edge: 'computes' }]);
  const used = new Set(inputs.map(({ from }) => from));
  for (const column of pivoted?.shape.columns.filter((each) => !used.has(each)) ?? [])
    addColumn(shape, column.name, [makeCopy(column)]);
  if (pivoted && isOpen(pivoted.shape)) shape.rest.push({ from: pivoted.shape, edge: 'copies' });
  for (const { text } of source.columns.length || pivoted || !alias ? source.columns : [alias])
    addColumn(shape, text, inputs);
  // What a template could not work out may stand for any relation that it was given.
  if (made.isUnknown) shape.rest.push(...context.unseen());
  const node = emptySelect('row');
  addStep({
    kind: 'select',
    node,
    sources: pivoted ? [pivoted] : [],
    shape,
    logic: as('logic', inputs),
    owner: context.owner,
  });
  return { ...bound, shape, isMade: true };
}

/** Stars over a join of a query with itself double its columns at each step. Past this, they pass as an open list. */
const MOST_REPEATS = 1000;

const countRepeats = ({ columns, named }: Shape) => columns.length - named.size;

function expandStar(context: Context, scope: Scope, shape: Shape, item: Item, star: Star): Input[] {
  if (star.value) {
    const inputs = as('computes', resolveExpression(context, scope, star.value));
    shape.rest.push({ inputs, edge: 'computes', item });
    return as('logic', inputs);
  }
  const qualified = star.qualifier && findSource(scope, star.qualifier.text);
  if (star.qualifier && !qualified) {
    const inputs = as('computes', resolveReference(scope, makeReference([star.qualifier]), context.owner));
    shape.rest.push({ inputs, edge: 'computes', item });
    return as('logic', inputs);
  }
  const sources = qualified ? [qualified] : scope.sources.filter((source) => !isHidden(source));
  const named = (name: Name) => resolveReference({ sources }, makeReference([name]), context.owner);
  const dropped = star.except.flatMap((name) =>
    sources
      .flatMap(({ shape: own }) => findColumn(own, name.text) ?? [])
      .map((from): Input => ({ from, edge: 'logic', reference: makeReference([name]) })),
  );
  // A macro's list of columns to leave out may name some that are not there, and SQL's own may not.
  for (const name of star.except.filter(
    ({ start }) =>
      findPiece(context.owner.sql, start)?.kind === 'text' &&
      !dropped.some(({ reference }) => reference?.start === start),
  ))
    named(name);
  const changed = new Map<string, () => void>(star.except.map((name) => [lower(name), () => undefined]));
  for (const [from, to] of star.rename) changed.set(lower(from), () => addColumn(shape, to.text, named(from), item));
  for (const each of star.replace) {
    const inputs = resolveExpression(context, scope, each.expression);
    if (each.alias) changed.set(lower(each.alias), () => addColumn(shape, each.alias?.text ?? '', inputs, each));
  }
  const except = new Set(changed.keys());
  const given = new Set<string>();
  for (const source of sources) {
    const isTooWide = countRepeats(shape) + countRepeats(source.shape) > MOST_REPEATS;
    for (const column of star.isRest || isTooWide ? [] : source.shape.columns) {
      const { key, name } = column;
      const isMerged = !qualified && sources.some(({ using }) => using.has(key));
      if (except.has(key)) changed.get(key)?.();
      else if (!isMerged) addColumn(shape, name, [makeCopy(column)], item);
      else if (!given.has(key)) {
        const holders = sources.filter((each) => each.shape.named.has(key));
        addColumn(shape, name, mergeUsing(key, holders, (each) => listedColumn(each.shape, key)).map(makeCopy), item);
      }
      changed.delete(key);
      given.add(key);
    }
    if (isTooWide || isOpen(source.shape)) shape.rest.push({ from: source.shape, except, edge: 'copies', item });
  }
  for (const add of changed.values()) add();
  return as('logic', dropped);
}

/** What `USING` and a natural join compare. */
function joinKeys({ owner }: Context, { sources }: Select, bound: BoundSource[]): Input[] {
  return bound.flatMap((source, index) => {
    const before = bound.slice(0, index);
    const shared = source.join?.startsWith('Natural')
      ? source.shape.columns.filter(({ key }) => before.some(({ shape }) => shape.named.has(key)))
      : [];
    for (const { key } of shared) source.using.add(key);
    return [...source.using].flatMap((key) => {
      const name = sources[index]?.using.find((each) => lower(each) === key);
      const listing = before.filter(({ shape }) => shape.named.has(key));
      const isLacking = [before, [source]].some((side) => !side.some(({ shape }) => findColumn(shape, key)));
      // ClickHouse also takes the select's own aliases there.
      if (name && isLacking && owner.statement.dialect !== 'clickhouse')
        owner.problems.push({ text: `${name.text} is not on both sides of USING`, span: name, missing: name.text });
      return [...(listing.length ? listing : before), source]
        .flatMap(({ shape }) => findColumn(shape, key) ?? [])
        .map((from): Input => ({ from, edge: 'logic', reference: name && makeReference([name]) }));
    });
  });
}

/** `loop` stands for the items that a template makes of another relation's columns, which pass as under `*`. */
function resolveItem(context: Context, scope: Scope, shape: Shape, item: Item, loop: Item | undefined): void {
  const { alias, expression } = item;
  const { sql, definition } = context.owner;
  const inputs = resolveExpression(context, scope, expression);
  const read = expression.plain?.parts.at(-1);
  const name = alias?.text ?? read?.text ?? '';
  const isAsked =
    read &&
    definition.query?.withColumns &&
    !definition.query.compiled &&
    findPiece(sql, read.start + 1)?.kind === 'computed';
  if (loop && isAsked && lower(read) === name.toLowerCase())
    addColumn(
      shape,
      name,
      inputs.map(({ from }) => makeCopy(from)),
      loop,
    );
  else if (!loop || !(alias ? name.includes(UNKNOWN_VALUE) : expression.isUnknown))
    addColumn(shape, name, inputs, item);
  // A tag with no name after it may give any number of columns.
  else
    shape.rest.push(
      { inputs: as('unknown', inputs), edge: 'unknown', item },
      ...scope.sources.map((each): Rest => ({ from: each.shape, edge: 'unknown', item })),
    );
}

function resolveSelect(context: Context, node: Select): Shape {
  const { owner } = context;
  const shape = newShape();
  const scope: Scope = { sources: [], outer: context.outer };
  for (const source of node.sources) scope.sources.push(bindSource(context, scope, source));
  const logic = joinKeys(context, node, scope.sources);
  if (node.form === 'select') scope.aliases = shape;
  const loop = starItem();
  for (const item of node.items) {
    if (item.star) logic.push(...expandStar(context, scope, shape, item, item.star));
    else resolveItem(context, scope, shape, item, node.form === 'select' ? loop : undefined);
  }
  scope.isListed = true;
  logic.push(...node.conditions.flatMap((condition) => as('logic', resolveExpression(context, scope, condition))));
  // In an order, the select's own columns come before those of its sources.
  const ordered = { sources: [{ shape: { ...shape, rest: [] }, using: new Set<string>() }], outer: scope };
  logic.push(...node.orders.flatMap((order) => as('logic', resolveExpression(context, ordered, order))));
  for (const position of node.orderedBy)
    logic.push(...as('logic', shape.columns.slice(position - 1, position).map(makeCopy)));
  for (const [key, columns] of node.form === 'select' ? shape.named : []) {
    if (columns.length > 1)
      owner.problems.push({ text: `a select gives two columns called ${key}`, span: columns.at(-1)?.item?.alias });
  }
  const step: SelectStep = { kind: 'select', node, sources: scope.sources, shape, logic, owner };
  resolveGroups(context, scope, step);
  return addStep(step).shape;
}

function resolveGroups(context: Context, scope: Scope, step: SelectStep): void {
  const { node, shape, owner } = step;
  const { groups, isDistinct, items } = node;
  const aggregates = ({ item, inputs }: Column): boolean =>
    item?.expression.aggregates || inputs.some(({ from }) => from.shape === shape && aggregates(from));
  const plain = shape.columns.filter((column) => !aggregates(column));
  if (!groups && !isDistinct && !items.some(({ expression }) => expression.aggregates)) return;
  const resolveKey = (key: Expression | number) =>
    typeof key === 'number' ? shape.columns.slice(key - 1, key).map(makeCopy) : resolveExpression(context, scope, key);
  const inputs = Array.isArray(groups) ? groups.flatMap(resolveKey) : groups || isDistinct ? plain.map(makeCopy) : [];
  const below = (column: Column): Column[] =>
    column.shape === shape ? column.inputs.flatMap(({ from }) => below(from)) : [column];
  step.keys = inputs.flatMap(({ from }) => below(from));
  step.logic.push(...as('logic', inputs));
  if (inputs.some(({ from }) => from.shape === shape && aggregates(from)))
    owner.problems.push({ text: 'GROUP BY names an aggregate' });
  const keys = new Set(step.keys);
  for (const column of groups === 'all' || (isDistinct && !groups) ? [] : plain) {
    if (below(column).every((each) => keys.has(each))) continue;
    const text = `${column.name || 'a column'} is neither grouped by nor aggregated`;
    owner.problems.push({ text, span: column.item?.expression.references[0] });
  }
}
