import { type Range, type Scan, spanAt } from '../syntax/scan.js';
import { codeOf, type Edit, insertion, lineAround, lineBreakAt, prefixOf, textOf } from './edits.js';
import { indexOf, type Unit } from './levels.js';
import { commentLines } from './literals.js';

export interface Copy {
  text: string;
  /** The lines of a comment to put above it, without their indentation. */
  above?: string[];
  /** A comment to put at the end of its line. */
  beside?: string;
}

const JOINTS: Record<Unit['joint'], string> = { ',': ',', ';': ';', '|': ' |', line: '', link: '' };

const hasBlankLine = (scan: Scan, from: Range | undefined, to: Range | undefined) =>
  from && to && /\n[ \t\r]*\n/.test(scan.text.slice(from.end, to.start));

/** The end of a unit's last line, past its comma and comment. Nothing if more code follows on that line. */
function endOfLine(scan: Scan, unit: Unit): number | undefined {
  const { end } = lineAround(scan, unit.end);
  const rest = scan.masked.slice(unit.end, end);
  const isClear = ['', JOINTS[unit.joint].trim()].includes(rest.trim());
  const runsOn = spanAt(scan, end) !== undefined || /\{%/.test(scan.text.slice(unit.end, end));
  return isClear && !runsOn ? end : undefined;
}

/** Edits that put copies after a unit, joined and laid out as its peers are. */
export function insertAfter(scan: Scan, unit: Unit, copies: Copy[]): Edit[] {
  if (!copies.length) return [];
  const index = indexOf(unit);
  const [previous, next] = [unit.peers[index - 1], unit.peers[index + 1]];
  const joint = JOINTS[unit.joint];
  const prefix = prefixOf(scan, unit.start);
  const lineEnd = endOfLine(scan, unit);
  const startsLine = (range: Range | undefined) => range && /^\s*[,|]?\s*$/.test(prefixOf(scan, range.start));
  const isStacked =
    (startsLine(unit) && (lineEnd !== undefined || !next)) || (!previous && lineEnd !== undefined && startsLine(next));
  if (!isStacked && (joint || lineEnd === undefined)) {
    const gap = previous
      ? scan.text.slice(previous.end, unit.start)
      : next
        ? scan.text.slice(unit.end, next.start)
        : '';
    return [
      insertion(
        unit.end,
        copies.map(({ text }) => `${joint}${gap === ',' || unit.joint === 'link' ? '' : ' '}${text}`).join(''),
      ),
    ];
  }
  const lineBreak = lineBreakAt(scan, unit.end);
  const gaps = [hasBlankLine(scan, previous, unit), hasBlankLine(scan, unit, next)].filter((gap) => gap !== undefined);
  const isSpaced =
    gaps.length > 0 && gaps.every(Boolean) && !(gaps.length === 1 && next && /\bdef\b/.test(codeOf(scan, next)));
  const spacing = isSpaced ? lineBreak + lineBreak : lineBreak;
  const neighbour = next && startsLine(next) ? prefixOf(scan, next.start) : prefix;
  const leading = joint ? [neighbour, prefix].find((text) => /^\s*[,|]\s*$/.test(text)) : undefined;
  const indent = (leading ?? (startsLine(unit) || !joint ? prefix : neighbour)).replace(/\S/g, leading ? '' : ' ');
  const margin = leading ? (/^\s*/.exec(leading)?.[0] ?? '') : indent;
  const hasJoint = !joint || scan.masked.slice(unit.end, lineEnd ?? unit.end).trim() !== '';
  const lines = copies.map(({ text, above = [], beside = '' }, at) => {
    const isLast = at === copies.length - 1;
    const after = (leading && !(hasJoint && isLast)) || (isLast && !hasJoint) ? '' : joint;
    const comment = above.map((line) => margin + line + lineBreak).join('');
    return `${spacing}${comment}${leading && !hasJoint ? leading : margin}${text}${after}${lineEnd === undefined ? '' : beside}`;
  });
  const missingJoint = hasJoint || leading ? [] : [insertion(unit.end, joint)];
  return [...missingJoint, insertion(lineEnd ?? unit.end, lines.join(''))];
}

/** The comments that stand directly above a unit, on lines of their own. */
export function commentAbove(scan: Scan, unit: Range): Range | undefined {
  let start = unit.start;
  for (;;) {
    const gap = /\r?\n[ \t]*$/.exec(scan.text.slice(Math.max(0, start - 200), start))?.[0];
    const span = gap ? spanAt(scan, start - gap.length - 1) : undefined;
    if (span?.kind !== 'comment' || prefixOf(scan, span.start).trim()) break;
    start = span.start;
  }
  return start < unit.start ? { start, end: unit.start } : undefined;
}

export function commentBeside(scan: Scan, unit: Unit): Range | undefined {
  const end = endOfLine(scan, unit);
  const span = end === undefined ? undefined : spanAt(scan, end - 1);
  return span?.kind === 'comment' ? span : undefined;
}

/** Where the precedent has a comment, the addition gets one of the same form that holds its own description. */
export function commentsLike(scan: Scan, unit: Unit, description = ''): Omit<Copy, 'text'> {
  const above = commentAbove(scan, unit);
  const model = above ?? commentBeside(scan, unit);
  const written = model ? textOf(scan, model).trimEnd() : '';
  // MySQL runs a comment that opens with `/*!`.
  const mark = (scan.language.name === 'sql' ? /^(\/\*\*?|--|#)/ : /^(\/\*[*!]?<?|\/\/[/!]?<?|#:?)/).exec(written)?.[0];
  if (!model || !mark) return {};
  const isBlock = mark.startsWith('/*');
  const isStarred = above !== undefined && isBlock && written.includes('\n');
  const lines = commentLines(description, isStarred || (above !== undefined && !isBlock));
  if (!lines.length) return {};
  if (isStarred) return { above: [mark, ...lines.map((line) => ` * ${line}`), ' */'] };
  const comments = lines.map((line) => `${mark} ${line}${isBlock ? ' */' : ''}`);
  const gap = /[ \t]*$/.exec(prefixOf(scan, model.start))?.[0].slice(0, 2);
  return above ? { above: comments } : { beside: `${gap}${comments[0]}` };
}
