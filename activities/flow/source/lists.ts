/** Puts new items into a list with commas, in the style that the list has. */
import { detectLineBreak, type Edit, findLineEnd, findLineStart, makeInsertion, type Place } from './place.js';

const AFTER_ITEM = /^[ \t]*(,?)[ \t]*(?:--.*|#.*|\/\/.*|\/\*.*\*\/[ \t]*|\{#.*#\}[ \t]*)?$/;

/** `text` is that of the item's file. Items go on lines of their own where the one before them has its own. */
export function insertAfter(text: string, item: Place, items: string[]): Edit[] {
  const before = text.slice(findLineStart(text, item.start), item.start);
  const lineEnd = findLineEnd(text, item.end);
  const [, indent = '', mark] = (before.length < 200 && /^([ \t]*)(,[ \t]*|- +)?$/.exec(before)) || [];
  const after =
    indent + (mark ?? '') === before && lineEnd - item.end < 2000
      ? AFTER_ITEM.exec(text.slice(item.end, lineEnd))
      : null;
  if (!after) return [makeInsertion(item, item.end, items.map((each) => `, ${each}`).join(''))];
  const lines = (lead: string, tail: string) =>
    items.map((each) => `${detectLineBreak(text)}${lead}${each}${tail}`).join('');
  const nextLead = /^\s*?\n([ \t]*,[ \t]*)/.exec(text.slice(lineEnd, lineEnd + 200))?.[1];
  if (after[1]) return [makeInsertion(item, lineEnd, lines(indent, ','))];
  if (mark || nextLead) return [makeInsertion(item, lineEnd, lines(mark ? before : (nextLead as string), ''))];
  const last = lines(indent, ',').slice(0, -1);
  // As one edit, it keeps its comma beside another that is made at the same place.
  if (lineEnd === item.end) return [makeInsertion(item, lineEnd, `,${last}`)];
  return [makeInsertion(item, item.end, ','), makeInsertion(item, lineEnd, last)];
}
