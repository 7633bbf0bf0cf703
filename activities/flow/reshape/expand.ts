/** Plans the first phase of a renaming: the new name stands beside the old with its values, and logic reads the new. */
import { renaming } from '../edit/item.js';
import type { PlannedColumn } from '../edit/needs.js';
import { editSelect } from '../edit/select.js';
import { insertItems, joinEdits } from '../edit/source.js';
import type { Task } from '../edit/task.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn, knownColumns, type SelectStep, type Step } from '../graph/nodes.js';
import { normaliseName } from '../questions/counterparts.js';
import { getRelation } from '../questions/route.js';
import { carries, walkDown } from '../questions/walk.js';
import { applyEdits } from '../source/place.js';
import type { Item, Name } from '../sql/syntax.js';
import { Fingerprinter } from '../verdict/fingerprints.js';
import {
  findGroupKey,
  hasOwnItem,
  isExcepted,
  isJoinKey,
  keepOfRelations,
  listMentions,
  listSteps,
  locateInStep,
  locateItem,
  type Mention,
} from './lineage.js';
import { alterOwnEntry, type Entry, isAside, isWithin, listEntries, ownsEntry, renameInPlace } from './lists.js';
import { findPart, renameMention } from './mentions.js';
import { expectNewName, findNamedAlike, locateOwn } from './named.js';
import { isLeftOpen, leaveOpen, makeTask, type Reshaping } from './reshaping.js';
import {
  addAlias,
  findItemSpan,
  isInPackage,
  locateWhole,
  makeQueryTask,
  replaceName,
  spellAlias,
} from './sql-edits.js';
import { listUnseenReaders } from './unseen.js';

interface Expansion {
  flow: Flow;
  to: string;
  columns: Set<Column>;
  /** Those that come from stored rows, which have no value under the new name until they are filled. */
  unfilled: Set<Column>;
}

const findTwin = ({ shape }: Column, to: string) =>
  shape.columns.find(({ name }) => normaliseName(name) === normaliseName(to));

const isStored = (column: Column) =>
  getRelation(column).lists.some(({ role, listValues }) => role === 'declares' && !listValues) ||
  getRelation(column).definitions.some(
    ({ kind, build }) => kind === 'snapshot' || build?.materialized === 'incremental',
  );

/** Logic that stays with the old name breaks nothing. */
function moveLogic({ to, unfilled }: Expansion, column: Column, task: Task): Task {
  if (!unfilled.has(column)) return isLeftOpen(task) ? { ...task, needs: 'judgement' } : task;
  const reason = `This uses ${column.name}. Have it use ${to} once the rows that are already stored have been given that.`;
  return leaveOpen(task, reason, 'judgement');
}

function expandLists(expansion: Expansion, column: Column): Task[] {
  const { flow, to } = expansion;
  const entries = listEntries(column).filter((entry) => !isAside(entry));
  const own = entries.filter(ownsEntry);
  const isOwn = ({ listed }: Entry) => own.some(({ spot }) => isWithin(listed.place, spot.place));
  return entries.flatMap((entry) => {
    const { list, listed, spot, fact } = entry;
    if (list.columns.some(({ name }) => normaliseName(name) === normaliseName(to)))
      return makeTask(spot, fact, { edits: [] });
    if (ownsEntry(entry)) return alterOwnEntry(entry, { does: 'copy', to });
    if (list.add) return makeTask(spot, fact, list.add([{ name: to, nullable: true }], listed.name));
    return isOwn(entry) ? [] : moveLogic(expansion, column, renameInPlace(flow, entry, to));
  });
}

/** From the file's own text, since what a macro gave may be only our stand-in for it. A loop makes a plain item anew. */
function copyItem({ flow, to, columns }: Expansion, step: SelectStep, column: Column, mentions: Mention[]) {
  const { owner, node } = step;
  const { alias, expression } = column.item as Item;
  const of = node.items.includes(column.item as Item) ? findItemSpan(step, column.item as Item) : undefined;
  if (!of) return undefined;
  const reads = mentions
    .filter((mention) => mention.column === column)
    .flatMap((mention) => mention.inputs.flatMap(({ from }) => (columns.has(from) && findPart(mention, from)) || []));
  const names = [...new Set([...reads, ...(alias ? [alias] : [])])];
  const ending =
    alias || (reads.length && expression.plain) ? '' : spellAlias(owner, to, expression.plain?.parts.at(-1));
  const place = locateWhole(owner, of);
  const edits = joinEdits(names.map((name) => replaceName(flow, owner, name, to)));
  if (place?.path === owner.definition.place.path && edits?.every((edit) => isWithin(edit, place)))
    return applyEdits(flow.readText(place).slice(0, place.end), edits).slice(place.start) + ending;
  const changes = [
    ...names.map((name) => renaming(owner, name, to)),
    ...(ending ? [{ start: of.end, end: of.end, text: ending }] : []),
  ];
  return expression.plain && !expression.isCast ? { of, changes } : undefined;
}

/** A key of `GROUP BY` that a column of the old name rests on stays, and gains the new one beside it. */
const isKeyOf = (mention: Mention, column: Column) =>
  findGroupKey(mention) &&
  mention.inputs.some(({ from }) => from === column || column.inputs.some((input) => input.from === from));

function expandSelect(expansion: Expansion, step: SelectStep, gaining: Column[], mentions: Mention[]): Task[] {
  const { flow, to } = expansion;
  const first = gaining.find(hasOwnItem) ?? (gaining[0] as Column);
  const reason = `${step.owner.relation.name} selects ${first.name || 'it'} here.`;
  const keys = mentions.filter((mention) => gaining.some((column) => isKeyOf(mention, column)));
  if (keys.some((mention) => !findGroupKey(mention)?.plain))
    return [leaveOpen(locateItem(first), `${reason} It groups by an expression of it.`)];
  const gains = gaining.map(
    (column): PlannedColumn => ({
      name: to,
      column,
      after: column,
      item: hasOwnItem(column) ? copyItem(expansion, step, column, mentions) : undefined,
      key: keys.some((mention) => isKeyOf(mention, column)) ? { name: to } : undefined,
    }),
  );
  const isWritable = gains.every(({ column, item }) => item || column.item?.star);
  const edits = isWritable ? editSelect(flow, step, gains, isInPackage) : undefined;
  return edits?.length === 0 ? [] : [makeQueryTask(step, locateItem(first), reason, edits)];
}

function expandStep(expansion: Expansion, step: Step): Task[] {
  const { flow, to, columns } = expansion;
  const addName = (name: Name) => {
    const edits = insertItems(
      flow,
      step.owner,
      name,
      [{ of: name, changes: [renaming(step.owner, name, to)] }],
      isInPackage,
    );
    return makeQueryTask(step, locateInStep(step, name, name.text), `${name.text} is in this list of names.`, edits);
  };
  const all = listMentions(step);
  const mentions = all.filter(({ inputs }) => inputs.some(({ from }) => columns.has(from)));
  const own = step.kind === 'write' ? [] : knownColumns(step.shape).filter((column) => columns.has(column));
  const gaining = own.filter((column) => !findTwin(column, to));
  const hasTwin = (isLike: (mention: Mention) => boolean) =>
    all.some((each) => isLike(each) && each.inputs[0]?.from.key === to.toLowerCase());
  const named = mentions.flatMap((mention) => {
    const from = mention.inputs.find((input) => columns.has(input.from))?.from as Column;
    if (own.some((column) => mention.column === column || isKeyOf(mention, column))) return [];
    const isShared = isJoinKey(mention) && mention.inputs.every((input) => columns.has(input.from));
    const isListed = step.kind === 'write' ? () => true : isExcepted(mention) ? isExcepted : isShared && isJoinKey;
    if (isListed) return hasTwin(isListed) ? [] : addName(mention.reference.parts[0] as Name);
    const moved = renameMention(flow, mention, (column) => (columns.has(column) ? to : undefined));
    const { column } = mention;
    // What a test or a program selects with no alias would otherwise change its name.
    const isNamesake = step.kind === 'select' && column?.key === from.key && !column.item?.alias;
    const [first] = isNamesake ? moved.filter((task) => !isLeftOpen(task)) : [];
    const aliased = isNamesake && first && joinEdits([first.edits, addAlias(step, column, column.name)]);
    const tasks = first ? [makeQueryTask(step, first, first.reason, aliased || undefined)] : moved;
    return tasks.map((task) => moveLogic(expansion, from, task));
  });
  if (step.kind === 'names')
    return gaining.flatMap((column) => step.names[step.shape.columns.indexOf(column)] ?? []).map(addName);
  return [
    ...named,
    ...(step.kind === 'select' && gaining.length ? expandSelect(expansion, step, gaining, mentions) : []),
  ];
}

export function planExpansion(flow: Flow, starts: Column[], to: string): Reshaping {
  const { columns, visited, faults } = findNamedAlike(flow, starts, true);
  const own = keepOfRelations(columns);
  const expectation = expectNewName(columns, to, true);
  const stored = own.filter((column) => isStored(column) && !findTwin(column, to));
  const expansion = { flow, to, columns, unfilled: walkDown(flow, stored, carries).columns };
  const print = new Fingerprinter(expectation.successors);
  const present = own.flatMap((column) => {
    const twin = findTwin(column, to);
    if (!twin) return [];
    const spot = locateOwn(flow, column);
    return print.column(twin) === print.column(column)
      ? makeTask(spot, `${formatColumn(twin)} stands beside ${column.name}.`, { edits: [] })
      : leaveOpen(spot, `${formatColumn(twin)} is there already, and is not made as ${column.name} is.`);
  });
  const tasks = [
    ...own.flatMap((column) => expandLists(expansion, column)),
    ...listSteps(flow, visited).flatMap((step) => expandStep(expansion, step)),
    // The old name stays, so what depends on a relation as a whole, as an exposure does, needs nothing.
    ...listUnseenReaders(flow, columns).filter(({ role }) => role !== 'reads'),
  ];
  return { tasks: [...faults, ...present, ...tasks], holdsBack: 'linked', expectation };
}
