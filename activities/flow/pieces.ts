/** From the SQL that the parser saw back to the files that it was made of. */
import type { Piece, Sql } from './extractor.js';
import type { Resolved } from './graph.js';
import { type Place, placeIn, type Span } from './place.js';

export function pieceAt({ pieces }: Sql, offset: number): Piece | undefined {
  let [low, high] = [0, pieces.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((pieces[middle] as Piece).at <= offset) low = middle + 1;
    else high = middle;
  }
  return pieces[low - 1];
}

/** Where a stretch of SQL stands in a file, if both of its ends stand there as they are. */
export function writtenAt(sql: Sql, { start, end }: Span): Place | undefined {
  const [first, last] = [pieceAt(sql, start), pieceAt(sql, Math.max(start, end - 1))];
  if (first?.kind !== 'text' || last?.kind !== 'text' || first.place.path !== last.place.path) return undefined;
  const place = placeIn(first.place, first.place.start + start - first.at, last.place.start + end - last.at);
  return place.start <= place.end && first.tag?.start === last.tag?.start ? place : undefined;
}

/** The place in a query's own file that a stretch of its SQL comes from: the text itself, or the tag that gave it. */
export function ownPlace({ sql, definition }: Pick<Resolved, 'sql' | 'definition'>, span: Span | undefined): Place {
  const piece = span && span.start >= 0 ? pieceAt(sql, span.start) : undefined;
  if (!span || !piece) return definition.place;
  const { compiled, variants: [own] = [] } = definition.query ?? {};
  if (sql === compiled && own) {
    // The tool's SQL leads back to no file, so the same words are looked for in our own rendering.
    const words = sql.text.slice(span.start, span.end);
    const ordinal = sql.text.slice(0, span.start).split(words).length;
    const before = own.text.split(words, ordinal).join(words);
    const isThere = words !== '' && before.length < own.text.length;
    return isThere
      ? ownPlace({ sql: own, definition }, { start: before.length, end: before.length + words.length })
      : definition.place;
  }
  if (piece.place.path !== definition.place.path) return piece.tag ?? definition.place;
  return writtenAt(sql, { start: span.start, end: span.start + 1 }) ?? piece.place;
}

/** SQL that stands in a file as it is. */
export const sqlAt = (text: string, place: Place): Sql => ({ text, pieces: [{ at: 0, kind: 'text', place }] });

export function sliceSql(sql: Sql, { start, end }: Span): Sql {
  const pieces: Piece[] = [];
  for (let piece = pieceAt(sql, end - 1); piece; piece = piece.at > start ? pieceAt(sql, piece.at - 1) : undefined) {
    const skipped = piece.kind === 'text' ? Math.max(0, start - piece.at) : 0;
    pieces.push({
      ...piece,
      at: Math.max(0, piece.at - start),
      place: { ...piece.place, start: piece.place.start + skipped },
    });
  }
  return { text: sql.text.slice(start, end), pieces: pieces.reverse() };
}
