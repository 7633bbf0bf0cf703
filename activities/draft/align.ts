import type { Span } from '../syntax/outline.js';
import { type Edit, replacement, splitLines } from './edits.js';

const ENTRY = /^(\t+(?:[\w.]+|"[^"]*"):) +(.*?,)(?: +(\/\/.*))?$/;
const ROWS: Record<string, RegExp> = {
  type: /^(\t+\w+) +([^\s`/](?:[^`/]*[^\s`/{])?)(?: +(`[^`]*`))?(?: +(\/\/.*))?$/,
  record: ENTRY,
  constants: /^(\t+\w+)(?: +([\w.]+))? +(= .*?)(?: +(\/\/.*))?$/,
};

/** gofmt's layout: a cell is as wide as the widest in the unbroken run of lines that have a cell after it. */
function tabulate(rows: string[][]): string[] {
  const measureWidth = (row: number, column: number) => {
    const continues = (at: number) => (rows[at]?.length ?? 0) > column + 1;
    let [first, last] = [row, row];
    while (continues(first - 1)) first--;
    while (continues(last + 1)) last++;
    return Math.max(...rows.slice(first, last + 1).map((cells) => cells[column]?.length ?? 0));
  };
  return rows.map((cells, row) =>
    cells.map((cell, column) => (column < cells.length - 1 ? cell.padEnd(measureWidth(row, column)) : cell)).join(' '),
  );
}

/** The edits, and with them the realignment that gofmt would make of the fields, entries or constants around them. */
export function alignAsGofmt(text: string, scope: Span & { kind: string }, edits: Edit[]): Edit[] {
  const pattern = ROWS[/^(const )?\(/.test(text.slice(scope.start, scope.start + 7)) ? 'constants' : scope.kind];
  const [edit, ...others] = edits;
  if (!pattern || !edit || others.length || !/^\r?\n/.test(edit.text)) return edits;
  const own = splitLines(text.slice(scope.start, scope.end)).map(({ start, end, text }) => ({
    start: scope.start + start,
    end: scope.start + end,
    text,
  }));
  const added = edit.text
    .split(/\r?\n/)
    .slice(1)
    .map((line) => ({ start: edit.start, end: edit.start, text: line }));
  const from = own.findIndex(({ end }) => end === edit.start) + 1;
  const lines = own.toSpliced(from, 0, ...added);
  const indent = added.at(-1)?.text.search(/[^\t]/);
  const readCells = (line = '') =>
    (line.search(/[^\t]/) === indent && pattern.exec(line)?.slice(1).filter(Boolean)) || [];
  let [first, last] = [from, from + added.length];
  while (readCells(lines[first - 1]?.text).length) first--;
  while (readCells(lines[last]?.text).length) last++;
  const run = lines.slice(first, last);
  const aligned = tabulate(run.map((line) => readCells(line.text)));
  const lineBreak = /^\r?\n/.exec(edit.text)?.[0];
  return run.flatMap((line, index) => {
    const next = aligned[index] || line.text;
    if (added.includes(line)) return replacement(line, lineBreak + next);
    return next === line.text ? [] : replacement(line, next);
  });
}
