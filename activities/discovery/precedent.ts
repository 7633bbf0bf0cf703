import type { Search } from '../../contracts/site.js';
import { distinctFiles, type Source, stemOf } from '../syntax/sources.js';
import { styleOf, wordsOf } from '../syntax/spellings.js';
import { type Entity, isExact, isStructural, nameKey } from './entity.js';
import { type Listed, listsIn, listsOf } from './fields.js';
import { keysOf } from './mentions.js';
import { membersOf } from './places.js';

interface Picked {
  name: string;
  why: string;
}

/** Keys, clocks and a loader's own columns take routes that no other field takes. */
const SPECIAL =
  /^(name|type|version|value|data|metadata|partition|offset|deleted)$|(^|_)(id|key|uuid|date|day|time|timestamp|ts|batch|created|updated|inserted|synced)(_|$)/;
const LOGIC = /\b(if|where|on|and|or|when|join|by|unique_key|key|assert\w*)\b/i;
const KIND_OF_LIST = /enum|oneof|event|kind|type|state|status|definitions|defs/i;

const isSpecial = (name: string) => name.startsWith('_') || SPECIAL.test(wordsOf(name).join('_'));

/** How much of the new names a candidate has: a shared first or last word often means the same source or type. */
function likeness(candidate: string, adds: string[]): number {
  const own = wordsOf(candidate);
  const scores = adds.map(wordsOf).map((words) => {
    const shared = words.filter((word) => own.includes(word)).length / Math.max(words.length, own.length);
    return shared + (words.at(-1) === own.at(-1) ? 0.2 : 0) + (words[0] === own[0] ? 0.2 : 0);
  });
  return Math.max(0, ...scores);
}

/** For each name, how many lines of the files use it in a condition, a join or a key. */
function usesInLogic(files: Source[]): Map<string, number> {
  const uses = new Map<string, number>();
  const lines = files.filter(({ nature }) => nature === 'source').flatMap(({ scan }) => scan.masked.split('\n'));
  for (const line of lines.filter((text) => LOGIC.test(text))) {
    for (const key of keysOf(line)) uses.set(key, (uses.get(key) ?? 0) + 1);
  }
  return uses;
}

/** The field whose route is widest and plainest. Of equals, the last, since new fields go at the end. */
function pickField(lists: Listed[], { adds, entity }: Search): Picked | undefined {
  const stages = lists.filter(({ role }) => role !== 'tests');
  const files = distinctFiles(lists.map(({ place }) => place.source));
  const holding = new Map<string, Set<Source>>();
  for (const { names, place } of lists) {
    for (const key of names.map(nameKey)) holding.set(key, (holding.get(key) ?? new Set()).add(place.source));
  }
  const widthOf = (name: string) => holding.get(nameKey(name))?.size ?? 0;
  const names = [...new Set(stages.flatMap((list) => list.names))].filter(
    (name) => /^\w+$/.test(name) && !adds.some((added) => nameKey(added) === nameKey(name)),
  );
  const widest = Math.max(1, ...names.map(widthOf));
  const logic = usesInLogic(files);
  const scoreOf = (name: string) =>
    widthOf(name) / widest +
    0.4 * likeness(name, adds) -
    0.08 * Math.min(3, logic.get(nameKey(name)) ?? 0) -
    (isSpecial(name) && likeness(name, adds) === 0 ? 0.3 : 0) -
    (wordsOf(name).length === 1 ? 0.15 : 0);
  const best = names
    .map((name) => ({ name, score: scoreOf(name) }))
    .sort((a, b) => a.score - b.score)
    .at(-1)?.name;
  if (!best) return undefined;
  const name = names.find((spelt) => nameKey(spelt) === nameKey(best)) ?? best;
  const plain = logic.has(nameKey(name)) ? '' : ', no logic there depends on it';
  const alike = likeness(name, adds) > 0 ? `, and its name is like ${adds[0]}` : '';
  return {
    name,
    why: `${name} is in ${widthOf(name)} of the ${files.length} files that list the fields of ${entity.join(', ')}${plain}${alike}.`,
  };
}

/** The names that a file enumerates, each with how surely it is an event or a value and not a field. */
function enumeratedIn(source: Source): [name: string, weight: number][] {
  const listed = listsIn(source).flatMap((place): [string, number][] => {
    const header = place.within.at(-1)?.header ?? '';
    const isRecord = /\b(struct|message|interface|func|function|def|fn|class)\b|\($|properties/.test(header);
    const weight = /enum/i.test(header) ? 1 : KIND_OF_LIST.test(header) && !isRecord ? 0.7 : 0;
    return weight ? membersOf(place).map((name) => [name, weight]) : [];
  });
  const tags = source.code.matchAll(
    /(?:\bcase |(?<!typeof [\w.]+ =?)== ?|=> |"const": |"enum": \[\s*)["']([A-Za-z][\w-]{2,80})["']/g,
  );
  const isOwnFile = /(^|\/)events?\/[^/]*$/.test(source.path);
  return [
    ...listed,
    ...Array.from(tags, ([, name = '']): [string, number] => [name, 0.7]),
    [stemOf(source.path), isOwnFile ? 1 : 0],
  ];
}

/** The sibling event or value whose name is nearest, and which the most files know. */
function pickSibling(files: Source[], entity: Entity, { adds }: Search): Picked | undefined {
  const [added = ''] = adds;
  const held = files.map(({ code }) => keysOf(code));
  const widthOf = (name: string) => held.filter((keys) => keys.has(nameKey(name))).length;
  const isSibling = (name: string) =>
    !isExact(entity.fit(name)) &&
    !nameKey(name).includes(nameKey(added)) &&
    !wordsOf(name).every(isStructural) &&
    !/unknown$|unspecified|^other$|invalid|error|v\d+$/i.test(name);
  const offered = files.flatMap(enumeratedIn).filter(([name, weight]) => weight > 0 && isSibling(name));
  const widest = Math.max(1, ...offered.map(([name]) => widthOf(name)));
  const ranked = offered.map(([name, weight]) => ({
    name,
    score:
      weight + 2 * likeness(name, adds) + (styleOf(name) === styleOf(added) ? 0.3 : 0) + (0.5 * widthOf(name)) / widest,
  }));
  const name = ranked.sort((a, b) => a.score - b.score).at(-1)?.name;
  if (!name) return undefined;
  return {
    name,
    why: `${name} is the nearest to ${added} among its siblings, and is in ${widthOf(name)} of the files that name ${entity.names.join(', ')}.`,
  };
}

/** An existing name for the new ones to follow, from the files that name the entity. */
export function pickPrecedent(files: Source[], entity: Entity, search: Search): Picked | undefined {
  if (!search.adds.length || search.unit === 'entity') return undefined;
  if (search.unit === 'field') return pickField(listsOf(files, entity), search);
  const code = files.filter(({ nature }) => nature === 'source');
  return pickSibling(code, entity, search);
}
