/** The header of a CSV text, and new columns at the end of its rows. */
import { CsvError, type Options, parse } from 'csv-parse/sync';
import type { Addition, ListedColumn, NewColumn } from '../graph/extractor.js';
import { makeInsertion, type Place, type TextFile } from '../source/place.js';

/** As lenient as Python's reader, which dbt uses. */
const LENIENT: Options = { record_delimiter: ['\r\n', '\n', '\r'], relax_quotes: true, relax_column_count: true };

/** The names in a text that stands at `place`, or why they cannot be read. */
export function readHeader(text: string, place: Place, delimiter = ','): ListedColumn[] | string {
  try {
    const [names = []] = parse(text, { ...LENIENT, delimiter, to: 1, skip_empty_lines: true });
    let at = 0;
    return names.map((cell) => {
      const name = cell.trim();
      const written = text.startsWith('"', at) ? name.replaceAll('"', '""') : name;
      const start = Math.max(at, text.indexOf(written, at));
      at = text.indexOf(delimiter, start + written.length) + delimiter.length;
      return { name, place: { ...place, start: place.start + start, end: place.start + start + written.length } };
    });
  } catch (error) {
    if (error instanceof CsvError) return `the CSV does not parse (${error.message})`;
    throw error;
  }
}

function spellCell(value: unknown, delimiter: string, quoted = false): string {
  const text = value instanceof Object ? JSON.stringify(value) : String(value ?? '');
  return quoted || text.includes(delimiter) || /["\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** At the end, since whatever else loads the file may go by position. */
export function appendColumns(file: TextFile, added: NewColumn[], delimiter: string): Addition {
  const bytes = Buffer.from(file.text);
  const rows: { cells: number; end: number }[] = [];
  let [read, offset] = [0, 0];
  try {
    parse(bytes, {
      ...LENIENT,
      delimiter,
      on_record(cells, { bytes: upTo }) {
        const row = bytes.toString('utf8', read, upTo);
        const content = row.replace(/(\r\n|\n|\r)$/, '');
        if (content) rows.push({ cells: cells.length, end: offset + content.length });
        [read, offset] = [upTo, offset + row.length];
        return null;
      },
    });
  } catch (error) {
    if (error instanceof CsvError) return { refusal: `The CSV does not parse (${error.message}).` };
    throw error;
  }
  const [header, ...data] = rows;
  if (!header) return { refusal: 'The CSV has no header.' };
  const ragged = data.findIndex(({ cells }) => cells !== header.cells);
  if (ragged >= 0) return { refusal: `Row ${ragged + 1} of the CSV does not have as many cells as its header.` };
  const isQuoted = file.text[header.end - 1] === '"' && file.text[0] === '"';
  const names = added.map(({ name }) => delimiter + spellCell(name, delimiter, isQuoted)).join('');
  const values = added.map((column) => delimiter + spellCell(column.default, delimiter)).join('');
  return { edits: rows.map((row) => makeInsertion(file, row.end, row === header ? names : values)) };
}
