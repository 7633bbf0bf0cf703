import type { Discovery, Site } from '../../contracts/site.js';
import type { Template } from '../../contracts/template.js';
import { typeAt, unitAt } from '../draft/index.js';
import { findName } from '../syntax/spellings.js';
import { driftOf } from './drift.js';
import { formsIn } from './forms.js';
import { changesOf, type Run, treeOf, warn } from './open-run.js';
import { searchOf } from './search.js';

/** Only a warning, since a database may rightly keep a timestamp as text. */
export async function warnOfOtherTypes(run: Run, found: Discovery): Promise<void> {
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

export const nearby = ({ sites }: Discovery) => sites.filter((site) => site.rank !== 'elsewhere');

/** For each thing to add, the names that it has in a repository. */
function namesAlong(run: Run, found: Discovery, repo: string): string[][] {
  const { unit, adds = [] } = searchOf(run) ?? {};
  const fields = unit === 'field' ? formsIn(run, found, repo) : [];
  return fields.length ? fields.map((forms) => forms.map(({ field }) => field.name)) : adds.map((name) => [name]);
}

export const ALREADY_THERE: Record<Template['alreadyThere']['rule'], (run: Run, found: Discovery) => Promise<boolean>> =
  {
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
