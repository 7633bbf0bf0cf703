/** Judges whether new fields stand wherever their precedent does, with their own values. */
import type { Plan, Task } from '../edit/plan.js';
import type { Flow } from '../graph/flow.js';
import { type Column, findColumn, isOpen, listedColumn, type Relation } from '../graph/nodes.js';
import type { Counterparts } from '../questions/counterparts.js';
import { isConstant, isSameWay, listFeeds } from '../questions/feeds.js';
import { locateColumn } from '../questions/impact.js';
import { findAssumed } from '../questions/outside.js';
import { getRelation, mayBeBirth, type NewField, type Route } from '../questions/route.js';
import { anyEdge, carries } from '../questions/walk.js';
import { type Remark, remark, type Verdict } from './types.js';

/** An edit that the change still needs. Docs and tests that lack a field break nothing. */
function isOwed({ state, needs, list }: Task): boolean {
  if (state === 'edit') return !list || list.role === 'declares' || list.role === 'logic';
  return state === 'open' && needs === 'edit' && !list;
}

function describeOwed({ like, relations }: Route, { relation, place, fields, state, reason }: Task): Remark {
  const names = fields.join(', ');
  const message = relations.has(relation)
    ? `${names} does not arrive in ${relation.name} as ${like} does.${state === 'open' ? ` ${reason}` : ''}`
    : `${relation.name} has not been kept in step with ${names}. ${reason}`;
  return { ...remark('not-arrived', relation, place, message), isAbsence: relations.has(relation) };
}

/**
 * Where the field may be born, any value will do for it but these: none, a constant, the precedent's, and another than
 * the one that a declared table upstream holds for it. Gives the fault as a clause.
 */
function findWrongBirth(
  route: Route,
  counterparts: Counterparts,
  column: Column,
  counterpart: Column,
): string | undefined {
  if (isConstant(column)) return undefined;
  if (isConstant(counterpart)) return 'is a constant, and not the new value';
  const own = listFeeds(counterpart, anyEdge);
  if (own.some(({ from, edge }) => edge === 'copies' && route.columns.has(from)))
    return `is only a copy of ${route.like}, and not the new value`;
  const isSelect = column.shape.step?.kind === 'select';
  for (const feed of listFeeds(column, carries).filter(({ from }) => route.columns.has(from))) {
    const { shape } = feed.from;
    const beside = own.filter((other) => isSameWay(feed, other));
    const held = isSelect && !isOpen(shape) ? counterparts.find(feed.from) : undefined;
    if (held && !beside.some(({ from }) => from === held))
      return `is not the ${held.name} that comes with ${feed.from.name}`;
    const [other] = beside;
    if (!other && column.shape.step?.kind === 'set' && !isConstant(feed.from))
      return `has no value in an arm that has one for ${column.name}`;
    const fault =
      other && beside.length === 1 && !shape.relation && findWrongBirth(route, counterparts, feed.from, other.from);
    if (fault) return fault;
  }
  return undefined;
}

/** One way through a template gives the precedent's column and not the field's. */
function lacksInVariant(flow: Flow, column: Column, counterpart: Column): boolean {
  const steps = flow.resolve(getRelation(column)).flatMap((owner) => owner.steps);
  return steps.some(
    (step) =>
      step.kind === 'write' &&
      step.write.match === 'defines' &&
      listedColumn(step.from, column.name) &&
      !findColumn(step.from, counterpart.name),
  );
}

interface Judged {
  failures: Remark[];
  /** Twins that come another way than the precedent. Only new joins can make that right. */
  detours: Map<Relation, Remark>;
}

function judgeCounterparts(
  base: Flow,
  route: Route,
  field: NewField,
  counterparts: Counterparts,
  pairs: Map<Column, Column>,
  judged: Judged,
) {
  for (const [column, counterpart] of pairs) {
    const relation = getRelation(column);
    const old = base.relation(relation.id);
    if (!route.columns.has(column) || (old && listedColumn(base.resolveShape(old), counterpart.name))) continue;
    const say = (fault: string) =>
      remark(
        'not-arrived',
        relation,
        locateColumn(route.flow, counterpart),
        `In ${relation.name}, ${counterpart.name} ${fault}.`,
      );
    if (lacksInVariant(route.flow, column, counterpart))
      judged.failures.push(say('is missing from one branch of its template'));
    else if (mayBeBirth(route, column)) {
      const fault = field.getForm(relation).expression
        ? undefined
        : findWrongBirth(route, counterparts, column, counterpart);
      if (fault) judged.failures.push(say(fault));
    } else if (!counterparts.isAlongside(column, counterpart))
      judged.detours.set(relation, say(`does not come from the same rows as ${column.name}`));
  }
}

/** `*` or a macro should bring a field, and does not, though nothing upstream is amiss. */
function findLost({ relations }: Route, { tasks, counterparts }: Plan): Task[] {
  if (tasks.some((task) => isOwed(task) || task.state === 'open')) return [];
  const lacks = (column: Column) => counterparts.some((pairs) => !pairs.has(column));
  return tasks.filter(({ state, relation }) => state === 'passes' && relations.get(relation)?.some(lacks));
}

function countArrivals(
  { relations, upstream }: Route,
  { tasks }: Plan,
  field: NewField,
  counterparts: Map<Column, Column>,
) {
  const own = tasks.filter(({ fields }) => fields.includes(field.name));
  const planned = new Set(own.map(({ relation }) => relation));
  const unfinished = new Set(
    own.filter((task) => isOwed(task) || task.needs === 'judgement').map(({ relation }) => relation),
  );
  const isDefined = ({ definitions, lists }: Relation) =>
    definitions.some(({ query }) => query) || lists.some(({ role }) => role === 'declares');
  // Upstream of where the field is born, nothing is expected.
  const isDue = (column: Column) =>
    counterparts.has(column) || !upstream.has(column) || planned.has(getRelation(column));
  const expected = [...relations].filter(([relation, columns]) => isDefined(relation) && columns.some(isDue));
  const arrived = expected.filter(
    ([relation, columns]) => !unfinished.has(relation) && columns.every((column) => counterparts.has(column)),
  );
  return { field: field.name, arrived: arrived.map(([each]) => each), expected: expected.map(([each]) => each) };
}

export function judgeArrival(
  base: Flow,
  route: Route,
  fields: NewField[],
  plan: Plan,
): Judged & Pick<Verdict, 'arrivals'> {
  const failures = [...plan.tasks.filter(isOwed), ...findLost(route, plan).slice(0, 1)].map((task) =>
    describeOwed(route, task),
  );
  const judged: Judged = { failures, detours: new Map() };
  const arrivals = fields.map((field, index) => {
    const pairs = plan.counterparts[index] as Map<Column, Column>;
    judgeCounterparts(base, route, field, plan.finders[index] as Counterparts, pairs, judged);
    const born = route.entity.flatMap((column) => pairs.get(column) ?? []);
    return { ...countArrivals(route, plan, field, pairs), assumed: findAssumed(base, route.flow, born) };
  });
  return { ...judged, arrivals };
}
