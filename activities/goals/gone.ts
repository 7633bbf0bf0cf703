import { listInputNames } from '../../contracts/request.js';
import type { Discovery, Site } from '../../contracts/site.js';
import { findAffected, recallColumns } from '../columns/subject.js';
import { dropFromModels } from '../copy/models.js';
import { getRelation } from '../flow/questions/route.js';
import type { PinnedRun } from '../state/pinned.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { draftByPlan, planColumns, refineByPlan } from './reshaping.js';

/** Where the search adds a name, that is to take the old one's place. */
const findSuccessor = ({ request, template }: PinnedRun) => listInputNames(request, template.search?.adds)[0];

const plan = planColumns((run) => {
  const to = findSuccessor(run);
  return to ? { does: 'contract', to } : { does: 'remove' };
});

export async function isNowhere(run: PinnedRun, { sites }: Discovery): Promise<boolean> {
  // A table that readers have left is still filled. An applied migration names a column for ever.
  const uses = run.template.search?.unit === 'entity' ? ['reads'] : ['reads', 'fills', 'carries'];
  const isLive = ({ rank, name, role, basis }: Site) =>
    basis === 'hint'
      ? name !== undefined
      : rank === 'edit' || (rank === 'consider' && name !== undefined && uses.includes(role ?? ''));
  // The flow has followed the migrations to their end, so what it finds there is still in the table.
  const isPast = ({ newFile, inFlow }: Site) => newFile && !inFlow;
  return !sites.some((site) => site.unread || (!isPast(site) && !site.generated && isLive(site)));
}

/** No place declares, fills, carries or reads the name. */
export const gone: Goal = {
  holdsAlready: isNowhere,
  refine: refineByPlan(plan),
  async draft(run, sites) {
    await draftByPlan(plan, 'It is removed.')(run, sites);
    await dropFromModels(run, sites);
  },
  async expect(run, comparison) {
    const { base, subject } = comparison;
    const { expectation } = (await plan(run, base, subject)) ?? {};
    const { mayGain } = expectOnlyAffected(run, comparison);
    const affected = new Set(
      [...findAffected(base, recallColumns(base, subject))].map((column) => `${getRelation(column).id} ${column.key}`),
    );
    const successor = findSuccessor(run)?.toLowerCase();
    return {
      ...expectation,
      mayGain,
      // A specialist may go further upstream than code would, and may fill the new name from the source.
      mayDrop: (relation, name) =>
        name.toLowerCase() !== successor &&
        (affected.has(`${relation.id} ${name.toLowerCase()}`) || Boolean(expectation?.mayDrop?.(relation, name))),
      mayChange: (_, name) => name !== undefined && name.toLowerCase() === successor,
    };
  },
};
