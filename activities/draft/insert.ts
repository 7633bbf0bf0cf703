import type { Entry, Scope, Span, Unit, Written } from '../syntax/outline.js';
import { detectLineBreak, type Edit, insertion, readLineStart, slice } from './edits.js';
import { writeCommentLines } from './literals.js';
import type { Task } from './task.js';

export interface Copy {
  text: string;
  /** The lines of a comment to put above it, without their indentation. */
  above?: string[];
  /** A comment to put at the end of its line. */
  beside?: string;
}

/** A separator and a comment, with nothing else on the rest of the line. */
const LINE_END = /^[ \t]*([,;]?)([ \t]*)(\/\/.*|#.*|\/\*(?:(?!\*\/).)*\*\/)?[ \t]*(?=\r?\n|$)/;
const COMMENT_ABOVE =
  /(?<=^|\n)[ \t]*((?:\/\/|#[: ]).*(?:\s*?\n[ \t]*(?:\/\/|#).*)*|\/\*(?:(?!\*\/)[\s\S])*\*\/)\r?\n[ \t]*$/;
const NEAREST = 40;

/** The other entries of a unit's scope, or the nearest of very many. */
export function findNeighbours({ entry, scope }: Pick<Unit, 'entry' | 'scope'>): Entry[] {
  const index = scope.entries.indexOf(entry);
  return scope.entries.slice(Math.max(0, index - NEAREST), index + NEAREST).filter((other) => other !== entry);
}

const readLineEnd = (text: string, { end }: Span) => LINE_END.exec(text.slice(end, end + 2000));

export function findCommentAbove(text: string, { start }: Span): Written | undefined {
  const from = Math.max(0, start - 2000);
  const found = COMMENT_ABOVE.exec(text.slice(from, start));
  if (!found?.[1]) return undefined;
  const at = from + found.index + found[0].search(/\S/);
  return slice(text, at, at + found[1].length);
}

export function findCommentBeside(text: string, entry: Span): Written | undefined {
  const [whole = '', , , comment] = readLineEnd(text, entry) ?? [];
  const end = entry.end + whole.trimEnd().length;
  return comment ? slice(text, end - comment.trimEnd().length, end) : undefined;
}

/** Where the precedent has a comment, the addition gets one of the same form that holds its own description. */
export function copyComment(text: string, entry: Span, description = ''): Omit<Copy, 'text'> {
  const above = findCommentAbove(text, entry);
  const model = above ?? findCommentBeside(text, entry);
  const mark = model && /^(\/\*[*!]?<?|\/\/[/!]?<?|#:?)/.exec(model.text)?.[0];
  if (!model || !mark) return {};
  const isBlock = mark.startsWith('/*');
  const isStarred = isBlock && model.text.includes('\n');
  const lines = writeCommentLines(description, isStarred || (above !== undefined && !isBlock));
  if (!lines.length) return {};
  if (isStarred) return { above: [mark, ...lines.map((line) => ` * ${line}`), ' */'] };
  const comments = lines.map((line) => `${mark} ${line}${isBlock ? ' */' : ''}`);
  const gap = /[ \t]*$/.exec(readLineStart(text, model.start))?.[0].slice(0, 2);
  return above ? { above: comments } : { beside: `${gap}${comments[0]}` };
}

/** What parts the entries of a scope: nothing where each has a line, or holds its own semicolon. */
function findSeparator({ text, language }: Task, scope: Scope, entry: Entry, previous: Entry | undefined): string {
  if (entry.isParameter) return ',';
  if (language.name === 'yaml') return /[[{]/.test(text.charAt(scope.start)) ? ',' : '';
  const after = ({ end }: Span) => /^\s*([,;|])/.exec(text.slice(end, end + 200))?.[1];
  const shown = (previous && !previous.isParameter && after(previous)) || after(entry);
  const isListed = /call|record|list/.test(scope.kind) || /\benum\b/.test(scope.head ?? '');
  if (shown) return isListed && shown === ';' ? ',' : shown;
  return isListed || (language.commaMembers && scope.kind === 'type') ? ',' : '';
}

/** Edits that put copies after an entry, parted and laid out as its neighbours are. */
export function insertAfter(task: Task, scope: Scope, entry: Entry, copies: Copy[]): Edit[] {
  if (!copies.length) return [];
  const { text } = task;
  const index = scope.entries.indexOf(entry);
  const [previous, next] = [scope.entries[index - 1], scope.entries[index + 1]];
  const separator = findSeparator(task, scope, entry, previous);
  const joint = separator === '|' ? ' |' : separator;
  const prefix = readLineStart(text, entry.start);
  const lineEnd = readLineEnd(text, entry);
  const isYamlBlock = task.language.name === 'yaml' && !separator;
  if (!isYamlBlock && !/^\s*([,|]\s*)?$/.test(prefix)) {
    const gap = previous ? text.slice(previous.end, entry.start) : next && text.slice(entry.end, next.start);
    const between = joint || (entry.text.endsWith(';') || entry.text.endsWith('}') ? '' : ';');
    return copies.map((copy) => insertion(entry.end, `${between}${gap === ',' ? '' : ' '}${copy.text}`));
  }
  const lineBreak = detectLineBreak(text, entry.end);
  const gaps = [previous && text.slice(previous.end, entry.start), next && text.slice(entry.end, next.start)];
  const isApart = (gap?: string) => gap === undefined || /\n[ \t\r]*\n/.test(gap);
  const isSpaced = gaps.every(isApart) && Boolean(previous || (next && next.value?.scope?.kind !== 'function'));
  const spacing = lineBreak.repeat(isSpaced ? 2 : 1);
  const margin = isYamlBlock
    ? prefix.replace(scope.kind === 'list' ? /\S(?=.*-)|(?<=-\s+)[&!]\S*\s*/g : /\S/g, (mark) =>
        mark.length > 1 ? '' : ' ',
      )
    : prefix;
  const leads = /[,|]/.test(margin);
  const hasJoint = lineEnd?.[1] === separator;
  // Something else follows on the line, such as a closing bracket, and has to stay last.
  if (!lineEnd || (lineEnd[1] && !hasJoint)) {
    return copies.map((copy) => insertion(entry.end, (leads ? '' : joint) + spacing + margin + copy.text));
  }
  const lines = copies.map(({ text: copy, above = [], beside = '' }, at) => {
    const comment = above.map((line) => margin.replace(/\S.*/, '') + line + lineBreak).join('');
    const after = leads || (at === copies.length - 1 && !hasJoint) ? '' : joint;
    return spacing + comment + margin + copy + after + beside;
  });
  const missing = hasJoint || leads ? [] : [insertion(entry.end, joint)];
  return [...missing, insertion(entry.end + lineEnd[0].length, lines.join(''))];
}
