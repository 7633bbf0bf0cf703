/** Gives a relation the new field: that of its own query, or a declared one that each of its writers fills. */

import { type Column, isOpen, type Relation, type Step } from '../graph/nodes.js';
import { filledByPosition } from '../graph/write.js';
import { isConstant } from '../questions/feeds.js';
import { getRelation, mayBeBirth } from '../questions/route.js';
import { type PlannedColumn, Stop } from './needs.js';
import type { Supplier } from './supplier.js';
import { fillPosition, indexAfter, isFixed, moveCounterpart } from './supply-positions.js';

type WriteStep = Step & { kind: 'write' };

/** One statement that gives a relation rows. `from` is its column for the precedent, if it has a value for that. */
interface Writer {
  step: WriteStep;
  from?: Column;
  counterpart?: PlannedColumn;
}

const isPositional = ({ write }: WriteStep) => write.match === 'position' && !write.columns.length;

function listWriters(supplier: Supplier, column: Column): Writer[] {
  const steps = supplier.route.flow.resolve(getRelation(column)).flatMap((owner) => owner.steps);
  const feeds = supplier.listFeeds(column);
  return steps
    .filter((step) => step.kind === 'write')
    .map((step) => ({ step, from: feeds.find(({ from }) => from.shape === step.from)?.from }));
}

/** Its columns are declared, and not those of a query. */
const isStored = ({ lists }: Relation, writers: Writer[]) =>
  lists.some(({ role }) => role === 'declares') || !writers.some(({ step }) => step.write.match === 'defines');

/** Rows of constants, such as a fixture's, have no value for a new field. */
const hasValue = (from: Column): boolean =>
  from.shape.step?.kind === 'set' ? from.inputs.some((input) => hasValue(input.from)) : !isConstant(from);

const fills = ({ step }: Writer, column: Column | undefined) =>
  column?.inputs.some(({ from }) => from.shape === step.from) ?? false;

/** It stands in a migration, and the next cannot plainly give it another query. */
const isFrozen = ({ step: { owner } }: Writer) => owner.definition.isHistory && !owner.definition.redefine;

/** A table has the field, and a statement that fills the precedent leaves the field empty. */
export function lacksWriter(supplier: Supplier, column: Column, counterpart: Column): boolean {
  const { relation } = column.shape;
  if (!relation) return false;
  const writers = listWriters(supplier, column);
  const isLacking = (each: Writer) => each.from && hasValue(each.from) && !isFrozen(each) && !fills(each, counterpart);
  return isStored(relation, writers) && writers.some(isLacking);
}

function refuseHistory(supplier: Supplier, column: Column, writer: Writer): void {
  if (!isFrozen(writer)) return;
  const fact = `${getRelation(column).name} is filled by a query in a migration that may have been applied.`;
  throw new Stop(
    writer.from ?? column,
    'edit',
    `${fact} Redefine it in a new one, with ${supplier.getForm(column).name}.`,
  );
}

/** The field is asked for in the entity, so there a writer that lists its columns may be left open by itself. */
function supplyWriter(supplier: Supplier, column: Column, writer: Writer): Writer {
  const { step, from } = writer;
  if (!from || !hasValue(from)) return writer;
  try {
    refuseHistory(supplier, column, writer);
    const counterpart = supplier.take(from, column);
    const hasPlace =
      step.write.match !== 'position' || isPositional(step) || step.write.columns[indexAfter(counterpart)];
    if (hasPlace) return { ...writer, counterpart };
    throw new Stop(from, 'edit', `${column.name} is inserted by its position in a list that is not known in full.`);
  } catch (stop) {
    const mayWait = mayBeBirth(supplier.route, column) && !isPositional(step) && step.write.match !== 'defines';
    if (!(stop instanceof Stop) || !mayWait) throw stop;
    supplier.unfilled.push({ writer: step.owner.definition, stop });
    return writer;
  }
}

/** A table that is filled by position gains its column last, as a live one would, unless `*` puts it beside the precedent. */
function goesLast(column: Column, writers: Writer[]): boolean {
  const { kind, lists } = getRelation(column);
  if (kind === 'seed' || lists.some(({ role, isHistory }) => role === 'declares' && isHistory)) return true;
  const positional = writers.filter(({ step }) => isPositional(step));
  const isPinned = ({ step, counterpart }: Writer) =>
    counterpart &&
    isFixed(counterpart) &&
    filledByPosition(step.write, column.shape)[indexAfter(counterpart)] === column;
  return positional.length > 0 && !positional.some(isPinned);
}

/** Has a writer give its value, or a null, to the table's new column. */
function connectWriter(supplier: Supplier, own: PlannedColumn, writer: Writer): void {
  const { step, from, counterpart } = writer;
  const { column, name, after } = own;
  const listed = counterpart && step.write.match === 'position' && step.write.columns[indexAfter(counterpart)];
  if (listed) supplier.needs.names.push({ step, after: listed, name });
  if (!isPositional(step)) return;
  if (isOpen(column.shape) && counterpart?.after) {
    const fact = `${getRelation(column).name} is filled by position, and its columns are not declared here`;
    throw new Stop(from ?? column, 'edit', `${fact}, so the place of ${name} is not known.`);
  }
  if (isOpen(column.shape) || !after) return;
  refuseHistory(supplier, column, writer);
  const index = filledByPosition(step.write, column.shape).indexOf(after);
  if (counterpart) moveCounterpart(counterpart, index, from ?? column);
  else fillPosition(supplier, step.from, index, name, from ?? column);
}

/** `found` is the field's column, where the table has it and some writer does not fill it yet. */
function supplyTable(supplier: Supplier, column: Column, all: Writer[], found: Column | undefined): PlannedColumn {
  const writers = all.filter((each) => !fills(each, found)).map((each) => supplyWriter(supplier, column, each));
  const sources = writers.flatMap(({ from, counterpart }) => (from && counterpart ? { from, counterpart } : []));
  const make = () => {
    const isLast = goesLast(column, writers);
    const write = writers.find(({ step }) => isPositional(step))?.step.write ?? {};
    const after = isLast ? filledByPosition(write, column.shape).at(-1) : column;
    const name = found?.name ?? supplier.chooseName(column, sources[0]);
    const own = { name, column, after: found ? undefined : (after ?? column) };
    for (const writer of writers) connectWriter(supplier, own, writer);
    if (!found) supplier.needs.columns.push({ column, form: { ...supplier.getForm(column), name }, isLast });
    return supplier.gain(own);
  };
  return sources.length
    ? supplier.share(
        column,
        sources.map(({ counterpart }) => counterpart),
        make,
      )
    : make();
}

/** A branch of a template that has a constant for the precedent must have the field too, as a null. */
function fillVariant(supplier: Supplier, { column, name }: PlannedColumn, { step }: Writer): void {
  const index = step.from.columns.findIndex(({ key }) => key === column.key);
  if (step.write.match === 'defines' && index >= 0) fillPosition(supplier, step.from, index, name, column);
}

function supplyQuery(supplier: Supplier, column: Column, writers: Writer[]): PlannedColumn {
  const fed = writers.flatMap((writer) => {
    if (!writer.from) return [];
    refuseHistory(supplier, column, writer);
    return { ...writer, counterpart: supplier.take(writer.from, column) };
  });
  const first = fed[0]?.counterpart;
  return supplier.share(column, [first ?? column], () => {
    const name = first?.name ?? supplier.chooseName(column);
    const after = first && !first.after ? undefined : ((first && column.shape.columns[indexAfter(first)]) ?? column);
    const own = { name, column, after };
    for (const writer of fed) connectWriter(supplier, own, writer);
    for (const writer of after ? writers.filter(({ from }) => !from) : []) {
      connectWriter(supplier, own, writer);
      fillVariant(supplier, own, writer);
    }
    if (after) supplier.needs.columns.push({ column, form: { ...supplier.getForm(column), name }, isLast: false });
    return supplier.gain(own);
  });
}

export function supplyRelation(supplier: Supplier, column: Column, relation: Relation, found?: Column): PlannedColumn {
  const writers = listWriters(supplier, column);
  return isStored(relation, writers)
    ? supplyTable(supplier, column, writers, found)
    : supplyQuery(supplier, column, writers);
}
