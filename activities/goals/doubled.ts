import { listInputNames } from '../../contracts/request.js';
import { findAffected, recallColumns } from '../columns/subject.js';
import { getRelation } from '../flow/questions/route.js';
import { added } from './added.js';
import { allowCandidates } from './expectations.js';
import type { Goal } from './goal.js';
import { draftByPlan, isDoneInFlow, planColumns, refineByPlan } from './reshaping.js';

const plan = planColumns(
  ({ request }) => listInputNames(request, 'to').map((to) => ({ does: 'expand' as const, to }))[0],
);

/** The input `to` stands beside the name with the same values, and logic reads `to`. */
export const doubled: Goal = {
  async holdsAlready(run, found) {
    const inFlow = isDoneInFlow(found);
    const sites = found.sites.filter((site) => !site.inFlow);
    if (inFlow === false) return false;
    return (inFlow && !sites.some(({ rank }) => rank === 'edit')) || added.holdsAlready(run, { ...found, sites });
  },
  refine: refineByPlan(plan),
  draft: draftByPlan(plan, 'The new name is in use here now, and the old column stays.'),
  async expect(run, { base, subject }) {
    const { expectation } = (await plan(run, base, subject)) ?? {};
    const [to = ''] = listInputNames(run.request, 'to');
    const entity = recallColumns(base, subject);
    // A specialist may start the new name further upstream than code does.
    const along = [...findAffected(base, entity)].filter(({ key }) => entity.some((each) => each.key === key));
    const keys = new Set(along.map((column) => `${getRelation(column).id} ${column.key}`));
    const isCandidate = allowCandidates(run);
    return {
      ...expectation,
      successors: {
        keepsOld: true,
        find: (relation, key) =>
          keys.has(`${relation.id} ${key}`)
            ? { relation: relation.id, key: to.toLowerCase() }
            : expectation?.successors?.find(relation, key),
      },
      mayGain: (relation) =>
        isCandidate(relation) ||
        Boolean(expectation?.mayGain?.(relation)) ||
        entity.some(({ key }) => keys.has(`${relation.id} ${key}`)),
    };
  },
};
