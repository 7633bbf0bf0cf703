import { type FileRef, fileKey, type Role, type Site } from '../../contracts/site.js';
import { isSql, modelNameOf } from '../syntax/models.js';
import { type Nature, natureOfPath } from '../syntax/nature.js';
import { refOf, type Sources } from '../syntax/sources.js';
import { findName, wordsOf } from '../syntax/spellings.js';
import { isExact, nameKey } from './entity.js';
import type { Trace } from './trace.js';

const NAMED_FILES = 6;
const ROLES: Partial<Record<Nature, Role>> = { source: 'carries', test: 'tests', docs: 'describes' };

/** The models that the entity reads and that have the new names' words: the value may come from one of them. */
export async function likelySources({ scope }: Trace, sources: Sources): Promise<Site[]> {
  const own = [...scope.route.values()].filter(({ distance }) => distance === 0).flatMap(({ models }) => models);
  const inputs = new Set(own.flatMap(({ reads }) => reads.map(nameKey)).filter((key) => !scope.route.has(key)));
  const files = inputs.size
    ? sources.all.filter(({ path }) => isSql(path) && inputs.has(nameKey(modelNameOf(path))))
    : [];
  const words = scope.search.adds.flatMap(wordsOf).filter((word) => word.length > 2);
  const weighed = (await sources.read(files))
    .filter(({ nature }) => nature === 'source')
    .map((file) => ({ file, share: words.filter((word) => findName(file.code, word).length).length / words.length }));
  return weighed
    .filter(({ share }) => share > 0.5)
    .sort((a, b) => b.share - a.share)
    .slice(0, NAMED_FILES)
    .map(({ file }) => ({
      ...refOf(file),
      line: 1,
      rank: 'consider',
      reason: `${own[0]?.name} reads this model too, and the new value may come from it.`,
      role: 'fills',
    }));
}

/** Files with no site, which a maintainer would still look at: those named for the entity, and those that history points to. */
export function neighbours(sites: Site[], { scope, history }: Trace, sources: Sources): Site[] {
  const { entity } = scope;
  const subject = entity.names.join(', ');
  const listed = new Set(sites.filter(({ rank }) => rank !== 'elsewhere').map(fileKey));
  const past = new Set([...scope.route.values()].flatMap(({ models }) => models.map(({ source }) => fileKey(source))));
  const unlisted = sources.all.filter((file) => !listed.has(fileKey(file)) && !past.has(fileKey(file)));
  const siteOf = (file: FileRef, reason: string): Site[] => {
    const role = ROLES[natureOfPath(file.path)];
    return role ? [{ ...refOf(file), line: 1, rank: 'consider', reason, role }] : [];
  };

  const times = new Map<string, number>();
  for (const { repo, paths } of history) {
    for (const key of paths.map((path) => fileKey({ repo, path }))) times.set(key, (times.get(key) ?? 0) + 1);
  }
  const habitual = unlisted.flatMap((file) => {
    const count = times.get(fileKey(file)) ?? 0;
    return count > 1
      ? siteOf(file, `${count} of the last commits that added a field to ${subject} changed this file.`)
      : [];
  });
  const named = unlisted
    .filter(({ path }) => entity.mayOccurIn(path) && isExact(entity.fitOfPath(path)))
    .flatMap((file) => siteOf(file, `This file is named for ${subject}, though it lacks the precedent.`))
    .sort((a, b) => Number(a.role !== 'carries') - Number(b.role !== 'carries') || a.path.length - b.path.length);
  return [...habitual, ...named.slice(0, NAMED_FILES)];
}
