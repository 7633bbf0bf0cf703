/** Makes the edits of a change to what is there, as far as the verdict confirms them, and gives its places as sites. */
import { fileKey, type Site } from '../../contracts/site.js';
import type { Task } from '../flow/edit/task.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Relation } from '../flow/graph/nodes.js';
import { findAncestors } from '../flow/questions/walk.js';
import { isWholeReader, type Reshaping } from '../flow/reshape/index.js';
import { judge } from '../flow/verdict/index.js';
import { applyAll, type Drafting } from './draft.js';
import { distinctSites, findListedType, makeSite } from './sites.js';

/** Each round holds back at least one relation, and one or two are usual. */
const ROUNDS = 6;

/** The relations that must stay as they are, each with the reason. */
type Held = Map<Relation, string>;

function holdBack(flow: Flow, { tasks, holdsBack }: Reshaping, held: Held, relation: Relation, reason: string): void {
  if (held.has(relation)) return;
  held.set(relation, reason);
  const planned = [...new Set(tasks.map((task) => task.relation))];
  const due = new Set(holdsBack === 'none' ? [] : [relation]);
  for (const each of due) {
    const above = findAncestors(flow, each);
    for (const other of planned.filter((one) => !held.has(one))) {
      if (!above.has(other) && !(holdsBack === 'linked' && findAncestors(flow, other).has(each))) continue;
      held.set(other, `It has to change together with ${relation.name}, which code cannot change.`);
      if (holdsBack === 'linked') due.add(other);
    }
  }
}

const leaveHeld = (tasks: Task[], held: Held) =>
  tasks.map((task): Task => {
    const reason = task.state === 'edit' && held.get(task.relation);
    return reason ? { ...task, state: 'open', edits: [], reason: `${task.reason} ${reason}` } : task;
  });

/** A relation is edited whole or not at all, and so is all that would fail without it. */
export async function draftReshaping(
  { base, flowWith, whyLocked }: Omit<Drafting, 'buildGoal'>,
  plan: Reshaping,
): Promise<{ tasks: Task[]; texts: Map<string, string> }> {
  const held: Held = new Map();
  const hold = (relation: Relation, reason: string) => holdBack(base, plan, held, relation, reason);
  const reader = plan.isAbrupt ? plan.tasks.find(isWholeReader) : undefined;
  if (reader) {
    for (const { relation } of plan.tasks)
      held.set(relation, `It has to change together with ${reader.relation.name}.`);
    const explain = (task: Task) =>
      isWholeReader(task)
        ? { ...task, reason: `${task.reason} So code has edited nothing: skip this site if it can take the change.` }
        : task;
    return { tasks: leaveHeld(plan.tasks, held).map(explain), texts: new Map() };
  }
  for (const { relation, state, needs, place, edits } of plan.tasks) {
    const locked = (await Promise.all(edits.map((edit) => whyLocked(edit, edits)))).find(Boolean);
    if (locked) hold(relation, locked);
    if (state === 'open' && needs === 'edit')
      hold(relation, `It has to change together with ${fileKey(place)}:${base.findLine(place)}, which is open.`);
  }
  for (let round = 1; ; round++) {
    const tasks = leaveHeld(plan.tasks, held);
    const texts = applyAll(base, tasks);
    if (!texts.size) return { tasks, texts };
    const { failures, judgements } = judge(base, await flowWith(texts), plan.expectation);
    const isExpected = (rule: string) => held.size > 0 && (rule === 'still-there' || rule === 'not-arrived');
    const remarks = [...failures, ...judgements].filter(({ rule }) => !isExpected(rule));
    if (!remarks.length) return { tasks, texts };
    const edited = [...new Set(tasks.filter(({ edits }) => edits.length).map(({ relation }) => relation))];
    for (const { relation: name, message } of remarks) {
      const own = edited.filter((relation) => relation.name === name);
      const faulted = base.relations.filter((relation) => relation.name === name);
      const above = edited.filter((relation) => faulted.some((each) => findAncestors(base, each).has(relation)));
      const blamed = (round < ROUNDS && [own, above].find((each) => each.length)) || edited;
      for (const relation of blamed) hold(relation, `The plain edit would not do. ${message}`);
    }
  }
}

/** A reader that does not say which columns it uses is left to judgement. With no role, it refuses no run. */
export function listTaskSites(flow: Flow, tasks: Task[]): Site[] {
  const sites = tasks.map((task): Site => {
    const { place, role, name, reason, state, needs, list, definition } = task;
    const site = makeSite(flow, place, {
      rank: state === 'present' ? 'consider' : 'edit',
      role,
      name: state === 'present' ? undefined : name,
      reason,
      newFile: list?.isHistory || definition?.isHistory || undefined,
      type: findListedType(list, name),
    });
    if (needs !== 'sight') return site;
    return { ...site, role: undefined, ...(!isWholeReader(task) && { rank: 'consider', unread: true }) };
  });
  return [
    ...distinctSites(sites.filter(({ unread }) => !unread)),
    ...distinctSites(sites.filter(({ unread }) => unread)),
  ];
}
