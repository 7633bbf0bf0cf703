/** The columns that share one name with the entity's, and so change it together. */
import type { Task } from '../edit/task.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn, type Relation } from '../graph/nodes.js';
import { normaliseName } from '../questions/counterparts.js';
import { locateColumn } from '../questions/impact.js';
import { getRelation } from '../questions/route.js';
import { carries, type Follows, walkDown } from '../questions/walk.js';
import type { Expectation } from '../verdict/index.js';
import {
  comesFromOutside,
  hasOwnItem,
  isOutside,
  isTaken,
  keepOfRelations,
  listPassed,
  walkPassed,
} from './lineage.js';
import { leaveOpen, type Spot } from './reshaping.js';

export interface Named {
  columns: Set<Column>;
  visited: Set<Relation>;
  /** What keeps the name from changing. */
  faults: Task[];
}

export const locateOwn = (flow: Flow, column: Column): Spot => ({
  relation: getRelation(column),
  place: locateColumn(flow, column),
  name: column.name,
  role: 'carries',
});

/** A table outside the workspace keeps its names, so the new one starts in the first relations that name its column. */
export function findStarts(flow: Flow, entity: Column[], to: string): Column[] {
  const starts = entity.flatMap((column) => {
    if (!isOutside(flow, getRelation(column))) return [column];
    const passesOn: Follows = (input, own) =>
      carries(input, own) &&
      own.key === column.key &&
      !(input.from.shape.relation && !comesFromOutside(flow, input.from));
    const reached = keepOfRelations(walkDown(flow, [column], passesOn, (each) => !isTaken(each)).columns);
    return reached.filter((each) => !comesFromOutside(flow, each));
  });
  return [...new Set(starts)].filter(({ name }) => normaliseName(name) !== normaliseName(to));
}

/** Where it goes by position, only the first arm of a union gives a column its name, and no writer of a table does. */
function listNamers(column: Column): Column[] {
  const { step, relation } = column.shape;
  const passed = listPassed(column).filter(({ key }) => key === column.key);
  if (step?.kind === 'set' && !step.node.byName) return passed.filter(({ shape }) => shape === step.arms[0]);
  const isByName = ({ shape }: Column) =>
    shape.step?.owner.steps.some(
      (each) => each.kind === 'write' && each.from === shape && each.write.match !== 'position',
    );
  return relation
    ? passed.filter(isByName)
    : step?.kind === 'names' && step.names.some(({ text }) => text === column.name)
      ? []
      : passed;
}

/** `isBeside`: the old name stays, so the new one is a column more, in every arm of a union and every writer of a table. */
export function findNamedAlike(flow: Flow, starts: Column[], isBeside: boolean): Named {
  const listFrom = isBeside ? listPassed : listNamers;
  const outside = starts.flatMap((column) => {
    const origin = keepOfRelations(walkPassed(flow, [column], listFrom)).find((each) =>
      isOutside(flow, getRelation(each)),
    );
    const fact = `${formatColumn(column)} is not named where it is selected, and comes from ${origin && getRelation(origin).name}`;
    return origin
      ? leaveOpen(locateOwn(flow, column), `${fact}, which is outside the workspace. List its columns first.`)
      : [];
  });
  if (outside.length) return { columns: new Set(starts), visited: new Set(), faults: outside };
  const follows: Follows = (input, column) => {
    const { relation, step } = column.shape;
    if (!carries(input, column) && !(column.item?.expression.plain && input.edge !== 'unknown')) return false;
    if (step?.kind === 'set' && !isBeside) return listNamers(column).includes(input.from);
    if (column.key !== input.from.key) return isBeside && !hasOwnItem(column) && step?.kind === 'set';
    // What a test, a metric or a program takes keeps its name, if it has one of its own.
    if (isTaken(getRelation(column)) && (isBeside ? hasOwnItem(column) : column.item?.alias)) return false;
    return !relation || isTaken(relation) || !isOutside(flow, relation);
  };
  const isInner = (column: Column) => listFrom(column).filter(({ shape }) => !shape.relation);
  for (let all = walkPassed(flow, starts, listFrom); ; ) {
    const { columns, visited } = walkDown(flow, [...all], follows);
    all = walkPassed(flow, columns, isInner);
    if (all.size > columns.size) continue;
    const faults = [...columns].flatMap((column) => {
      const other = listFrom(column).find((from) => !columns.has(from));
      const reason =
        other &&
        `${getRelation(column).name} also takes ${column.name} from ${formatColumn(other)}, and does not name it.`;
      return reason ? leaveOpen(locateOwn(flow, column), reason) : [];
    });
    return { columns, visited, faults };
  }
}

/** The new name has the values of the old, in each relation that had that. */
export function expectNewName(columns: Iterable<Column>, to: string, keepsOld: boolean): Expectation {
  const own = keepOfRelations(columns);
  const keys = new Set(own.map((column) => `${getRelation(column).id} ${column.key}`));
  const relations = new Set(own.map((column) => getRelation(column).id));
  const has = ({ id }: Relation, name: string) => keys.has(`${id} ${name.toLowerCase()}`);
  const pairs = own
    .filter((column) => !isTaken(getRelation(column)))
    .map((column) => ({ relation: getRelation(column).id, name: column.name, to }));
  return {
    renames: pairs,
    successors: {
      keepsOld,
      find: (relation, key) => (has(relation, key) ? { relation: relation.id, key: to.toLowerCase() } : undefined),
    },
    mayGain: ({ id }) => relations.has(id),
    ...(!keepsOld && { removes: pairs, mayDrop: has }),
  };
}
