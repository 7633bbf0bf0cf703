import type { Search } from '../../contracts/site.js';
import { getStem, type Source } from '../syntax/sources.js';
import { detectStyle, findName, splitWords } from '../syntax/spellings.js';
import { type Entity, isGeneric, nameKey } from './entity.js';
import { findLists, findOwnLists } from './fields.js';

/** Keys, clocks and a loader's own columns take routes that no other field takes. */
const SPECIAL = /^_|^(name|type|version|value|data)$|(^|_)(id|key|uuid|date|time|timestamp|ts|created|updated)(_|$)/;
const ENUMERATION = /enum|event|kind|type|state|status/i;
const MOST_OFFERED = 300;

/** How much of the new names a candidate has: a shared first or last word often means the same source or type. */
function measureLikeness(candidate: string, adds: string[]): number {
  const own = splitWords(candidate);
  const scores = adds.map(splitWords).map((words) => {
    const shared = words.filter((word) => own.includes(word)).length / Math.max(words.length, own.length);
    return shared + (words.at(-1) === own.at(-1) ? 0.2 : 0) + (words[0] === own[0] ? 0.2 : 0);
  });
  return Math.max(0, ...scores);
}

/** The entity's fields; or the members of enumerations, and the events that have a file of their own. */
function listOffered(files: Source[], entity: Entity, { unit }: Search): string[] {
  if (unit === 'field')
    return findOwnLists(files, entity).flatMap(({ names, role }) => (role === 'tests' ? [] : names));
  const code = files.filter(({ category }) => category === 'source');
  const enumerated = code.flatMap(findLists).filter(({ place: { containers } }) => {
    const name = containers[0]?.names[0] ?? '';
    return unit === 'value' ? entity.isNamed(name) : ENUMERATION.test(name);
  });
  const filed = unit === 'event' ? code.filter(({ path }) => /(^|\/)events?\/[^/]*$/.test(path)) : [];
  return [...enumerated.flatMap(({ names }) => names), ...filed.map(({ path }) => getStem(path))].filter(
    (name) => !entity.isNamed(name) && !isGeneric(name) && !/unknown$|unspecified|invalid/i.test(name),
  );
}

/** An existing name for the new ones to follow: the widest, plainest and most alike. Of equals, the last. */
export function pickPrecedent(
  files: Source[],
  entity: Entity,
  search: Search,
): { name: string; why: string } | undefined {
  const { adds, unit } = search;
  const [added] = adds;
  if (!added || unit === 'entity') return undefined;
  const offered = new Map(
    listOffered(files, entity, search)
      .reverse()
      .map((name) => [nameKey(name), name]),
  );
  for (const name of adds) offered.delete(nameKey(name));
  const candidates = [...offered.values()]
    .map((name) => ({ name, likeness: measureLikeness(name, adds) }))
    .sort((a, b) => b.likeness - a.likeness)
    .slice(0, MOST_OFFERED)
    .map((each) => ({ ...each, width: files.filter(({ text }) => findName(text, each.name).length).length }));
  const widest = Math.max(1, ...candidates.map(({ width }) => width));
  const score = ({ name, likeness, width }: (typeof candidates)[number]) =>
    unit === 'field'
      ? width / widest +
        0.4 * likeness -
        (SPECIAL.test(splitWords(name).join('_')) ? 0.5 : 0) -
        (splitWords(name).length === 1 ? 0.3 : 0)
      : (0.5 * width) / widest + 2 * likeness + (detectStyle(name) === detectStyle(added) ? 0.5 : 0);
  const [best] = candidates.sort((a, b) => score(b) - score(a));
  if (!best) return undefined;
  const alike = best.likeness > 0 ? `, and its name is like ${added}` : '';
  return {
    name: best.name,
    why: `${best.name} is in ${best.width} of the files that name ${entity.names.join(', ')}${alike}.`,
  };
}
