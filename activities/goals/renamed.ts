import { listInputNames } from '../../contracts/request.js';
import { allowCandidates } from './expectations.js';
import type { Goal } from './goal.js';
import { isNowhere } from './gone.js';
import { draftByPlan, planColumns, refineByPlan } from './reshaping.js';

const plan = planColumns(
  ({ request }) => listInputNames(request, 'to').map((to) => ({ does: 'rename' as const, to }))[0],
);

/** The input `to` has taken the name's place, in the relations that had it and in all that reads them. */
export const renamed: Goal = {
  holdsAlready: isNowhere,
  refine: refineByPlan(plan),
  draft: draftByPlan(plan, 'It is renamed.'),
  async expect(run, { base, subject }) {
    const { expectation } = (await plan(run, base, subject)) ?? {};
    const isCandidate = allowCandidates(run);
    return {
      ...expectation,
      mayGain: (relation) => isCandidate(relation) || Boolean(expectation?.mayGain?.(relation)),
    };
  },
};
