/** Plans a renaming in one step: of the column, of its copies that have its name, and of all that names one of them. */
import type { Task } from '../edit/task.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn, knownColumns, listedColumn, type Step } from '../graph/nodes.js';
import { getRelation } from '../questions/route.js';
import { hasOwnItem, keepOfRelations, listMentions, listSteps, locateInStep, locateItem } from './lineage.js';
import { alterOwnEntry, isAside, isWithin, listEntries, ownsEntry, renameInPlace } from './lists.js';
import { renameMention } from './mentions.js';
import { expectNewName, findNamedAlike, locateOwn } from './named.js';
import { leaveOpen, type Reshaping } from './reshaping.js';
import { addAlias, makeQueryTask, replaceName } from './sql-edits.js';
import { isWholeReader, listUnseenReaders } from './unseen.js';

function renameInLists(flow: Flow, column: Column, to: string): Task[] {
  const entries = listEntries(column).filter((entry) => !isAside(entry));
  const own = entries.filter(ownsEntry);
  const isOwn = ({ listed }: (typeof entries)[number]) => own.some(({ spot }) => isWithin(listed.place, spot.place));
  return [
    ...own.map((entry) => alterOwnEntry(entry, { does: 'rename', to })),
    ...entries.filter((entry) => !ownsEntry(entry) && !isOwn(entry)).map((entry) => renameInPlace(flow, entry, to)),
  ];
}

/** An item that only reads the old name takes the new one with no more ado. */
function renameColumn(flow: Flow, step: Step, column: Column, columns: Set<Column>, to: string): Task[] {
  const listed = step.kind === 'names' ? step.names[step.shape.columns.indexOf(column)] : undefined;
  const name = listed ?? (hasOwnItem(column) ? column.item?.alias : undefined);
  const reason = `${step.owner.relation.name} gives ${column.name} its name here.`;
  if (name)
    return [
      makeQueryTask(step, locateInStep(step, name, column.name), reason, replaceName(flow, step.owner, name, to)),
    ];
  if (step.kind !== 'select' || !hasOwnItem(column) || column.inputs.some(({ from }) => columns.has(from))) return [];
  return [makeQueryTask(step, locateItem(column), reason, addAlias(step, column, to))];
}

function renameInStep(flow: Flow, step: Step, columns: Set<Column>, to: string): Task[] {
  const { relation, definition } = step.owner;
  const mentions = listMentions(step).flatMap((mention) =>
    renameMention(flow, mention, (column) => (columns.has(column) ? to : undefined)),
  );
  if (step.kind !== 'write') {
    const own = knownColumns(step.shape).filter((column) => columns.has(column));
    return [...mentions, ...own.flatMap((column) => renameColumn(flow, step, column, columns, to))];
  }
  const given = step.write.match === 'position' ? [] : knownColumns(step.from).filter((column) => columns.has(column));
  const isProgram = relation.kind === 'query' && definition.inProgram;
  const lost = given.filter(
    ({ key }) => isProgram || !knownColumns(step.shape).some((each) => each.key === key && columns.has(each)),
  );
  const taker = isProgram ? 'A program takes' : `${relation.name} is outside the workspace, and takes`;
  return [
    ...mentions,
    ...lost.map((column) => leaveOpen(locateOwn(flow, column), `${taker} ${column.name} by its name.`)),
  ];
}

export function planRename(flow: Flow, starts: Column[], to: string): Reshaping {
  const { columns, visited, faults } = findNamedAlike(flow, starts, false);
  const own = keepOfRelations(columns);
  const refused = own.flatMap((column) => {
    const { name, kind } = getRelation(column);
    if (listedColumn(column.shape, to))
      return leaveOpen(locateOwn(flow, column), `${name} has a column ${to} already.`);
    const history = `The snapshot keeps its history under ${formatColumn(column)}. Rename it in two phases.`;
    return kind === 'snapshot' ? leaveOpen(locateOwn(flow, column), history) : [];
  });
  const tasks = [
    ...own.flatMap((column) => renameInLists(flow, column, to)),
    ...listSteps(flow, visited).flatMap((step) => renameInStep(flow, step, columns, to)),
    ...listUnseenReaders(flow, columns).map((task) =>
      isWholeReader(task)
        ? { ...task, reason: `${task.reason} A reader outside the workspace needs the two phases.` }
        : task,
    ),
  ];
  return {
    tasks: [...faults, ...refused, ...tasks],
    holdsBack: 'linked',
    isAbrupt: true,
    expectation: expectNewName(columns, to, false),
  };
}
