/** Makes the flow's edits, as far as the verdict confirms them. */
import { fileKey } from '../../contracts/site.js';
import { pushTo } from '../flow/catalog.js';
import { planFields, type Task } from '../flow/edit/plan.js';
import type { Flow } from '../flow/flow.js';
import type { Relation } from '../flow/graph.js';
import { applyEdits, type Edit } from '../flow/place.js';
import type { NewField, Route } from '../flow/route.js';
import { judge } from '../flow/verdict.js';

export interface Drafting {
  base: Flow;
  /** The route in a flow, and the fields that are to take it. */
  goalIn(flow: Flow): { route: Route; fields: NewField[] };
  /** The base's flow, with some files replaced. They are given by their keys. */
  flowWith(texts: Map<string, string>): Promise<Flow>;
  /** Why a file must not be written, if it must not. */
  whyLocked(edit: Edit): Promise<string | undefined>;
}

/** Each round refuses at least one relation, and one or two are usual. */
const ROUNDS = 6;

function applyAll(flow: Flow, tasks: Task[]): Map<string, string> {
  const byFile = new Map<string, Edit[]>();
  for (const edit of tasks.flatMap(({ edits }) => edits)) pushTo(byFile, fileKey(edit), edit);
  return new Map([...byFile].map(([key, edits]) => [key, applyEdits(flow.textOf(edits[0] as Edit), edits)]));
}

/** A relation whose edit the verdict faults is left as it is, and so is all that needs it. */
export async function draftColumns({
  base,
  goalIn,
  flowWith,
  whyLocked,
}: Drafting): Promise<{ tasks: Task[]; texts: Map<string, string> }> {
  const { route, fields } = goalIn(base);
  const refusals = new Map<Relation, string>();
  for (let round = 1; ; round++) {
    const { tasks } = planFields(route, fields, refusals);
    const before = refusals.size;
    for (const task of tasks) {
      const locked = (await Promise.all(task.edits.map(whyLocked))).find(Boolean);
      if (locked && task.list && task.role !== 'declares')
        Object.assign(task, { state: 'open', edits: [], reason: `${task.reason} ${locked}` });
      else if (locked) refusals.set(task.relation, `${task.reason} ${locked}`);
    }
    const texts = applyAll(base, tasks);
    const change = texts.size && refusals.size === before ? await flowWith(texts) : undefined;
    const { failures = [], judgements = [] } = change ? judge(base, change, { adds: goalIn(change) }) : {};
    for (const { relation: name, place, message, rule } of [...failures, ...judgements]) {
      const isOwn = (task: Task) =>
        task.relation.name === name &&
        !(rule === 'not-arrived' && tasks.some((each) => each.relation === task.relation && each.state === 'open'));
      const edited = tasks.filter(({ edits }) => edits.length);
      const blamed =
        edited.find(isOwn) ??
        (rule === 'not-arrived'
          ? undefined
          : edited.find(({ edits }) => edits.some((edit) => fileKey(edit) === fileKey(place) && name === place.path)));
      if (blamed && !refusals.has(blamed.relation))
        refusals.set(blamed.relation, `A plain copy of ${route.like} would not do. ${message}`);
    }
    if (refusals.size === before) return { tasks, texts };
    if (round >= ROUNDS)
      for (const relation of route.relations.keys())
        if (!refusals.has(relation)) refusals.set(relation, `A plain copy of ${route.like} would not do further on.`);
  }
}
