import { fileKey, type Role, type Search, type Site } from '../../contracts/site.js';
import { getStem, type Source, toFileRef } from '../syntax/sources.js';
import { splitWords } from '../syntax/spellings.js';
import { isGeneric, nameKey } from './entity.js';
import { describeHit, findOwner, markOther, type Owner, settleHit, type Types } from './facts.js';
import { countFields, type EntityFacts, hasMostFields, weigh } from './hints.js';
import { type Followed, findHits, type Hit, type HitContext, isPlaced, isSibling, type PlacedHit } from './hits.js';

export interface Scored extends Site {
  score?: number;
  owner?: Owner['is'];
}

const MOST_ALIASES = 8;

/** Learns from the entity's own places which fields it has, and which of the other types are something else. */
export function learnTypes(hits: PlacedHit[], { entity, unit }: HitContext, columns: string[]) {
  const types: Types = { entity, bound: new Set(), others: new Set() };
  const listOwn = () =>
    hits.filter(
      ({ place, source }) =>
        place.isParsed &&
        source.category !== 'test' &&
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
    const container = place.containers.find(({ names }) => !names.every(isGeneric));
    const name = container?.names[0];
    const isDeclared =
      place.isParsed &&
      container?.kind === 'type' &&
      (place.role === 'declares' || place.use === 'member') &&
      place.use !== 'text';
    if (!name || !isDeclared) continue;
    declared.set(name, source);
    // A type with the entity's words or most of its fields may be its producer, a view of it, or a part of it.
    const shared = countFields(hit, { fields: keys });
    const isAlike =
      hasMostFields(shared, { fields: keys }) || (shared > 2 && shared * 2 >= place.list.members().length);
    if (isAlike || origins.has(name) || container.names.some((each) => entity.fit(each).share > 0)) doubted.add(name);
  }
  // Until the entity's own declaration is found, any type may be it.
  for (const name of own.length || columns.length ? declared.keys() : [])
    if (!doubted.has(name)) markOther(types, name);
  return { types, origins, fields, keys: unit === 'entity' ? new Set<string>() : keys, declared, own };
}

/** The names that hits give to the value, or take it from. An event often drops the words that all events share. */
export function findAliases(
  hits: PlacedHit[],
  types: Types,
  known: EntityFacts,
  { unit, follow, adds }: Search,
): Followed[] {
  if (unit === 'event') {
    const words = splitWords(follow[0] ?? '');
    return words.length > 2 ? [{ name: words.slice(-2).join('_'), aliasOf: follow[0] }] : [];
  }
  const aliases = new Map<string, Followed>();
  for (const { place, source, followed } of unit === 'field' ? hits : []) {
    const name = place.otherName;
    if (!name || !/^\w+$/.test(name) || isGeneric(name) || place.use === 'prose' || source.category === 'test')
      continue;
    const isNear = place.isParsed
      ? findOwner(place, types).is === 'own'
      : weigh({ source, place }, known).rank !== 'elsewhere';
    const definedIn = place.isParsed
      ? undefined
      : [getStem(source.path).split('.')[0] ?? '', ...(place.containers.at(-1)?.names ?? [])];
    if (isNear) aliases.set(nameKey(name), { name, aliasOf: followed.aliasOf ?? followed.name, definedIn });
  }
  for (const name of [...follow, ...adds]) aliases.delete(nameKey(name));
  return [...aliases.values()].slice(0, MOST_ALIASES);
}

function judgeHit(hit: Hit, types: Types, known: EntityFacts, search: Search): Scored | undefined {
  const { source, line, text, followed, identifier } = hit;
  const site = { ...toFileRef(source), line, name: text };
  if (!isPlaced(hit)) {
    const reason = `${text} is only a part of ${source.text.slice(identifier.start, identifier.end).slice(0, 80)}.`;
    return followed.aliasOf ? undefined : { ...site, rank: 'elsewhere', basis: 'fact', reason };
  }
  const owner = findOwner(hit.place, types).is;
  if (hit.place.isValue && owner !== 'own') return undefined;
  const settlement = settleHit(hit, types, search);
  const asTest = (role: Role) => (source.category === 'test' && hit.place.use !== 'prose' ? 'tests' : role);
  if (settlement && followed.aliasOf) return undefined;
  const isKept = !['foreign', 'generated', 'released'].includes(source.category);
  if (settlement && (isKept || settlement.rank !== 'edit'))
    return { ...site, ...settlement, role: asTest(settlement.role), basis: 'fact', owner };
  const { score, rank, why } = weigh(hit, known);
  const definer = followed.definedIn?.find((name) => name && source.text.includes(name));
  if (followed.aliasOf && !definer && (followed.definedIn || (score < 2 && search.unit === 'field'))) return undefined;
  const role = asTest(hit.place.role);
  const doubt = why
    ? `: ${why}`
    : definer
      ? `: the file names ${definer}`
      : search.unit === 'field'
        ? `, and nothing shows whether it is that of ${search.entity.join(', ')}`
        : '';
  const reason = `${describeHit(hit, role)} here${doubt}.`;
  // An event's name of several words seldom means anything else.
  const isDistinctive = search.unit === 'event' && !followed.aliasOf && splitWords(text).length > 1 && isKept;
  const best = isDistinctive ? 'edit' : definer && rank === 'elsewhere' ? 'consider' : rank;
  // Tests and docs are to look at, but the value does not depend on them.
  const isSecondary = role === 'tests' || role === 'describes' || followed.aliasOf !== undefined;
  const ranked = {
    rank: isSecondary && best === 'edit' ? 'consider' : best,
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
export function listSites(
  hits: Hit[],
  reading: HitContext,
  types: Types,
  known: EntityFacts,
  search: Search,
): Scored[] {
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
