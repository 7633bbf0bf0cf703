/** What may touch a column and lies on no edge that the flow could follow. `names` are the column's, in lower case. */
import { fileKey, type Site } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Relation } from '../flow/graph/nodes.js';
import { UNKNOWN_VALUE } from '../flow/source/pieces.js';
import { makeSite } from './sites.js';

const READS_UNKNOWN = new RegExp(`\\b(from|join)\\s+(\\S*\\.)?["\`]?${UNKNOWN_VALUE}_*["\`]?(?![\\w.])`, 'i');
const MOST_NAMED = 12;

const hasAny = (text: string, names: string[]) =>
  text
    .toLowerCase()
    .split(/\W+/)
    .some((word) => names.includes(word));

/** Files of which a part could not be read, and queries whose table only a run can name. */
export function listUnread(
  flow: Flow,
  { relations, follow }: { relations: { name: string }[]; follow: string[] },
  names: string[],
): Site[] {
  const tables = relations.map(({ name }) => name.toLowerCase().split('.').at(-1) ?? '');
  const partly = flow.unknowns
    .filter(
      ({ place }) =>
        flow.settled.has(fileKey(place)) && [names, tables].every((words) => hasAny(flow.readText(place), words)),
    )
    .map(({ place, cause }) =>
      makeSite(flow, place, {
        rank: 'consider',
        unread: true,
        reason: `This file names ${follow[0]}, and the flow cannot read a part of it: ${cause}.`,
      }),
    );
  const blind = flow.relations
    .flatMap(({ definitions }) => definitions)
    .filter(
      ({ query }) =>
        !query?.compiled &&
        query?.variants.some(
          ({ text }) => text.includes(UNKNOWN_VALUE) && READS_UNKNOWN.test(text) && hasAny(text, names),
        ),
    )
    .map(({ name, place }) =>
      makeSite(flow, place, {
        rank: 'consider',
        basis: 'hint',
        name: follow[0],
        reason: `${name} names ${follow[0]}, and reads a table that only a run can name.`,
      }),
    );
  return [...partly, ...blind];
}

/** Where the flow loses a route, it may go on: in those relations' other files, and in all that is made from them. */
export function listBeyondSight(flow: Flow, lost: Relation[], like: string): Site[] {
  // A table's first load may stand in a file of its own, which gives no schema.
  const getName = ({ name }: Relation) => name.toLowerCase().split('.').at(-1);
  const names = new Set(lost.map(getName));
  const reached = new Set([...lost, ...(lost.length ? flow.relations.filter((each) => names.has(getName(each))) : [])]);
  for (const relation of reached) for (const reader of flow.findReaders(relation)) reached.add(reader);
  return [...reached].flatMap((relation) => {
    const reason = `${relation.name} has ${like} here, and lies beyond a query that the flow cannot see into.`;
    const site = { rank: 'consider', basis: 'hint', name: like, reason } as const;
    const listed = relation.lists.flatMap(({ columns, role, isHistory }) =>
      columns
        .filter(({ name }) => name.toLowerCase() === like.toLowerCase())
        .map(({ place }) =>
          makeSite(flow, place, { ...site, role: role === 'logic' ? 'reads' : role, newFile: isHistory }),
        ),
    );
    const defined = relation.definitions.flatMap(({ place, query, isHistory }) => {
      const word = [...flow.readText(place).matchAll(/\w+/g)].find(
        ({ 0: text, index }) => index >= place.start && text.toLowerCase() === like.toLowerCase(),
      );
      return query && word && !isHistory ? makeSite(flow, { ...place, start: word.index, end: word.index }, site) : [];
    });
    return [...listed, ...defined];
  });
}

/** The branches of some models, and of their readers, that the project's variables switch off. */
export function noteSwitchedOff(flow: Flow, relations: Relation[], names: string[]): string[] {
  const places = [...new Set(relations.flatMap((each) => [each, ...flow.findReaders(each)]))]
    .flatMap(({ definitions }) => definitions)
    .flatMap(
      ({ query }) =>
        query?.switchedOff?.find((place) => hasAny(flow.readText(place).slice(place.start, place.end), names)) ?? [],
    )
    .map((place) => `${fileKey(place)}:${flow.findLine(place)}`);
  const listed = `${places.slice(0, MOST_NAMED).join(', ')}${places.length > MOST_NAMED ? ' and more' : ''}`;
  return places.length
    ? [
        `${names[0]} also stands in branches that the project's settings switch off, which the flow has not followed: ${listed}.`,
      ]
    : [];
}
