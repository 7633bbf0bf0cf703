import { languageTagged } from '../syntax/languages/index.js';
import { holds, lineAt, lineRange, type Range } from '../syntax/scan.js';
import { findName } from '../syntax/spellings.js';
import { readWritten, rowAmong } from '../syntax/types.js';
import { edited, insertion, lineAround, lineBreakAt, replacement, textOf } from './edits.js';
import { within } from './embedded.js';
import { markdownText } from './literals.js';
import { mentionsIn, nameAt, renames } from './names.js';
import { retype } from './retype.js';
import { type Addition, ALREADY_THERE, attempt, copyEach, type Drafted, open, skipped, type Task } from './task.js';

const RULE = /^[\s|:]*-[\s|:-]*$/;
const bare = (cell: string) => cell.replace(/^[\s`*_]+|[\s`*_]+$/g, '');
const cellsOf = (row: string) => row.split(/(?<!\\)\|/);

/** The fenced code that holds an offset. A block that names no language is taken for SQL or JSON if it looks so. */
export function fencedAt(task: Task, offset: number): Task | undefined {
  for (const match of task.scan.text.matchAll(/^ *```(\w*).*\r?\n([\s\S]*?)^ *```/dgm)) {
    const [start = 0, end = 0] = match.indices?.[2] ?? [];
    if (!holds({ start, end }, offset)) continue;
    const [, tag = '', code = ''] = match;
    const language = languageTagged(/\b(create\s.*table|select)\b/i.test(code) ? 'sql' : tag);
    if (language.name === 'generic' || language.name === 'markdown') return undefined;
    return within({ ...task, role: language.kind === 'data' ? 'tests' : task.role }, [{ start, end }], language);
  }
  return undefined;
}

function cellFor(task: Task, addition: Addition, heading: string, cell: string, column: string[]): string {
  const own = bare(cell);
  if (/type/i.test(heading) || (!heading && readWritten(own))) {
    if (addition.type === task.precedentType) return cell.trim();
    const nearby = column.map(bare);
    const spelt = attempt(() => retype(task, addition, own, nearby, rowAmong(nearby)));
    const type = typeof spelt === 'string' ? spelt : (addition.type ?? '');
    return cell.trim().replace(own, () => (cell.includes('`') ? type.replaceAll('|', '\\|') : markdownText(type)));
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
  if (value !== undefined) return markdownText(typeof value === 'string' ? value : JSON.stringify(value));
  if (/desc|meaning|comment|note|definition|detail|what/i.test(heading))
    return markdownText(addition.description ?? '');
  if (column.filter((other) => bare(other) === own).length > column.length / 2 && column.length > 1) return cell.trim();
  return /\s/.test(own) && !/example|sample|source/i.test(heading) ? markdownText(addition.description ?? '') : '';
}

function copyRow(task: Task, addition: Addition, row: Range): string {
  const { scan } = task;
  const textAt = (line: number) => textOf(scan, lineRange(scan, line));
  let [first, last] = [lineAt(scan, row.start), lineAt(scan, row.start)];
  while (first > 1 && textAt(first - 1).includes('|')) first--;
  while (textAt(last + 1).includes('|')) last++;
  const table = Array.from({ length: last - first + 1 }, (_, index) => textAt(first + index));
  const hasHead = RULE.test(table[1] ?? '');
  const body = table.slice(hasHead ? 2 : 0).map(cellsOf);
  if (hasHead && first === lineAt(scan, row.start)) throw skipped('only heads a column of an example');
  const isNamed = (cell: string, name: string) =>
    findName(cell, name).some(({ whole }) => whole) && !/\s/.test(bare(cell));
  const cells = cellsOf(textOf(scan, row));
  const nameColumn = cells.findIndex((cell) => [task.precedent, ...task.aliases].some((name) => isNamed(cell, name)));
  if (nameColumn < 0) throw skipped(`only mentions ${task.precedent} in prose`);
  if (body.some((other) => isNamed(other[nameColumn] ?? '', addition.name))) throw skipped(ALREADY_THERE);
  let start = row.start;
  return cells
    .map((cell, index) => {
      const range = { start, end: start + cell.length };
      start = range.end + 1;
      if (!cell.trim()) return cell;
      const column = body.map((other) => other[index] ?? '');
      const heading = hasHead ? (cellsOf(table[0] ?? '')[index] ?? '') : '';
      const spellsName = mentionsIn(task, range).length > 0 && !/\s/.test(bare(cell));
      const text = spellsName
        ? edited(scan.text, renames(task, range, addition), range).trim()
        : cellFor(task, addition, heading, cell, column);
      const [, left = '', right = ''] = /^(\s*).*?(\s*)$/.exec(cell) ?? [];
      const isAligned = column.some((other) => / {2}$/.test(other));
      return (left + text).padEnd(isAligned ? cell.length - right.slice(0, 1).length : 0) + right.slice(0, 1);
    })
    .join('|');
}

/** The unit of prose at an offset, how to copy it, and whether a blank line stands between two of them. */
function proseUnit(task: Task, offset: number): { range: Range; copy: (addition: Addition) => string; gap: number } {
  const { scan } = task;
  const line = lineAround(scan, offset);
  const written = textOf(scan, line);
  const [mention] = mentionsIn(task, line);
  const lineBreak = lineBreakAt(scan, offset);
  const upTo = (pattern: RegExp) => ({ start: line.start, end: line.end + scan.text.slice(line.end).search(pattern) });
  const renamed = (addition: Addition, end = line.end) => {
    const name = mention ? nameAt(task, mention, addition) : addition.name;
    const head = edited(scan.text, mention ? [replacement(mention, name)] : [], { start: line.start, end });
    if (scan.text.split(/\r?\n/).some((other) => other.startsWith(head))) throw skipped(ALREADY_THERE);
    return head;
  };
  const described = (addition: Addition) => markdownText(addition.description ?? '');
  if (/^\s*\{%-?\s*docs\s+\w+\s*-?%\}\s*$/.test(written)) {
    const closing = /\{%-?\s*enddocs\s*-?%\}/.exec(scan.text.slice(line.end));
    if (!closing) throw open('this doc block has no end');
    const range = { start: line.start, end: line.end + closing.index + closing[0].length };
    return { range, gap: 2, copy: (addition) => [renamed(addition), described(addition), closing[0]].join(lineBreak) };
  }
  if (cellsOf(written).length > 1) return { range: line, gap: 1, copy: (addition) => copyRow(task, addition, line) };
  const item = /^(\s*[-*+] +[`*_]*[\w.]+[`*_]*)(?:(?: \([^)]*\))?(\s*(?::|-|\xe2\x80[\x93\x94])[*_]*\s+)|\s*$)/.exec(
    written,
  );
  const headEnd = line.start + (item?.[1]?.length ?? 0);
  if (item && mention?.whole && mention.end <= headEnd) {
    const copy = (addition: Addition) =>
      renamed(addition, headEnd) + (item[2] && addition.description ? item[2] + described(addition) : '');
    return { range: upTo(/\r?\n(?! +[^\s*+-])|$/), gap: 1, copy };
  }
  const level = /^(#{2,6}) +[`*]*\w+[`*]*\s*$/.exec(written)?.[1];
  if (level && mention?.whole) {
    const range = upTo(new RegExp(`\\s*(\\n#{1,${level.length}} |$)`));
    return {
      range,
      gap: 2,
      copy: (addition) => [renamed(addition), described(addition)].filter(Boolean).join(lineBreak + lineBreak),
    };
  }
  if (/^\W*\w+\W*$/.test(written)) throw open(`${task.precedent} stands alone here, as in a list: add the new name`);
  throw skipped(`only mentions ${task.precedent} in prose`);
}

/** Copies a table's row, a list's item, a section or a dbt doc block. */
export function draftProse(task: Task, offset: number): Drafted {
  const { range, copy, gap } = proseUnit(task, offset);
  const { copies, ...verdict } = copyEach(task, copy);
  const spacing = lineBreakAt(task.scan, range.end).repeat(gap);
  return { ...verdict, at: range.start, edits: copies.map((text) => insertion(range.end, spacing + text)) };
}
