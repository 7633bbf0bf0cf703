import type { FileRef } from '../../../contracts/site.js';

/** Offsets in a text, in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
}

/** A stretch of one file. */
export interface Place extends FileRef, Span {}

/** Replaces a stretch of a file. An empty stretch inserts, and a path that is not there yet is created. */
export interface Edit extends Place {
  text: string;
  /** Of the edits at one offset, those with the lowest go first. Left out, it is 0. */
  order?: number;
}

export interface TextFile extends FileRef {
  /** The id of its blob, by which all that is made of it is cached. */
  id: string;
  /** With its line breaks as they are, and no byte order mark. */
  text: string;
}

/** Something that the flow could not see. It is never taken for "nothing here". */
export interface Unknown {
  place: Place;
  /** A clause, such as "the macro acme.pivot is not installed". */
  cause: string;
  dangling?: Dangling;
}

/** What a reference in dbt's YAML asks for, and the project lacks. */
export interface Dangling {
  kind: 'ref' | 'source' | 'metric' | 'measure';
  /** As its definition would be called: `orders`, `orders.v2`, `shop.orders`. */
  name: string;
  /** dbt switches a data test off for it, where anything else fails. */
  isInTest?: boolean;
}

export const makePlace = ({ repo, path }: FileRef, start: number, end = start): Place => ({ repo, path, start, end });

export const makeInsertion = (file: FileRef, offset: number, text: string): Edit => ({
  ...makePlace(file, offset),
  text,
});

export const findLineStart = (text: string, offset: number) => (offset ? text.lastIndexOf('\n', offset - 1) + 1 : 0);

/** Where the line that holds an offset ends, before its line break. */
export function findLineEnd(text: string, offset: number): number {
  const next = text.indexOf('\n', offset);
  return next < 0 ? text.length : next - Number(next > offset && text[next - 1] === '\r');
}

export const readIndent = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(findLineStart(text, offset), offset + 1))?.[0] ?? '';

export const detectLineBreak = (text: string) => (text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n');

/** Makes one file's edits. Those at one offset keep their order, and an edit that is listed twice is made once. */
export function applyEdits(text: string, edits: (Span & Pick<Edit, 'text' | 'order'>)[]): string {
  const distinct = new Map(edits.map((edit) => [`${edit.start} ${edit.end} ${edit.text}`, edit]));
  let [result, at] = ['', 0];
  for (const edit of [...distinct.values()].sort(
    (a, b) => a.start - b.start || a.end - b.end || (a.order ?? 0) - (b.order ?? 0),
  )) {
    if (edit.start < at) continue;
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at);
}
