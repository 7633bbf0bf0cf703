/** SQL that an extractor puts together from stretches of files, and the columns that a setting names. */
import type { ColumnList, ListedColumn, Query } from '../graph/extractor.js';
import { toSql } from '../jinja/sql.js';
import { concat, type Gap, Text } from '../jinja/text.js';
import type { Rendered } from '../jinja/variants.js';
import { findPiece, UNKNOWN_VALUE } from '../source/pieces.js';
import { makePlace, type Place, type Span, type TextFile } from '../source/place.js';
import { DIALECTS, type DialectName } from '../sql/dialects.js';
import { readStatement } from '../sql/read-statement.js';
import type { Reference } from '../sql/syntax.js';
import { asText, locate, readVerbatim, type Value } from './yaml.js';

/** A stretch of a file, as it stands there. */
export function quoteFile(file: TextFile, { start, end }: Span): Text {
  const origin = { kind: 'text', place: makePlace(file, start, end) } as const;
  return new Text(start < end ? [{ text: file.text.slice(start, end), origin }] : []);
}

/** Text that stands for what is written at a place. */
export const standFor = (place: Place, text: string) => new Text([{ text, origin: { kind: 'computed', place } }]);

export const leaveGap = (gap: Gap) =>
  new Text([{ text: UNKNOWN_VALUE, gap, origin: { kind: 'computed', place: gap.place } }]);

export function quoteScalar(value: Value): Text {
  const verbatim = readVerbatim(value);
  if (!verbatim) return standFor(locate(value), asText(value) ?? '');
  return quoteFile(value.file, { start: verbatim.start, end: verbatim.start + verbatim.text.length });
}

/** Marks a text as what a tag gave. */
export const markTag = ({ parts }: Text, tag: Place) =>
  new Text(parts.map((part) => ({ ...part, tag, origin: part.origin ?? { kind: 'computed', place: tag } })));

/** From its first part to the last that stands in the same file. */
export function locateText({ parts }: Text): Place | undefined {
  const places = parts.flatMap(({ origin }) => origin?.place ?? []);
  const [first] = places;
  const last = places.findLast(({ path }) => path === first?.path);
  return first && last && { ...first, end: Math.max(first.end, last.end) };
}

export function quoteName(name: string, dialect: DialectName): string {
  const [open = '"', close = '"'] = DIALECTS[dialect].quotes;
  return open + name.replaceAll(close, close + close) + close;
}

export const toQuery = (rendered: Rendered, dialect: DialectName, relations: Query['relations']): Query => ({
  ...rendered,
  dialect,
  relations,
});

type Named = ListedColumn & { parts: string[] };

/** What a name, an expression or a list of them refers to. If it does not parse, any of its words may be a column. */
export function findReferences(text: Text, dialect: DialectName, own: Place): { named: Named[]; isSure: boolean } {
  const { sql } = toSql(concat(['select ', text, '\n']), own);
  const place = ({ start, end }: Span): Place => {
    const piece = findPiece(sql, start);
    if (!piece || piece.kind === 'computed') return piece?.place ?? own;
    const from = piece.place.start + start - piece.at;
    return from + end - start <= piece.place.end ? makePlace(piece.place, from, from + end - start) : piece.place;
  };
  const isWord = /^[\p{L}_][\p{L}\d_]*$/u.test(text.value);
  const query = isWord ? undefined : readStatement(sql.text, dialect).writes[0]?.query;
  if (query?.kind !== 'select') {
    const named = [...sql.text.matchAll(/[\p{L}_][\p{L}\d_]*/gu)].slice(1).map(({ 0: name, index: start }) => ({
      name,
      parts: [name],
      place: place({ start, end: start + name.length }),
    }));
    return { named, isSure: isWord && !text.gap };
  }
  const isColumn = ({ parts, mayBeKeyword }: Reference) => !mayBeKeyword && !/^_partition/i.test(parts[0]?.text ?? '');
  const named = query.items
    .flatMap(({ expression }) => expression.references.filter(isColumn))
    .map(({ parts, ...span }) => ({
      name: parts[0]?.text ?? '',
      parts: parts.map((part) => part.text),
      place: place(parts[0] ?? span),
    }));
  return { named, isSure: true };
}

/** The list of the columns that a setting names, if it names any. */
export function listSetting(
  texts: Text[],
  dialect: DialectName,
  list: Pick<ColumnList, 'relation' | 'role' | 'label' | 'place' | 'isKey' | 'add'>,
): ColumnList[] {
  const found = texts.map((text) => findReferences(text, dialect, list.place));
  const columns = found.flatMap(({ named }) => named.map(({ name, place }) => ({ name, place })));
  const mustExist = found.every(({ isSure }) => isSure);
  return columns[0] ? [{ ...list, place: columns[0].place, columns, mustExist, isKey: list.isKey && mustExist }] : [];
}
