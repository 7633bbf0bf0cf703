/** Plans the edits that give new fields their precedent's route, and says what code cannot do. */
import type { Role } from '../../../contracts/site.js';
import type { Purpose } from '../../migrations/index.js';
import { type Column, isOpen, type Relation, type Resolved } from '../graph/nodes.js';
import type { Counterparts } from '../questions/counterparts.js';
import { findUnseen, locateColumn } from '../questions/impact.js';
import { getRelation, type NewField, type Route } from '../questions/route.js';
import { sortUpstreamFirst } from '../questions/walk.js';
import { planLists, type Wanted } from './list-tasks.js';
import { type MemberKeys, planMembers } from './members.js';
import { type Needs, Stop } from './needs.js';
import { editQueries, placeInQuery, type QueryEdit } from './query-edits.js';
import type { Supplier } from './supplier.js';
import { supplyField } from './supply.js';
import type { Task } from './task.js';

export type { Task };

export interface Plan {
  tasks: Task[];
  /** For each field: its columns, where they are there already, by those of the precedent. */
  counterparts: Map<Column, Column>[];
  /** For each field: what found those. */
  finders: Counterparts[];
  /** The records that have a field as a member. */
  holders: Set<Column>;
  memberKeys: MemberKeys[];
}

/** One go at the route. What stops a field in it is refused in the next. */
interface Attempt {
  route: Route;
  suppliers: Supplier[];
  needs: Needs;
  /** By the index of the field. */
  stops: Stop[][];
}

/** Where a relation stops, if it stops as a whole. */
const findAnyColumn = ({ relations, flow }: Route, relation: Relation) =>
  relations.get(relation)?.[0] ?? flow.resolveShape(relation).columns[0];

function attemptRoute(route: Route, fields: NewField[], refused: Map<Relation, Stop>[]): Attempt {
  const needs: Needs = { gains: new Map(), names: [], qualifiers: [], columns: [] };
  const suppliers = fields.map((field, index) => supplyField(route, field, needs, refused[index] ?? new Map()));
  const stops = suppliers.map(({ supplied, unfilled }) => {
    const writers = new Set(unfilled.map(({ writer }) => writer));
    const isOfWriter = ({ shape }: Column) => shape.step && writers.has(shape.step.owner.definition);
    return [...supplied].flatMap(([column, each]) => (each instanceof Stop && !isOfWriter(column) ? each : []));
  });
  return { route, suppliers, needs, stops };
}

const describePurpose = ({ route, suppliers }: Attempt): Purpose => ({
  does: 'add',
  names: suppliers.map(({ field }) => field.name),
  like: route.like,
});

function planQueryEdit(attempt: Attempt, { owner, column, place, reason, edits }: QueryEdit, all: QueryEdit[]): Task[] {
  const { route, suppliers, stops } = attempt;
  const { relation, definition } = owner;
  const fields = suppliers.map(({ field }) => field.name);
  const task = { relation, place, role: 'carries' as const, name: column?.name || route.like, fields };
  if (edits && !definition.isHistory) return [{ ...task, reason, state: 'edit', edits }];
  const own = all.filter((each) => each.owner.definition === definition);
  // Each of a query's tasks has the whole of its new statement, which is then written once.
  const redefined = own.every((each) => each.edits)
    ? definition.redefine?.(
        own.flatMap((each) => each.edits ?? []),
        describePurpose(attempt),
      )
    : undefined;
  if (redefined && 'edits' in redefined) return [{ ...task, reason, state: 'edit', edits: redefined.edits }];
  const cause = redefined
    ? redefined.refusal
    : definition.isHistory
      ? 'It stands in a migration that may have been applied: redefine it in a new one.'
      : 'It is put together by a template or a program, and no file has a place for the edit.';
  const stopped = column ?? findAnyColumn(route, relation);
  if (!stopped) return [{ ...task, reason: `${reason} ${cause}`, state: 'open', needs: 'edit', edits: [] }];
  for (const own of stops) own.push(new Stop(stopped, 'edit', `${reason} ${cause}`));
  return [];
}

function planQueries(attempt: Attempt): Task[] {
  const leftOpen = new Set(attempt.suppliers.flatMap(({ unfilled }) => unfilled.map(({ writer }) => writer)));
  return editQueries(attempt.route, attempt.needs)
    .filter(({ owner }) => !leftOpen.has(owner.definition))
    .flatMap((edit, _, all) => planQueryEdit(attempt, edit, all));
}

/** The fields that are to stand beside a relation's column. Of two copies of the precedent that share a counterpart, one answers for it. */
function listWanted({ suppliers }: Attempt, column: Column): (Wanted & { isListed: boolean })[] {
  return suppliers.flatMap((supplier) => {
    const counterpart = supplier.supplied.get(column);
    if (!counterpart || counterpart instanceof Stop || counterpart.column !== column) return [];
    const isListed = column.shape.columns.includes(supplier.counterparts.find(column) as Column);
    return { field: supplier.field.name, form: { ...supplier.getForm(column), name: counterpart.name }, isListed };
  });
}

/** A relation's column: the lists that have it and, where it is not declared, what its query does. */
function planColumn(attempt: Attempt, column: Column, isLast: boolean, isEdited: boolean): Task[] {
  const { route, suppliers, stops } = attempt;
  const relation = getRelation(column);
  const wanted = listWanted(attempt, column);
  if (!wanted.length) return [];
  const tasks = planLists(column, wanted, isLast, describePurpose(attempt));
  const declaring = tasks.filter(({ role }) => role === 'declares');
  for (const [index, { field }] of suppliers.entries()) {
    const open = declaring.find(({ state, fields }) => state === 'open' && fields.includes(field.name));
    if (open) stops[index]?.push(new Stop(column, 'edit', open.reason));
  }
  if (declaring.length) return tasks;
  const place = locateColumn(route.flow, column);
  const task = { relation, place, role: 'carries' as const, name: column.name, edits: [] };
  const present = wanted.filter(({ isListed }) => isListed).map(({ field }) => field);
  if (present.length)
    tasks.push({ ...task, state: 'present', fields: present, reason: `${relation.name} has ${column.name}.` });
  if (present.length < wanted.length && !isEdited && relation.definitions.some(({ query }) => query)) {
    const fields = suppliers.map(({ field }) => field.name);
    tasks.push({ ...task, state: 'passes', fields, reason: `${relation.name} takes every column along with *.` });
  }
  return tasks;
}

/** The columns of relations that the attempt has come to, on the route or beside it. */
function listReached({ route, suppliers, needs }: Attempt): Column[] {
  const onRoute = [...route.relations.values()].flat();
  const supplied = onRoute.filter((column) => suppliers.some((supplier) => supplier.supplied.has(column)));
  return [...new Set([...supplied, ...needs.columns.map(({ column }) => column)])];
}

function planAttempt(attempt: Attempt): Task[] {
  const inQueries = planQueries(attempt);
  const edited = new Set(inQueries.map(({ relation }) => relation));
  const lasts = new Set(attempt.needs.columns.filter(({ isLast }) => isLast).map(({ column }) => column));
  const inLists = listReached(attempt).flatMap((column) =>
    planColumn(attempt, column, lasts.has(column), edited.has(getRelation(column))),
  );
  return [...inQueries, ...inLists];
}

function chooseRole({ columns }: Route, { column, needs }: Stop): Role {
  if (column.shape.relation?.lists.some(({ role }) => role === 'declares')) return 'declares';
  return needs === 'edit' && !column.inputs.some(({ from }) => columns.has(from)) ? 'fills' : 'carries';
}

function leaveOpen(route: Route, stop: Stop, field: NewField): Task {
  const { column, needs, reason } = stop;
  const site = {
    relation: getRelation(column),
    place: placeInQuery(route.flow, column),
    role: chooseRole(route, stop),
  };
  return { ...site, name: column.name || route.like, reason, state: 'open', needs, fields: [field.name], edits: [] };
}

/** What the flow could not see of the route's readers, where that could hide a copy of the precedent. */
function planUnseen({ flow, readers, relations, like }: Route, fields: string[]): Task[] {
  return [...readers].flatMap((relation): Task[] => {
    const carried = [relation, ...flow.findInputs(relation)].flatMap((input) => relations.get(input) ?? []);
    const names = new Set(carried.map(({ key }) => key));
    const mayHide = ({ steps, statement, problems }: Resolved) =>
      statement.error ||
      problems.some(({ missing }) => names.has(missing?.toLowerCase() ?? '')) ||
      steps.some(({ shape }) => isOpen(shape) && shape.rest.some(({ edge }) => edge === 'unknown'));
    for (const owner of flow.resolve(relation).filter(mayHide)) {
      const [unseen] = findUnseen(owner, names);
      if (!unseen) continue;
      const place = unseen.place.path === owner.definition.place.path ? unseen.place : owner.definition.place;
      const reason = `${relation.name} may pass ${like} on, and the flow cannot tell: ${unseen.cause}.`;
      return [
        { relation, place, role: 'carries', name: like, reason, state: 'open', needs: 'sight', fields, edits: [] },
      ];
    }
    return [];
  });
}

/** Notes the first stop in each relation, and says whether any is new. */
function noteStops(stops: Stop[], refused: Map<Relation, Stop>): boolean {
  const before = refused.size;
  for (const stop of stops) if (!refused.has(getRelation(stop.column))) refused.set(getRelation(stop.column), stop);
  return refused.size > before;
}

function sortTasks({ flow }: Route, tasks: Task[]): Task[] {
  const relations = sortUpstreamFirst(flow, new Set(tasks.map(({ relation }) => relation)));
  const order = new Map(relations.map((relation, index) => [relation, index]));
  return tasks.toSorted((a, b) => (order.get(a.relation) ?? 0) - (order.get(b.relation) ?? 0));
}

function listCounterparts(attempt: Attempt): Map<Column, Column>[] {
  const columns = listReached(attempt);
  return attempt.suppliers.map(({ counterparts }) => {
    const found = columns.map((column) => [column, counterparts.find(column)] as const);
    return new Map(found.filter((pair): pair is [Column, Column] => pair[1] !== undefined));
  });
}

/** `refusals` are relations that must stay as they are, each with the reason. */
export function planFields(route: Route, fields: NewField[], refusals = new Map<Relation, string>()): Plan {
  const given = [...refusals].flatMap(([relation, reason]) => {
    const column = findAnyColumn(route, relation);
    return column ? [[relation, new Stop(column, 'edit', reason)] as const] : [];
  });
  const refused = fields.map(() => new Map(given));
  // A relation is edited whole or not at all, so one that stops half way is planned again, as refused.
  for (;;) {
    const attempt = attemptRoute(route, fields, refused);
    const planned = planAttempt(attempt);
    if (refused.map((own, index) => noteStops(attempt.stops[index] ?? [], own)).includes(true)) continue;
    const isRefused = ({ relation }: Task) => refusals.has(relation) || refused.every((own) => own.has(relation));
    const open = attempt.suppliers.flatMap(({ field, unfilled }, index) => {
      const stops = [...(refused[index]?.values() ?? []), ...unfilled.map(({ stop }) => stop)];
      return [...new Set(stops)].map((stop) => leaveOpen(route, stop, field));
    });
    const unseen = planUnseen(
      route,
      fields.map(({ name }) => name),
    );
    const members = attempt.suppliers.flatMap(planMembers);
    const inRecords = members.flatMap(({ tasks }) => tasks).filter((task) => !task.edits.length || !isRefused(task));
    return {
      tasks: sortTasks(route, [...inRecords, ...planned.filter((task) => !isRefused(task)), ...open, ...unseen]),
      holders: new Set(members.flatMap(({ holders }) => holders)),
      memberKeys: members.flatMap(({ keys }) => keys ?? []),
      counterparts: listCounterparts(attempt),
      finders: attempt.suppliers.map(({ counterparts }) => counterparts),
    };
  }
}
