import type { Search } from '../../contracts/site.js';
import { holds } from '../syntax/scan.js';
import { wordsOf } from '../syntax/spellings.js';
import { isStructural, nameKey } from './entity.js';
import type { Followed, Mention } from './mentions.js';
import { lineOf } from './places.js';
import { renamingIn } from './roles.js';

/** A field's name on the wire, where an annotation gives another than the code's. */
const WIRE_NAME = /\b(?:json|db|avro|parquet|bigquery|ch):"(\w+)|\b(?:json_name|alias|db_column)\s*=\s*["'](\w+)/;

const ALIASES = 8;

function sidesOf({ source, place, line, start }: Mention): [string | undefined, string | undefined] {
  const item = place.select?.items.find((candidate) => holds(candidate, start));
  if (item) return [item.output, item.column ?? soleColumnOf(source.scan.masked.slice(item.start, item.end))];
  const text = lineOf(source, line);
  const wire = WIRE_NAME.exec(text);
  if (wire) return [wire[1] ?? wire[2], source.text.slice(start).match(/^\w+/)?.[0]];
  return renamingIn(text) ?? [undefined, undefined];
}

/** The column inside calls that take no other, such as `coalesce(sum(minutes), 0) as total`. */
function soleColumnOf(item: string): string | undefined {
  const [, expression = ''] = /^([\s\S]*)\bas\s+\w+\s*$/i.exec(item.slice(0, 400)) ?? [];
  const columns = new Set(expression.match(/\b[A-Za-z]\w*\b(?![.(])/g));
  return columns.size === 1 ? [...columns][0] : undefined;
}

/** The other name that a line gives to a followed one, or takes it from. */
function aliasAt(mention: Mention): Followed | undefined {
  const [target, origin] = sidesOf(mention);
  if (!target || !origin || nameKey(target) === nameKey(origin)) return undefined;
  const { followed, place } = mention;
  const of = followed.alias?.of ?? followed.name;
  const key = nameKey(followed.name);
  // An alias is followed only further away from the name that was asked for.
  if (nameKey(origin) === key && followed.alias?.side !== 'before')
    return { name: target, alias: { of, side: 'after', place } };
  if (nameKey(target) === key && followed.alias?.side !== 'after')
    return { name: origin, alias: { of, side: 'before', place } };
  return undefined;
}

/** Code often drops the words that all events share, as `order_placed` for `EVENT_ORDER_PLACED`. */
function shortFormAt({ followed: { name, alias }, place }: Mention, [added = '']: string[]): Followed | undefined {
  const words = wordsOf(name);
  const differsAt = words.findIndex((word, index) => word !== wordsOf(added)[index] && !isStructural(word));
  const short = words.slice(Math.max(0, Math.min(differsAt, words.length - 2)));
  const isTelling = !alias && short.length > 1 && short.length < words.length;
  return isTelling ? { name: short.join('_'), alias: { of: name, side: 'after', place } } : undefined;
}

/** The names, not followed yet, that the mentions give to what is followed. */
export function aliasesAt(mentions: Mention[], followed: Followed[], { unit, adds, follow }: Search): Followed[] {
  const found = new Map<string, Followed>();
  const taken = [...followed.map(({ name }) => name), ...adds].map(nameKey);
  for (const mention of mentions) {
    const alias = unit === 'field' ? aliasAt(mention) : unit === 'event' ? shortFormAt(mention, adds) : undefined;
    if (alias && !taken.includes(nameKey(alias.name)) && !found.has(nameKey(alias.name)))
      found.set(nameKey(alias.name), alias);
  }
  return [...found.values()].slice(0, Math.max(0, ALIASES + follow.length - followed.length));
}
