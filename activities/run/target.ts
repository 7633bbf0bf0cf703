import type { Step } from '../../contracts/activities.js';
import { BadInput } from '../../contracts/bad-input.js';
import { missingInputs, namesIn } from '../../contracts/request.js';
import type { Discovery, Search, Site } from '../../contracts/site.js';
import type { Template } from '../../contracts/template.js';
import { historyOf } from '../discovery/index.js';
import { typeAt, unitAt } from '../draft/index.js';
import { findName } from '../syntax/spellings.js';
import { questionsOf } from './collect.js';
import { driftOf } from './drift.js';
import { discoverEverywhere } from './entities.js';
import { formsIn } from './forms.js';
import { changesOf, type Run, treeOf, treesOf, warn } from './open-run.js';
import { searchedIn } from './sight.js';

export function searchOf({ template, state: { request } }: Run): Search | undefined {
  if (!template.search) return undefined;
  const { unit, reach } = template.search;
  const follow = namesIn(request, template.search.follow);
  const renamed = unit === 'field' ? (request.fields ?? []).flatMap(({ hops = [] }) => hops) : [];
  const adds = [...new Set([...namesIn(request, template.search.adds), ...renamed.flatMap(({ name }) => name ?? [])])];
  return { unit, reach, follow, adds, entity: request.entity ?? follow, until: request.until ?? [] };
}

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

/** Only a warning, since a database may rightly keep a timestamp as text. */
async function warnOfOtherTypes(run: Run, found: Discovery): Promise<void> {
  const declarations = toEdit(found).filter(({ role }) => role === 'declares');
  for (const { name, type } of run.state.request.fields ?? []) {
    const types = new Set<string | undefined>();
    for (const site of declarations) {
      const text = await textOf(run, site);
      for (const [index, line] of text.split('\n').entries()) {
        if (findName(line, name).length) types.add(typeAt(site.path, text, index + 1, name));
      }
    }
    types.delete(undefined);
    if (type && types.size && !types.has(type))
      warn(run, `${name} is declared as ${[...types].join(' or ')}, not as ${type}.`);
  }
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

const toEdit = ({ sites }: Discovery) => sites.filter((site) => site.rank === 'edit');

async function textOf(run: Run, { repo, path }: Site): Promise<string> {
  return (await treeOf(run, repo).read(path))?.toString() ?? '';
}

const letters = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, '');

/** Whether each followed name has a site, among those given, of which the template's pattern matches `subject`. */
async function eachMatches(run: Run, found: Discovery, sites: Site[], subject: (site: Site) => Promise<string>) {
  const pattern = new RegExp(run.template.alreadyThere.pattern ?? '', 'i');
  const matching: string[] = [];
  for (const site of sites) if (pattern.test(await subject(site))) matching.push(letters(site.name ?? ''));
  const names = found.follow.map(letters);
  return (
    matching.length > 0 && (names.length < 2 || names.every((name) => matching.some((each) => each.includes(name))))
  );
}

const nearby = ({ sites }: Discovery) => sites.filter((site) => site.rank !== 'elsewhere');

/** For each thing to add, the names that it has in a repository. */
function namesAlong(run: Run, found: Discovery, repo: string): string[][] {
  const { unit, adds = [] } = searchOf(run) ?? {};
  const fields = unit === 'field' ? formsIn(run, found, repo) : [];
  return fields.length ? fields.map((forms) => forms.map(({ field }) => field.name)) : adds.map((name) => [name]);
}

const ALREADY_THERE: Record<Template['alreadyThere']['rule'], (run: Run, found: Discovery) => Promise<boolean>> = {
  async added(run, found) {
    const route = toEdit(found).filter(({ role = 'carries' }) => ['declares', 'fills', 'carries'].includes(role));
    const edit = run.template.search?.edit;
    const needed = route.filter(({ role }) => !edit || !role || edit.includes(role));
    const hasAll = (repo: string) => {
      const own = needed.filter((site) => site.repo === repo).map(({ present = [] }) => present);
      // Where a field changes its name, each place has it under one of them, and some place under the last.
      return namesAlong(run, found, repo).every(
        (names) =>
          own.every((present) => names.some((name) => present.includes(name))) &&
          own.some((present) => present.includes(names.at(-1) ?? '')),
      );
    };
    return needed.length > 0 && [...new Set(needed.map(({ repo }) => repo))].every(hasAll);
  },
  async gone(run, found) {
    // A table that readers have left is still filled. An applied migration names a column for ever.
    const uses = run.template.search?.unit === 'entity' ? ['reads'] : ['reads', 'fills', 'carries'];
    const isLive = ({ rank, name, role = '' }: Omit<Site, 'role'> & { role?: string }) =>
      rank === 'edit' || (name && uses.includes(role));
    return !nearby(found).some((site) => !site.newFile && !site.generated && isLive(site));
  },
  async typed(run, found) {
    const declarations = toEdit(found).filter((site) => site.role === 'declares' && site.name && !site.newFile);
    const types = await Promise.all(
      declarations.map(async (site) => typeAt(site.path, await textOf(run, site), site.line, site.name ?? '')),
    );
    return types.some(Boolean) && types.every((type) => !type || type === run.state.request.to);
  },
  async marked(run, found) {
    const unit = async (site: Site) => unitAt(site.path, await textOf(run, site), site.line);
    const edit = run.template.search?.edit ?? [];
    const repos = new Set(toEdit(found).flatMap(({ repo, role }) => (role && edit.includes(role) ? repo : [])));
    const groups = repos.size
      ? [...repos].map((name) => nearby(found).filter(({ repo }) => repo === name))
      : [nearby(found)];
    return (await Promise.all(groups.map((sites) => eachMatches(run, found, sites, unit)))).every(Boolean);
  },
  covered: (run, found) => eachMatches(run, found, nearby(found), async ({ path }) => path),
  agreed: async (run) => (await driftOf(run)).findings.length === 0,
  merged: async (run) => changesOf(run).length === 0,
};
