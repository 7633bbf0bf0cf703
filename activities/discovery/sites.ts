import { fileKey, type Role, type Search, type Site } from '../../contracts/site.js';
import { refOf, type Source, stemOf } from '../syntax/sources.js';
import { wordsOf } from '../syntax/spellings.js';
import { isGeneric, nameKey } from './entity.js';
import { describeHit, findOwner, markOther, type Owner, settleHit, type Types } from './facts.js';
import { countFields, isMostOf, type Known, weigh } from './hints.js';
import { type Followed, findHits, type Hit, isPlaced, isSibling, type PlacedHit, type Reading } from './hits.js';

export interface Scored extends Site {
  score?: number;
  owner?: Owner['is'];
}

const MOST_ALIASES = 8;

/** Learns from the entity's own places which fields it has, and which of the other types are something else. */
export function learnTypes(hits: PlacedHit[], { entity, unit }: Reading, columns: string[]) {
  const types: Types = { entity, bound: new Set(), others: new Set() };
  const listOwn = () =>
    hits.filter(
      ({ place, source }) =>
        place.isParsed &&
        source.nature !== 'test' &&
        !['prose', 'text'].includes(place.use) &&
        findOwner(place, types).is === 'own',
    );
  const origins = new Set<string>();
  for (const { place } of listOwn()) {
    for (const type of [place.origin, place.receiver?.type]) {
      if (type) (entity.fit(type).share === 1 ? types.bound : origins).add(type);
    }
  }
  const own = listOwn();
  const lists = new Map(
    own
      .filter(({ place }) => place.use !== 'logic')
      .map(({ source, place }) => [`${fileKey(source)}:${place.list.start}`, place.list]),
  );
  const fields = [...new Set([...columns, ...[...lists.values()].flatMap((list) => list.members())])];
  const keys = new Set(fields.map(nameKey));
  for (const { followed } of hits) keys.delete(nameKey(followed.name));

  const doubted = new Set<string>();
  const declared = new Map<string, Source>();
  for (const hit of hits) {
    const { place, source } = hit;
    const holder = place.holders.find(({ names }) => !names.every(isGeneric));
    const name = holder?.names[0];
    const isDeclared =
      place.isParsed &&
      holder?.kind === 'type' &&
      (place.role === 'declares' || place.use === 'member') &&
      place.use !== 'text';
    if (!name || !isDeclared) continue;
    declared.set(name, source);
    // A type with the entity's words or most of its fields may be its producer, a view of it, or a part of it.
    const shared = countFields(hit, { fields: keys });
    const isAlike = isMostOf(shared, { fields: keys }) || (shared > 2 && shared * 2 >= place.list.members().length);
    if (isAlike || origins.has(name) || holder.names.some((each) => entity.fit(each).share > 0)) doubted.add(name);
  }
  // Until the entity's own declaration is found, any type may be it.
  for (const name of own.length || columns.length ? declared.keys() : [])
    if (!doubted.has(name)) markOther(types, name);
  return { types, origins, fields, keys: unit === 'entity' ? new Set<string>() : keys, declared, own };
}

/** The names that hits give to the value, or take it from. An event often drops the words that all events share. */
export function findAliases(hits: PlacedHit[], types: Types, known: Known, { unit, follow, adds }: Search): Followed[] {
  if (unit === 'event') {
    const words = wordsOf(follow[0] ?? '');
    return words.length > 2 ? [{ name: words.slice(-2).join('_'), aliasOf: follow[0] }] : [];
  }
  const aliases = new Map<string, Followed>();
  for (const { place, source, followed } of unit === 'field' ? hits : []) {
    const name = place.otherName;
    if (!name || !/^\w+$/.test(name) || isGeneric(name) || place.use === 'prose' || source.nature === 'test') continue;
    const isNear = place.isParsed
      ? findOwner(place, types).is === 'own'
      : weigh({ source, place }, known).rank !== 'elsewhere';
    const givers = place.isParsed
      ? undefined
      : [stemOf(source.path).split('.')[0] ?? '', ...(place.holders.at(-1)?.names ?? [])];
    if (isNear) aliases.set(nameKey(name), { name, aliasOf: followed.aliasOf ?? followed.name, givers });
  }
  for (const name of [...follow, ...adds]) aliases.delete(nameKey(name));
  return [...aliases.values()].slice(0, MOST_ALIASES);
}

function judgeHit(hit: Hit, types: Types, known: Known, search: Search): Scored | undefined {
  const { source, line, text, followed, identifier } = hit;
  const site = { ...refOf(source), line, name: text };
  if (!isPlaced(hit)) {
    const reason = `${text} is only a part of ${source.text.slice(identifier.start, identifier.end).slice(0, 80)}.`;
    return followed.aliasOf ? undefined : { ...site, rank: 'elsewhere', basis: 'fact', reason };
  }
  const owner = findOwner(hit.place, types).is;
  if (hit.place.isValue && owner !== 'own') return undefined;
  const ruling = settleHit(hit, types, search);
  const asTest = (role: Role) => (source.nature === 'test' && hit.place.use !== 'prose' ? 'tests' : role);
  if (ruling && followed.aliasOf) return undefined;
  const isKept = !['foreign', 'generated', 'released'].includes(source.nature);
  if (ruling && (isKept || ruling.rank !== 'edit'))
    return { ...site, ...ruling, role: asTest(ruling.role), basis: 'fact', owner };
  const { score, rank, why } = weigh(hit, known);
  const giver = followed.givers?.find((name) => name && source.text.includes(name));
  if (followed.aliasOf && !giver && (followed.givers || (score < 2 && search.unit === 'field'))) return undefined;
  const role = asTest(hit.place.role);
  const doubt = why
    ? `: ${why}`
    : giver
      ? `: the file names ${giver}`
      : search.unit === 'field'
        ? `, and nothing shows whether it is that of ${search.entity.join(', ')}`
        : '';
  const reason = `${describeHit(hit, role)} here${doubt}.`;
  // An event's name of several words seldom means anything else.
  const isTelling = search.unit === 'event' && !followed.aliasOf && wordsOf(text).length > 1 && isKept;
  const best = isTelling ? 'edit' : giver && rank === 'elsewhere' ? 'consider' : rank;
  // Tests and docs are to look at, but the value does not depend on them.
  const isAside = role === 'tests' || role === 'describes' || followed.aliasOf !== undefined;
  const ranked = {
    rank: isAside && best === 'edit' ? 'consider' : best,
    score: followed.aliasOf ? score / 2 : score,
  } as const;
  return { ...site, ...ranked, basis: 'hint', role, reason, owner };
}

/** Which of a line's hits speaks for it: the entity's own, then another type's, then one that is anybody's. */
function measureUrgency({ rank, basis, score = 0, role, owner }: Scored): number {
  if (basis === 'hint') return (owner === 'own' ? 200 : 10) + score;
  if (rank === 'edit') return 300 + Number(role === 'reads');
  return rank === 'consider' ? 1 : owner === 'other' ? 100 : 0;
}

/** The sites of one file, one a line, each with the new names that stand beside it already. */
export function listSites(hits: Hit[], reading: Reading, types: Types, known: Known, search: Search): Scored[] {
  const [{ source } = { source: undefined }] = hits;
  if (!source) return [];
  const added = search.adds.map((name) => ({ name, hits: findHits(source, { name }, reading).filter(isPlaced) }));
  const byLine = new Map<number, Scored>();
  for (const hit of hits) {
    const site = judgeHit(hit, types, known, search);
    const other = byLine.get(hit.line);
    if (!site || (other && measureUrgency(other) >= measureUrgency(site))) continue;
    const present = added.filter((each) => isPlaced(hit) && each.hits.some((one) => isSibling(hit, one, search.unit)));
    byLine.set(hit.line, { ...site, present: present.map(({ name }) => name) });
  }
  return [...byLine.values()];
}
