/** Makes the flow's edits, as far as the verdict confirms them. */
import { fileKey } from '../../contracts/site.js';
import { planFields, type Task } from '../flow/edit/plan.js';
import { pushTo } from '../flow/graph/catalog.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Relation } from '../flow/graph/nodes.js';
import type { NewField, Route } from '../flow/questions/route.js';
import { applyEdits, type Edit } from '../flow/source/place.js';
import { judge, type Remark } from '../flow/verdict/index.js';

type Goal = { route: Route; fields: NewField[] };

/** The relations that must stay as they are, each with the reason. */
type Refusals = Map<Relation, string>;

export interface Drafting {
  base: Flow;
  /** A specialist comes after the draft, to mend what it leaves broken. */
  hasSpecialist?: boolean;
  /** The route in a flow, and the fields that are to take it. */
  buildGoal(flow: Flow): Goal;
  /** The base's flow, with some files replaced. They are given by their keys. */
  flowWith(texts: Map<string, string>): Promise<Flow>;
  /** Why a file must not be written, if it must not. `beside` are the edits that are made with it. */
  whyLocked(edit: Edit, beside: Edit[]): Promise<string | undefined>;
}

/** Each round refuses at least one relation, and one or two are usual. */
const ROUNDS = 6;

export function applyAll(flow: Flow, tasks: Task[]): Map<string, string> {
  const byFile = new Map<string, Edit[]>();
  for (const edit of tasks.flatMap(({ edits }) => edits)) pushTo(byFile, fileKey(edit), edit);
  return new Map([...byFile].map(([key, edits]) => [key, applyEdits(flow.readText(edits[0] as Edit), edits)]));
}

/** A list that cannot be written stays open by itself. A query or a declaration takes its relation with it. */
async function refuseLocked(tasks: Task[], { whyLocked }: Drafting, refusals: Refusals): Promise<void> {
  for (const task of tasks) {
    const locked = (await Promise.all(task.edits.map((edit) => whyLocked(edit, task.edits)))).find(Boolean);
    if (!locked) continue;
    const reason = `${task.reason} ${locked}`;
    if (task.list && task.role !== 'declares') Object.assign(task, { state: 'open', edits: [], reason });
    else refusals.set(task.relation, reason);
  }
}

/** The task whose edit a remark is about. A field that does not arrive where a task is open is no fault of the others. */
function findBlamed(tasks: Task[], { relation: name, place, rule }: Remark): Task | undefined {
  const own = tasks.filter(({ relation }) => relation.name === name);
  if (rule === 'not-arrived' && own.some(({ state }) => state === 'open')) return undefined;
  const isOfFile = name === place.path;
  const touches = ({ edits }: Task) => edits.some((edit) => fileKey(edit) === fileKey(place));
  return own.find(({ edits }) => edits.length) ?? (isOfFile ? tasks.find(touches) : undefined);
}

/** The relation fails to build, or gives wrong values. A query in an applied migration has run, and a disabled one does not. */
function findBroken(change: Flow, { rule, relation: name, isOptional }: Remark): Relation[] {
  if ((rule !== 'broken' && rule !== 'changed') || isOptional) return [];
  return change.relations.filter(
    (each) => each.name === name && each.definitions.some(({ isHistory, isDisabled }) => !isHistory && !isDisabled),
  );
}

/** The nearest edited relations above one, whose new columns come down to it through those that have no edit. */
function findGivers(base: Flow, change: Flow, tasks: Task[], broken: Relation): Relation[] {
  const edited = new Set(
    tasks
      .filter(({ edits, list }) => edits.length && (!list || list.role === 'declares'))
      .map(({ relation }) => relation),
  );
  const givers: Relation[] = [];
  const passing = new Set([broken]);
  for (const input of passing)
    for (const each of change.findInputs(input)) {
      const old = base.relation(each.id);
      if (!old || change.resolveShape(each).columns.length === base.resolveShape(old).columns.length) continue;
      if (edited.has(old)) givers.push(old);
      else passing.add(each);
    }
  return givers;
}

/** `*` brings a field into a relation that has no edit to take back, so the field has to stop further up. */
function stopShort(base: Flow, change: Flow, tasks: Task[], remarks: Remark[], { fields }: Goal): [Relation, string][] {
  const names = fields.map(({ name }) => name).join(', ');
  return remarks.flatMap((remark) =>
    findBroken(change, remark).flatMap((broken): [Relation, string][] => {
      const [old, givers] = [base.relation(broken.id), findGivers(base, change, tasks, broken)];
      if (!old || !givers.length) return [];
      const own = tasks.find(({ relation, state, needs }) => relation === old && state === 'open' && needs !== 'sight');
      return [
        [old, own?.reason ?? `With ${names}, it would break. ${remark.message}`],
        ...givers.map((giver): [Relation, string] => [
          giver,
          `${giver.name} cannot have ${names} yet, since * would take it on and break ${old.name}. Name the columns there in place of *, and run this again.`,
        ]),
      ];
    }),
  );
}

/** What is wrong with a relation that has no edit to take back, as `*` can cause, is left open there. */
function listSideEffects(base: Flow, tasks: Task[], remarks: Remark[], { route, fields }: Goal): Task[] {
  const open = new Set(tasks.filter(({ state }) => state === 'open').map(({ relation }) => relation.name));
  // Once anything is open, the field cannot be expected to arrive everywhere.
  const untold = remarks.filter(({ relation, rule }) => !open.has(relation) && !(rule === 'not-arrived' && open.size));
  const first = new Map(untold.toReversed().map((remark) => [remark.relation, remark]));
  const names = fields.map(({ name }) => name);
  return base.relations.flatMap((relation): Task[] => {
    const remark = first.get(relation.name);
    if (!remark) return [];
    const reason = `${names.join(', ')} affects ${relation.name} too. ${remark.message}`;
    const needs = remark.rule === 'grain' || remark.rule === 'rows' ? 'judgement' : 'edit';
    const site = { relation, place: relation.place, role: 'carries' as const, name: route.like };
    return [{ ...site, reason, state: 'open', needs, fields: names, edits: [] }];
  });
}

/** A relation whose edit the verdict faults is left as it is, and so is all that needs it. */
export async function draftColumns(drafting: Drafting): Promise<{ tasks: Task[]; texts: Map<string, string> }> {
  const { base, buildGoal, flowWith, hasSpecialist } = drafting;
  const goal = buildGoal(base);
  const { route, fields } = goal;
  const refusals: Refusals = new Map();
  const refuse = (relation: Relation, reason: string) => refusals.set(relation, refusals.get(relation) ?? reason);
  for (let round = 1; ; round++) {
    const { tasks } = planFields(route, fields, refusals);
    const before = refusals.size;
    await refuseLocked(tasks, drafting, refusals);
    const texts = applyAll(base, tasks);
    const change = texts.size && refusals.size === before ? await flowWith(texts) : undefined;
    const { failures = [], judgements = [] } = change ? judge(base, change, { adds: buildGoal(change) }) : {};
    const remarks = [...failures, ...judgements];
    for (const remark of remarks) {
      const blamed = findBlamed(tasks, remark);
      if (blamed) refuse(blamed.relation, `A plain copy of ${route.like} would not do. ${remark.message}`);
    }
    if (change && refusals.size === before && !hasSpecialist)
      for (const [relation, reason] of stopShort(base, change, tasks, failures, goal)) refuse(relation, reason);
    if (refusals.size === before) return { tasks: [...tasks, ...listSideEffects(base, tasks, remarks, goal)], texts };
    for (const relation of round < ROUNDS ? [] : route.relations.keys())
      refuse(relation, `A plain copy of ${route.like} would not do further on.`);
  }
}
