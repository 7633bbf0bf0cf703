import type { Search } from '../../contracts/site.js';
import { findName, wordsOf } from '../syntax/spellings.js';
import { nameKey } from './entity.js';
import { identifierOf, keysIn, keysOf, type Mention } from './mentions.js';
import type { Place } from './places.js';
import { hasColumn } from './route.js';
import { receiverAt } from './ties.js';

/** A select has what it lists, not what its joins and filters use. */
function keysHeld(place: Place): Set<string> {
  const { select, source } = place;
  return select ? keysOf(select.items.map(({ start, end }) => source.code.slice(start, end)).join(' ')) : keysIn(place);
}

/** Those of the new names that a place has. A model that gives a column has it in all its selects. */
export function presentIn(place: Place, adds: string[]): string[] {
  return adds.filter((name) => keysHeld(place).has(nameKey(name)) || (place.model && hasColumn(place.model, name)));
}

/** The forms that a new name would take at a mention: in the same longer identifier, or shortened as its alias is. */
function formsOf(name: string, mention: Mention): string[] {
  const forms = [identifierOf(mention).replace(mention.text, () => name)];
  const [own, original] = [mention.followed.name, mention.followed.alias?.of ?? mention.followed.name].map(nameKey);
  if (own && original && own !== original) {
    if (own.includes(original)) forms.push(own.replace(original, nameKey(name)));
    if (original.endsWith(own)) forms.push(nameKey(name).replace(original.slice(0, -own.length), ''));
  }
  return forms.map(nameKey);
}

/** The code has the name only as a field of something that it does not fill, such as its input. */
function isOnlyRead(name: string, { source, place, identifier }: Mention): boolean {
  const isAssigned = /^\W{0,2}\s*=[^=]/.test(source.code.slice(identifier.end, identifier.end + 40));
  const filled = receiverAt(source.text, identifier.start);
  if (place.model || !isAssigned || !filled) return false;
  const code = source.code.slice(place.start, place.end);
  const receivers = findName(code, name).map((found) => receiverAt(code, found.identifier.start));
  return receivers.length > 0 && receivers.every((receiver) => receiver && receiver !== filled);
}

export function presentAt(mention: Mention, { adds, unit }: Search): string[] {
  const { place, source } = mention;
  if (unit === 'field' || unit === 'value') {
    const plain = presentIn(place, adds);
    const has = (name: string) =>
      plain.includes(name) || formsOf(name, mention).some((form) => keysHeld(place).has(form));
    return adds.filter((name) => has(name) && !isOnlyRead(name, mention));
  }
  // An event's declarations and functions stand beside the precedent's, not inside them.
  const isInside = place.within.some(({ header }) => findName(header, mention.followed.name).length > 0);
  const code = isInside || place.model ? source.code : source.code.slice(place.start, place.end);
  return adds.filter((name) => findName(code, shortened(name, mention)).length > 0);
}

/** Without the leading words that the precedent lacks here too, as long as what is left tells the two apart. */
function shortened(name: string, { followed }: Mention): string {
  const short = wordsOf(name)
    .slice(-Math.max(2, wordsOf(followed.name).length))
    .join('_');
  return findName(followed.name, short).length ? name : short;
}
