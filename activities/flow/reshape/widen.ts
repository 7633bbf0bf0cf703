/** Plans a wider type for a column: wherever it is declared or cast on its way, upstream as far as it is narrower. */
import type { FieldType } from '../../../contracts/field.js';
import { sliceText } from '../edit/item.js';
import type { Task } from '../edit/task.js';
import { isNarrower, isWider, refuseNarrowing, widenSqlType } from '../formats/widening.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn, type SelectStep, type Step } from '../graph/nodes.js';
import { isConstant } from '../questions/feeds.js';
import { getRelation } from '../questions/route.js';
import { carries, type Follows, walkDown, walkUp } from '../questions/walk.js';
import type { Span } from '../source/place.js';
import { readSqlType } from '../sql/words.js';
import { addCast, findCastOf, findOwnCast, isCount, keepsType, replaceType } from './casts.js';
import {
  hasOwnItem,
  isOutside,
  keepOfRelations,
  listMentions,
  listSteps,
  locateInStep,
  locateItem,
  walkPassed,
} from './lineage.js';
import { alterOwnEntry, listEntries, ownsEntry } from './lists.js';
import { locateOwn } from './named.js';
import { leaveOpen, makeTask, type Reshaping } from './reshaping.js';
import { makeQueryTask } from './sql-edits.js';
import { listUnseenReaders } from './unseen.js';

interface Widening {
  flow: Flow;
  to: FieldType;
  entity: Column[];
}

const isChange = ({ edits, change }: Task) => edits.length > 0 || change !== undefined;

/** As dbt takes a seed's cells, where no type is set. */
function inferType(cells: string[]): FieldType | undefined {
  const values = cells.filter(Boolean);
  if (!values.length) return undefined;
  if (values.every((value) => /^-?\d{1,18}$/.test(value)))
    return values.every((value) => Math.abs(Number(value)) < 2 ** 31) ? 'int32' : 'int64';
  return values.every((value) => /^\d{4}-\d\d-\d\d$/.test(value)) ? 'date' : undefined;
}

/** The type that a cast or a declaration gives a column, as opposed to one that is only said of it. */
function findSetType(flow: Flow, column: Column): { type?: FieldType } | undefined {
  const { step, relation } = column.shape;
  const cast = step && findOwnCast(column);
  if (step && cast) return { type: readSqlType(sliceText(step.owner, cast)) };
  const declared =
    relation && !isOutside(flow, relation) && listEntries(column).find(({ list }) => list.role === 'declares');
  return declared && (declared.listed.type || !declared.list.listValues) ? { type: declared.listed.type } : undefined;
}

/** The type of the values that reach a column, where all that says so agrees. */
function findKnownType(flow: Flow, column: Column): FieldType | undefined {
  const readOwn = (each: Column) => {
    const entries = each.shape.relation ? listEntries(each) : [];
    const said = entries.find(({ listed }) => listed.type)?.listed.type;
    const seed = entries.find(({ list }) => list.listValues);
    if (isCount(each)) return 'int64';
    return findSetType(flow, each)?.type ?? said ?? (seed && inferType(seed.list.listValues?.(seed.listed.name) ?? []));
  };
  const isCopied = (each: Column) =>
    each.inputs.length > 0 && (keepsType(each) || each.inputs.every(({ edge }) => edge === 'copies'));
  const above = [...walkUp(flow, [column], (_, each) => isCopied(each) && !readOwn(each))];
  const types = new Set(above.filter((each) => readOwn(each) || !isCopied(each)).map(readOwn));
  return types.size === 1 ? [...types][0] : undefined;
}

function widenCast({ flow, to }: Widening, step: Step, type: Span, name: string, isAsked: boolean): Task[] {
  const { owner } = step;
  const written = sliceText(owner, type);
  const spot = locateInStep(step, type, name);
  const reason = `${owner.relation.name} casts ${name} to ${written} here.`;
  if (isNarrower(written, to, owner.query.dialect))
    return [makeQueryTask(step, spot, reason, replaceType(flow, owner, type, to))];
  if (!isAsked) return [];
  const isWide = isWider(readSqlType(written) ?? to, to);
  return [
    makeTask(
      spot,
      reason,
      isWide ? refuseNarrowing(name, written, to) : widenSqlType(name, written, spot.place, to, owner.query.dialect),
    ),
  ];
}

function widenEntries({ flow, to, entity }: Widening, column: Column): Task[] {
  const isAsked = entity.includes(column);
  // What is said of a table outside the workspace stays true until someone changes that table.
  if (isOutside(flow, getRelation(column)) && !isAsked) return [];
  return listEntries(column)
    .filter(
      (entry) => ownsEntry(entry) && (entry.listed.type || (entry.list.role === 'declares' && !entry.list.listValues)),
    )
    .filter(({ listed: { type } }) => isAsked || !type || type === to || isWider(to, type))
    .map((entry) => {
      const {
        listed: { name, type },
        spot,
        fact,
      } = entry;
      if (type && type !== to && !isWider(to, type)) return makeTask(spot, fact, refuseNarrowing(name, type, to));
      const isKnown = entry.list.alter || (type && type !== to);
      if (isKnown) return alterOwnEntry(entry, { does: 'retype', type: to });
      return makeTask(spot, fact, { refusal: `Code cannot tell whether ${to} holds more than its type does.` });
    });
}

/** Where nothing on its way sets the type, a column that is to have the new one is cast to it. */
function castUntyped(
  { flow, to }: Widening,
  column: Column,
  isSet: (column: Column) => boolean,
  cast: Set<Column>,
): Task[] {
  const isTyped = (each: Column) => isSet(each) || cast.has(each);
  const above = [...walkUp(flow, [column], (input, each) => !isTyped(each) && carries(input, each))];
  const isBirth = (each: Column) => !each.inputs.some((input) => carries(input, each)) && !isConstant(each);
  if (above.some(isTyped) && above.every((each) => isTyped(each) || !isBirth(each))) return [];
  const [name, type, spot] = [formatColumn(column), findKnownType(flow, column), locateOwn(flow, column)];
  if (type === to) return [makeTask(spot, `${name} is ${to}.`, { edits: [] })];
  if (!type)
    return [
      leaveOpen(spot, `Nothing in the workspace says which type ${name} has, so a cast to ${to} could lose values.`),
    ];
  if (!isWider(to, type)) return [leaveOpen(spot, refuseNarrowing(name, type, to).refusal)];
  const passed = [...walkPassed(flow, [column])];
  const items = passed.filter(hasOwnItem);
  if (passed.some((each) => each.shape.relation && !each.inputs.length))
    return [
      leaveOpen(
        spot,
        `${name} is ${type}, and the workspace has no declaration of it and no item of a select to cast.`,
      ),
    ];
  return items.map((each) => {
    const step = each.shape.step as SelectStep;
    cast.add(each);
    return makeQueryTask(
      step,
      locateItem(each),
      `${step.owner.relation.name} selects ${each.name}, which is ${type}, here.`,
      addCast(step, each, to),
    );
  });
}

/** What is computed from the column may now have another type, or greater values, than is declared for it. */
function listComputed({ to }: Widening, line: Set<Column>, affected: Set<Column>): Task[] {
  return keepOfRelations(affected)
    .filter((column) => !line.has(column))
    .flatMap(listEntries)
    .filter(
      ({ list, listed: { type } }) =>
        (list.role === 'declares' || list.mustBeWhole) &&
        type &&
        (isWider(to, type) || (type === to && list.mustBeWhole)),
    )
    .map(({ spot, fact, listed }) =>
      leaveOpen(spot, `${fact} It is computed from the widened column, and may no longer be ${listed.type}.`),
    );
}

export function planWidening(flow: Flow, entity: Column[], to: FieldType): Reshaping {
  const widening = { flow, to, entity };
  // A cast to a type of another kind, or to one that is wide enough, starts a value of its own.
  const isOther = (column: Column) => {
    const set = findSetType(flow, column);
    return set !== undefined && set.type !== to && !isWider(to, set.type);
  };
  const own = walkUp(
    flow,
    entity,
    (input, column) => carries(input, column) && !findSetType(flow, column) && !input.from.shape.relation,
  );
  const above = walkUp(
    flow,
    entity,
    (input, column) => carries(input, column) && !isOther(column) && (own.has(input.from) || !isOther(input.from)),
  );
  const widened = [...above].filter(
    (column) => entity.includes(column) || isWider(to, findSetType(flow, column)?.type),
  );
  const follows: Follows = (input, column) => carries(input, column) && !isOther(column);
  const below = walkDown(flow, widened, follows);
  const line = new Set([...above, ...below.columns]);
  const isSet = (column: Column) => line.has(column) && findSetType(flow, column) !== undefined;

  const casts = [...line].flatMap((column) => {
    const type = findOwnCast(column);
    return type ? widenCast(widening, column.shape.step as Step, type, column.name, own.has(column)) : [];
  });
  const entries = new Map(keepOfRelations(line).map((column) => [column, widenEntries(widening, column)]));
  const cast = new Set<Column>();
  const described = [...entries].filter(([, tasks]) => tasks.some(isChange)).map(([column]) => column);
  const upstreamFirst = [...new Set([...[...above].reverse(), ...below.columns])];
  const added = upstreamFirst
    .filter((column) => entity.includes(column) || described.includes(column))
    .filter(
      (column) => !isOutside(flow, getRelation(column)) || (entity.includes(column) && !described.includes(column)),
    )
    .flatMap((column) =>
      castUntyped(
        widening,
        column,
        (each) => isSet(each) || (described.includes(each) && isOutside(flow, getRelation(each))),
        cast,
      ),
    );
  const reached = walkDown(flow, [...widened, ...cast], follows);
  const inLogic = listSteps(flow, reached.visited)
    .flatMap(listMentions)
    .flatMap(({ step, reference, inputs }) => {
      const from = inputs.find((input) => reached.columns.has(input.from))?.from;
      const type = from && findCastOf(step.owner, reference);
      return from && type ? widenCast(widening, step, type, from.name, false) : [];
    });
  const missed = keepOfRelations(reached.columns)
    .filter((column) => !line.has(column))
    .flatMap((column) => widenEntries(widening, column));
  const tasks = [...[...entries.values()].flat(), ...casts, ...added, ...inLogic, ...missed];
  const valued = walkDown(
    flow,
    [...reached.columns],
    ({ edge }, column) => edge !== 'logic' && !isOther(column),
  ).columns;
  const changed = new Set([...reached.visited, ...[...line].map(getRelation)].map(({ id }) => id));
  const further = tasks.some(isChange)
    ? [
        ...listComputed(widening, reached.columns, valued),
        ...listUnseenReaders(flow, reached.columns).filter(({ role }) => role !== 'reads'),
      ]
    : [];
  return {
    tasks: [...tasks, ...further],
    holdsBack: 'linked',
    expectation: { mayChange: ({ id }) => changed.has(id) },
  };
}
