import { listInputNames } from '../../contracts/request.js';
import type { Subject } from '../../contracts/site.js';
import { findMovers } from '../columns/readers.js';
import { locateAll } from '../columns/subject.js';
import type { Flow } from '../flow/graph/flow.js';
import { planMove, spareHistory } from '../flow/reshape/index.js';
import { buildSearch } from '../search/question.js';
import { findRelations } from '../search/trace.js';
import type { Goal, GoalRun } from './goal.js';
import { isNowhere } from './gone.js';
import { draftByPlan, type Planner, refineByPlan } from './reshaping.js';

async function findMove(run: GoalRun, flow: Flow, subject: Subject) {
  const { relations: to } = locateAll(
    flow,
    await findRelations(run, flow, listInputNames(run.request, 'to')),
    undefined,
    false,
  );
  // A table outside the workspace is known once it has been asked for.
  await findRelations(run, flow, buildSearch(run)?.entity ?? []);
  const from = subject.relations.flatMap((id) => flow.relation(id) ?? []);
  return { from, to, movers: findMovers(flow, from, to) };
}

/** Code moves readers only from one relation to one other. */
const plan: Planner = async (run, flow, subject) => {
  const { from, to, movers } = await findMove(run, flow, subject);
  const [[old], [next]] = [from, to];
  if (!old || !next || from.length + to.length > 2) return undefined;
  const mapping = (run.request.mapping ?? {}) as Record<string, string | null>;
  return spareHistory(planMove({ flow, from: old, to: next, mapping }, movers));
};

/** Every reader of `from` reads `to`. */
export const moved: Goal = {
  holdsAlready: isNowhere,
  refine: refineByPlan(plan),
  draft: draftByPlan(plan, 'It is moved.'),
  async expect(run, { subject, base, change }) {
    const movers = (await findMove(run, base, subject)).movers.map(({ id }) => id);
    const { tasks, expectation } = (await plan(run, base, subject)) ?? {};
    // What code could not plan, a specialist may do in any way.
    const isFree = (id: string) =>
      !tasks || tasks.some(({ relation, state }) => relation.id === id && state === 'open');
    return {
      ...expectation,
      mayChange: ({ id }) => movers.includes(id) && isFree(id),
      stillRead: (await findMove(run, change, subject)).movers.filter(({ id }) => movers.includes(id)),
    };
  },
};
