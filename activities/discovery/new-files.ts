import { fileKey, type Search, type Site } from '../../contracts/site.js';
import { modelAt } from '../syntax/models.js';
import { natureOfPath } from '../syntax/nature.js';
import { baseNameOf, folderOf, refOf, type Source, type Sources, stemOf } from '../syntax/sources.js';
import { findName, wordsOf } from '../syntax/spellings.js';
import { type Entity, isExact, isStructural, nameKey, namesEntity } from './entity.js';
import type { Followed } from './mentions.js';
import { hasLongerForm } from './ties.js';

const inOrder = new Intl.Collator('en', { numeric: true }).compare;

/** The folder of a series of migrations, where each may have a folder of its own. */
const familyOf = (path: string) => folderOf(path).replace(/(?<=^|\/)\d[^/]*\/$/, '');

/** Whether a migration has a name for the entity: in a statement on one of its tables, or else anywhere in a file that names it. */
function addsTo(source: Source, name: string, entity: Entity, tables: Set<string>, unit: Search['unit']): boolean {
  return findName(source.code, name).some(({ whole, start }) => {
    if (unit === 'event' || unit === 'entity') return true;
    const table = modelAt(source, start)?.name;
    if (table) return whole && (tables.has(nameKey(table)) || isExact(entity.fit(table)));
    return whole && (entity.fitOfPath(source.path).share === 1 || namesEntity(source.code, entity));
  });
}

/**
 * An applied migration is never edited. Of each series, one site stays to be edited: in the latest file that declares
 * the precedent, which is the best one to model a new file on.
 */
export async function settleMigrations(
  sites: Site[],
  sources: Sources,
  entity: Entity,
  search: Search,
): Promise<Site[]> {
  const applied = sites.filter(({ path, rank }) => rank !== 'elsewhere' && natureOfPath(path) === 'migration');
  const settled = new Map<Site, Site>(applied.map((site) => [site, { ...site, newFile: true, rank: 'consider' }]));
  const familyKey = ({ repo, path }: Site) => fileKey({ repo, path: familyOf(path) });
  const wanted = applied.filter(({ rank }) => rank === 'edit');
  for (const family of new Set(wanted.map(familyKey))) {
    const members = wanted.filter((site) => familyKey(site) === family);
    const weight = ({ path, role }: Site) => Number(!/[._/]down\./.test(path)) * 2 + Number(role === 'declares');
    const [best] = members.toSorted((a, b) => weight(b) - weight(a) || inOrder(b.path, a.path) || a.line - b.line);
    if (!best) continue;
    const files = await sources.read(members);
    const tables = new Set(
      members
        .flatMap(({ path, line }) => {
          const source = files.find((file) => file.path === path);
          return (source && modelAt(source, source.scan.lineStarts[line] ?? source.text.length - 1)?.name) ?? [];
        })
        .map(nameKey),
    );
    const later = await sources.containing(search.adds, [`:(literal)${familyOf(best.path) || '.'}`]);
    const siblings = await sources.read(
      later.filter(({ repo, path }) => repo === best.repo && natureOfPath(path) === 'migration'),
    );
    const present = search.adds.filter((name) =>
      siblings.some((file) => addsTo(file, name, entity, tables, search.unit)),
    );
    const reason = `${best.reason} This migration may have been applied, so the change goes in a new one like it.`;
    settled.set(best, { ...best, newFile: true, present, reason });
  }
  return sites.map((site) => settled.get(site) ?? site);
}

/** Whether a file is the event's own: its name is the event's, but for words like `handler` and those of its folders. */
function isNamedAfter(path: string, name: string): boolean {
  const stem = stemOf(path);
  const [found] = findName(stem, name);
  if (!found) return false;
  return wordsOf(stem.slice(found.end)).every((word) => isStructural(word) && !/^v\d/.test(word));
}

/** The files named after an event or a table, each of which the new one needs the like of. */
export async function filesNamedAfter(followed: Followed[], sources: Sources, search: Search): Promise<Site[]> {
  const names = followed.map(({ name }) => name);
  const keys = names.map(nameKey);
  const near = sources.all.filter(({ path }) => keys.some((key) => nameKey(baseNameOf(path)).includes(key)));
  const files = await sources.read(near.filter(({ path }) => names.some((name) => isNamedAfter(path, name))));
  return files
    .filter(({ nature }) => nature !== 'foreign' && nature !== 'migration')
    .map((file) => {
      const name = names.find((candidate) => isNamedAfter(file.path, candidate)) ?? '';
      const kept = search.follow.includes(name) ? 0 : wordsOf(name).length;
      const siblings = sources.all.filter(
        ({ repo, path }) => repo === file.repo && folderOf(path) === folderOf(file.path),
      );
      const hasFile = (added: string) =>
        siblings.some(({ path }) => isNamedAfter(path, wordsOf(added).slice(-kept).join('_')));
      const generated = file.nature === 'generated';
      const isSure = followed.some((one) => one.name === name && hasLongerForm(file, one));
      return {
        ...refOf(file),
        line: 1,
        rank: isSure && !generated ? 'edit' : 'consider',
        reason: `This file is named after ${name}. ${generated ? 'It is generated.' : 'The new one needs a file like it.'}`,
        role: file.nature === 'test' ? 'tests' : file.nature === 'docs' ? 'describes' : roleOfOwnFile(file),
        name: findName(stemOf(file.path), name)[0]?.text,
        present: search.adds.filter(hasFile),
        newFile: !generated,
        generated,
      };
    });
}

const roleOfOwnFile = ({ code }: Source) =>
  /\b(def|fn|func|function|void|select)\b/i.test(code) ? 'carries' : 'declares';
