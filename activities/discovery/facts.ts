import type { Role, Search, Site } from '../../contracts/site.js';
import { splitWords } from '../syntax/spellings.js';
import { type Entity, isGeneric, nameKey } from './entity.js';
import type { PlacedHit } from './hits.js';
import type { Container, Place } from './place.js';

/** What the parsers have shown of the types that have the followed name. */
export interface Types {
  entity: Entity;
  /** Types with a longer name that the entity's own code fills or reads, as `EthBlock` in `block = EthBlock()`. */
  bound: Set<string>;
  /** The keys of the declared types that are something else. */
  others: Set<string>;
}

/** Whose a place is. With no `label`, nothing around it has a name that tells. */
export interface Owner {
  is: 'own' | 'other' | 'unknown';
  label?: string;
}

export type Settlement = Pick<Site, 'rank' | 'reason'> & { role: Role };

const toTypeKey = (name: string) => nameKey(name).replace(/s$/, '');

export const markOther = ({ others }: Types, name: string) => others.add(toTypeKey(name));

function judgeContainer({ kind, names, types }: Container, known: Types): Owner {
  const { entity, bound, others } = known;
  const isOwn = (name: string) =>
    bound.has(name) || (kind === 'type' || types.includes(name) ? entity.isType(name) : entity.isNamed(name));
  const other = names.find((name) => others.has(toTypeKey(name)));
  const own = names.find(isOwn);
  // `order = Invoice(…)` is an invoice.
  if (own && !(other && types.includes(other))) return { is: 'own', label: own };
  if (other) return { is: 'other', label: other };
  return { is: 'unknown', label: names.find((name) => !isGeneric(name)) };
}

/** The innermost container whose name tells anything decides, so a record nested in the entity's is not the entity. */
function findContainer({ containers }: Place, known: Types): Owner {
  for (const container of containers) {
    const owner = judgeContainer(container, known);
    if (owner.label) return owner;
  }
  return { is: 'unknown' };
}

/** Whose field a place names: that of what it is a member of, if that shows, or else its container's. */
export function findOwner(place: Place, known: Types): Owner {
  const { name, type } = place.receiver ?? {};
  const types = type ? [type] : [];
  const byReceiver = name ? judgeContainer({ kind: 'value', names: [name, ...types], types }, known) : undefined;
  if (byReceiver?.label && (byReceiver.is !== 'unknown' || place.use !== 'read')) return byReceiver;
  const container = findContainer(place, known);
  // The entity's function may read anything. Only what it writes or lists is the entity's.
  return container.is === 'own' && place.use === 'read' && byReceiver?.label ? byReceiver : container;
}

const DOES: Record<Role, string> = {
  declares: 'is declared',
  fills: 'is given its value',
  carries: 'is passed on',
  reads: 'is read',
  describes: 'is described',
  tests: 'is tested',
};

export const describeHit = ({ text, followed: { aliasOf } }: PlacedHit, role: Role) =>
  `${aliasOf ? `${aliasOf}, as ${text},` : text} ${DOES[role]}`;

function settleField(hit: PlacedHit, known: Types, { adds }: Search): Settlement | undefined {
  const { place, text } = hit;
  const rule = (rank: Site['rank'], role: Role, why: string) => ({
    rank,
    role,
    reason: `${describeHit(hit, role)} ${why}.`,
  });
  if (place.use === 'logic' && adds.length)
    return { rank: 'consider', role: 'reads', reason: `${text} is only used in a condition, a key or a check here.` };
  if (place.use === 'text') return undefined;
  const owner = findOwner(place, known);
  if (owner.is === 'other') return rule('elsewhere', place.role, `in ${owner.label}, which is another type`);
  if (owner.is === 'unknown') return undefined;
  if (place.use !== 'read') return rule('edit', place.role, `in ${owner.label}`);
  const container = findContainer(place, known);
  const staysOwn = (container.is === 'own' || !container.label) && !place.otherName;
  if (staysOwn) return rule('edit', place.role, `in ${container.label ?? owner.label}`);
  // Whether something else wants the new field too is for someone to judge.
  return adds.length ? undefined : rule('edit', 'reads', `from ${owner.label}`);
}

/** An event or a value is itself wherever its own type or list has it. A name of several words means one event throughout. */
function settleMember(hit: PlacedHit, known: Types, { unit, adds }: Search): Settlement | undefined {
  const { place, whole, followed } = hit;
  const owner = findOwner(place, known);
  const rule = (rank: Site['rank'], why: string) => ({
    rank,
    role: place.role,
    reason: `${describeHit(hit, place.role)} ${why}.`,
  });
  const isDistinctive = unit === 'event' && splitWords(followed.name).length > 1;
  if (owner.is === 'other' && !isDistinctive) return rule('elsewhere', `in ${owner.label}, which is another type`);
  if (!whole || place.use === 'text') return undefined;
  if (isDistinctive && !adds.length) return rule('edit', 'here');
  const isListed = place.use === 'member' || place.use === 'target' || place.receiver !== undefined;
  if (owner.is === 'own' && isListed) return rule('edit', `in ${owner.label}`);
  return isDistinctive && place.use === 'member' && place.containers[0]?.kind === 'type'
    ? rule('edit', `in ${place.containers[0].names[0]}`)
    : undefined;
}

/** What a parser shows that a hit needs. Nothing, where only hints are left. */
export function settleHit(hit: PlacedHit, known: Types, search: Search): Settlement | undefined {
  const { place, followed, text } = hit;
  if (place.use === 'prose') return { rank: 'consider', role: 'describes', reason: `${text} is only mentioned here.` };
  if (search.unit === 'entity') return settleTable(hit, search);
  if (!place.isParsed) return undefined;
  const settlement = search.unit === 'field' ? settleField(hit, known, search) : settleMember(hit, known, search);
  // An alias may be a namesake, and the draft could not tell what to call the new field there.
  return followed.aliasOf && settlement?.rank === 'edit' ? undefined : settlement;
}

/** What the words before a table's or a topic's name say is done with it. The first row that matches wins. */
const VERBS: [Role, RegExp][] = [
  ['fills', /\b(into|update|overwrite(\s+table)?|delete\s+from|truncate(\s+table)?)\s+\S*$/i],
  ['declares', /\b(table|view|stream|exists|class|struct|message|interface|record)\s+\S*$/i],
  ['reads', /\b(from|join)\s+\S*$|\b(ref|source)\s*\([^)]*$/i],
];

function readTableRole({ source, start }: PlacedHit): Role | undefined {
  const before = source.text.slice(Math.max(0, start - 160), start);
  return VERBS.find(([, verb]) => verb.test(before))?.[0];
}

function settleTable(hit: PlacedHit, { reach }: Search): Settlement | undefined {
  const isEntry = hit.place.isParsed && hit.place.role === 'describes';
  const role = isEntry ? 'describes' : readTableRole(hit);
  if (!role) return undefined;
  const rank = reach === 'readers' && role !== 'reads' ? 'consider' : 'edit';
  return { rank, role, reason: `${describeHit(hit, role)} here.` };
}
