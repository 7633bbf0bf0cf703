import { sameName } from '../syntax/spellings.js';
import { insertion, slice, unquote } from './edits.js';
import { isPrecedent, rename } from './names.js';
import { type Addition, ALREADY_THERE, copyEach, type Drafted, isComputed, open, skipped, type Task } from './task.js';

const NEEDS_VALUES = 'this data needs real values for the new column';

interface Cell {
  text: string;
  end: number;
}

/** A parser would give the values, but an edit needs to know where each cell ends. */
function parseRows(text: string, separator: string): Cell[][] {
  const rows: Cell[][] = [[]];
  const cells = new RegExp(`("(?:[^"]|"")*"|[^${separator}\\r\\n]*)(${separator}|\\r?\\n|$)`, 'gy');
  for (const { 1: cell = '', 2: ending, index } of text.matchAll(cells)) {
    rows.at(-1)?.push({ text: cell, end: index + cell.length });
    if (ending !== separator) rows.push([]);
  }
  return rows.filter((row) => row.length > 1 || row[0]?.text);
}

function writeCell(value: unknown, separator: string): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (/^\s*[=+@-]/.test(text) && Number.isNaN(Number(text)))
    throw open('a spreadsheet would run the sample as a formula');
  // Readers disagree on line breaks in a cell, and on any quoting between tabs.
  if (/\p{Cc}/u.test(text) || (separator === '\t' && text.includes('"')))
    throw open('the sample holds characters that have no safe escape here');
  return separator === ',' && /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A seed's rows are real data, where a sample would pass for a fact. They get what a table's old rows would. */
function chooseBackfillValue(addition: Addition): unknown {
  if (!addition.nullable && addition.default === undefined) throw open(NEEDS_VALUES);
  return addition.default;
}

/** Appends a column, since a reader may go by position. A fixture gets the sample wherever the precedent has a value. */
export function draftColumn(task: Task): Drafted {
  const separator = /\.tsv$/i.test(task.path) ? '\t' : ',';
  const [header = [], ...rows] = parseRows(task.text, separator);
  const [column, own] = [...header.entries()].find(([, { text }]) => isPrecedent(task, unquote(text))) ?? [];
  if (column === undefined || !own || task.adding === 'member')
    throw open(`${task.precedent} is a value in a row here: write the new row`);
  const isSeed = task.role === 'declares';
  if (!isSeed && task.role !== 'tests') throw open(NEEDS_VALUES);
  if (rows.some((row) => row.length !== header.length))
    throw open('the rows differ in length, so the column has no sure place');
  const { copies, ...result } = copyEach(task, (addition) => {
    const name = rename(task, slice(task.text, own.end - own.text.length, own.end), addition);
    if (header.some(({ text }) => sameName(text, name))) throw skipped(ALREADY_THERE);
    if (isComputed(addition)) throw open(NEEDS_VALUES);
    const filler = writeCell((isSeed ? chooseBackfillValue(addition) : addition.sample) ?? '', separator);
    return [header, ...rows].map((row) => {
      const text = row[column]?.text ?? '';
      const isFilled = isSeed || text || !addition.nullable;
      const value = row === header ? name : isFilled ? filler : '';
      return insertion(row.at(-1)?.end ?? 0, separator + value);
    });
  });
  const isBlank = isSeed && result.outcome === 'changed' && task.additions.some((each) => each.default === undefined);
  const reason = isBlank ? `${result.reason}, and empty in every row: fill in the values` : result.reason;
  return { ...result, reason, at: 0, edits: copies.flat() };
}
