/** What every change to a column that is there asks of the graph. */
import { pushTo } from '../graph/catalog.js';
import type { Flow } from '../graph/flow.js';
import { type Column, type Input, isConsumer, knownColumns, type Relation, type Step } from '../graph/nodes.js';
import { findOwnPlace } from '../graph/own-place.js';
import { getRelation } from '../questions/route.js';
import { findPiece } from '../source/pieces.js';
import type { Span } from '../source/place.js';
import type { Reference } from '../sql/syntax.js';
import type { Spot } from './reshaping.js';

export const listSteps = (flow: Flow, relations: Iterable<Relation>) =>
  [...relations].flatMap((relation) => flow.resolve(relation).flatMap(({ steps }) => steps));

/** An item of a select names it, as opposed to `*`, a union or a list of names. */
export const hasOwnItem = ({ item }: Column) => item !== undefined && !item.star;

/** The columns that it takes over as they stand, with no item of its own to edit. */
export const listPassed = (column: Column) =>
  hasOwnItem(column) ? [] : column.inputs.filter(({ edge }) => edge === 'copies').map(({ from }) => from);

export function walkPassed(flow: Flow, starts: Iterable<Column>, listFrom = listPassed): Set<Column> {
  const columns = new Set(starts);
  for (const column of columns) {
    if (column.shape.relation) flow.resolve(column.shape.relation);
    for (const from of listFrom(column)) columns.add(from);
  }
  return columns;
}

export const keepOfRelations = (columns: Iterable<Column>) => [...columns].filter(({ shape }) => shape.relation);

/** Nothing in the workspace decides its columns. A seed that stands in for a source does not. */
export function isOutside(flow: Flow, relation: Relation): boolean {
  const isSource = relation.definitions.some(({ kind }) => kind === 'source');
  return (
    !relation.lists.some(({ role, listValues }) => role === 'declares' && !(isSource && listValues)) &&
    !listSteps(flow, [relation]).some((step) => step.kind === 'write' && step.write.match === 'defines')
  );
}

export const comesFromOutside = (flow: Flow, column: Column) =>
  keepOfRelations(walkPassed(flow, [column])).find((each) => isOutside(flow, getRelation(each)));

/** What it gives goes to a program, a test or a metric, and not into a relation. */
export const isTaken = (relation: Relation) =>
  isConsumer(relation) || (relation.kind === 'query' && relation.definitions.some(({ inProgram }) => inProgram));

/** One name in a query, with all that it may mean. */
export interface Mention {
  step: Step;
  reference: Reference;
  inputs: Input[];
  /** The column that it goes into, unless it is logic. */
  column?: Column;
}

/** Those that a template makes of another relation's columns are left out, since they follow by themselves. */
export function listMentions(step: Step): Mention[] {
  const { sql, definition } = step.owner;
  const uses = [
    ...(step.kind === 'write' ? [] : knownColumns(step.shape)).flatMap((column) =>
      column.inputs.map((input) => ({ input, column })),
    ),
    ...step.logic.map((input) => ({ input, column: undefined })),
  ];
  const byStart = new Map<number, typeof uses>();
  for (const use of uses) if (use.input.reference) pushTo(byStart, use.input.reference.start, use);
  return [...byStart.values()].flatMap((own) => {
    const reference = own[0]?.input.reference as Reference;
    const isMade = definition.query?.withColumns && findPiece(sql, reference.end - 1)?.kind === 'computed';
    return isMade ? [] : { step, reference, inputs: own.map(({ input }) => input), column: own[0]?.column };
  });
}

export const isExcepted = ({ step, reference }: Mention) =>
  step.kind === 'select' &&
  step.node.items.some(({ star }) => star?.except.some(({ start }) => start === reference.start));

export const isJoinKey = ({ step, reference }: Mention) =>
  step.kind === 'select' && step.node.sources.some(({ using }) => using.some(({ start }) => start === reference.start));

/** The key of `GROUP BY` that it stands in. */
export function findGroupKey({ step, reference }: Mention) {
  const groups = step.kind === 'select' && Array.isArray(step.node.groups) ? step.node.groups : [];
  return groups
    .flatMap((key) => (typeof key === 'number' ? [] : key))
    .find((key) => key.references.includes(reference));
}

export const locateInStep = ({ owner }: Step, span: Span | undefined, name: string): Spot => ({
  relation: owner.relation,
  place: findOwnPlace(owner, span),
  name,
  role: owner.relation.kind === 'test' ? 'tests' : 'carries',
});

export const locateItem = (column: Column) =>
  locateInStep(column.shape.step as Step, column.item?.alias ?? column.item?.expression.references[0], column.name);
