/** Everything that uses a column, or something that is made from it. */
import type { ColumnList } from '../graph/extractor.js';
import type { Flow } from '../graph/flow.js';
import {
  type Column,
  type Edge,
  type Input,
  isConsumer,
  knownColumns,
  type Relation,
  type Resolved,
  readsWhole,
} from '../graph/nodes.js';
import { findOwnPlace } from '../graph/own-place.js';
import type { Place, Unknown } from '../source/place.js';
import { anyEdge, copies, findOrigins, walkDown, walkUp } from './walk.js';

export interface Use {
  relation: Relation;
  /** The relation's column that is made or, where none is, the one that is used. */
  column: string;
  edge: Edge | 'describes' | 'tests';
  place: Place;
  /** It names the column or a copy of it. */
  breaks: boolean;
  /** The column of another relation that it takes. */
  from?: Column;
  list?: ColumnList;
  cause?: string;
}

const PICKS_COLUMNS = /\bcolumns\s*\(|#\d/i;

const words = (text: string) => new Set(text.toLowerCase().match(/[\p{L}\d_]+|(?<![(/])\*(?!\/)/gu));

/** What could not be seen of a query and may touch these names. Text with none of them, no `*` and no pattern cannot. */
export function findUnseen({ unknowns, query, sql, problems, ...owner }: Resolved, names: Set<string>): Unknown[] {
  const unresolved = problems
    .filter(({ missing }) => missing && names.has(missing.toLowerCase()))
    .map(({ text, span }) => ({ place: findOwnPlace({ ...owner, sql }, span), cause: text }));
  if (!unknowns.length || query.unknowns.length) return [...unknowns, ...unresolved];
  const found = words(sql.text);
  return PICKS_COLUMNS.test(sql.text) || ['*', ...names].some((name) => found.has(name)) ? unknowns : [];
}

function listQueryUses(owner: Resolved, affected: Set<Column>, copied: Set<Column>): Use[] {
  const { relation } = owner;
  const uses: Use[] = [];
  const findOrigin = (column: Column) =>
    column.shape.relation ? column : [...findOrigins(column, anyEdge)].find((each) => affected.has(each));
  const naming = (inputs: Input[]) => inputs.filter(({ from, reference }) => reference && affected.has(from));
  const add = (column: string, edge: Use['edge'], from: Column, named: Input[]) => {
    const witness = named.find((input) => copied.has(input.from)) ?? named[0];
    const place = findOwnPlace(owner, witness?.reference);
    const breaks = named.some((input) => copied.has(input.from));
    uses.push({
      relation,
      column,
      edge: relation.kind === 'test' ? 'tests' : edge,
      place,
      breaks,
      from: findOrigin(from),
    });
  };
  const reaching = new Set<Column>();
  for (const step of owner.steps.filter(({ kind }) => kind === 'write')) {
    for (const column of knownColumns(step.shape).filter((each) => affected.has(each))) {
      const inner = new Set(
        column.inputs.map(({ from }) => from).filter((from) => from.shape.step?.owner === owner && affected.has(from)),
      );
      for (const each of inner)
        for (const { from } of each.inputs) if (!from.shape.relation && affected.has(from)) inner.add(from);
      const inputs = [...inner].flatMap((each) => each.inputs).filter(({ from }) => affected.has(from));
      const edge =
        (['unknown', 'computes', 'logic'] as const).find((wanted) => inputs.some((input) => input.edge === wanted)) ??
        'copies';
      const isCopy = [...findOrigins(column, copies)].some((each) => affected.has(each));
      for (const each of inner) reaching.add(each);
      if (inputs[0])
        add(column.name || inputs[0].from.name, isCopy ? 'copies' : edge, [...inner][0] as Column, naming(inputs));
    }
  }
  for (const step of owner.steps) {
    // What an inner step names and then drops is no part of the result, and fails all the same.
    const dropped = step.kind === 'write' ? [] : knownColumns(step.shape).filter((each) => !reaching.has(each));
    const logic = step.logic.filter(({ from }) => affected.has(from));
    for (const input of logic) add(input.from.name, input.edge, input.from, naming([input]));
    for (const input of naming(dropped.flatMap(({ inputs }) => inputs)))
      add(input.from.name, input.edge === 'copies' ? 'logic' : input.edge, input.from, [input]);
  }
  return uses;
}

function listListed(column: Column, copied: Set<Column>): Use[] {
  const relation = column.shape.relation as Relation;
  return relation.lists.flatMap((list) =>
    list.columns
      .filter(({ name }) => name.toLowerCase() === column.key)
      .map(({ place }): Use => {
        const edge = list.role === 'declares' ? 'describes' : list.role;
        return {
          relation,
          column: column.name,
          edge,
          place,
          breaks: copied.has(column) && Boolean(list.mustExist),
          from: column,
          list,
        };
      }),
  );
}

/** The uses of some columns, each relation's together, and upstream first. */
export function findUses(flow: Flow, starts: Column[]): Use[] {
  const { columns: affected, visited } = walkDown(flow, starts, anyEdge);
  const { columns: copied } = walkDown(flow, starts, copies);
  const own = new Map<Relation, Column[]>();
  for (const column of affected)
    if (column.shape.relation) own.set(column.shape.relation, [...(own.get(column.shape.relation) ?? []), column]);
  const uses = [...visited].flatMap((relation) => {
    const arriving = [...flow.findInputs(relation)].flatMap((input) => own.get(input) ?? []);
    const names = new Set(arriving.map(({ key }) => key));
    const [from] = arriving;
    const inQueries = flow.resolve(relation).flatMap((owner) => [
      ...listQueryUses(owner, affected, copied).filter((use) => use.edge !== 'unknown'),
      ...(from ? findUnseen(owner, names) : []).map(({ place, cause }): Use => {
        const inOwnFile = place.path === owner.definition.place.path ? place : owner.definition.place;
        return { relation, column: from?.name ?? '', edge: 'unknown', place: inOwnFile, breaks: false, from, cause };
      }),
    ]);
    const isWhole = from && readsWhole(relation);
    const asWhole = isWhole
      ? arriving.map(
          (each): Use => ({
            relation,
            column: each.name,
            edge: 'logic',
            place: relation.place,
            breaks: false,
            cause: 'it does not say which columns it uses',
            from: each,
          }),
        )
      : [];
    const passed = (own.get(relation) ?? []).filter(
      (column) => !starts.includes(column) && !inQueries.length && !isConsumer(relation),
    );
    const unseen = passed.map(
      ({ name }): Use => ({
        relation,
        column: name,
        edge: 'unknown',
        place: relation.place,
        breaks: false,
        from,
        cause: 'what it reads could not be seen',
      }),
    );
    return [
      ...inQueries,
      ...asWhole,
      ...unseen,
      ...(own.get(relation) ?? []).flatMap((column) => listListed(column, copied)),
    ];
  });
  const distinct = new Map<string, Use>();
  for (const use of uses) {
    const key = [
      use.relation.id,
      use.column,
      use.edge,
      use.place.path,
      use.list ? use.place.start : flow.findLine(use.place),
    ].join(' ');
    if (use.breaks || !distinct.has(key)) distinct.set(key, use);
  }
  return [...distinct.values()];
}

/** Where a column itself is written in its relation's queries: the first item that names it on its way out. */
export function locateColumn(flow: Flow, column: Column): Place {
  const relation = (column.shape.relation ?? column.shape.step?.owner.relation) as Relation;
  const listed = relation.lists
    .find(({ role }) => role === 'declares')
    ?.columns.find(({ name }) => name.toLowerCase() === column.key);
  if (listed && column.shape.relation) return listed.place;
  for (const each of walkUp(flow, [column], ({ from, edge }) => edge === 'copies' && !from.shape.relation)) {
    const span = each.item?.alias ?? each.item?.expression.references[0];
    if (span && each.shape.step) return findOwnPlace(each.shape.step.owner, span);
  }
  return relation.place;
}
