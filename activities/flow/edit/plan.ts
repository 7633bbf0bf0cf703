/** Plans the edits that give new fields their precedent's route, and says what code cannot do. */
import { fileKey, type Role } from '../../../contracts/site.js';
import { pushTo } from '../catalog.js';
import type { ColumnList, NewColumn } from '../extractor.js';
import {
  type Column,
  type Input,
  isConsumer,
  isOpen,
  knownColumns,
  type Relation,
  type Resolved,
  type SelectStep,
  type Step,
} from '../graph.js';
import { findUnseen, placeOfColumn } from '../impact.js';
import { ownPlace, writtenAt } from '../pieces.js';
import { type Edit, insertAt, type Place } from '../place.js';
import { type NewField, type Route, relationOf } from '../route.js';
import { sortUpstreamFirst } from '../walk.js';
import { editSelect, renaming, spell } from './select.js';
import { type IsShared, insertItems } from './source.js';
import { type Needs, Stop, Supplier } from './supply.js';

/** One place on the route, and what it needs. */
export interface Task {
  relation: Relation;
  place: Place;
  role: Role;
  /** The precedent's name here. */
  name: string;
  reason: string;
  /** `present`: it has the fields. `passes`: `*` takes them along. `edit`: `edits` give it them. */
  state: 'present' | 'passes' | 'edit' | 'open';
  /** For an open one. */
  needs?: Stop['needs'] | 'sight';
  /** The fields that it is about, by their names in the request. */
  fields: string[];
  edits: Edit[];
  numbers?: Record<string, number>;
  list?: ColumnList;
}

export interface Plan {
  tasks: Task[];
  /** The fields' columns, where they are there already. */
  twins: Map<Column, Column>[];
}

const ROLES: Record<ColumnList['role'], Role> = {
  declares: 'declares',
  describes: 'describes',
  tests: 'tests',
  logic: 'carries',
};

const inputsIn = ({ shape, logic }: Step): Input[] => [
  ...logic,
  ...knownColumns(shape).flatMap(({ inputs }) => inputs),
];

/** `*` takes a new column along whether it is wanted or not, so what follows it by position or by name must keep in step. */
function followStars(route: Route, supplier: Supplier, needs: Needs, qualifiers: Map<Resolved, Edit[]>): void {
  const { flow } = route;
  const gainOf = (column: Column) => {
    const twin = supplier.supplied.get(column);
    return twin && !(twin instanceof Stop) && twin.after ? twin : undefined;
  };
  const gainsIn = ({ shape }: { shape: Step['shape'] }) => knownColumns(shape).filter(gainOf);
  const due = new Set([...supplier.supplied.keys()].filter(gainOf).map(relationOf));
  for (const relation of due) {
    for (const step of flow.resolve(relation).flatMap(({ steps }) => steps)) {
      const isForced = (column: Column) =>
        (step.kind !== 'select' || column.item?.star) &&
        column.inputs.some(({ from, edge }) => edge === 'copies' && gainOf(from));
      for (const column of knownColumns(step.shape).filter(isForced)) supplier.supply(column);
      if (step.kind !== 'select') continue;
      for (const source of step.sources) {
        for (const gained of gainsIn(source)) {
          const name = gainOf(gained)?.name ?? '';
          excludeBeside(step, gained, name, needs);
          for (const { from, reference } of inputsIn(step)) {
            if (reference?.parts.length !== 1 || from.key !== name.toLowerCase()) continue;
            const other = step.sources.find(({ shape }) => shape === from.shape && shape !== source.shape);
            const place = other?.alias && !other.using.has(from.key) && writtenAt(step.owner.sql, reference);
            if (place && other.alias)
              pushTo(qualifiers, step.owner, insertAt(place, place.start, `${supplier.aliasOf(step, other.alias)}.`));
          }
        }
      }
    }
    if (gainsIn({ shape: flow.shapeOf(relation) }).length)
      for (const reader of flow.readersOf(relation)) if (!isConsumer(reader)) due.add(reader);
  }
}

/** What `*` leaves out, such as personal data, it leaves out of the new field too. */
function excludeBeside(step: SelectStep, gained: Column, name: string, needs: Needs): void {
  const isGivenAgain = knownColumns(step.shape).some(({ inputs, key }) =>
    inputs.some(({ from, edge }) => from === gained && (edge === 'copies' || key === gained.key)),
  );
  for (const { star } of isGivenAgain ? [] : step.node.items) {
    const after = star?.except.find((each) =>
      step.logic.some(({ from, reference }) => from === gained && reference?.start === each.start),
    );
    if (after) needs.names.push({ step, after, name });
  }
}

function editNames(route: Route, step: Step, entries: Needs['names'], isShared: IsShared): Edit[] | undefined {
  const { owner } = step;
  const parts = [...new Set(entries.map(({ after }) => after))].map((after) => {
    const names = entries.filter((each) => each.after === after).map(({ name }) => name);
    const place = writtenAt(owner.sql, after);
    // `* EXCLUDE a` has brackets only for several names.
    if (place && /\b(exclude|except)\s+$/i.test(owner.sql.text.slice(Math.max(0, after.start - 20), after.start))) {
      return [
        insertAt(place, place.start, '('),
        insertAt(place, place.end, `, ${names.map((name) => spell(owner, name, after)).join(', ')})`),
      ];
    }
    return insertItems(
      route.flow,
      owner,
      after,
      names.map((name) => ({ of: after, changes: [renaming(owner, after, name)] })),
      isShared,
    );
  });
  return parts.includes(undefined) ? undefined : parts.flatMap((edits) => edits ?? []);
}

/** A macro or a variable may be edited only if every query that has its text is on the route. */
function sharingTest({ flow, relations }: Route): IsShared {
  const verdicts = new Map<string, boolean>();
  return (place, { definition }) => {
    if (place.path === definition.place.path) return false;
    const key = `${fileKey(place)} ${place.start}`;
    const has = ({ definitions }: Relation) =>
      definitions.some(({ query }) =>
        query?.variants.some(({ pieces }) =>
          pieces.some(
            ({ place: other }) =>
              other.path === place.path &&
              other.repo === place.repo &&
              other.start < place.end &&
              place.start < other.end,
          ),
        ),
      );
    if (!verdicts.has(key))
      verdicts.set(
        key,
        /(^|\/)dbt_(packages|modules)\//.test(place.path) ||
          flow.relations.some((each) => !relations.has(each) && has(each)),
      );
    return verdicts.get(key) as boolean;
  };
}

const same = (a: string, b: string) => a.toLowerCase().replace(/[\W_]/g, '') === b.toLowerCase().replace(/[\W_]/g, '');

/** The lists beside a relation's queries that have the precedent: each gains the fields that it lacks. */
function planLists(column: Column, wanted: { field: string; form: NewColumn }[], isLast: boolean): Task[] {
  const relation = relationOf(column);
  return relation.lists.flatMap((list): Task[] => {
    const entry = list.columns.find(({ name }) => name.toLowerCase() === column.key);
    const like = entry ?? (list.mustBeWhole ? list.columns.at(-1) : undefined);
    if (!like || !wanted.length || (!list.add && list.role !== 'declares' && !list.mustBeWhole)) return [];
    const task = { relation, place: like.place, role: ROLES[list.role], name: like.name, edits: [], list };
    const lacking = wanted.filter(({ form }) => !list.columns.some(({ name }) => same(name, form.name)));
    const fields = lacking.map(({ field }) => field);
    const reason = `${like.name} is in ${list.label} of ${relation.name}.`;
    const present: Task = {
      ...task,
      state: 'present',
      fields: wanted.map(({ field }) => field).filter((field) => !fields.includes(field)),
      reason,
    };
    if (!lacking.length) return [present];
    const reserved = list.reserved?.find(({ name }) => lacking.some(({ form }) => same(name, form.name)));
    const addition = reserved
      ? {
          refusal: `${reserved.name} is reserved in ${relation.name}: it was a field once. Give the new one another name.`,
        }
      : (list.add?.(
          lacking.map(({ form }) => form),
          like.name,
          isLast ? 'last' : undefined,
        ) ?? { refusal: `${reason} It must list every column.` });
    const made: Task[] =
      'refusal' in addition
        ? [{ ...task, fields, state: 'open', needs: 'edit', reason: addition.refusal }]
        : addition.edits.length
          ? [{ ...task, ...addition, fields, state: 'edit', reason }]
          : [];
    return [...(present.fields.length ? [present] : []), ...made];
  });
}

function planOnce(route: Route, fields: NewField[], refused: Map<Relation, Stop>[]): Plan & { stops: Stop[][] } {
  const { flow } = route;
  const needs: Needs = { items: new Map(), names: [], columns: [] };
  const qualifiers = new Map<Resolved, Edit[]>();
  const suppliers = fields.map((field, index) => new Supplier(route, field, needs, refused[index] ?? new Map()));
  const wanted = [...route.relations.values()].flat().filter((column) => !route.upstream.has(column));
  for (const supplier of suppliers) {
    for (const column of wanted) supplier.supply(column);
    followStars(route, supplier, needs, qualifiers);
  }
  const tasks: Task[] = [];
  const stops = suppliers.map(({ supplied }) => [
    ...new Set([...supplied.values()].filter((each) => each instanceof Stop)),
  ]);
  const isShared = sharingTest(route);
  const names = fields.map(({ name }) => name);
  const addEdits = (
    owner: Resolved,
    column: Column | undefined,
    place: Place,
    edits: Edit[] | undefined,
    reason: string,
  ) => {
    const { relation } = owner;
    if (edits && !owner.definition.isHistory)
      tasks.push({
        relation,
        place,
        role: 'carries',
        name: column?.name ?? route.like,
        reason,
        state: 'edit',
        fields: names,
        edits,
      });
    else
      for (const own of stops)
        own.push(
          new Stop(
            column ?? (flow.shapeOf(relation).columns[0] as Column),
            'edit',
            `${reason} It is put together by a template, and no file has a place for one more.`,
          ),
        );
  };
  for (const [step, insertions] of needs.items) {
    const [{ column }] = insertions as [(typeof insertions)[number]];
    const reason = route.columns.has(column)
      ? `${column.name} is ${column.inputs.some(({ from }) => route.columns.has(from)) ? 'passed on' : 'given its value'} here.`
      : 'This select goes by position with one that has the precedent.';
    addEdits(step.owner, column, placeOfColumn(flow, column), editSelect(flow, step, insertions, isShared), reason);
  }
  for (const step of new Set(needs.names.map((each) => each.step))) {
    const entries = needs.names.filter((each) => each.step === step);
    const { after } = entries[0] as Needs['names'][number];
    addEdits(
      step.owner,
      undefined,
      ownPlace(step.owner, after),
      editNames(route, step, entries, isShared),
      `${after.text} is in this list of names.`,
    );
  }
  for (const [owner, edits] of qualifiers)
    addEdits(owner, undefined, edits[0] as Edit, edits, 'The new column would make this name ambiguous.');

  const columns = new Set(
    [...route.relations.values()].flat().filter((column) => suppliers.some(({ supplied }) => supplied.has(column))),
  );
  for (const { column } of needs.columns) columns.add(column);
  const lasts = new Set(needs.columns.filter(({ isLast }) => isLast).map(({ column }) => column));
  const edited = new Set(tasks.map(({ relation }) => relation));
  for (const column of columns) {
    const relation = relationOf(column);
    const twins = suppliers.flatMap((supplier) => {
      const twin = supplier.supplied.get(column);
      return twin && !(twin instanceof Stop)
        ? {
            field: supplier.field.name,
            form: { ...supplier.field.formIn(relation), name: twin.name },
            real: supplier.twinOf(column),
          }
        : [];
    });
    const own = planLists(column, twins, lasts.has(column));
    tasks.push(...own);
    for (const { fields: lacking, reason, list } of own.filter(
      ({ state, role }) => state === 'open' && role === 'declares',
    )) {
      for (const name of list ? lacking : []) stops[names.indexOf(name)]?.push(new Stop(column, 'edit', reason));
    }
    if (!twins.length || own.some(({ role }) => role === 'declares')) continue;
    const present = twins.filter(({ real }) => real?.shape.columns.includes(real)).map(({ field }) => field);
    const task = {
      relation,
      place: placeOfColumn(flow, column),
      role: 'carries' as const,
      name: column.name,
      edits: [],
    };
    if (present.length)
      tasks.push({ ...task, state: 'present', fields: present, reason: `${relation.name} has ${column.name}.` });
    const isWritten = relation.definitions.some(({ query }) => query);
    if (present.length < twins.length && !edited.has(relation) && isWritten)
      tasks.push({
        ...task,
        state: 'passes',
        fields: names,
        reason: `${relation.name} takes every column along with *.`,
      });
  }
  const twins = suppliers.map(
    (supplier) =>
      new Map(
        [...columns].flatMap((column) =>
          supplier.twinOf(column) ? [[column, supplier.twinOf(column) as Column]] : [],
        ),
      ),
  );
  return { tasks, twins, stops };
}

/** What the flow could not see of the route's readers, where that could hide a copy of the precedent. */
function planUnseen({ flow, readers, relations, like }: Route, fields: string[]): Task[] {
  return [...readers].flatMap((relation) => {
    const names = new Set(
      [relation, ...flow.inputsOf(relation)].flatMap((input) => relations.get(input) ?? []).map(({ key }) => key),
    );
    const hides = ({ steps, statement, problems }: Resolved) =>
      statement.error ||
      problems.some(({ missing }) => names.has(missing?.toLowerCase() ?? '')) ||
      steps.some(({ shape }) => isOpen(shape) && shape.rest.some(({ edge }) => edge === 'unknown'));
    const unseen = flow
      .resolve(relation)
      .filter(hides)
      .flatMap((owner) =>
        findUnseen(owner, names)
          .slice(0, 1)
          .map(({ place, cause }) => ({
            cause,
            place: place.path === owner.definition.place.path ? place : owner.definition.place,
          })),
      );
    return unseen.slice(0, 1).map(({ place, cause }): Task => {
      const reason = `${relation.name} may pass ${like} on, and the flow cannot tell: ${cause}.`;
      return { relation, place, role: 'carries', name: like, reason, state: 'open', needs: 'sight', fields, edits: [] };
    });
  });
}

/** `refusals` are relations that must stay as they are, each with the reason. */
export function planFields(route: Route, fields: NewField[], refusals = new Map<Relation, string>()): Plan {
  const { flow } = route;
  const refused = fields.map(
    () =>
      new Map(
        [...refusals].flatMap(([relation, reason]) => {
          const column = route.relations.get(relation)?.[0];
          return column ? [[relation, new Stop(column, 'edit', reason)]] : [];
        }),
      ),
  );
  // A relation is edited whole or not at all, so one that stops half way is planned again, as refused.
  for (;;) {
    const { stops, tasks, twins } = planOnce(route, fields, refused);
    const fresh = stops.map((own, index) => own.filter(({ column }) => !refused[index]?.has(relationOf(column))));
    for (const [index, own] of fresh.entries())
      for (const stop of own.toReversed()) refused[index]?.set(relationOf(stop.column), stop);
    if (fresh.flat().length) continue;
    const open = refused.flatMap((own, index) =>
      [...own].map(([relation, { column, needs, reason }]): Task => {
        const role =
          relation.lists.some((list) => list.role === 'declares') && column.shape.relation
            ? 'declares'
            : needs === 'edit' && !column.inputs.some(({ from }) => route.columns.has(from))
              ? 'fills'
              : 'carries';
        return {
          relation,
          place: placeOfColumn(flow, column),
          role,
          name: column.name,
          reason,
          state: 'open',
          needs,
          fields: [fields[index]?.name ?? ''],
          edits: [],
        };
      }),
    );
    const isRefused = ({ relation }: Task) => refusals.has(relation) || refused.every((own) => own.has(relation));
    const all = [
      ...tasks.filter((task) => !isRefused(task)),
      ...open,
      ...planUnseen(
        route,
        fields.map(({ name }) => name),
      ),
    ];
    const order = new Map(
      sortUpstreamFirst(
        flow,
        all.map(({ relation }) => relation),
      ).map((relation, index) => [relation, index]),
    );
    return { twins, tasks: all.sort((a, b) => (order.get(a.relation) ?? 0) - (order.get(b.relation) ?? 0)) };
  }
}
