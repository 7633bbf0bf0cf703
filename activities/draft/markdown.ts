import type { Written } from '../syntax/outline.js';
import { sameName } from '../syntax/spellings.js';
import { guessTypeRow, readWritten } from '../syntax/types.js';
import { detectLineBreak, findAll, insertion, slice } from './edits.js';
import { escapeMarkdown } from './literals.js';
import { findMentions, isPrecedent, rename } from './names.js';
import { keepsType, retype } from './retype.js';
import { type Addition, ALREADY_THERE, attempt, copyEach, type Drafted, open, skipped, type Task } from './task.js';

const RULE = /^[\s|:]*-[\s|:-]*$/;
const ITEM = /^(\s*[-*+] +[`*_]*[\w.]+[`*_]*)(?:(?: \([^)]*\))?(\s*[:\u2013\u2014-][*_]*\s+)|\s*$)/;
const fences = new WeakMap<Written[], number[]>();
const bare = (cell: string) => cell.replace(/^[\s`*_]+|[\s`*_]+$/g, '');
const splitCells = (row: Written) => findAll(/(?<=^|(?<!\\)\|)(?:\\.|[^|\\])*/g, row);

function fillCell(task: Task, addition: Addition, heading: string, cell: string, column: string[]): string {
  const own = bare(cell);
  if (/type/i.test(heading) || (!heading && readWritten(own))) {
    if (keepsType(task, addition)) return cell.trim();
    const nearby = column.map(bare);
    const spelt = attempt(() => retype(task, addition, own, nearby, guessTypeRow(nearby)));
    const type = typeof spelt === 'string' ? spelt : (addition.type ?? '');
    return cell.trim().replace(own, () => (cell.includes('`') ? type.replaceAll('|', '\\|') : escapeMarkdown(type)));
  }
  if (/null|optional|required/i.test(heading)) {
    const isYes = /required|not/i.test(heading) !== addition.nullable;
    const known = column.map(bare).find((text) => (isYes ? /^(y|yes|true)$/i : /^(n|no|false)$/i).test(text));
    return known ?? (isYes ? 'yes' : 'no');
  }
  const value = /example|sample/i.test(heading)
    ? addition.sample
    : /default/i.test(heading)
      ? addition.default
      : undefined;
  if (value !== undefined) return escapeMarkdown(typeof value === 'string' ? value : JSON.stringify(value));
  if (/desc|meaning|comment|note|definition|detail|what/i.test(heading))
    return escapeMarkdown(addition.description ?? '');
  if (column.filter((other) => bare(other) === own).length > column.length / 2 && column.length > 1) return cell.trim();
  return /\s/.test(own) && !/example|sample|source/i.test(heading) ? escapeMarkdown(addition.description ?? '') : '';
}

function copyRow(task: Task, addition: Addition, lines: Written[], index: number): string {
  let [first, last] = [index, index];
  while (lines[first - 1]?.text.includes('|')) first--;
  while (lines[last + 1]?.text.includes('|')) last++;
  const table = lines.slice(first, last + 1).map(splitCells);
  const hasHead = RULE.test(lines[first + 1]?.text ?? '');
  const [cells = [], body] = [table[index - first], table.slice(hasHead ? 2 : 0)];
  const nameColumn = cells.findIndex(({ text }) => isPrecedent(task, bare(text)));
  const named = cells[nameColumn];
  if (!named) throw skipped(`only mentions ${task.precedent} in prose`);
  if (hasHead && first === index)
    throw open(`${task.precedent} heads a column of this table: see whether the new field needs one`);
  const name = rename(task, named, addition);
  if (body.some((row) => sameName(row[nameColumn]?.text ?? '', name))) throw skipped(ALREADY_THERE);
  const copies = cells.map((cell, at) => {
    if (!cell.text.trim()) return cell.text;
    const column = body.map((row) => row[at]?.text ?? '');
    const spellsName = findMentions(task, cell).length > 0 && !/\s/.test(bare(cell.text));
    const heading = (hasHead && table[0]?.[at]?.text) || '';
    const text = spellsName
      ? rename(task, cell, addition).trim()
      : fillCell(task, addition, heading, cell.text, column);
    const [, left = '', right = ''] = /^(\s*).*?(\s?)\s*$/.exec(cell.text) ?? [];
    const isAligned = column.some((other) => other.endsWith('  '));
    return (left + text).padEnd(isAligned ? cell.text.length - right.length : 0) + right;
  });
  return copies.join('|');
}

/** Copies a table's row, a list's item or a section that is about the precedent. */
export function draftProse(task: Task, lines: Written[], index: number): Drafted {
  const { text } = task;
  const line = lines[index] as Written;
  const lineBreak = detectLineBreak(text, line.end);
  const describe = ({ description = '' }: Addition) => escapeMarkdown(description);
  const findEnd = (pattern: RegExp) => line.end + text.slice(line.end).search(pattern);
  function copyHead(addition: Addition, length: number): string {
    const head = rename(task, slice(text, line.start, line.start + length), addition);
    if (lines.some((other) => other.text.startsWith(head) && !/\w/.test(other.text.charAt(head.length))))
      throw skipped(ALREADY_THERE);
    return head;
  }
  function insert(end: number, gap: string, copy: (addition: Addition) => string): Drafted {
    const { copies, ...result } = copyEach(task, copy);
    return { ...result, at: line.start, edits: copies.map((each) => insertion(end, gap + each)) };
  }
  const fenceLines = fences.get(lines) ?? lines.flatMap((other, at) => (/^\s*(```|~~~)/.test(other.text) ? [at] : []));
  fences.set(lines, fenceLines);
  if (fenceLines.filter((at) => at < index).length % 2 || /^( {4}|\t)(?!\s*[-*+] )|\{%/.test(line.text)) {
    throw open(`${task.precedent} is in a block of code: see whether it should show the new one too`);
  }
  if (splitCells(line).length > 1)
    return insert(line.end, lineBreak, (addition) => copyRow(task, addition, lines, index));
  const [, item, dash] = ITEM.exec(line.text) ?? [];
  if (item && isPrecedent(task, bare(item.replace(/^\s*[-*+]/, '')))) {
    const copy = (addition: Addition) =>
      copyHead(addition, item.length) + (dash && addition.description ? dash + describe(addition) : '');
    return insert(findEnd(/\r?\n(?! +[^\s*+-])|$/), lineBreak, copy);
  }
  const [, level, title = ''] = /^(#{2,6}) +(.*)/.exec(line.text) ?? [];
  if (level && isPrecedent(task, bare(title))) {
    const copy = (addition: Addition) =>
      [copyHead(addition, line.text.length), describe(addition)].filter(Boolean).join(lineBreak.repeat(2));
    return insert(findEnd(new RegExp(`\\s*(\\n#{1,${level.length}} |$)`)), lineBreak.repeat(2), copy);
  }
  if (/^\W*\w+\W*$|,\W*\w+\W*,/.test(line.text))
    throw open(`${task.precedent} stands in a list here: add the new name if it belongs`);
  throw skipped(`only mentions ${task.precedent} in prose`);
}
