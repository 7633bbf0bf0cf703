/** Drops, renames and copies a column of CSV text, and keeps every other byte. */
import type { Addition, ListedColumn } from '../graph/extractor.js';
import { type Edit, makeInsertion, makePlace, type Span, type TextFile } from '../source/place.js';
import type { Naming } from './entries.js';

/** The CSV library gives values, and not where they stand. A quote counts only at the start of a cell. */
function* locateRows(text: string, { start, end }: Span, delimiter: string): Generator<Span[]> {
  const separator = delimiter.replace(/[^\w\s]/, '\\$&');
  const cell = new RegExp(`(?:[ ]*"[^"]*(?:""[^"]*)*")?[^${separator}\\r\\n]*`, 'y');
  for (let at = start, row: Span[] = []; at < end || row.length; at = cell.lastIndex + 1) {
    cell.lastIndex = at;
    cell.test(text);
    row.push({ start: at, end: Math.min(cell.lastIndex, end) });
    if (text[cell.lastIndex] === delimiter) continue;
    if (row.length > 1 || text.slice(at, cell.lastIndex).trim()) yield row;
    row = [];
  }
}

/** Rows of a file, or of a string in YAML, whose indentation is then the start of their first cells. */
export interface CsvText {
  file: TextFile;
  span: Span;
  delimiter: string;
  columns: ListedColumn[];
}

const findIndex = ({ columns }: CsvText, name: string) => columns.findIndex((column) => column.name === name);

export function listCsvValues(csv: CsvText, name: string): string[] {
  const [{ text }, index] = [csv.file, findIndex(csv, name)];
  return [...locateRows(text, csv.span, csv.delimiter)]
    .slice(1)
    .map((row) => text.slice(row[index]?.start ?? 0, row[index]?.end ?? 0));
}

/** A copy goes last, since whatever else loads the file may go by position. */
export function alterCsv(csv: CsvText, change: Naming): Addition {
  const { file, span, delimiter, columns } = csv;
  const index = findIndex(csv, change.name);
  if (change.does === 'rename') return { edits: [{ ...(columns[index] as ListedColumn).place, text: change.to }] };
  if (change.does === 'drop' && columns.length < 2) return { refusal: `${change.name} is the CSV's only column.` };
  const edits: Edit[] = [];
  for (const row of locateRows(file.text, span, delimiter)) {
    const [before, cell, after] = [row[index - 1], row[index], row[index + 1]];
    if (!cell || row.length !== columns.length)
      return { refusal: `Row ${edits.length} of the CSV does not have as many cells as its header.` };
    const written = file.text.slice(cell.start, cell.end);
    const value = index ? written : written.trimStart();
    if (change.does === 'copy') {
      const copy = edits.length ? value : value.replace(change.name, change.to);
      edits.push(makeInsertion(file, (row.at(-1) as Span).end, delimiter + copy));
    } else {
      const [start, end] = before ? [before.end, cell.end] : [cell.end - value.length, (after as Span).start];
      // A row of one empty cell would be a blank line, which is no row.
      const isBlank = row.length === 2 && !file.text.slice((before ?? after)?.start, (before ?? after)?.end).trim();
      edits.push({ ...makePlace(file, start, end), text: isBlank ? '""' : '' });
    }
  }
  return { edits };
}
