/** The sites of a new field: its precedent's route, and what lies beside that. */
import { fileKey, type Site } from '../../contracts/site.js';
import type { Task } from '../flow/edit/plan.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, formatColumn, isConsumer, type Relation } from '../flow/graph/nodes.js';
import { nameKey } from '../flow/questions/entity.js';
import { findUses, locateColumn, type Use } from '../flow/questions/impact.js';
import { getRelation, type Route } from '../flow/questions/route.js';
import { anyEdge, carries, findOrigins, walkUp } from '../flow/questions/walk.js';

import { distinctSites, findListedType, makeSite } from './sites.js';

/** The places of a route. `spellNames` gives what the fields of the request are called in a relation. */
export function listRouteSites(
  route: Route,
  tasks: Task[],
  spellNames: (relation: Relation, fields: string[]) => string[],
): Site[] {
  const { flow } = route;
  const sites = tasks.flatMap((task) => {
    const { relation, place, role, name, reason, state, list, edits } = task;
    const present = state === 'present' ? spellNames(relation, task.fields) : [];
    const isPassed = state === 'passes' || (task.needs === 'waits' && onlyPasses(route, relation));
    const newFile =
      list?.isHistory ||
      relation.definitions.some(({ isHistory, place: own }) => isHistory && own.path === place.path) ||
      undefined;
    const has = present.length ? ` It has ${present.join(', ')} already.` : '';
    const site = makeSite(flow, place, {
      rank: isPassed ? 'consider' : 'edit',
      reason: isPassed ? `${relation.name} takes every column along with *.` : reason + has,
      role,
      name,
      present,
      newFile,
      type: findListedType(list, name),
    });
    // A macro or a docs block that takes the edit is a site too.
    const elsewhere = newFile ? [] : edits.filter(({ path }) => path !== place.path);
    return [
      site,
      ...elsewhere.slice(0, 1).map((edit) =>
        makeSite(flow, edit, {
          rank: 'edit',
          role,
          name,
          present,
          reason: `${relation.name} has ${name} from here.`,
        }),
      ),
    ];
  });
  return distinctSites([...sites, ...listWaiting(route, tasks), ...listBirthplaces(route, tasks)]);
}

/** Nothing but `*` stands between a relation's input and its copy of the precedent. */
function onlyPasses({ flow, relations }: Route, relation: Relation): boolean {
  const inner = walkUp(
    flow,
    relations.get(relation) ?? [],
    (input, column) => !input.from.shape.relation && carries(input, column),
  );
  const isStored = relation.lists.some(({ role }) => role === 'declares');
  return (
    !isStored && [...inner].every(({ item, shape }) => shape.relation || (item?.star && shape.step?.kind === 'select'))
  );
}

/** A relation that is left open has its lists left too. */
function listWaiting({ flow, relations }: Route, tasks: Task[]): Site[] {
  const left = new Set(tasks.filter(({ state, list }) => state === 'open' && !list).map(({ relation }) => relation));
  const listed = new Set(tasks.map(({ list }) => list));
  return [...left].flatMap((relation) =>
    relation.lists
      .filter((list) => list.add && !listed.has(list))
      .flatMap((list) => {
        const entry = list.columns.find(({ name }) =>
          relations.get(relation)?.some(({ key }) => key === name.toLowerCase()),
        );
        const reason = `${entry?.name} is in ${list.label} of ${relation.name}, which is open.`;
        const role = list.role === 'logic' ? 'carries' : list.role;
        return entry
          ? makeSite(flow, entry.place, { rank: 'edit', role, name: entry.name, reason, newFile: list.isHistory })
          : [];
      }),
  );
}

/** Where a field's value is still to be made, it may have to come from where its precedent's does. */
function listBirthplaces({ flow, entity, upstream, like }: Route, tasks: Task[]): Site[] {
  const isOpen = (column: Column) =>
    tasks.some(
      ({ relation, state, needs }) => relation === getRelation(column) && state === 'open' && needs !== 'sight',
    );
  const reached = new Set(tasks.map(({ relation }) => relation));
  const above = [...upstream].filter(({ shape }) => shape.relation);
  const inputs = [...entity, ...above]
    .filter((column) => isOpen(column) || !reached.has(getRelation(column)))
    .flatMap((column) => [...findOrigins(column, anyEdge)]);
  const columns = entity.some(isOpen) ? [...new Set([...above, ...inputs])] : [];
  return columns
    .filter((column) => !reached.has(getRelation(column)) && getRelation(column).definitions.length)
    .flatMap((column) => {
      const relation = getRelation(column);
      const entries = relation.lists.flatMap(
        ({ add, columns: own }) => (add && own.find(({ name }) => name.toLowerCase() === column.key)) || [],
      );
      const reason = `${like} comes from ${formatColumn(column)}, so the new value may have to as well.`;
      return [locateColumn(flow, column), ...entries.map(({ place }) => place)].map((place) =>
        makeSite(flow, place, { rank: 'consider', basis: 'hint', role: 'fills', name: column.name, reason }),
      );
    });
}

/** The uses that a new field needs nothing for, and those that may want it though they are no copy. */
export function listBystanders({ flow, columns, relations, entity }: Route, fields: string[]): Site[] {
  const packing = [...new Set([...relations.keys()].flatMap((relation) => flow.findReaders(relation)))]
    .filter((reader) => !isConsumer(reader))
    .flatMap((reader) => flow.resolve(reader).flatMap(({ steps }) => steps.flatMap(({ shape }) => shape.columns)))
    .filter(({ item, inputs }) => item?.expression.packs && inputs.some(({ from }) => columns.has(from)))
    .filter(({ inputs }) => !inputs.some(({ from }) => fields.some((field) => from.key.includes(field.toLowerCase()))));
  const packed = packing.map((column) => {
    const reason = `${entity[0]?.name} is packed into ${column.name || 'a record'} here. Decide whether ${fields.join(', ')} belongs in it too.`;
    return makeSite(flow, locateColumn(flow, column), { rank: 'edit', role: 'carries', reason });
  });
  const logic = findUses(flow, entity).filter(
    ({ edge, list, breaks }) => breaks && !list && (edge === 'logic' || edge === 'computes'),
  );
  const reason = ({ relation, from }: Use) =>
    `${relation.name} only uses ${from?.name} in its logic, which needs nothing for a new field.`;
  return [
    ...packed,
    ...logic.map((use) =>
      makeSite(flow, use.place, { rank: 'consider', role: 'reads', name: use.from?.name, reason: reason(use) }),
    ),
  ];
}

/** Declared tables and records that no edge links to the entity, and that look like a copy of it. */
export function listLookalikes(
  flow: Flow,
  own: Set<Relation>,
  entity: Relation[],
  like: string,
  names: string[],
): Site[] {
  const homes = entity.map((relation) => new Set(flow.resolveShape(relation).columns.map(({ name }) => nameKey(name))));
  const files = new Set([...own].map(({ place }) => fileKey(place)));
  const keys = names.filter((name) => !name.includes('.')).map(nameKey);
  return flow.relations.flatMap((relation) => {
    const list = own.has(relation) ? undefined : relation.lists.find(({ role }) => role === 'declares');
    const column = list?.columns.find(({ name }) => nameKey(name) === nameKey(like));
    if (!list || !column || relation.kind === 'seed' || flow.findInputs(relation).size) return [];
    const shares = (home: Set<string>) =>
      list.columns.filter(({ name }) => home.has(nameKey(name))).length >=
      Math.max(4, 0.8 * Math.max(home.size, list.columns.length));
    const isNamed = !files.has(fileKey(relation.place)) && keys.some((key) => nameKey(relation.name).includes(key));
    if (!isNamed && !(keys.length && homes.some(shares))) return [];
    const reason = `${relation.name} has ${column.name} too, and ${isNamed ? 'a like name' : 'the same columns'}. No query links it to ${names.join(', ')}.`;
    return makeSite(flow, column.place, {
      rank: 'consider',
      basis: 'hint',
      role: 'declares',
      name: column.name,
      reason,
      newFile: list.isHistory,
    });
  });
}
