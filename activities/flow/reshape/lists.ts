/** Keeps the lists beside a relation's queries in step with a change to one of its columns. */
import { fileKey } from '../../../contracts/site.js';
import { LIST_ROLES, type Task } from '../edit/task.js';
import { alterEntry } from '../formats/entries.js';
import { spellNameLike } from '../formats/spelling.js';
import type { Alteration, ColumnList, ListedColumn } from '../graph/extractor.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn } from '../graph/nodes.js';
import { getRelation } from '../questions/route.js';
import type { Place } from '../source/place.js';
import { removeItem } from '../source/removal.js';
import { leaveOpen, makeTask, type Spot } from './reshaping.js';

type Without<Union, Key extends string> = Union extends unknown ? Omit<Union, Key> : never;
export type Change = Without<Alteration, 'name'>;

export interface Entry {
  list: ColumnList;
  listed: ListedColumn;
  spot: Spot;
  /** The sentence that says where it is. */
  fact: string;
}

/** What old migrations say of a column, other than that it is there, goes with the column. */
export const listEntries = (column: Column): Entry[] =>
  getRelation(column)
    .lists.filter(({ isHistory, role }) => !isHistory || role === 'declares')
    .flatMap((list) =>
      list.columns
        .filter(({ name }) => name.toLowerCase() === column.key)
        .map((listed) => ({
          list,
          listed,
          spot: { relation: getRelation(column), place: listed.place, name: listed.name, role: LIST_ROLES[list.role] },
          fact: `${formatColumn(column)} is in ${list.label}.`,
        })),
    );

export const isWithin = (inner: Place, outer: Place) =>
  fileKey(inner) === fileKey(outer) && outer.start <= inner.start && inner.start < outer.end;

export const ownsEntry = ({ list }: Entry) => list.alter !== undefined || list.role === 'declares';

export function alterOwnEntry({ list, listed: { name }, spot, fact }: Entry, asked: Change): Task {
  const change = { ...asked, name, ...('to' in asked && { to: spellNameLike(asked.to, name) }) };
  const isTried = !list.isHistory || change.does === 'retype';
  const result = isTried ? list.alter?.(change) : undefined;
  // Of an applied migration, the edit only shows whether the type is one to widen.
  if (list.isHistory && (!result || ('edits' in result && result.edits.length)))
    return { ...makeTask(spot, fact, { edits: [] }), list, change };
  return { ...makeTask(spot, fact, result ?? { refusal: 'Code cannot make this edit in its format.' }), list };
}

/** A docs block speaks of a column, and has a name of its own. */
export const isAside = ({ list }: Entry) => list.role === 'describes' && !list.alter && !list.add && !list.describesAll;

/** For a list that only names the column, as a key or a test's argument does. */
export function renameInPlace(flow: Flow, { listed: { name, place }, spot, fact }: Entry, to: string): Task {
  const text = flow.readText(place);
  const start = place.start + Number(/["`[]/.test(text.charAt(place.start)));
  if (text.slice(start, start + name.length) !== name)
    return leaveOpen(spot, `${fact} Its name is not written out there.`);
  return makeTask(spot, fact, {
    edits: [{ ...place, start, end: start + name.length, text: spellNameLike(to, name) }],
  });
}

/** For a list that would do without it, such as a snapshot's `check_cols`. */
export function removeInPlace(flow: Flow, { list, listed: { name, place }, spot, fact }: Entry): Task {
  const text = flow.readText(place);
  if (list.columns.length < 2 || text.slice(place.start, place.end) !== name)
    return leaveOpen(spot, `${fact} It cannot simply be left out there.`);
  if (/\.ya?ml$/.test(place.path))
    return makeTask(spot, fact, alterEntry({ ...place, text, id: text }, place, { does: 'drop', name }));
  const quote = Number(/["']/.test(text.charAt(place.start - 1)));
  const edits = removeItem(text, { ...place, start: place.start - quote, end: place.end + quote });
  return makeTask(spot, fact, edits ? { edits } : { refusal: 'The list is not written out.' });
}
