import type { Search } from '../../contracts/site.js';
import { lineAt } from '../syntax/scan.js';
import type { Source } from '../syntax/sources.js';
import { findName, type Occurrence, wordsOf } from '../syntax/spellings.js';
import { type Entity, nameKey } from './entity.js';
import { type Place, placeAt } from './places.js';
import { withoutProse } from './prose.js';

/** A name whose places are wanted: one that was asked for, or what that one is called at another stage. */
export interface Followed {
  name: string;
  alias?: {
    of: string;
    /** `before`: the value is read under this name. `after`: it is given this name. */
    side: 'before' | 'after';
    place: Place;
  };
}

/** A line that has a followed name. */
export interface Mention extends Occurrence {
  source: Source;
  line: number;
  followed: Followed;
  place: Place;
  /** It is part of a longer name that stands for something else, as `urls` is in `count_urls`. */
  lookalike: boolean;
}

/** Words that code puts around a field's name and still means the field. */
const AFFIXES = new Set(
  'get set has is with add clear mutable m k opt maybe col column field key attr prop param arg ptr str raw'.split(' '),
);

/** More lines of one file than this are data, and finding the place of each would take long. */
export const MENTIONS_A_FILE = 200;

export const identifierOf = ({ source, identifier }: Mention) => source.text.slice(identifier.start, identifier.end);

function isLookalike(
  text: string,
  { whole, identifier, start, end }: Occurrence,
  entity: Entity,
  unit: Search['unit'],
): boolean {
  if (whole) return false;
  // An event's name is built into those of its types and functions, but another version is another event.
  if (unit === 'event') return /^_?v\d/i.test(text.slice(end, identifier.end));
  const around = wordsOf(`${text.slice(identifier.start, start)} ${text.slice(end, identifier.end)}`);
  return !around.every((word) => AFFIXES.has(word) || entity.fit(word).share > 0);
}

/** One mention a line: the one that is most surely the name itself. */
export function mentionsIn(source: Source, names: Followed[], entity: Entity, unit: Search['unit']): Mention[] {
  const found = names.flatMap((followed) =>
    findName(source.text, followed.name).map((occurrence) => ({
      ...occurrence,
      followed,
      lookalike: isLookalike(source.text, occurrence, entity, unit),
    })),
  );
  const byLine = new Map<number, (typeof found)[number]>();
  for (const one of found.sort((a, b) => Number(a.lookalike) - Number(b.lookalike))) {
    const line = lineAt(source.scan, one.start);
    if (!byLine.has(line) && byLine.size < MENTIONS_A_FILE) byLine.set(line, one);
  }
  const plain = names.map(({ name }) => name);
  return [...byLine]
    .sort(([a], [b]) => a - b)
    .map(([line, one]) => ({ ...one, source, line, place: placeAt(source, one.start, plain) }));
}

const held = new WeakMap<Place, Set<string>>();

/** The keys of all identifiers in a place's code. */
export function keysIn(place: Place): Set<string> {
  const keys = held.get(place) ?? keysOf(withoutProse(place.source, place));
  held.set(place, keys);
  return keys;
}

export function keysOf(code: string): Set<string> {
  const identifiers = new Set([...(code.match(/\w+/g) ?? []), ...(code.match(/\b\w+(?:-\w+)+/g) ?? [])]);
  const accessed = [...identifiers].map((name) => name.replace(/^(?:get|set|with|Get|Set)(?:_|(?=[A-Z]))/, ''));
  return new Set([...identifiers, ...accessed].map(nameKey));
}
