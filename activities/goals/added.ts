import type { Discovery } from '../../contracts/site.js';
import { recallRoute } from '../columns/subject.js';
import { copyPrecedent } from '../copy/precedent.js';
import { listNewFields } from '../search/flow.js';
import { listForms } from '../search/hops.js';
import { buildSearch } from '../search/question.js';
import type { PinnedRun } from '../state/pinned.js';
import { findNamesakes } from './derived.js';
import { allowCandidates, expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { findValueList, settleValueLists } from './value-lists.js';

/** For each thing to add, the names that it has in a repository. */
function namesAlong(run: PinnedRun, found: Discovery, repo: string): string[][] {
  const { unit, adds = [] } = buildSearch(run) ?? {};
  const fields = unit === 'field' ? listForms(run, found, repo) : [];
  return fields.length ? fields.map((forms) => forms.map(({ field }) => field.name)) : adds.map((name) => [name]);
}

const isValue = ({ template }: PinnedRun) => template.search?.unit === 'value';

/** The new names stand all along the precedent's route. */
export const added: Goal = {
  async holdsAlready(run, found) {
    if ((await findNamesakes(run, found)).length) return false;
    const edit = run.template.search?.edit;
    // A likely place that lacks the name is a doubt, though it could not vouch for one that has it.
    const needed = found.sites.filter(
      ({ rank, role }) =>
        rank === 'edit' &&
        (!role || (['declares', 'fills', 'carries'].includes(role) && (edit?.includes(role) ?? true))),
    );
    const hasAll = (repo: string) => {
      const own = needed.filter((site) => site.repo === repo).map(({ present = [] }) => present);
      // Where a field changes its name, each place has it under one of them, and some place under the last.
      return namesAlong(run, found, repo).every(
        (names) =>
          own.every((present) => names.some((name) => present.includes(name))) &&
          own.some((present) => present.includes(names.at(-1) ?? '')),
      );
    };
    return needed.some(({ basis }) => basis !== 'hint') && [...new Set(needed.map(({ repo }) => repo))].every(hasAll);
  },
  locate: async (run, found) => ({
    sites: isValue(run) ? await settleValueLists(run, found) : [...(await findNamesakes(run, found)), ...found.sites],
    isWhole: false,
  }),
  findHome: async (run, found) => (isValue(run) ? findValueList(run, found) : undefined),
  draft: copyPrecedent,
  expect(run, comparison) {
    const { found, subject, search, change } = comparison;
    if (!search.adds.length) return expectOnlyAffected(run, comparison);
    const route = recallRoute(change, subject, found.follow[0] ?? '');
    const adds = { route, fields: listNewFields(run, found, route, subject) };
    // A new name for an old column may also take over the logic that reads it.
    return run.request.fields
      ? { adds, mayGain: allowCandidates(run) }
      : { adds, ...expectOnlyAffected(run, comparison) };
  },
};
