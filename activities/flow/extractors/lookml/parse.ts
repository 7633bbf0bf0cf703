/**
 * Where things stand in a LookML file. The parser on npm works its positions out from the values, so they drift after
 * an escaped quote, and an edit needs them exact.
 */
import type { Span, TextFile } from '../../source/place.js';

/** A word or the content of a string. */
export interface Word extends Span {
  text: string;
}

/** `key: value`, `key: [a, b]`, `key: sql ;;` or `key: name { … }`. */
export interface Parameter extends Span {
  file: TextFile;
  key: string;
  /** Its value, a block's name, or the SQL with no space at its ends. */
  value?: Word;
  /** A list's items. Of `[field: "filter"]`, the fields. */
  items: Word[];
  children: Parameter[];
}

const MAX_DEPTH = 50;
const GAP = /(?:\s+|#.*)*/y;
const WORD = /[^\s:,[\]{}"#]+|"(?:[^"\\]|\\[\s\S])*"/y;
const ENDS_IN_SEMICOLONS = /^(sql|html|expression)(_|$)|_sql$/;

export class LookmlError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Throws a `LookmlError`. */
export function parseLookml(file: TextFile): Parameter[] {
  const { text } = file;
  let at = 0;
  const match = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0] ?? '';
    at += found.length;
    return found;
  };
  const peek = () => {
    match(GAP);
    return text.charAt(at);
  };
  const skip = (mark: string) => peek() === mark && ++at > 0;

  function readWord(): Word {
    const inset = Number(peek() === '"');
    const written = match(WORD);
    if (!written) throw new LookmlError(`"${text.charAt(at)}" is not expected there`, at);
    const [start, end] = [at - written.length + inset, at - inset];
    return { text: text.slice(start, end), start, end };
  }

  function readSql(): Word {
    const end = text.indexOf(';;', at);
    if (end < 0) throw new LookmlError('its SQL has no ";;" at its end', at);
    const written = text.slice(at, end);
    const start = end - written.trimStart().length;
    at = end + 2;
    return { text: written.trim(), start, end: start + written.trim().length };
  }

  function readItems(): Word[] {
    const items: Word[] = [];
    while (!skip(']')) {
      if (skip(',')) continue;
      if (skip(':')) readWord();
      else items.push(readWord());
    }
    return items;
  }

  function readParameter(depth: number): Parameter {
    const { text: key, start } = readWord();
    if (!skip(':')) throw new LookmlError(`"${key}" has no colon after it`, start);
    const own = { file, key, start, items: [], children: [] };
    if (ENDS_IN_SEMICOLONS.test(key)) return { ...own, value: readSql(), end: at };
    if (skip('[')) return { ...own, items: readItems(), end: at };
    const value = peek() === '{' ? undefined : readWord();
    const end = at;
    if (!skip('{')) return { ...own, value, end };
    if (depth > MAX_DEPTH) throw new LookmlError('it is nested too deeply', at);
    const children: Parameter[] = [];
    while (!skip('}')) children.push(readParameter(depth + 1));
    return { ...own, value, children, end: at };
  }

  const parameters: Parameter[] = [];
  while (peek()) parameters.push(readParameter(0));
  return parameters;
}

/** The last of that key, since a later one overrides. */
export const findChild = (parent: Parameter | undefined, key: string) =>
  parent?.children.findLast((each) => each.key === key);

export const readValue = (parent: Parameter | undefined, key: string) => findChild(parent, key)?.value?.text;
