import { parse } from 'csv-parse/sync';
import type { Source } from './sources.js';

interface Row {
  cells: string[];
  /** Its last line. */
  line: number;
}

/** The rows of a delimited file, its header first. None if its quoting is broken. */
export function parseRows({ path, text }: Source): Row[] {
  const header = text.split('\n', 1)[0] ?? '';
  const delimiter = /\.tsv$/i.test(path) ? '\t' : ([',', ';', '\t', '|'].find((mark) => header.includes(mark)) ?? ',');
  const rows: Row[] = [];
  try {
    parse(text, {
      delimiter,
      bom: true,
      record_delimiter: ['\r\n', '\n'],
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      on_record: (cells: string[], { lines }) => void rows.push({ cells, line: lines }),
    });
    return rows;
  } catch {
    return [];
  }
}
