/** From the SQL that the parser saw back to the files that it was made of. */
import { makePlace, type Place, type Span } from './place.js';

/** Ends a list of columns that is not complete. Selected by itself, it stands for all the others, as `*` would. */
export const OTHER_COLUMNS = '__other_columns__';

/** A function that stands for what a template could not work out. Its arguments are the columns that may go into it. */
export const UNKNOWN_VALUE = '__unknown__';

/** A function that stands for a package's macro, which computes a value from its arguments. */
export const COMPUTED_VALUE = 'computed_from';

/** SQL for the parser, with where each part of it was written. */
export interface Sql {
  text: string;
  /** In order, with no gaps. */
  pieces: Piece[];
}

/** A stretch of SQL, from `at` to the next piece. */
export interface Piece {
  at: number;
  /** Where it was written or, if it was computed, the tag that gave it. */
  place: Place;
  /**
   * `text` is SQL that stands in the file as it is, so offsets carry over. `literal` is the content of a string in a
   * template or a variable, whatever was done to its letter case or quotes since.
   */
  kind: 'text' | 'literal' | 'computed';
  /** For a literal: the element of a list in the template, or in YAML, that holds it. */
  element?: Place;
  /** For what a macro or a tag gave: the outermost tag, in the query's own file. */
  tag?: Place;
  /** It names a column for which its macro writes a null, should the source lack it. */
  isOptional?: boolean;
}

export function findPiece({ pieces }: Sql, offset: number): Piece | undefined {
  let [low, high] = [0, pieces.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((pieces[middle] as Piece).at <= offset) low = middle + 1;
    else high = middle;
  }
  return pieces[low - 1];
}

/** Where a stretch of SQL stands in a file, if both of its ends stand there as they are. */
export function findWritten(sql: Sql, { start, end }: Span): Place | undefined {
  const [first, last] = [findPiece(sql, start), findPiece(sql, Math.max(start, end - 1))];
  if (first?.kind !== 'text' || last?.kind !== 'text' || first.place.path !== last.place.path) return undefined;
  const place = makePlace(first.place, first.place.start + start - first.at, last.place.start + end - last.at);
  return place.start <= place.end && first.tag?.start === last.tag?.start ? place : undefined;
}

/** SQL that stands in a file as it is. */
export const makeSql = (text: string, place: Place): Sql => ({ text, pieces: [{ at: 0, kind: 'text', place }] });

export function sliceSql(sql: Sql, { start, end }: Span): Sql {
  const pieces: Piece[] = [];
  for (
    let piece = findPiece(sql, end - 1);
    piece;
    piece = piece.at > start ? findPiece(sql, piece.at - 1) : undefined
  ) {
    const skipped = piece.kind === 'text' ? Math.max(0, start - piece.at) : 0;
    pieces.push({
      ...piece,
      at: Math.max(0, piece.at - start),
      place: { ...piece.place, start: piece.place.start + skipped },
    });
  }
  return { text: sql.text.slice(start, end), pieces: pieces.reverse() };
}
