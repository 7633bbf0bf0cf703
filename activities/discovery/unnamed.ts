import type { Role, Site } from '../../contracts/site.js';
import { columnsOf, finalSelect } from '../syntax/models.js';
import { holds, lineAt, openerAt, type Scan } from '../syntax/scan.js';
import { refOf } from '../syntax/sources.js';
import { nameKey } from './entity.js';
import type { Mention } from './mentions.js';
import { membersOf, placeAt } from './places.js';
import { presentIn } from './present.js';
import { type RouteNode, selectsNaming } from './route.js';

/** A place that an edit at a mention puts out of step, though it never names the precedent. */
interface Knock {
  offset: number;
  rank: Site['rank'];
  reason: string;
}

const ORDINALS = /\bgroup\s+by\s+\d+(?:\s*,\s*\d+)*|\bgroup_by\(\s*(?:n\s*=\s*)?\d+/i;
const PLACEHOLDERS = /\bvalues\s*\((?:\s*(?:\?\d*|%s|\$\d+)\s*,)+\s*(?:\?\d*|%s|\$\d+)\s*\)/gi;
const COUNTING = /count|len\b|length|size|num|columns|fields|width/i;
const SHORTEST_LIST = 4;

function inSelect({ place: { select, model }, source, start, text }: Mention): Knock[] {
  const position = select?.items.findIndex((item) => holds(item, start)) ?? -1;
  if (!select || !model || position < 0) return [];
  const knocks: Knock[] = [];
  const listEnd = select.clauses[0]?.end ?? select.end;
  const tail = source.code
    .slice(listEnd, select.end)
    .replace(/\(\s*select\b[\s\S]*\)/i, (inner) => ' '.repeat(inner.length));
  const ordinals = ORDINALS.exec(tail);
  if (ordinals && position < Math.max(...(ordinals[0].match(/\d+/g) ?? []).map(Number))) {
    knocks.push({
      offset: listEnd + ordinals.index,
      rank: 'edit',
      reason: `This GROUP BY counts the columns of a select that has ${text}.`,
    });
  }
  const naming = selectsNaming(model, [text]);
  for (const branch of model.selects.filter((other) => other.union === select.union && other !== select)) {
    if (naming.includes(branch) || branch.items.some(({ star }) => star)) continue;
    knocks.push({
      offset: branch.start,
      rank: 'edit',
      reason: `This UNION branch must keep in step, by position, with the one that has ${text}.`,
    });
  }
  return knocks;
}

function placeholders({ place, source, text }: Mention): Knock[] {
  return Array.from(source.code.slice(place.start, place.end).matchAll(PLACEHOLDERS), ({ index }) => ({
    offset: place.start + index,
    rank: 'edit',
    reason: `These placeholders go by position with a list that has ${text}.`,
  }));
}

/** How many items the brackets at an offset hold. */
function lengthOf({ masked, partner }: Scan, opener: number): number {
  const closer = partner.get(opener) ?? opener;
  let commas = 0;
  for (let at = opener + 1; at < closer; at++) {
    if ('([{'.includes(masked.charAt(at))) at = partner.get(at) ?? at;
    else if (masked[at] === ',') commas++;
  }
  return masked
    .slice(opener + 1, closer)
    .trimEnd()
    .endsWith(',')
    ? commas
    : commas + 1;
}

function parallelLists({ source, start, text, place }: Mention): Knock[] {
  const { scan } = source;
  const opener = place.model ? undefined : openerAt(scan, start);
  const length = opener === undefined ? 0 : lengthOf(scan, opener);
  if (opener === undefined || length < SHORTEST_LIST) return [];
  const isPositional = (at: number) => !/[:=]/.test(scan.masked.slice(at, scan.partner.get(at)));
  const twins = [...scan.partner].filter(
    ([at, closer]) =>
      at < closer &&
      at !== opener &&
      lengthOf(scan, at) === length &&
      isPositional(at) &&
      !source.text.slice(at, closer).includes(text),
  );
  const reason = `This list is as long as the one that has ${text}, and may go with it by position.`;
  return isPositional(opener) ? twins.map(([offset]) => ({ offset, rank: 'consider', reason })) : [];
}

function counts({ source, place, text }: Mention): Knock[] {
  const total = membersOf(place).length;
  if (total < 3) return [];
  const reason = `This may be the number of fields in a list that has ${text}.`;
  return [...source.scan.masked.matchAll(new RegExp(`(?<![\\w.])${total}(?![\\w.])`, 'g'))]
    .filter(
      ({ index }) =>
        !holds(place, index) &&
        COUNTING.test(
          source.code
            .slice(Math.max(0, index - 60), index)
            .split('\n')
            .at(-1) ?? '',
        ),
    )
    .map(({ index }) => ({ offset: index, rank: 'consider', reason }));
}

/** The sites that go with a mention by position or by number. */
export function sitesInStepWith(mention: Mention, role: Role, adds: string[]): Site[] {
  const { source, place } = mention;
  return [inSelect, placeholders, parallelLists, counts]
    .flatMap((find) => find(mention))
    .map(({ offset, rank, reason }) => ({
      ...refOf(source),
      line: lineAt(source.scan, offset),
      rank,
      reason,
      role: role === 'tests' ? role : 'carries',
      present: presentIn(place, adds),
    }));
}

/** A model on the route that lists its columns, and not the precedent among them. One that selects `*` needs nothing. */
export function sitesOfSilentHop(hop: RouteNode, names: string[], adds: string[]): Site[] {
  if (hop.distance < 0 || hop.past) return [];
  return hop.models.flatMap((model) => {
    const select = finalSelect(model);
    const { source } = model;
    const isSilent = !selectsNaming(model, names).length && !columnsOf(model).open;
    if (!select || !isSilent || source.nature !== 'source') return [];
    const reads = hop.via && nameKey(hop.via) !== nameKey(hop.name) ? `reads ${hop.via} and ` : '';
    return {
      ...refOf(source),
      line: lineAt(source.scan, select.start),
      rank: 'consider',
      reason: `${hop.name} ${reads}lists its columns, without ${names[0]}.`,
      role: 'carries',
      present: presentIn(placeAt(source, select.start, []), adds),
    };
  });
}
