import type { Step } from '../../contracts/activities.js';
import { BadInput } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';
import { missingInputs, namesIn } from '../../contracts/request.js';
import { type Discovery, type FileRef, fileKey, type Search, type Site } from '../../contracts/site.js';
import { toImpact } from '../columns/impact-report.js';
import type { Answer } from '../columns/trace.js';
import { historyOf } from '../discovery/index.js';
import type { Flow } from '../flow/flow.js';
import type { Tree } from '../store/tree.js';
import { findName } from '../syntax/spellings.js';
import { questionsOf } from './collect.js';
import { discoverEverywhere } from './entities.js';
import { ALREADY_THERE, nearby, warnOfOtherTypes } from './exists.js';
import { type Run, treesOf } from './open-run.js';
import { searchOf } from './search.js';
import { searchedIn } from './sight.js';
import { describeAbsence, traceRun } from './trace.js';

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

/** The flow's sites first, since they are facts. A hit that its query explains is not listed again. */
function combine(run: Run, answer: Answer & { flow: Flow }, found: Discovery): Discovery {
  const { flow, traced, subject, uses } = answer;
  const lines = new Set(answer.sites.map((site) => `${fileKey(site)}:${site.line}`));
  const files = new Set(answer.sites.filter(({ basis }) => basis === 'fact').map(fileKey));
  const isExplained = (site: Site) =>
    traced.settled.has(fileKey(site)) ||
    lines.has(`${fileKey(site)}:${site.line}`) ||
    (files.has(fileKey(site)) && flow.settled.has(fileKey(site)));
  const sites = [...answer.sites, ...found.sites.filter((site) => !isExplained(site))];
  const repos = run.snapshot.workspace.repos.map(({ name }) => name);
  const isSchema = (file: FileRef) => !['dbt', 'sql', 'bigquery', undefined].includes(flow.settled.get(fileKey(file)));
  const ordered = [
    ...traced.route.filter(isSchema),
    ...found.route.filter((file) => !traced.settled.has(fileKey(file))),
    ...traced.route,
  ];
  const route = [...new Map(ordered.map((file) => [fileKey(file), file])).values()].sort(
    (a, b) => repos.indexOf(a.repo) - repos.indexOf(b.repo),
  );
  const notes = [...found.notes, ...answer.notes];
  if (!subject && answer.entity.length && traced.follow.length && !sites.some(({ rank }) => rank === 'edit'))
    notes.push(describeAbsence(answer));
  const combined = { ...found, picked: answer.picked ?? found.picked, subject, sites, route, notes };
  if (run.template.report !== 'sites' || !subject) return combined;
  const impact = toImpact(flow, uses);
  const [first] = impact.slice(LIMITS.impact);
  const reason = `The impact has ${impact.length} entries, and only the first ${LIMITS.impact} are listed. Ask again from a model further downstream.`;
  if (first)
    sites.push({
      repo: first.repo,
      path: first.path,
      line: first.line,
      rank: 'consider',
      basis: 'fact',
      unread: true,
      reason,
    });
  return {
    ...combined,
    roots: subject.columns.map(({ relation, name }) => `${flow.relation(relation)?.name}.${name}`),
    impact: impact.slice(0, LIMITS.impact),
  };
}

async function searchAll(run: Run, wanted: Search): Promise<Discovery | { choices: string[] }> {
  const answer = await traceRun(run, wanted);
  if (!answer) return discoverEverywhere(run, wanted);
  if (answer.choices) return { choices: answer.choices };
  const found = combine(run, answer, await discoverEverywhere(run, wanted, answer.traced));
  const isAbsent = !answer.subject && answer.entity.length > 0 && !wanted.adds.length && wanted.follow.length > 0;
  if (!isAbsent || found.sites.some(({ rank }) => rank === 'edit')) return found;
  const files = answer.entity.flatMap((relation) =>
    [...relation.definitions, ...relation.lists].map(({ place }) => place),
  );
  const wasThere = async (tree: Tree) => {
    const own = files.filter(({ repo }) => repo === tree.repo);
    const isInMigration =
      answer.entity.some(({ lists }) => lists.some(({ isHistory }) => isHistory)) &&
      own.some((file) => findName(answer.flow.textOf(file), wanted.follow[0] ?? '').length);
    return (
      isInMigration ||
      (own.length > 0 &&
        (
          await historyOf(
            tree,
            own.map(({ path }) => path),
            wanted.follow[0],
          )
        ).length > 0)
    );
  };
  if (run.template.alreadyThere.rule === 'gone' && (await Promise.all(treesOf(run).map(wasThere))).some(Boolean))
    return NOTHING_FOUND;
  throw new BadInput(`like: ${describeAbsence(answer)}`);
}

async function search(run: Run): Promise<Discovery | { choices: string[] }> {
  const wanted = searchOf(run);
  if (!wanted) return NOTHING_FOUND;
  const { follow = 'like', adds, existing } = run.template.search ?? {};
  try {
    const found = await searchAll(run, wanted);
    if ('choices' in found) return found;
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
