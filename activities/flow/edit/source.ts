/** Makes, in the files that a query was rendered from, the edits that are worked out on its SQL. */

import type { FieldType } from '../../../contracts/field.js';
import type { Flow } from '../graph/flow.js';
import type { Resolved } from '../graph/nodes.js';
import { insertAfter } from '../source/lists.js';
import { COMPUTED_VALUE, findPiece, findWritten, type Piece, type Sql, UNKNOWN_VALUE } from '../source/pieces.js';
import { applyEdits, type Edit, type Place, type Span } from '../source/place.js';

/** Replaces a stretch of a query's SQL. `name` is the bare name that the text spells, if it is one. */
export type Change = Span & { text: string; name?: string };

/** Nothing if one of the parts has no place in a file. */
export const joinEdits = (parts: (Edit[] | undefined)[]) =>
  parts.includes(undefined) ? undefined : parts.flatMap((edits) => edits ?? []);

/** A new item of a list, as a copy of one that is there with some of its parts replaced. */
export interface Copy {
  of: Span;
  changes: Change[];
  type?: FieldType;
}

/** dbt's macros for the types that every warehouse has. */
export const TYPE_MACROS: Partial<Record<FieldType, string>> = {
  string: 'string',
  bool: 'boolean',
  int32: 'int',
  int64: 'bigint',
  double: 'float',
  decimal: 'numeric',
  timestamp: 'timestamp',
};

export function copyWithin(text: string, whole: Span, changes: Change[]): string {
  const moved = changes.map((each) => ({ ...each, start: each.start - whole.start, end: each.end - whole.start }));
  return applyEdits(text.slice(whole.start, whole.end), moved);
}

const holds = (outer: Place, inner: Place | undefined) =>
  inner !== undefined && inner.path === outer.path && outer.start <= inner.start && inner.end <= outer.end;

/** The copy as the file would have it, with the template's tags; or as plain SQL, where a tag gives what changes. */
function writeCopy(flow: Flow, { sql }: Resolved, copy: Copy | string): string {
  if (typeof copy === 'string') return copy;
  const whole = findWritten(sql, copy.of);
  const changes = copy.changes.map((change) => ({ ...change, place: findWritten(sql, change) }));
  if (!whole || !changes.every(({ place }) => holds(whole, place))) return copyWithin(sql.text, copy.of, copy.changes);
  return copyWithin(
    flow.readText(whole),
    whole,
    changes.map(({ place, text }) => ({ ...(place as Place), text })),
  );
}

/** Where a loop makes the items from a list of names, the list gains an element, with the new name in each of its strings. */
function copyElement(flow: Flow, { sql }: Resolved, copy: Copy | string): { element: Place; text: string } | undefined {
  if (typeof copy === 'string') return undefined;
  const literals = copy.changes.flatMap(({ start, end, name }) => {
    const piece = name === undefined ? undefined : findPiece(sql, Math.floor((start + end) / 2));
    return piece?.kind === 'literal' && piece.element
      ? { ...piece.place, element: piece.element, rendered: sql.text.slice(start, end), text: name as string }
      : [];
  });
  const [first] = literals;
  if (!first) return undefined;
  const file = flow.readText(first);
  // A name that is only built on the element's, as in `sum_{{ name }}`, follows it by itself.
  const own = literals.filter(
    (each) =>
      holds(first.element, each) &&
      each.rendered.replace(/["`[\]]/g, '').toLowerCase() === file.slice(each.start, each.end).toLowerCase(),
  );
  const macro = copy.type && TYPE_MACROS[copy.type];
  const text = copyWithin(file, first.element, own).replace(/(?<=\btype_)[a-z]+(?=\(\))/, (old) => macro ?? old);
  return own.length ? { element: first.element, text } : undefined;
}

/** Whether the query of a relation that is to stay as it is has the same text in it. */
export type IsShared = (place: Place, owner: Resolved) => boolean;

/** Where an item stands in a file. It may begin with a tag, as long as its end is written out. */
export function findItemPlace(sql: Sql, item: Span): Place | undefined {
  const end = findWritten(sql, { start: item.end - 1, end: item.end });
  if (!end) return undefined;
  const first = findPiece(sql, item.start);
  const opening = first?.place.path === end.path && !first.element ? first.place : first?.tag;
  const start = opening?.path === end.path ? Math.min(opening.start, end.start) : end.start;
  return findWritten(sql, item) ?? { ...end, start };
}

/** A loop, or a second call of a macro, gives the same text again. */
function isRepeated(sql: Sql, item: Span): boolean {
  const own = findPiece(sql, item.end - 1)?.place;
  const isSame = ({ kind, place }: Piece) => kind === 'text' && place.path === own?.path && place.start === own.start;
  return sql.pieces.filter(isSame).length > 1;
}

/** The call that gave an item, if it gives nothing but items from there on. */
function findListCall(flow: Flow, sql: Sql, item: Span): Place | undefined {
  const tag = findPiece(sql, item.end - 1)?.tag;
  if (!tag || !/^(\{\{|\$\{|@)/.test(flow.readText(tag).slice(tag.start, tag.start + 2))) return undefined;
  const next = sql.pieces.find((piece) => piece.at >= item.end && piece.tag?.start !== tag.start);
  return /\b(from|select)\b|,\s*$/i.test(sql.text.slice(item.end, next?.at)) ? undefined : tag;
}

/** Into the list that a loop makes the items from, else beside the item, else beside its call. Nothing where no file has a place. */
export function insertItems(
  flow: Flow,
  owner: Resolved,
  after: Span,
  items: (Copy | string)[],
  isShared: IsShared,
): Edit[] | undefined {
  const { sql, definition } = owner;
  const insert = (place: Place | undefined, texts: string[]) =>
    place && insertAfter(flow.readText(place), place, texts);
  const elements = items.flatMap((item) => copyElement(flow, owner, item) ?? []);
  const element = elements.length === items.length ? elements[0]?.element : undefined;
  const elementTexts = elements.map(({ text }) => text);
  if (element && !isShared(element, owner)) return insert(element, elementTexts);
  const texts = items.map((item) => writeCopy(flow, owner, item));
  // Rendered SQL may hold our stand-ins, which no warehouse knows.
  if (texts.some((text) => text.includes(UNKNOWN_VALUE) || text.includes(`${COMPUTED_VALUE}(`))) return undefined;
  if (definition.inProgram && texts.some((text) => /["'`\\%{}$\n]/.test(text))) return undefined;
  const place = findItemPlace(sql, after);
  const isOwn = place && !isShared(place, owner) && !(element && isRepeated(sql, after));
  const call = findListCall(flow, sql, after);
  // The copy of an item that a macro's arguments go into has their values, and so belongs with the caller.
  const hasArguments = place?.path !== definition.place.path && !findWritten(sql, after);
  return insert(isOwn && !(hasArguments && call) ? place : call, texts);
}

/** Replaces a stretch of SQL, if it stands in a file as it is. */
export function replaceText({ sql }: Resolved, span: Span, text: string): Edit[] | undefined {
  const place = findWritten(sql, span);
  return place && place.end - place.start === span.end - span.start ? [{ ...place, text }] : undefined;
}
