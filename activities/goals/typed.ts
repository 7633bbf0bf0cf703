import { readType } from '../../contracts/field.js';
import { listInputNames } from '../../contracts/request.js';
import { fileKey } from '../../contracts/site.js';
import { readDeclaredType } from '../draft/index.js';
import { openBothFlows } from '../search/flow.js';
import { nearby } from '../search/question.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { readText } from './places.js';
import { draftByPlan, isDoneInFlow, planColumns, refineByPlan } from './reshaping.js';

const plan = planColumns(({ request }) => {
  const type = readType(listInputNames(request, 'to')[0] ?? '');
  return type && { does: 'widen', type };
});

/** Every declaration and cast has the type in the input `to`. */
export const typed: Goal = {
  async holdsAlready(run, found) {
    const declarations = nearby(found).filter(
      ({ rank, role, name, inFlow }) => !inFlow && rank === 'edit' && role === 'declares' && name,
    );
    const types = await Promise.all(
      declarations.map(async (site) =>
        readDeclaredType(site.path, await readText(run, site), site.line, site.name ?? ''),
      ),
    );
    return (isDoneInFlow(found) ?? types.length > 0) && types.every((type) => type === run.request.to);
  },
  refine: refineByPlan(plan),
  draft: draftByPlan(plan, 'It has the wider type now.'),
  expect: expectOnlyAffected,
  /** The verdict knows no types, so the plan is made again: it must have nothing left to edit. */
  async findMissing(run, found) {
    const { change } = await openBothFlows(run, found);
    const { tasks = [] } = (found.subject && (await plan(run, change, found.subject))) ?? {};
    const open = new Set(run.sites.all.filter(({ outcome }) => outcome === 'open').map(fileKey));
    return tasks
      .filter(({ state, place }) => state === 'edit' && !open.has(fileKey(place)))
      .map(({ place, reason }) => {
        const message = `${reason} It is still narrower than ${run.request.to}.`;
        return { rule: 'not-widened', repo: place.repo, path: place.path, line: change.findLine(place), message };
      });
  },
};
