import { lineAt, lineRange, type Range, type Scan } from '../syntax/scan.js';

/** Replaces a range of a text. An empty range inserts. */
export interface Edit extends Range {
  text: string;
}

export const insertion = (at: number, text: string): Edit => ({ start: at, end: at, text });
export const replacement = ({ start, end }: Range, text: string): Edit => ({ start, end, text });
export const textOf = (scan: Scan, range: Range) => scan.text.slice(range.start, range.end);
export const codeOf = (scan: Scan, range: Range) => scan.masked.slice(range.start, range.end);

/** A range of the text with the edits made. Where two overlap, the one listed first wins. */
export function edited(text: string, edits: Edit[], range: Range = { start: 0, end: text.length }): string {
  const kept: Edit[] = [];
  const replaced: Edit[] = [];
  for (const edit of edits) {
    // Insertions, of which a fixture takes one a row, never overlap each other.
    const isInsertion = edit.start === edit.end;
    if ((isInsertion ? replaced : kept).some((other) => edit.start < other.end && other.start < edit.end)) continue;
    kept.push(edit);
    if (!isInsertion) replaced.push(edit);
  }
  let result = '';
  let at = range.start;
  for (const edit of kept.sort((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at, range.end);
}

/** The range less the space and comments at its ends. */
export function trimmed({ masked, text }: Scan, range: Range): Range {
  const isBlank = (at: number) => ' \t\r\n'.includes(masked.charAt(at)) || ' \t'.includes(text.charAt(at));
  let { start, end } = range;
  while (start < end && isBlank(start)) start++;
  while (end > start && isBlank(end - 1)) end--;
  return { start, end };
}

export const lineAround = (scan: Scan, offset: number) => lineRange(scan, lineAt(scan, offset));

/** What stands before an offset on its line. */
export const prefixOf = (scan: Scan, offset: number) => scan.text.slice(lineAround(scan, offset).start, offset);

/** The line break in use at an offset. A last line with none takes that of the line before. */
export function lineBreakAt({ text }: Scan, offset: number): string {
  const next = text.indexOf('\n', offset);
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}

/** Where a pattern with the `g` flag matches, in a text that starts at `offset`. */
export const rangesOf = (pattern: RegExp, text: string, offset = 0): Range[] =>
  Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({
    start: offset + index,
    end: offset + index + found.length,
  }));

/** The range of a named group, from a pattern with the `d` flag that was run on the text at `offset`. */
export function groupRange(match: RegExpExecArray | null, name: string, offset: number): Range | undefined {
  const found = match?.indices?.groups?.[name];
  return found && { start: offset + found[0], end: offset + found[1] };
}

const BOM = '\xef\xbb\xbf';

/**
 * One character a byte. `\s` and `trim` take 0xA0 for a space, though in UTF-8 it is half of `à`; so it stands as
 * U+01A0, of which `encode` keeps the low byte.
 */
const bytewise = (bytes: Buffer) => bytes.toString('latin1').replaceAll('\xa0', '\u01a0');

/** Files are edited bytewise, so that whatever an edit does not touch survives, in any encoding. */
export function decode(bytes: Buffer): { mark: string; text: string } {
  const text = bytewise(bytes);
  return text.startsWith(BOM) ? { mark: BOM, text: text.slice(BOM.length) } : { mark: '', text };
}

export const encode = (text: string) => Buffer.from(text, 'latin1');

/** New text, as its UTF-8 bytes. */
export const asBytes = (text: string) => bytewise(Buffer.from(text));
