import { type Range, spanAt } from '../syntax/scan.js';
import type { Source } from '../syntax/sources.js';

const THREE_WORDS = /[A-Za-z]+,? [A-Za-z]+,? [A-Za-z]/;
/** A string may hold SQL or another program, whose names count. */
const PROGRAM = /\b(?:select|insert|create)\s|[={]/i;
const DESCRIPTION = /^[ \t-]*"?(?:description|doc|comment)"?:[ \t]*[^\s{].*$/gm;
const RUNNING_TEXT = /(?<![\w`])(?:[A-Za-z]+,? ){3,}[A-Za-z]+(?![\w`])/g;

const isSentence = (text: string) => THREE_WORDS.test(text) && !PROGRAM.test(text);

/** Whether an offset lies in a string that is a description or a message. */
export function isInSentence({ scan, text }: Source, offset: number): boolean {
  const span = spanAt(scan, offset);
  return span?.kind === 'string' && isSentence(text.slice(span.start, span.end));
}

/** A range's code without its descriptions and messages, whose words are not fields. */
export function withoutProse({ scan, code, nature }: Source, { start, end }: Range): string {
  if (nature === 'docs') return code.slice(start, end).replace(RUNNING_TEXT, ' ');
  const pieces: string[] = [];
  let at = start;
  for (const span of scan.spans) {
    if (span.start >= end) break;
    if (span.start < start || span.kind !== 'string' || !isSentence(code.slice(span.start, span.end))) continue;
    pieces.push(code.slice(at, span.start));
    at = span.end;
  }
  const kept = [...pieces, code.slice(at, end)].join(' ');
  return scan.language.name === 'yaml' ? kept.replace(DESCRIPTION, '') : kept;
}
