import { lineAt, lineRange, type Range, type Scan, scan as scanText } from '../syntax/scan.js';
import { codeOf, type Edit, edited, prefixOf, rangesOf, replacement, textOf } from './edits.js';
import { indexOf, type Unit } from './levels.js';

const gapsIn = (code: string) => rangesOf(/ +(?=\S)/g, code);

/** Pads a one-line copy so that its columns start where the precedent's and its neighbours' do. */
export function padded(scan: Scan, unit: Unit, copy: string): string {
  if (copy.includes('\n') || textOf(scan, unit).includes('\n')) return copy;
  const margin = prefixOf(scan, unit.start).length;
  const paddedColumns = (range: Range) =>
    gapsIn(codeOf(scan, range))
      .filter((gap) => gap.end - gap.start > 1)
      .map((gap) => prefixOf(scan, range.start).length + gap.end);
  const index = indexOf(unit);
  const columns = new Set(unit.peers.slice(Math.max(0, index - 3), index + 4).flatMap(paddedColumns));
  let text = copy;
  for (const [nth, { end: column }] of gapsIn(codeOf(scan, unit)).entries()) {
    const gap = columns.has(margin + column) ? gapsIn(scanText('', text, scan.language).masked)[nth] : undefined;
    if (gap) text = edited(text, [replacement(gap, ' '.repeat(Math.max(1, column - gap.start)))]);
  }
  return text;
}

const GO_FIELD = /^(\t+\w+) +([^\s`]+)(?: +(`[^`]*`))?(?: +(\/\/.*))?$/;
const GO_ENTRY = /^(\t+(?:[\w.]+|"[^"]*"):) +(.*?,)(?: +(\/\/.*))?$/;
const GO_CONSTANT = /^(\t+\w+)(?: +([\w.]+))? +(= .*?)(?: +(\/\/.*))?$/;

/** gofmt's layout: a cell is as wide as the widest in the unbroken run of lines that have a cell after it. */
function tabulated(rows: string[][]): string[] {
  const widthAt = (row: number, column: number) => {
    const continues = (at: number) => (rows[at]?.length ?? 0) > column + 1;
    let [first, last] = [row, row];
    while (continues(first - 1)) first--;
    while (continues(last + 1)) last++;
    return Math.max(...rows.slice(first, last + 1).map((cells) => cells[column]?.length ?? 0));
  };
  return rows.map((cells, row) =>
    cells.map((cell, column) => (column < cells.length - 1 ? cell.padEnd(widthAt(row, column)) : cell)).join(' '),
  );
}

/** Edits that realign the fields, entries or constants in and around a range, as gofmt would. */
export function gofmtAround(scan: Scan, range: Range, lead: string): Edit[] {
  const pattern = /\bstruct\s*$/.test(lead) ? GO_FIELD : /^(const|var) $/.test(lead) ? GO_CONSTANT : GO_ENTRY;
  const textAt = (line: number) => textOf(scan, lineRange(scan, line));
  const indentAt = (line: number) => textAt(line).search(/[^\t]/);
  let [first, last] = [lineAt(scan, range.start), lineAt(scan, range.end)];
  const indent = indentAt(first);
  const cellsAt = (line: number) =>
    (line > 0 && indentAt(line) === indent && pattern.exec(textAt(line))?.slice(1).filter(Boolean)) || [];
  if (!cellsAt(first).length) return [];
  while (cellsAt(first - 1).length) first--;
  while (cellsAt(last + 1).length) last++;
  const rows = Array.from({ length: last - first + 1 }, (_, index) => cellsAt(first + index));
  return tabulated(rows).flatMap((text, index) => (text ? replacement(lineRange(scan, first + index), text) : []));
}
