import { languageOf } from './languages/index.js';
import type { Language } from './languages/language.js';

/** Offsets into a text; `end` is exclusive. */
export interface Range {
  start: number;
  end: number;
}

export const holds = (range: Range, offset: number) => range.start <= offset && offset < range.end;

export interface Span extends Range {
  kind: 'string' | 'comment' | 'jinja';
}

export interface Scan {
  language: Language;
  text: string;
  /**
   * The text with only its structure left, at the same offsets and with the same line breaks. Comments and Jinja
   * statements become spaces. A string becomes a run of `"`, and a Jinja expression a run of `_`.
   */
  masked: string;
  /** What was masked, in order. */
  spans: Span[];
  /** The offset of each paired bracket's partner, in both directions. */
  partner: Map<number, number>;
  /** The offset at which each line starts. */
  lineStarts: number[];
  /** The offsets of brackets with no partner, and of quotes that never close. */
  unpaired: number[];
}

// A tag's strings may hold further tags. If its quotes do not pair, it ends at the first closing mark. A search for
// that stops at the next opening mark, or a file of unclosed tags would take quadratic time.
const JINJA = [
  /\{\{(?:[^'"{}]|\{(?!\{)|\}(?!\})|'(?:\\[\s\S]|[^'\\])*'|"(?:\\[\s\S]|[^"\\])*"){0,20000}\}\}/,
  /\{\{(?:(?!\{\{)[\s\S]){0,20000}?\}\}/,
  /\{%(?:(?!\{%)[\s\S]){0,20000}?%\}/,
];
const JINJA_COMMENT = /\{#(?:(?!\{#)[\s\S]){0,20000}?#\}/;
const OPENER_OF: Record<string, string> = { ')': '(', ']': '[', '}': '{' };
const tokenizers = new Map<Language, RegExp>();

function tokenizerOf(language: Language): RegExp {
  const group = (kind: Span['kind'], patterns: RegExp[]) =>
    patterns.length ? [`(?<${kind}>${patterns.map(({ source }) => source).join('|')})`] : [];
  const tokenizer =
    tokenizers.get(language) ??
    new RegExp(
      [
        ...group('comment', language.jinja ? [JINJA_COMMENT, ...language.comments] : language.comments),
        ...group('jinja', language.jinja ? JINJA : []),
        ...group('string', language.strings),
      ].join('|'),
      'gm',
    );
  tokenizers.set(language, tokenizer);
  return tokenizer;
}

function fillerOf(kind: Span['kind'], token: string): string {
  if (kind === 'string') return '"';
  return kind === 'jinja' && token.startsWith('{{') ? '_' : ' ';
}

export function scan(path: string, text: string, language = languageOf(path)): Scan {
  const spans: Span[] = [];
  const unpaired: number[] = [];
  const pieces: string[] = [];
  let at = 0;
  const keepUpTo = (end: number) => {
    const code = text.slice(at, end);
    for (const quote of code.matchAll(language.quotes ?? /"/g)) {
      unpaired.push(at + quote.index);
    }
    pieces.push(code);
  };
  for (const { 0: token, index: start, groups } of text.matchAll(tokenizerOf(language))) {
    const kind = groups?.comment ? 'comment' : groups?.jinja ? 'jinja' : 'string';
    keepUpTo(start);
    const filler = fillerOf(kind, token);
    pieces.push(token.replace(/[^\r\n]+/g, (run) => filler.repeat(run.length)));
    at = start + token.length;
    spans.push({ kind, start, end: at });
  }
  keepUpTo(text.length);
  const masked = pieces.join('');
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const { partner, alone } = pairBrackets(masked, language);
  return { language, text, masked, spans, partner, lineStarts, unpaired: unpaired.concat(alone).sort((a, b) => a - b) };
}

/** Elsewhere in YAML, a bracket is part of a plain scalar. */
const startsFlow = (masked: string, at: number) =>
  /(?:^|\n|[:-] |&\w+ ) *$/.test(masked.slice(Math.max(0, at - 80), at));

function pairBrackets(masked: string, language: Language) {
  const isYaml = language.name === 'yaml';
  const partner = new Map<number, number>();
  const open: number[] = [];
  const alone: number[] = [];
  for (const { 0: bracket, index } of masked.matchAll(isYaml ? /[[\]{}]/g : /[()[\]{}]/g)) {
    const last = open.at(-1);
    if (isYaml && last === undefined && !startsFlow(masked, index)) continue;
    if (!OPENER_OF[bracket]) open.push(index);
    else if (last === undefined || masked[last] !== OPENER_OF[bracket]) alone.push(index);
    else {
      partner.set(last, index).set(index, last);
      open.pop();
    }
  }
  return { partner, alone: alone.concat(open) };
}

/** How many items lead a sorted list before the first that fails the test. */
function countWhile<T>(items: T[], test: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const isData = ({ language }: Scan) => language.kind === 'data';

/** The line, from 1, that holds an offset. */
export const lineAt = ({ lineStarts }: Scan, offset: number) => countWhile(lineStarts, (start) => start <= offset);

/** A line, from 1, without its line break. */
export function lineRange({ text, lineStarts }: Scan, line: number): Range {
  const start = lineStarts[line - 1] ?? text.length;
  const next = lineStarts[line];
  if (next === undefined) return { start, end: text.length };
  return { start, end: text[next - 2] === '\r' ? next - 2 : next - 1 };
}

/** The string, comment or Jinja tag that holds an offset. */
export function spanAt({ spans }: Scan, offset: number): Span | undefined {
  const span = spans[countWhile(spans, ({ start }) => start <= offset) - 1];
  return span && offset < span.end ? span : undefined;
}

/** The offset of the innermost bracket that is open at an offset. */
export function openerAt({ masked, partner }: Scan, offset: number): number | undefined {
  for (let at = offset - 1; at >= 0; at--) {
    const character = masked[at];
    if (character === ')' || character === ']' || character === '}') at = partner.get(at) ?? at;
    else if ((character === '(' || character === '[' || character === '{') && partner.has(at)) return at;
  }
  return undefined;
}

/** The inside of the bracket that opens at an offset; with none, the whole text. */
export const inside = ({ text, partner }: Scan, opener: number | undefined): Range =>
  opener === undefined ? { start: 0, end: text.length } : { start: opener + 1, end: partner.get(opener) ?? opener + 1 };
