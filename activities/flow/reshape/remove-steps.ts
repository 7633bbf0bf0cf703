/** What the removal of columns asks of one step of a query, and what in it still needs them. */
import { joinEdits } from '../edit/source.js';
import type { Task } from '../edit/task.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn, type Input, knownColumns, type SelectStep, type Step } from '../graph/nodes.js';
import { getRelation } from '../questions/route.js';
import { copies, findOrigins } from '../questions/walk.js';
import { findPiece, findWritten } from '../source/pieces.js';
import type { Item } from '../sql/syntax.js';
import {
  findGroupKey,
  hasOwnItem,
  isExcepted,
  isTaken,
  listMentions,
  listPassed,
  locateInStep,
  locateItem,
  type Mention,
} from './lineage.js';
import { leaveOpen } from './reshaping.js';
import { closePositions, makeQueryTask, removeFromList, removeItems } from './sql-edits.js';

export interface Removal {
  flow: Flow;
  /** The columns that are known to go, with those of inner steps. */
  gone: Set<Column>;
  /** In lower case, the name that has the same values. */
  successor?: string;
}

type Test = (column: Column) => boolean;

/** As the relation that it comes from has it. */
const nameOrigin = (column: Column) =>
  formatColumn(column.shape.relation ? column : ([...findOrigins(column, copies)][0] ?? column));

function block(step: Step, { from, reference }: Input, does: string): Task {
  const spot = locateInStep(step, reference, from.name);
  const { name, kind } = step.owner.relation;
  if (kind === 'test')
    return leaveOpen(spot, `${name} tests ${nameOrigin(from)}. It takes a judgement to say what is to become of that.`);
  return leaveOpen({ ...spot, role: 'reads' }, `${name} ${does.replace('%', nameOrigin(from))}.`);
}

/** Rows that are grouped or compared by the new name too stay as they are without the old. */
const isSpareKey = ({ successor }: Removal, { logic }: Step, { from }: Input) =>
  logic.some((other) => other.from.key === successor && other.from.shape === from.shape);

/** `* EXCEPT (a)` goes whole. A macro's list of columns to leave out may name one that is not there. */
function removeException(flow: Flow, { step: { owner }, reference }: Mention) {
  const { sql } = owner;
  if (findPiece(sql, reference.start)?.kind !== 'text') return [];
  const opening = /\s+(exclude|except)\s*(\(\s*)?$/i.exec(sql.text.slice(0, reference.start).slice(-200));
  const closing = opening?.[2] ? /^\s*\)/.exec(sql.text.slice(reference.end))?.[0] : '';
  if (!opening || closing === undefined) return removeFromList(flow, owner, reference);
  const place = findWritten(sql, { start: reference.start - opening[0].length, end: reference.end + closing.length });
  return place && [{ ...place, text: '' }];
}

function planMention(removal: Removal, mention: Mention, input: Input, isGone: Test): Task[] {
  const { step, reference, column } = mention;
  const { flow } = removal;
  const edit = (what: string, edits = removeFromList(flow, step.owner, reference)) => [
    makeQueryTask(step, locateInStep(step, reference, input.from.name), `${input.from.name} is in ${what}.`, edits),
  ];
  if (isExcepted(mention)) {
    const edits = removeException(flow, mention);
    return [
      makeQueryTask(
        step,
        locateInStep(step, reference, input.from.name),
        `${input.from.name} is left out of * here.`,
        edits,
      ),
    ];
  }
  if (step.kind === 'write') return step.write.match === 'position' ? edit('this list of columns') : [];
  if (column && isGone(column) && !isTaken(step.owner.relation)) return [];
  if (findGroupKey(mention)?.plain && isSpareKey(removal, step, input)) return edit('GROUP BY');
  if (!column || input.edge === 'logic') return [block(step, input, 'uses % in its logic')];
  return [
    block(
      step,
      input,
      input.edge === 'copies' ? `passes % on as ${column.name}` : `computes ${column.name || 'a column'} from %`,
    ),
  ];
}

function explainNeeded({ node }: SelectStep, items: Item[]): string | undefined {
  const left = node.items.filter((item) => !items.includes(item));
  if (node.form !== 'select') return 'It is given by its position or by an assignment.';
  if (!left.length) return 'The select gives nothing else.';
  const aggregates = (own: Item[]) => own.some(({ expression }) => expression.aggregates);
  return aggregates(items) && !aggregates(left) && !node.groups
    ? 'Without it, the select would no longer aggregate.'
    : undefined;
}

function removeFromSelect(flow: Flow, step: SelectStep, going: Column[]): Task[] {
  const named = going.filter(hasOwnItem);
  const items = named.map(({ item }) => item as Item);
  const [first = going[0] as Column] = named;
  const reason = `${step.owner.relation.name} selects ${first.name || 'it'} here.`;
  const isUnlisted = items.some((item) => !step.node.items.includes(item)) || going.some(({ item }) => !item);
  const needed = isUnlisted ? 'It is no item of a plain list.' : items.length ? explainNeeded(step, items) : undefined;
  if (needed) return [leaveOpen(locateItem(first), `${reason} ${needed}`)];
  const edits = joinEdits([
    removeItems(flow, step, items),
    closePositions(flow, step, (column) => going.includes(column)),
  ]);
  return edits?.length === 0 ? [] : [makeQueryTask(step, locateItem(first), reason, edits)];
}

/** `columns` are those to plan for. `isGone` also knows those that have been planned for. */
export function removeFromStep(removal: Removal, step: Step, columns: Set<Column>, isGone: Test): Task[] {
  const { flow } = removal;
  const isDue = ({ from, edge }: Input) => columns.has(from) && edge !== 'unknown';
  const named = listMentions(step).flatMap((mention) => {
    const input = mention.inputs.find(isDue);
    return input ? planMention(removal, mention, input, isGone) : [];
  });
  const ordered = step.kind === 'select' || step.kind === 'set' ? (step.node.orderedBy ?? []) : [];
  const isSpare = (input: Input) =>
    isSpareKey(removal, step, input) && !ordered.includes(step.shape.columns.indexOf(input.from) + 1);
  const unnamed = step.logic
    .filter((input) => isDue(input) && !input.reference && !isSpare(input))
    .map((input) =>
      block(step, { ...input, reference: input.from.item?.expression.references[0] }, 'uses % in its logic'),
    );
  if (isTaken(step.owner.relation)) return named;
  const going = knownColumns(step.shape).filter((column) => columns.has(column));
  // A union, or a table with several writers, has the values of others under the same name.
  const mixed = going.flatMap((column) => {
    const other = listPassed(column).find((from) => !isGone(from) && getRelation(from) === step.owner.relation);
    const input = column.inputs.find(isDue);
    return other && input
      ? block(
          step,
          { ...input, reference: input.from.item?.expression.references[0] },
          `gives % as ${column.name}, with other values`,
        )
      : [];
  });
  const names =
    step.kind === 'names' ? going.flatMap((column) => step.names[step.shape.columns.indexOf(column)] ?? []) : [];
  return [
    ...named,
    ...unnamed,
    ...mixed,
    ...names.map((name) =>
      makeQueryTask(
        step,
        locateInStep(step, name, name.text),
        `${name.text} is in this list of names.`,
        removeFromList(flow, step.owner, name),
      ),
    ),
    ...(step.kind === 'select' && going.length ? removeFromSelect(flow, step, going) : []),
  ];
}
