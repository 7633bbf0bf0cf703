import { BadInput } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';
import { listInputNames } from '../../contracts/request.js';
import { type Discovery, type FileRef, fileKey, type Search, type Site, type Subject } from '../../contracts/site.js';
import { nameGoal } from '../../contracts/template.js';
import { toImpact } from '../columns/impact-report.js';
import { listColumnNames } from '../columns/trace.js';
import { readHistory } from '../discovery/index.js';
import { isOpen } from '../flow/graph/nodes.js';
import { openTrees } from '../state/change.js';
import type { PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { NOTHING_FOUND } from '../state/sites.js';
import { findName, sameName } from '../syntax/spellings.js';
import { discoverEverywhere } from './entities.js';
import { addParts } from './onboarding.js';
import { buildSearch, nearby } from './question.js';
import { describeAbsence, type FlowAnswer, traceRun } from './trace.js';

/** Then a name that is nowhere may be one that was taken away, and no mistake. */
const asksForAbsence = ({ template }: PinnedRun) => ['gone', 'moved'].includes(nameGoal(template));

/** The entity may have the name outside the flow. A hint does not say so against a list of columns that is complete. */
function isFoundElsewhere({ flow, entity }: FlowAnswer, sites: Site[]): boolean {
  const mayHaveMore = entity.some((relation) => isOpen(flow.resolveShape(relation)));
  return sites.some(({ rank, basis }) => rank === 'edit' && (mayHaveMore || basis !== 'hint'));
}

/** The flow's sites first, since they are facts. A hit that its query explains is not listed again. */
function combine(run: PinnedRun, answer: FlowAnswer, found: Discovery): Discovery {
  const { flow, traced, subject } = answer;
  const lines = new Set(answer.sites.map((site) => `${fileKey(site)}:${site.line}`));
  const files = new Set(answer.sites.filter(({ basis }) => basis === 'fact').map(fileKey));
  const isExplained = (site: Site) =>
    traced.settled.has(fileKey(site)) ||
    lines.has(`${fileKey(site)}:${site.line}`) ||
    (files.has(fileKey(site)) && flow.settled.has(fileKey(site)));
  const sites = [...answer.sites, ...found.sites.filter((site) => !isExplained(site))];
  const repos = run.snapshot.workspace.repos.map(({ name }) => name);
  const isSchema = (file: FileRef) => !['tables', undefined].includes(flow.settled.get(fileKey(file)));
  const ordered = [
    ...traced.route.filter(isSchema),
    ...found.route.filter((file) => !traced.settled.has(fileKey(file))),
    ...traced.route,
  ];
  const route = [...new Map(ordered.map((file) => [fileKey(file), file])).values()].sort(
    (a, b) => repos.indexOf(a.repo) - repos.indexOf(b.repo),
  );
  const notes = [...found.notes, ...answer.notes];
  if (!subject && answer.entity.length && traced.follow.length && !isFoundElsewhere(answer, sites))
    notes.push(describeAbsence(answer));
  const combined = { ...found, picked: answer.picked ?? found.picked, subject, sites, route, notes };
  return run.template.report === 'sites' && subject ? withImpact(combined, answer, subject) : combined;
}

function withImpact(found: Discovery, { flow, uses }: FlowAnswer, { columns }: Subject): Discovery {
  const impact = toImpact(flow, uses);
  const reason = `The impact has ${impact.length} entries, and only the first ${LIMITS.impact} are listed. Ask again from a model further downstream.`;
  const cut = impact
    .slice(LIMITS.impact, LIMITS.impact + 1)
    .map(({ repo, path, line }): Site => ({ repo, path, line, rank: 'consider', basis: 'fact', unread: true, reason }));
  const roots = columns.map(({ relation, name }) => `${flow.relation(relation)?.name}.${name}`);
  return { ...found, sites: [...found.sites, ...cut], roots, impact: impact.slice(0, LIMITS.impact) };
}

/** Whether the entity's own files once had a name: by git's history, or by that of its migrations. */
async function onceHad(run: Run<'change'>, { flow, entity }: FlowAnswer, name: string): Promise<boolean> {
  const lists = entity.flatMap((relation) => relation.lists);
  const files = [...entity.flatMap(({ definitions }) => definitions), ...lists].map(({ place }) => place);
  if (lists.some(({ isHistory }) => isHistory) && files.some((file) => findName(flow.readText(file), name).length))
    return true;
  for (const tree of openTrees(run)) {
    const paths = files.filter(({ repo }) => repo === tree.repo).map(({ path }) => path);
    if (paths.length && (await readHistory(tree, paths, name)).length) return true;
  }
  return false;
}

/** The entity has the name that was to take the old one's place, and the old one no more. */
function isRenamedInFlow({ template, request }: PinnedRun, { flow, entity, subject }: FlowAnswer): boolean {
  const has = (to: string) => listColumnNames(flow, entity).some((name) => sameName(name, to));
  return !subject && ['renamed', 'gone'].includes(nameGoal(template)) && listInputNames(request, 'to').some(has);
}

async function searchAll(
  run: Run<'decisions' | 'change' | 'evidence'>,
  wanted: Search,
): Promise<Discovery | { choices: string[] }> {
  const answer = await traceRun(run, wanted);
  if (nameGoal(run.template) === 'onboarded') return addParts(run, wanted, await discoverEverywhere(run, wanted));
  if (!answer) return discoverEverywhere(run, wanted);
  if (answer.choices) return { choices: answer.choices };
  const found = combine(run, answer, await discoverEverywhere(run, wanted, answer.traced));
  const [name] = wanted.follow;
  if (isRenamedInFlow(run, answer)) {
    // In the flow's files, the old name can now only be that of a column upstream.
    const sites = found.sites.filter((site) => !answer.flow.settled.has(fileKey(site)));
    return sites.length ? { ...found, sites } : NOTHING_FOUND;
  }
  const isAbsent = name && !answer.subject && answer.entity.length > 0 && !wanted.adds.length;
  if (!isAbsent || isFoundElsewhere(answer, found.sites)) return found;
  // What is left of a name that was taken away may be just what only a hint finds.
  if (asksForAbsence(run) && ((await onceHad(run, answer, name)) || (await wasOnceThere(run, wanted))))
    return found.sites.some(({ rank }) => rank === 'edit') ? found : NOTHING_FOUND;
  throw new BadInput(`like: ${describeAbsence(answer)}`);
}

/** `choices` are the relations of which the request may mean any. */
export async function find(run: Run<'decisions' | 'change' | 'evidence'>): Promise<Discovery | { choices: string[] }> {
  const wanted = buildSearch(run);
  if (!wanted) return NOTHING_FOUND;
  const { follow = 'like', adds, existing } = run.template.search ?? {};
  try {
    const found = await searchAll(run, wanted);
    if ('choices' in found || found === NOTHING_FOUND) return found;
    const absent = listInputNames(run.request, adds).find(
      (name) => !nearby(found).some((site) => site.present?.includes(name)),
    );
    if (!existing || !absent) return found;
    throw new BadInput(
      `${adds}: ${wanted.entity.join(', ')} has no "${absent}" on its base branch yet. Add it, and merge that first.`,
    );
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    if (asksForAbsence(run) && (await wasOnceThere(run, wanted))) return NOTHING_FOUND;
    // Discovery speaks of "entity" and "like"; this template may call them something else.
    throw new BadInput(error.message.replace(run.request.entity ? /^like:/ : /^(like|entity):/, `${follow}:`));
  }
}

/** Tells a name that was removed from one that is misspelt. */
async function wasOnceThere(run: Run<'change'>, { follow: [name] }: Search): Promise<boolean> {
  for (const tree of name ? openTrees(run) : []) {
    if (!(await tree.grep([name as string])).length && (await readHistory(tree, [], name)).length) return true;
  }
  return false;
}
