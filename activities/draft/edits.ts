import type { Span, Written } from '../syntax/outline.js';

/** Replaces a span of a text. An empty span inserts. */
export type Edit = Written;

export const insertion = (at: number, text: string): Edit => ({ start: at, end: at, text });
export const replacement = ({ start, end }: Span, text: string): Edit => ({ start, end, text });
export const slice = (text: string, start: number, end: number): Written => ({
  start,
  end,
  text: text.slice(start, end),
});

/** A span of the text with the edits made. An edit inside another is dropped. */
export function applyEdits(text: string, edits: Edit[], span: Span = { start: 0, end: text.length }): string {
  const isInsertion = ({ start, end }: Edit) => Number(start === end);
  let result = '';
  let at = span.start;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end)) {
    if (edit.start < at || edit.end > span.end) continue;
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at, span.end);
}

/** Where a pattern with the `g` flag matches in a part of a file. */
export const findAll = (pattern: RegExp, { text, start }: Written): Written[] =>
  Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({
    start: start + index,
    end: start + index + found.length,
    text: found,
  }));

/** Each line, without its line break. */
export const splitLines = (text: string) => findAll(/(?<=^|\n)[^\n]*?(?=\r?\n|$)/g, slice(text, 0, text.length));

/** What stands before an offset on its line. The bound keeps a file of one long line cheap. */
export const readLineStart = (text: string, offset: number) =>
  text
    .slice(Math.max(0, offset - 400), offset)
    .split('\n')
    .at(-1) ?? '';

/** The line break in use at an offset. A last line with none takes that of the line before. */
export function detectLineBreak(text: string, offset: number): string {
  const next = text.indexOf('\n', offset);
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}

export const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`/g;
export const unquote = (text: string) => text.replace(/^(["'`])(.*)\1$/s, '$2');
