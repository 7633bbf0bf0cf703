import type { Step } from '../../contracts/activities.js';
import { missingInputs, namesIn } from '../../contracts/request.js';
import type { Discovery } from '../../contracts/site.js';
import { questionsOf } from './collect.js';
import { ALREADY_THERE, warnOfOtherTypes } from '../goals/places.js';
import { find, NOTHING_FOUND } from '../search/find.js';
import type { Run } from '../state/run.js';
import { searchedIn } from '../search/sight.js';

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
  const found = state.discovery ? await discoveryOf(run) : await find(run);
  if ('choices' in found) return askWhich(run, found.choices);
  state.discovery = await run.store.put(found);
  const { rule, meaning } = template.alreadyThere;
  if (!(await ALREADY_THERE[rule](run, found))) return { waitingFor };
  await warnOfOtherTypes(run, found);
  return { ending: { status: 'exists', summary: template.removes ? `${meaning} ${searchedIn(run)}` : meaning } };
}

/** An entity that may mean several relations is asked for again, once. Where nobody can be asked, the run ends with the question. */
function askWhich(run: Run, choices: string[]): Partial<Step> {
  const { state, template, ref } = run;
  const input = state.request.entity ? 'entity' : (template.search?.follow ?? 'entity');
  const summary = `${input}: ${namesIn(state.request, input).join(', ')} may mean ${choices.join(' or ')}. Name the one that you mean, or list several.`;
  if (ref.unattended || state.choices) return { ending: { status: 'needs-attention', summary } };
  Object.assign(state, { choices, request: { ...state.request, [input]: undefined } });
  return { waitingFor: questionsOf(run) };
}
