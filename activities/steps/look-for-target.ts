import type { Step } from '../../contracts/activities.js';
import { listInputNames, missingInputs } from '../../contracts/request.js';
import { getGoal } from '../goals/index.js';
import { warnOfOtherTypes } from '../goals/places.js';
import { find } from '../search/find.js';
import { describeSearch } from '../search/sight.js';
import { restateRequest } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { keepDiscovery, readDiscovery } from '../state/sites.js';
import { listQuestions } from './collect.js';

/** Searches once, for this step and for discovery. It needs only the inputs that name the target. */
export async function lookForTarget(run: Run): Promise<Partial<Step>> {
  const { template } = run;
  const waitingFor = listQuestions(run);
  const naming = ['entity', template.search?.follow, template.search?.adds];
  const isUnnamed = missingInputs(template.inputs, run.request).some(
    ([name, { kind }]) => naming.includes(name) || kind === 'branch' || kind === 'type' || name === 'to',
  );
  if (isUnnamed || run.decisions.agreed) return { waitingFor };
  const searched = run.sites.discovery ? await readDiscovery(run) : await find(run);
  if ('choices' in searched) return askWhich(run, searched.choices);
  const found = (await getGoal(template).refine?.(run, searched)) ?? searched;
  await keepDiscovery(run, found);
  const { meaning } = template.alreadyThere;
  if (!(await getGoal(template).holdsAlready(run, found))) return { waitingFor };
  await warnOfOtherTypes(run, found);
  return { ending: { status: 'exists', summary: template.removes ? `${meaning} ${describeSearch(run)}` : meaning } };
}

/** An entity that may mean several relations is asked for again, once. Where nobody can be asked, the run ends with the question. */
function askWhich(run: Run, choices: string[]): Partial<Step> {
  const { template, ref } = run;
  const input = run.request.entity ? 'entity' : (template.search?.follow ?? 'entity');
  const summary = `${input}: ${listInputNames(run.request, input).join(', ')} may mean ${choices.join(' or ')}. Name the one that you mean, or list several.`;
  if (ref.unattended || run.choices) return { ending: { status: 'needs-attention', summary } };
  restateRequest(run, { ...run.request, [input]: undefined }, choices);
  return { waitingFor: listQuestions(run) };
}
