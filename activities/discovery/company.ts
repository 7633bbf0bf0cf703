import { bestFit, byFit, type Entity, nameKey } from './entity.js';
import { keysIn } from './mentions.js';
import { namingOf } from './naming.js';
import { membersOf, type Place } from './places.js';

/** How far a place lists the entity's fields. `same`: all of them and little else. */
export interface Company {
  level: 'same' | 'close' | 'some' | 'none';
  shared: number;
}

const LEVELS: Company['level'][] = ['same', 'close', 'some', 'none'];
const HOMES = 20;

export const isClose = ({ level }: Company) => level === 'same' || level === 'close';

/** The lists of fields that are named best for the entity. Other places are compared with these. */
export function homesAmong(places: Place[], entity: Entity): Place[] {
  const lists = places.filter((place) => namingOf(place, entity).share > 0 && membersOf(place).length > 1);
  const declared = lists.filter(({ source }) => ['source', 'migration'].includes(source.nature));
  const candidates = declared.some((place) => namingOf(place, entity).share === 1) ? declared : lists;
  const best = bestFit(candidates.map((place) => namingOf(place, entity)));
  return candidates.filter((place) => byFit(namingOf(place, entity), best) === 0).slice(0, HOMES);
}

/** Every place is compared with every home, so the keys of each are made once. */
const memberKeys = new WeakMap<Place, string[]>();

function memberKeysOf(place: Place): string[] {
  const keys = memberKeys.get(place) ?? membersOf(place).map(nameKey);
  memberKeys.set(place, keys);
  return keys;
}

function companyWith(place: Place, home: Place): Company {
  const fields = new Set(memberKeysOf(home));
  const own = memberKeysOf(place);
  const named = keysIn(place);
  const shared = [...fields].filter((field) => named.has(field)).length;
  const purity = own.filter((member) => fields.has(member)).length / (own.length || 1);
  const coverage = shared / fields.size;
  if (shared >= 3 && coverage >= 0.9 && purity >= 0.85) return { level: 'same', shared };
  if ((shared >= 4 && coverage >= 0.7) || (shared >= 5 && purity >= 0.75)) return { level: 'close', shared };
  const isSome = shared >= Math.min(3, fields.size) && (purity >= 0.4 || coverage >= 0.6);
  return { level: isSome ? 'some' : 'none', shared };
}

const known = new WeakMap<Place, Company>();

/** A field is known by the company that it keeps: the same name among other fields is another entity's. */
export function companyOf(place: Place, homes: Place[]): Company {
  const byLevel = (a: Company, b: Company) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level) || b.shared - a.shared;
  const company = known.get(place) ?? homes.map((home) => companyWith(place, home)).sort(byLevel)[0];
  if (company) known.set(place, company);
  return company ?? { level: 'none', shared: 0 };
}
