import { fileKey, type Search, type Site } from '../../contracts/site.js';
import { guessCategory, isKeptByTools } from '../syntax/categories.js';
import { getBaseName, getFolder, getStem, type Source, type Sources, toFileRef } from '../syntax/sources.js';
import { findName, splitWords } from '../syntax/spellings.js';
import { type Entity, isGeneric, nameKey } from './entity.js';
import { findOwner } from './facts.js';
import { fitPath } from './hints.js';
import { findHits, isPlaced } from './hits.js';

const inOrder = new Intl.Collator('en', { numeric: true }).compare;
const isMigration = ({ path }: { path: string }) => guessCategory(path) === 'migration';

/** The folder of a series of migrations, where each may have a folder of its own. */
const findSeries = ({ repo, path }: Pick<Site, 'repo' | 'path'>) =>
  fileKey({ repo, path: getFolder(path).replace(/(?<=^|\/)\d[^/]*\/$/, '') });

/** Those of the new names that a migration of the series gives to the entity. */
function findAdded(series: Source[], entity: Entity, { adds, unit }: Search): string[] {
  const known = { entity, bound: new Set<string>(), others: new Set<string>() };
  const gives = (source: Source, name: string) =>
    findHits(source, { name }, { entity, unit })
      .filter(isPlaced)
      .some(
        ({ place }) =>
          place.use !== 'prose' &&
          (unit !== 'field' || findOwner(place, known).is === 'own' || fitPath(source, entity) === 2),
      );
  return adds.filter((name) => series.some((source) => gives(source, name)));
}

/** Where a series is listed by hand, a new migration runs only once it is listed there too. */
async function findRegistries(sources: Sources, last: Source): Promise<Site[]> {
  const name = getStem(last.path);
  const listing = name.length > 5 ? await sources.read(await sources.quoting([name], [])) : [];
  return listing
    .filter((file) => file.repo === last.repo && file.category === 'source' && file.text.includes(name))
    .map((file) => ({
      ...toFileRef(file),
      line: file.text.slice(0, file.text.indexOf(name)).split('\n').length,
      rank: 'consider',
      basis: 'hint',
      role: 'declares',
      reason: `This file lists the migration ${name}, and may have to list the new one.`,
    }));
}

/**
 * An applied migration is never edited. Of each series that may be the entity's, one site stays: in the latest file that
 * has the precedent, which is the best one to model a new file on.
 */
export async function settleMigrations(
  sites: Site[],
  sources: Sources,
  entity: Entity,
  search: Search,
): Promise<Site[]> {
  const applied = sites.filter((site) => isMigration(site) && !site.unread);
  const wanted = applied.filter(({ rank, basis }) => rank === 'edit' || (rank === 'consider' && basis === 'hint'));
  const weigh = ({ path, basis, rank }: Site) =>
    Number(basis === 'fact') * 4 + Number(rank === 'edit') * 2 + Number(!/[._/]down\./.test(path));
  const models = new Map<Site, Site[]>();
  for (const key of new Set(wanted.map(findSeries))) {
    const [best] = wanted
      .filter((site) => findSeries(site) === key)
      .sort((a, b) => weigh(b) - weigh(a) || inOrder(b.path, a.path) || a.line - b.line);
    const series = await sources.read(sources.all.filter((file) => isMigration(file) && findSeries(file) === key));
    const last = series.sort((a, b) => inOrder(a.path, b.path)).at(-1);
    if (!best || !last) continue;
    const reason = `${best.reason} This migration may have been applied, so the change goes in a new one like it.`;
    const model = {
      ...best,
      role: 'declares' as const,
      newFile: true,
      present: findAdded(series, entity, search),
      reason,
    };
    models.set(best, [model, ...(await findRegistries(sources, last))]);
  }
  const reason = 'This migration has been applied, and stays as it is.';
  return sites.flatMap((site): Site[] => {
    if (!applied.includes(site)) return [site];
    const rank = wanted.includes(site) ? 'consider' : 'elsewhere';
    // It will not run again, so it reads nothing.
    const role = site.role === 'reads' ? 'describes' : site.role;
    return models.get(site) ?? [{ ...site, rank, role, basis: 'fact', newFile: true, reason }];
  });
}

/** Whether a file's name is an event's or a table's, but for words like `handler`. */
function isNamedAfter(path: string, name: string): boolean {
  const stem = getStem(path);
  const [found] = findName(stem, name);
  return found !== undefined && isGeneric(stem.slice(found.end)) && !/v\d/.test(stem.slice(found.end));
}

/**
 * The files named after an event or a table, each of which the new one needs the like of. One that also declares the
 * name, or a SQL file that has just that name, is known to be its own.
 */
export function findOwnFiles(names: string[], sites: Site[], { all }: Sources, search: Search): Site[] {
  const keys = names.map(nameKey);
  const near = all.filter(({ path }) => keys.some((key) => nameKey(getBaseName(path)).includes(key)));
  return near.flatMap((file): Site[] => {
    const name = names.find((each) => isNamedAfter(file.path, each));
    const category = guessCategory(file.path);
    const inside = sites.filter((site) => fileKey(site) === fileKey(file));
    if (!name || category === 'migration' || isKeptByTools(file.path) || inside.some(({ generated }) => generated))
      return [];
    const isExact = nameKey(getStem(file.path)) === nameKey(search.follow[0] ?? '');
    const isOwn = isExact && (file.path.endsWith('.sql') || inside.some(({ role }) => role !== 'describes'));
    const kept = search.follow.includes(name) ? 0 : splitWords(name).length;
    const siblings = all.filter(({ repo, path }) => repo === file.repo && getFolder(path) === getFolder(file.path));
    const hasFile = (added: string) =>
      siblings.some(({ path }) => isNamedAfter(path, splitWords(added).slice(-kept).join('_')));
    const role = category === 'test' ? 'tests' : category === 'docs' ? 'describes' : 'declares';
    const reason = `This file is named after ${name}. The new one needs a file like it.`;
    const rank = isOwn || search.follow.includes(name) ? 'edit' : 'consider';
    return [
      {
        ...file,
        line: 1,
        rank,
        basis: isOwn ? 'fact' : 'hint',
        reason,
        role,
        name,
        present: search.adds.filter(hasFile),
        newFile: true,
      },
    ];
  });
}
