/** A view keeps the query, the columns and the types that it was created with, and may lock what it reads. */
import type { Definition } from '../../flow/graph/extractor.js';
import type { Flow } from '../../flow/graph/flow.js';
import { type Column, isOpen, knownColumns, type Relation, type Resolved } from '../../flow/graph/nodes.js';
import { anyEdge, sortUpstreamFirst, walkDown } from '../../flow/questions/walk.js';
import { tokenizeSql } from '../../flow/sql/parser.js';
import { listOutermost, readKeyword } from '../../flow/sql/tokens.js';
import { WAREHOUSES } from '../../warehouses/dialects/index.js';
import type { View } from '../../warehouses/warehouse.js';
import { type Change, isLive, type PlannedStep } from '../plan/step.js';
import { type Created, findEdited, isMigrated, pairCreated, type Redefined } from './definitions.js';
import { writeStep } from './wording.js';

/** What one phase does to the tables, in the base's flow. */
export interface Disturbance {
  /** Retyped as the tables are prepared, or dropped as they are cleaned up. */
  columns: Column[];
  rebuilt: Set<Relation>;
}

export type Disturbances = Record<'prepare' | 'clean up', Disturbance>;

const isView = ({ kind, creation }: Definition) => kind === 'view' || /\bdynamic\s+table\b/i.test(creation?.text ?? '');

function resolveOwn(flow: Flow, { relation, definition }: Pick<Created, 'relation' | 'definition'>) {
  return flow.resolve(relation).find((owner) => owner.definition === definition);
}

/** What its query gives, which for a view that writes to a table need not be that table's columns. */
const findOutput = (own: Resolved | undefined) => own?.steps.findLast((step) => step.kind === 'write')?.from;

const listSelected = (own: Resolved | undefined) => findOutput(own)?.columns.map(({ key }) => key) ?? [];

/** A query that could not be read may use any column of what it reads. */
function uses(flow: Flow, own: Resolved | undefined, columns: Set<Column>): boolean {
  if (!own || !columns.size) return false;
  if (own.statement.error || own.unknowns.length)
    return [...flow.findInputs(own.relation)].some((each) =>
      flow.resolveShape(each).columns.some((one) => columns.has(one)),
    );
  return own.steps.some(({ kind, shape, logic }) =>
    [...logic, ...(kind === 'write' ? [] : knownColumns(shape)).flatMap(({ inputs }) => inputs)].some(({ from }) =>
      columns.has(from),
    ),
  );
}

function onlyAppends(old: Resolved | undefined, own: Resolved | undefined): boolean {
  const describe = (resolved: Resolved | undefined) =>
    (resolved?.steps ?? []).flatMap(({ shape }) =>
      shape.columns.map(
        ({ key, item, inputs }) => `${key} ${item?.expression.print} ${inputs.map(({ from }) => from.key)}`,
      ),
    );
  const [output, kept, selected] = [findOutput(old), new Set(describe(own)), listSelected(own)];
  return (
    output !== undefined &&
    !isOpen(output) &&
    listSelected(old).every((name, index) => selected[index] === name) &&
    describe(old).every((each) => kept.has(each))
  );
}

/** A view as its warehouse takes it, and what its change is. */
function studyView({ base, change }: Change, { old, created }: Redefined) {
  const [was, is] = [old && resolveOwn(base, old), created && resolveOwn(change, created)];
  const subject = (created ?? old) as Created;
  const { text, dialect } = subject;
  const tokens = tokenizeSql(text, dialect) ?? [];
  const as = [...listOutermost(tokens, 0)].find((index) => readKeyword(tokens[index]) === 'AS') ?? 0;
  const start = tokens[as + 1]?.start ?? 0;
  const view: View = {
    ...subject,
    kind: subject.kind as View['kind'],
    head: text.slice(0, start),
    query: text.slice(start),
    onlyAppends: onlyAppends(was, is),
    sources: [...(is?.reads.keys() ?? [])].map(
      ({ definitions }) => definitions.find(({ creation, query }) => creation && !query)?.creation?.text,
    ),
  };
  const [before, after] = [listSelected(was), listSelected(is)];
  const isStale = before.join() !== after.join();
  const staleness =
    dialect === 'bigquery' ? 'its listed schema is fixed when it is created' : 'its * was expanded when it was created';
  return {
    old,
    created,
    subject,
    was,
    view,
    why: old?.code === created?.code ? isStale && staleness : 'its query changed',
    gains: after.some((name) => !before.includes(name)),
    loses: before.some((name) => !after.includes(name)),
    hasStar: is?.steps.some((step) => step.kind === 'select' && step.node.items.some(({ star }) => star)),
  };
}
type Studied = ReturnType<typeof studyView>;

/** The relations, with whatever reads them, and the views that read those views. */
function addReaders(flow: Flow, relations: Relation[]): Relation[] {
  const [found, followed] = [new Set(relations), new Set(relations)];
  for (const relation of followed) {
    for (const reader of flow.findReaders(relation)) {
      found.add(reader);
      if (reader.definitions.some(isView)) followed.add(reader);
    }
  }
  return sortUpstreamFirst(flow, found);
}

/** dbt's views and those of old migrations lock columns too, but have no statement here to create them with. */
function planOtherViews(change: Change, readers: Relation[], columns: Set<Column>, phase: keyof Disturbances) {
  const { base } = change;
  const locking = readers.flatMap((relation) =>
    relation.definitions.flatMap((definition) => {
      const { kind, name, place, query, build, isHistory } = definition;
      const isOther = build
        ? kind === 'model' && (build.materialized ?? 'view') === 'view'
        : kind === 'view' && isHistory && !isMigrated(change, 'view', name);
      const ddl = query && WAREHOUSES[query.dialect].ddl;
      const locks = isOther && ddl?.viewsLockColumns && uses(base, resolveOwn(base, { relation, definition }), columns);
      return locks && isLive({ ...place, text: base.readText(place) }) ? { ...place, ddl, name, build } : [];
    }),
  );
  return {
    before: locking.map((view) =>
      writeStep(
        view,
        phase,
        `drop the view ${view.name} with CASCADE, if it is in the database of the table that is altered next and still locks its column`,
      ),
    ),
    after: locking.map((view) => {
      const task = view.build
        ? `have ${view.name} and what reads it built again`
        : `create the view ${view.name} again, with those that read it`;
      return writeStep(view, phase, `${task}, if you dropped it`);
    }),
  };
}

function replaceView({ subject, view, old, why }: Studied, phase: keyof Disturbances, isDropped: boolean): PlannedStep {
  const { ddl, kind, written } = subject;
  const commands = (old && !isDropped && ddl.replaceView(view)) || ddl.createView(view);
  const oldRows = kind === 'view' ? undefined : 'They are computed again from what its sources still hold.';
  const task = !old
    ? `create the ${kind} ${written}`
    : isDropped
      ? `create the ${kind} ${written} again`
      : `replace the ${kind} ${written}, since ${why || 'a column that it uses changed'}`;
  return writeStep(subject, phase, task, { oldRows, ...commands });
}

function dropView({ old, created, subject, view, why }: Studied, phase: keyof Disturbances): PlannedStep {
  const { ddl, kind, written, target } = old ?? subject;
  const sql = [`DROP ${ddl.nameView?.(kind as View['kind']) ?? kind.toUpperCase()} ${target}`];
  if (!created) return writeStep(subject, phase, `drop the ${kind} ${written}, which is no longer defined`, { sql });
  const reason = why ? `${why}, and it cannot be replaced in place` : 'it reads what is changed next';
  return writeStep(subject, phase, `drop the ${kind} ${written}, since ${reason}`, {
    sql: ddl.createView(view).sql && sql,
    note: 'Note its grants and indexes, which go with it. Its readers fail until it is created again, below.',
  });
}

/** The steps for views that go before those for the tables of their phase, and those that go after. */
export function planViews(change: Change, disturbances: Disturbances) {
  const { base } = change;
  const disturbed = Object.values(disturbances).flatMap(({ columns, rebuilt }) => [
    ...columns.flatMap(({ shape }) => shape.relation ?? []),
    ...rebuilt,
  ]);
  const changed = [...findEdited(change, base), ...change.touched.flatMap(({ id }) => base.relation(id) ?? [])];
  const readers = addReaders(base, [...disturbed, ...changed.filter(({ definitions }) => definitions.some(isView))]);
  const pairs = pairCreated(
    change,
    [...readers, ...changed],
    [...change.touched, ...findEdited(change, change.change)],
  );
  const views = pairs
    .filter(
      ({ old, created = old }) => created && created.kind !== 'table' && !isMigrated(change, 'view', created.name),
    )
    .map((pair) => studyView(change, pair));
  const sort = (flow: Flow, side: keyof Redefined) => {
    const order = sortUpstreamFirst(
      flow,
      views.flatMap((each) => each[side]?.relation ?? []),
    );
    const ranks = new Map<Relation | undefined, number>(order.map((relation, index) => [relation, index]));
    const rank = (each: Studied) => ranks.get(each[side]?.relation) ?? order.length;
    return views.toSorted((a, b) => rank(a) - rank(b));
  };
  const [asBefore, asAfter] = [sort(base, 'old'), sort(change.change, 'created')];
  const follow = ({ columns }: Disturbance) =>
    walkDown(base, columns, anyEdge, ({ definitions }) => definitions.some(isView)).columns;
  const reached = { prepare: follow(disturbances.prepare), 'clean up': follow(disturbances['clean up']) };
  const onlyShrinks = ({ created, was, gains, loses }: Studied) =>
    !created || (!gains && (loses || uses(base, was, reached['clean up'])));

  const prepared = new Set<Studied>();
  const [before, after]: [PlannedStep[], PlannedStep[]] = [[], []];
  for (const phase of ['prepare', 'clean up'] as const) {
    const [due, dropped, gone] = [new Set<Studied>(), new Set<Studied>(), new Set<Relation>()];
    const { rebuilt } = disturbances[phase];
    for (const each of asBefore) {
      const { old, created, subject, was, view, why, hasStar } = each;
      const { viewsLockColumns, replaceView: replace } = subject.ddl;
      const reads = [...(was?.reads.keys() ?? [])];
      const isUsing = uses(base, was, reached[phase]) && (hasStar || !prepared.has(each));
      const isInTheWay =
        (isUsing && (viewsLockColumns || (phase === 'clean up' && hasStar && view.kind === 'materialized view'))) ||
        (viewsLockColumns && reads.some((relation) => gone.has(relation))) ||
        [...reads, old?.relation].some((relation) => relation && rebuilt.has(relation));
      const isChanged = why && !prepared.has(each) && (phase === 'clean up' || !onlyShrinks(each));
      if ((!isUsing && !isInTheWay && !isChanged) || (!created && prepared.has(each))) continue;
      due.add(each);
      if (!old || (created && !isInTheWay && replace(view))) continue;
      dropped.add(each);
      gone.add(old.relation);
    }
    // A view lets go of a column before the table does, where it can.
    const isEarly = (each: Studied) =>
      phase === 'clean up' && !dropped.has(each) && !each.hasStar && !each.subject.ddl.viewsLockColumns;
    const others = planOtherViews(change, readers, reached[phase], phase);
    before.push(
      ...others.before,
      ...asBefore.toReversed().flatMap((each) => {
        if (dropped.has(each)) return dropView(each, phase);
        return due.has(each) && isEarly(each) ? replaceView(each, phase, false) : [];
      }),
    );
    const later = asAfter.filter((each) => due.has(each) && each.created && !isEarly(each));
    after.push(...later.map((each) => replaceView(each, phase, dropped.has(each))), ...others.after);
    for (const each of due) prepared.add(each);
  }
  return { before, after };
}
