/** Plans the removal of a column: from all that passes it on, and from all upstream that only feeds it. */
import type { Task } from '../edit/task.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn, listedColumn, type Relation } from '../graph/nodes.js';
import { normaliseName } from '../questions/counterparts.js';
import { isConstant } from '../questions/feeds.js';
import { locateColumn } from '../questions/impact.js';
import { getRelation } from '../questions/route.js';
import { carries, walkDown, walkUp } from '../questions/walk.js';
import { comesFromOutside, isOutside, isTaken, keepOfRelations, listPassed, listSteps, walkPassed } from './lineage.js';
import { alterOwnEntry, isAside, isWithin, listEntries, ownsEntry, removeInPlace } from './lists.js';
import { expectNewName } from './named.js';
import { type Removal, removeFromStep } from './remove-steps.js';
import { isLeftOpen, leaveOpen, type Reshaping } from './reshaping.js';
import { listUnseenReaders } from './unseen.js';

interface Going {
  columns: Set<Column>;
  visited: Set<Relation>;
}

/** The copies of some columns, with the nulls that hold their places in unions. What has gone already is left out. */
function findCopies({ flow, gone, successor }: Removal, starts: Iterable<Column>): Going {
  for (let all = [...starts]; ; ) {
    const going = walkDown(flow, all, ({ edge, from }, column) => {
      // Under any other name, a copy is what a reader makes of it.
      const isOwn = !successor || column.key === from.key || !column.item;
      return edge === 'copies' && isOwn && !gone.has(column);
    });
    const isNew = (column: Column) => !going.columns.has(column) && !gone.has(column);
    const isFiller = (column: Column) => isNew(column) && !column.shape.relation && isConstant(column);
    const fillers = [...going.columns].flatMap(listPassed).filter(isFiller);
    if (!fillers.length) return going;
    all = [...going.columns, ...walkPassed(flow, fillers)];
  }
}

function removeFromLists(flow: Flow, column: Column): Task[] {
  const entries = listEntries(column).filter((entry) => !isAside(entry));
  const own = entries.filter(ownsEntry).map((entry) => alterOwnEntry(entry, { does: 'drop' }));
  const others = entries
    .filter((entry) => !ownsEntry(entry))
    .map((entry) => {
      const { list, spot, fact } = entry;
      if (list.role === 'logic')
        return list.add ? removeInPlace(flow, entry) : leaveOpen({ ...spot, role: 'reads' }, fact);
      return leaveOpen(spot, `${fact} It takes a judgement to say what is to become of that.`);
    });
  const keys = getRelation(column)
    .lists.filter(
      ({ isHistory, isKey, columns }) =>
        isHistory && isKey && columns.some(({ name }) => name.toLowerCase() === column.key),
    )
    .flatMap(() => own.filter(({ role }) => role === 'declares'))
    .map((task) => leaveOpen(task, `${formatColumn(column)} is in a key, which the new migration must replace first.`));
  return [...keys, ...own, ...others];
}

function planColumns(removal: Removal, { columns, visited }: Going): Task[] {
  const { flow } = removal;
  const isGone = (column: Column) => columns.has(column) || removal.gone.has(column);
  const inLists = keepOfRelations(columns).flatMap((column) => removeFromLists(flow, column));
  const inSteps = listSteps(flow, visited).flatMap((step) => removeFromStep(removal, step, columns, isGone));
  const removed = inLists.flatMap(({ edits }) => edits);
  // A column's own tests go with its entry.
  const goesAlong = (task: Task) =>
    isLeftOpen(task) && task.role === 'tests' && removed.some((edit) => isWithin(task.place, edit));
  return [...[...inLists, ...inSteps].filter((task) => !goesAlong(task)), ...listUnseenReaders(flow, columns)];
}

/** A key stays, and so does all that anything else needs, or that code could not remove. */
function addFeeders(removal: Removal, going: Going, entity: Column[]): void {
  const { flow, gone } = removal;
  const above = walkUp(flow, entity, carries);
  const isKey = (column: Column) => listEntries(column).some(({ list }) => list.isKey);
  // One that feeds two ways can only go after both.
  for (let before = 0; before < gone.size; ) {
    before = gone.size;
    const candidates = new Set([...gone].filter((column) => above.has(column)));
    for (const column of candidates)
      for (const { from } of column.inputs.filter((input) => above.has(input.from) && !gone.has(input.from))) {
        const more = findCopies(
          removal,
          [...walkPassed(flow, [from])].filter((each) => !gone.has(each)),
        );
        const isNeeded = keepOfRelations(more.columns).some((each) => !above.has(each) || isKey(each));
        if (isNeeded || planColumns(removal, more).some(isLeftOpen)) continue;
        for (const each of more.columns) gone.add(each);
        for (const each of more.columns) if (above.has(each)) candidates.add(each);
        for (const each of more.visited) going.visited.add(each);
      }
  }
}

/** Why a column of the entity cannot go, where `*` brings it from something that must keep it. */
function explainKept(removal: Removal, column: Column, own: Going): string | undefined {
  const { flow } = removal;
  const outside = isOutside(flow, getRelation(column)) ? undefined : comesFromOutside(flow, column);
  const lead = `${formatColumn(column)} is not named where it is selected, and comes from`;
  if (outside && !own.columns.has(outside))
    return `${lead} ${getRelation(outside).name}, which is outside the workspace. List the columns that are to stay.`;
  const passed = walkPassed(flow, [column]);
  const more = findCopies(removal, passed);
  const other = keepOfRelations(more.columns).find((each) => !own.columns.has(each) && !passed.has(each));
  const readers = new Set([...keepOfRelations(own.columns).map(getRelation), ...own.visited]);
  const user = planColumns(removal, more).find((task) => task.role === 'reads' && !readers.has(task.relation));
  const needing = other ? formatColumn(other) : user?.relation.name;
  return needing && `${lead} a column that ${needing} needs too. List the columns that are to stay.`;
}

/** With a `successor`, the column is the old name of that one, which must stand wherever it does. */
export function planRemoval(flow: Flow, entity: Column[], successor?: string): Reshaping {
  const removal: Removal = { flow, gone: new Set(), successor: successor?.toLowerCase() };
  const own = findCopies(removal, entity);
  const open = (column: Column, reason: string) =>
    leaveOpen(
      { relation: getRelation(column), place: locateColumn(flow, column), name: column.name, role: 'carries' },
      reason,
    );
  const kept = entity.flatMap((column) => {
    const reason = explainKept(removal, column, own);
    return reason ? open(column, reason) : [];
  });
  const going = kept.length ? own : findCopies(removal, walkPassed(flow, entity));
  const asked = keepOfRelations(own.columns).filter(
    (column) => !comesFromOutside(flow, column) || entity.includes(column),
  );
  const unreplaced = asked
    .filter(
      ({ shape }) =>
        successor &&
        !shape.rest.length &&
        !shape.columns.some(({ name }) => normaliseName(name) === normaliseName(successor)),
    )
    .filter((column) => listedColumn(column.shape, column.name) && !isTaken(getRelation(column)))
    .map((column) => ({
      ...open(column, `${getRelation(column).name} has no ${successor} to take the place of ${column.name}.`),
      role: 'reads' as const,
    }));
  for (const column of going.columns) removal.gone.add(column);
  if (!kept.length && !successor) addFeeders(removal, going, entity);
  const { gone } = removal;
  const tasks = planColumns({ ...removal, gone: new Set() }, { columns: gone, visited: going.visited });
  const dropped = new Set(keepOfRelations(gone).map((column) => `${getRelation(column).id} ${column.key}`));
  return {
    tasks: [...kept, ...unreplaced, ...tasks],
    holdsBack: 'upstream',
    isAbrupt: !successor,
    expectation: {
      removes: asked.map((column) => ({ relation: getRelation(column).id, name: column.name })),
      successors: successor === undefined ? undefined : expectNewName(gone, successor, true).successors,
      mayDrop: ({ id }, name) => dropped.has(`${id} ${name.toLowerCase()}`),
    },
  };
}
