/** Takes items out of lists, with their commas and, where they have lines of their own, with those. */
import { type Edit, findLineEnd, findLineStart, makePlace, type Place } from './place.js';

const TRIVIA = /(?:\s+|(?:--|#|\/\/)[^\n]*|\/\*[\s\S]*?\*\/|\{#[\s\S]*?#\})*/y;
const REST_OF_LINE = /^[ \t]*(?:(?:--|#|\/\/).*|\/\*(?:(?!\*\/).)*\*\/[ \t]*|\{#(?:(?!#\}).)*#\}[ \t]*)?$/;

function skipTrivia(text: string, from: number): number {
  TRIVIA.lastIndex = from;
  TRIVIA.test(text);
  return TRIVIA.lastIndex;
}

const cut = (file: Place, start: number, end: number): Edit => ({ ...makePlace(file, start, end), text: '' });

const startsLine = (text: string, offset: number) => !text.slice(findLineStart(text, offset), offset).trim();

/** The lines of a stretch, with a comment at their end. Nothing if they hold anything else. */
export function removeLines(text: string, place: Place): Edit | undefined {
  const [start, end] = [findLineStart(text, place.start), findLineEnd(text, place.end)];
  if (!startsLine(text, place.start) || !REST_OF_LINE.test(text.slice(place.end, end))) return undefined;
  // The line break before it goes, so that a file with none at its end gains none.
  if (start) return cut(place, start - 1 - Number(text[start - 2] === '\r'), end);
  return cut(place, 0, text.indexOf('\n', end) + 1 || end);
}

/**
 * `separator` is where the comma before the item is, or where the item before it ends, if comments may lie between.
 * Nothing if the item has no comma beside it.
 */
export function removeItem(text: string, item: Place, separator?: number): Edit[] | undefined {
  const before = skipTrivia(text, separator ?? text.slice(0, item.start).trimEnd().length - 1);
  const after = skipTrivia(text, item.end);
  const isPreceded = text[before] === ',' && skipTrivia(text, before + 1) === item.start;
  const leads = isPreceded && startsLine(text, before) && findLineEnd(text, before) >= item.start;
  if (text[after] === ',' && !leads) {
    const whole = { ...item, end: after + 1 };
    const spaces = /^[ \t]*/.exec(text.slice(after + 1, after + 200))?.[0].length ?? 0;
    return [removeLines(text, whole) ?? cut(item, item.start, after + 1 + spaces)];
  }
  if (!isPreceded) return undefined;
  const own = leads ? undefined : removeLines(text, item);
  if (own) return [cut(item, before, before + 1), own];
  if (text.slice(before + 1, item.start).trim())
    return [cut(item, before, before + 1), cut(item, item.start, item.end)];
  return [removeLines(text, { ...item, start: before }) ?? cut(item, before, item.end)];
}
