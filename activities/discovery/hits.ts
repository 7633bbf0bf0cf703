import type { Search } from '../../contracts/site.js';
import { findEmbeddedSql } from '../syntax/embedded-sql.js';
import type { Source } from '../syntax/sources.js';
import { findName, type Occurrence, splitWords } from '../syntax/spellings.js';
import { type Entity, nameKey } from './entity.js';
import type { Place } from './place.js';
import { readPlace } from './places.js';

/** A name whose places are wanted: one that was asked for, or another that its value has somewhere. */
export interface Followed {
  name: string;
  aliasOf?: string;
  /** An alias counts only in a file that has one of these: the names of what gave it. */
  definedIn?: string[];
}

export interface Hit extends Occurrence {
  source: Source;
  line: number;
  followed: Followed;
  /** Absent where it is part of a longer name for something else, as `urls` is in `count_urls`. */
  place?: Place;
}

export type PlacedHit = Hit & { place: Place };

export interface HitContext {
  entity: Entity;
  unit: Search['unit'];
  /** The flow answers for the SQL in strings and cells. */
  skipsSql?: boolean;
}

/** Words that code puts around a field's name and still means the field. */
const AFFIXES = new Set(
  'get set has with clear mutable m k opt maybe col column field key attr prop param arg ptr str raw'.split(' '),
);

export const HITS_A_FILE = 1000;

function isSameThing(
  text: string,
  { whole, identifier, start, end }: Occurrence,
  { entity, unit }: HitContext,
): boolean {
  if (whole || unit === 'entity') return whole;
  // An event's name is built into those of its types and functions, but another version is another event.
  if (unit === 'event') return !/^_?v\d/i.test(text.slice(end, identifier.end));
  const before = splitWords(text.slice(identifier.start, start));
  const after = splitWords(text.slice(end, identifier.end));
  return (
    before.every((word) => AFFIXES.has(word) || entity.fit(word).share > 0) && after.every((word) => AFFIXES.has(word))
  );
}

/** The occurrences of a name in a file, in order, with what the syntax shows of each. */
export function findHits(source: Source, followed: Followed, reading: HitContext, most = HITS_A_FILE): Hit[] {
  const { path, text } = source;
  const all = findName(text, followed.name);
  const sql =
    reading.skipsSql && all.length
      ? findEmbeddedSql(path, text).flatMap(({ pieces }) => pieces.filter(({ verbatim }) => verbatim))
      : [];
  const isSelf = (name: string) =>
    nameKey(name) === nameKey(followed.name) ||
    findName(name, followed.name).some((found) => !name.includes(' ') && isSameThing(name, found, reading));
  let [line, next] = [1, text.indexOf('\n')];
  const hits: Hit[] = [];
  let placed = 0;
  for (const found of all) {
    for (; next >= 0 && next < found.start; next = text.indexOf('\n', next + 1)) line++;
    const isSame = isSameThing(text, found, reading);
    if (placed === most) break;
    if ((!isSame && hits.length) || sql.some(({ start, end }) => start <= found.start && found.start < end)) continue;
    placed += Number(isSame);
    hits.push({
      ...found,
      source,
      line,
      followed,
      place: isSame ? readPlace(source, found.identifier, isSelf) : undefined,
    });
  }
  return hits;
}

export const isPlaced = (hit: Hit): hit is PlacedHit => hit.place !== undefined;

const readAffixes = ({ source: { text }, identifier, start, end }: Hit) =>
  `${text.slice(identifier.start, start)} ${text.slice(end, identifier.end)}`;

/** Whether a hit on a new name stands where one on the precedent does: in the same list, and on the same object. */
export function isSibling(hit: PlacedHit, added: PlacedHit, unit: Search['unit']): boolean {
  const { place } = hit;
  if (added.place.use === 'prose' || added.place.use === 'logic')
    return added.place.use === place.use && unit !== 'field';
  // An event's own types and functions stand beside the precedent's, not inside them.
  if (unit !== 'field' && unit !== 'value') return added.whole || readAffixes(added) === readAffixes(hit);
  const isOnSame =
    place.receiver?.name === added.place.receiver?.name || nameKey(place.otherName ?? '') === nameKey(added.text);
  return (
    added.place.list.start === place.list.start && isOnSame && (added.place.use === 'text') === (place.use === 'text')
  );
}
