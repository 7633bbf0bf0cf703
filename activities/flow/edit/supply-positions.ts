/** Gives the new field one position on all sides, where columns go by position: in set operations and in lists of names. */

import { type Column, isOpen, listedColumn, type Shape, type Step } from '../graph/nodes.js';
import { isConstant } from '../questions/feeds.js';
import { isDetermined } from '../questions/grain.js';
import { getRelation } from '../questions/route.js';
import { type PlannedColumn, Stop } from './needs.js';
import { findLastOfItem, type Supplier } from './supplier.js';

type SetStep = Step & { kind: 'set' };

/** The index of the column that a counterpart follows, or -1 if that is not known. */
export const indexAfter = ({ after }: PlannedColumn) => after?.shape.columns.indexOf(after) ?? -1;

/** `*` decides where it stands. */
export const isFixed = ({ item, arms }: PlannedColumn): boolean => !item && (!arms || arms.some(isFixed));

/** Has a counterpart follow the column at an index, by moving its items if need be. */
export function moveCounterpart(counterpart: PlannedColumn, index: number, by: Column): void {
  if (index >= 0 && indexAfter(counterpart) === index) return;
  const after = counterpart.column.shape.columns[index];
  if (!after || isFixed(counterpart) || (counterpart.item && after !== findLastOfItem(after))) {
    const reason = `${by.name || 'A value'} goes by position here, and ${counterpart.name} would not stand at the same place on both sides.`;
    throw new Stop(by, 'edit', reason);
  }
  for (const arm of counterpart.arms ?? []) moveCounterpart(arm, index, by);
  counterpart.after = after;
}

/** Holds a position with a null, in a query that has no value for the field. */
export function fillPosition(supplier: Supplier, shape: Shape, index: number, name: string, by: Column): PlannedColumn {
  const column = shape.columns[index];
  const { step } = shape;
  const from = column?.inputs[0]?.from;
  const fillInput = (input: Column) =>
    fillPosition(supplier, input.shape, input.shape.columns.indexOf(input), name, by);
  if (column && step?.kind === 'set' && !step.node.byName) {
    const arms = step.arms.map((arm) => fillPosition(supplier, arm, index, name, by));
    return supplier.gain({ name, column, after: column, arms });
  }
  if (column && step?.kind === 'select' && step.node.form === 'select' && !isOpen(shape)) {
    if (column === findLastOfItem(column)) return supplier.insert(step, column, { name });
    if (from?.shape.step && fillInput(from)) return supplier.gain({ name, column, after: column });
  }
  const nameBefore = step?.kind === 'names' ? step.names[index] : undefined;
  if (column && step && nameBefore && from?.shape.step && fillInput(from)) {
    supplier.needs.names.push({ step, after: nameBefore, name });
    return supplier.gain({ name, column, after: column });
  }
  throw new Stop(
    by,
    'edit',
    `${by.name || 'A value'} goes by position with values that cannot be given a null for ${name}.`,
  );
}

/** A union by name has its columns in the order in which the arms first give them. */
function findPlaceByName({ arms, shape }: SetStep, counterparts: Map<Shape, PlannedColumn>): Column | undefined {
  const at = arms.findIndex((arm) => counterparts.has(arm));
  const arm = arms[at] as Shape;
  const earlier = [
    ...arms.slice(0, at).flatMap(({ columns }) => columns),
    ...arm.columns.slice(0, indexAfter(counterparts.get(arm) as PlannedColumn) + 1),
  ];
  const given = new Set(earlier.map(({ name }) => listedColumn(shape, name)));
  return shape.columns.findLast((column) => given.has(column));
}

function alignArms(
  supplier: Supplier,
  column: Column,
  { arms, shape }: SetStep,
  counterparts: Map<Shape, PlannedColumn>,
  name: string,
) {
  if (arms.some(isOpen) && arms.some((arm) => !counterparts.has(arm) || !isOpen(arm))) {
    const fact = `${column.name} is in a set operation whose columns are not all known`;
    throw new Stop(column, 'edit', `${fact}, so ${name} cannot be given its position.`);
  }
  const fixed = [...counterparts.values()].find(isFixed);
  const index = fixed ? indexAfter(fixed) : shape.columns.indexOf(column);
  const aligned = arms.map((arm) => {
    const counterpart = counterparts.get(arm) ?? fillPosition(supplier, arm, index, name, column);
    if (!isOpen(arm)) moveCounterpart(counterpart, index, column);
    return counterpart;
  });
  return supplier.gain({ name, column, after: shape.columns[index] ?? column, arms: aligned });
}

export function supplySet(supplier: Supplier, column: Column, step: SetStep): PlannedColumn {
  const { arms, node, shape } = step;
  const feeds = supplier.listFeeds(column).filter(({ from }) => !isConstant(from));
  const counterparts = new Map(feeds.map(({ from }) => [from.shape, supplier.take(from, column)]));
  const all = [...counterparts.values()];
  const name = (all[0] && nameInSet(supplier, column, step, counterparts)) ?? supplier.chooseName(column);
  const isThere = all.every(({ after }) => !after) && (node.byName || all.length === arms.length);
  if (isThere) return { name, column };
  if (node.isDistinct && !isDetermined(supplier.route.flow, column, shape.columns)) {
    const fact = `${getRelation(column).name} compares whole rows, with ${column.name} in them, in a set operation`;
    throw new Stop(column, 'judgement', `${fact}, so ${name} could change its rows. Add it only if it cannot.`);
  }
  return supplier.share(column, all, () =>
    node.byName
      ? supplier.gain({ name, column, after: findPlaceByName(step, counterparts) ?? column })
      : alignArms(supplier, column, step, counterparts, name),
  );
}

/** The first arm names the columns, even where it only holds a position. */
function nameInSet(
  supplier: Supplier,
  column: Column,
  { arms, node }: SetStep,
  counterparts: Map<Shape, PlannedColumn>,
): string {
  const counterpart = counterparts.get(arms[0] as Shape) ?? ([...counterparts.values()][0] as PlannedColumn);
  return node.byName || counterparts.has(arms[0] as Shape)
    ? counterpart.name
    : supplier.chooseName(column, { from: counterpart.column, counterpart });
}

export function supplyNames(supplier: Supplier, column: Column, step: Step & { kind: 'names' }): PlannedColumn {
  const from = supplier.listFeeds(column)[0]?.from;
  const counterpart = from && supplier.take(from, column);
  const index = counterpart ? indexAfter(counterpart) : -1;
  if (!from || !counterpart || index < 0)
    throw new Stop(column, 'edit', `${column.name} is named by its position in a list that is not known in full.`);
  return supplier.share(column, [counterpart], () => {
    const after = step.names[index];
    const name = after ? supplier.chooseName(column, { from, counterpart }) : counterpart.name;
    if (after) supplier.needs.names.push({ step, after, name });
    return supplier.gain({ name, column, after: column.shape.columns[index] });
  });
}
