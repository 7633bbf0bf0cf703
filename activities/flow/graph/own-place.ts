import { findPiece, findWritten } from '../source/pieces.js';
import type { Place, Span } from '../source/place.js';
import type { Resolved } from './nodes.js';

/** The place in a query's own file that a stretch of its SQL comes from: the text itself, or the tag that gave it. */
export function findOwnPlace({ sql, definition }: Pick<Resolved, 'sql' | 'definition'>, span: Span | undefined): Place {
  const piece = span && span.start >= 0 ? findPiece(sql, span.start) : undefined;
  if (!span || !piece) return definition.place;
  const { compiled, variants: [own] = [] } = definition.query ?? {};
  if (sql === compiled && own) {
    // The tool's SQL leads back to no file, so the same words are looked for in our own rendering.
    const words = sql.text.slice(span.start, span.end);
    const ordinal = sql.text.slice(0, span.start).split(words).length;
    const before = own.text.split(words, ordinal).join(words);
    const isThere = words !== '' && before.length < own.text.length;
    return isThere
      ? findOwnPlace({ sql: own, definition }, { start: before.length, end: before.length + words.length })
      : definition.place;
  }
  if (piece.place.path !== definition.place.path) return piece.tag ?? definition.place;
  return findWritten(sql, { start: span.start, end: span.start + 1 }) ?? piece.place;
}
