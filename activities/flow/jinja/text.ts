/** Strings that remember where each of their parts was written. */
import type { Piece } from '../source/pieces.js';
import type { Place, Unknown } from '../source/place.js';
import { spend, spendOnText } from './budget.js';

/** What stands in a text for a value that could not be worked out. */
export interface Gap extends Unknown {
  /** It is a setting of the run, such as the target's schema, and no SQL. */
  setting?: boolean;
  /** SQL that serves in its place and hides no column, as one type does for another. */
  standIn?: string;
  /** The expressions that may go into it. */
  inputs?: Text[];
}

export interface Part {
  text: string;
  /** Absent for what was computed and has not yet passed through a tag. */
  origin?: Pick<Piece, 'place' | 'kind' | 'element' | 'isOptional'>;
  tag?: Place;
  gap?: Gap;
}

export class Text {
  readonly value: string;

  constructor(readonly parts: Part[]) {
    spend(parts.length / 4);
    spendOnText(parts.reduce((length, part) => length + part.text.length, 0));
    this.value = parts.reduce((value, part) => value + part.text, '');
  }

  get gap(): Gap | undefined {
    return this.parts.find((part) => part.gap)?.gap;
  }
}

export const plain = (text: string) => new Text(text ? [{ text }] : []);

export function concat(texts: (Text | string)[], separator: Text | string = ''): Text {
  const parts: Part[] = [];
  const append = (text: Text | string) => {
    if (typeof text !== 'string') {
      spend(text.parts.length / 4);
      for (const part of text.parts) parts.push(part);
    } else if (text) parts.push({ text });
  };
  texts.forEach((text, index) => {
    if (index) append(separator);
    append(text);
  });
  return new Text(parts);
}

const PADDING = /^[\s"'`]*$/;

function slicePart(part: Part, start: number, end: number): Part {
  if (start === 0 && end === part.text.length) return part;
  const { origin } = part;
  const text = part.text.slice(start, end);
  if (origin?.kind === 'text') {
    const place = { ...origin.place, start: origin.place.start + start, end: origin.place.start + end };
    return { ...part, text, origin: { kind: 'text', place } };
  }
  // A fragment of a literal is no longer what a copy of that literal would give.
  const whole = PADDING.test(part.text.slice(0, start)) && PADDING.test(part.text.slice(end));
  return { ...part, text, origin: whole ? origin : undefined };
}

/** The stretches between pairs of offsets, which must be in order. */
export function cut(text: Text, spans: [number, number][]): Text[] {
  let [index, at] = [0, 0];
  spend(spans.length * 4 + text.parts.length / 4);
  return spans.map(([start, end]) => {
    const parts: Part[] = [];
    for (let part = text.parts[index]; part && at < end; part = text.parts[index]) {
      const [from, to] = [Math.max(start - at, 0), Math.min(end - at, part.text.length)];
      if (from < to) parts.push(slicePart(part, from, to));
      if (at + part.text.length > end) break;
      at += part.text.length;
      index++;
    }
    return new Text(parts);
  });
}

export const slice = (text: Text, start: number, end: number) => concat(cut(text, [[start, end]]));

export function strip(text: Text, sides: 'both' | 'left' | 'right' = 'both', characters = ' \t\r\n'): Text {
  const { value } = text;
  const stripped = new Set(characters);
  let [start, end] = [0, value.length];
  while (sides !== 'right' && start < end && stripped.has(value.charAt(start))) start++;
  while (sides !== 'left' && start < end && stripped.has(value.charAt(end - 1))) end--;
  spendOnText(value.length);
  return slice(text, start, end);
}

export function split(text: Text, separator: string, limit = -1): Text[] {
  const spans: [number, number][] = [];
  let start = 0;
  spendOnText(text.value.length);
  while (separator && spans.length !== limit) {
    const end = text.value.indexOf(separator, start);
    if (end < 0) break;
    spans.push([start, end]);
    start = end + separator.length;
  }
  return cut(text, [...spans, [start, text.value.length]]);
}

export function changeCase(text: Text, change: (text: string) => string): Text {
  spend(text.value.length / 8);
  const changed = change(text.value);
  if (changed.length !== text.value.length && !text.gap) return plain(changed);
  let at = 0;
  return new Text(
    text.parts.map((part) => {
      at += part.text.length;
      return { ...part, text: changed.slice(at - part.text.length, at) };
    }),
  );
}
