import { type Range, type Scan, spanAt } from './scan.js';
import type { Source } from './sources.js';

/** The parts of a range between its own commas, trimmed. Those in brackets, or in `STRUCT<...>`, are not its own. */
export function itemsOf({ masked, partner }: Scan, { start, end }: Range): Range[] {
  const cuts = [start - 1];
  let angles = 0;
  for (let at = start; at < end; at++) {
    const character = masked.charAt(at);
    if ('([{'.includes(character)) at = partner.get(at) ?? at;
    else if (character === '<' && /\b(struct|map|array) ?$/i.test(masked.slice(Math.max(0, at - 8), at))) angles++;
    else if (character === '>' && angles) angles--;
    else if (character === ',' && !angles) cuts.push(at);
  }
  return cuts.flatMap((cut, index) => {
    const item = masked.slice(cut + 1, cuts[index + 1] ?? end);
    const first = item.search(/\S/);
    return first < 0 ? [] : [{ start: cut + 1 + first, end: cut + 1 + item.trimEnd().length }];
  });
}

/** The code in a range, on one line. The spaces and line breaks in its strings stay as they are. */
export function codeIn({ code, scan }: Source, { start, end }: Range): string {
  const spaced = (gap: string, at: number) => (spanAt(scan, start + at)?.kind === 'string' ? gap : ' ');
  return code.slice(start, end).replace(/\s+/g, spaced).trim();
}
