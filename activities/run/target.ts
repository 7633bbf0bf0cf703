import type { Step } from '../../contracts/activities.js';
import { BadInput } from '../../contracts/bad-input.js';
import { missingInputs, namesIn } from '../../contracts/request.js';
import type { Discovery, Search } from '../../contracts/site.js';
import { historyOf } from '../discovery/index.js';
import { questionsOf } from './collect.js';
import { discoverEverywhere } from './entities.js';
import { ALREADY_THERE, nearby, warnOfOtherTypes } from './exists.js';
import { type Run, treesOf } from './open-run.js';
import { searchOf } from './search.js';
import { searchedIn } from './sight.js';

const NOTHING_FOUND: Discovery = { follow: [], sites: [], route: [], kinds: {}, history: [], notes: [] };

export const discoveryOf = async ({ store, state }: Run) =>
  state.discovery ? store.get<Discovery>(state.discovery) : NOTHING_FOUND;

/** Searches once, for this step and for discovery. It needs only the inputs that name the target. */
export async function lookForTarget(run: Run): Promise<Partial<Step>> {
  const { state, template } = run;
  const waitingFor = questionsOf(run);
  const naming = ['entity', template.search?.follow, template.search?.adds];
  const isUnnamed = missingInputs(template.inputs, state.request).some(
    ([name, { kind }]) => naming.includes(name) || kind === 'branch' || kind === 'type',
  );
  if (isUnnamed || state.decisions) return { waitingFor };
  const found = state.discovery ? await discoveryOf(run) : await search(run);
  state.discovery = await run.store.put(found);
  const { rule, meaning } = template.alreadyThere;
  if (!(await ALREADY_THERE[rule](run, found))) return { waitingFor };
  await warnOfOtherTypes(run, found);
  return { ending: { status: 'exists', summary: template.removes ? `${meaning} ${searchedIn(run)}` : meaning } };
}

async function search(run: Run): Promise<Discovery> {
  const wanted = searchOf(run);
  if (!wanted) return NOTHING_FOUND;
  const { follow = 'like', adds, existing } = run.template.search ?? {};
  try {
    const found = await discoverEverywhere(run, wanted);
    const absent = namesIn(run.state.request, adds).find(
      (name) => !nearby(found).some((site) => site.present?.includes(name)),
    );
    if (!existing || !absent) return found;
    throw new BadInput(
      `${adds}: ${wanted.entity.join(', ')} has no "${absent}" on its base branch yet. Add it, and merge that first.`,
    );
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    if (run.template.alreadyThere.rule === 'gone' && (await wasOnceThere(run, wanted))) return NOTHING_FOUND;
    // Discovery speaks of "entity" and "like"; this template may call them something else.
    throw new BadInput(error.message.replace(run.state.request.entity ? /^like:/ : /^(like|entity):/, `${follow}:`));
  }
}

/** Tells a name that was removed from one that is misspelt. */
async function wasOnceThere(run: Run, { follow: [name] }: Search): Promise<boolean> {
  for (const tree of name ? treesOf(run) : []) {
    if (!(await tree.grep([name as string])).length && (await historyOf(tree, [], name)).length) return true;
  }
  return false;
}
