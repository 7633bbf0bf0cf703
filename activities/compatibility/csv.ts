import { parse } from 'csv-parse/sync';
import type { Source } from '../syntax/sources.js';
import { type Fault, introduced, type Rule } from './rule.js';

interface Row {
  cells: string[];
  /** Its last line. */
  line: number;
}

/** The rows of a delimited file, its header first. None if its quoting is broken. */
export function rowsOf({ path, text }: Source): Row[] {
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

function raggedRows(source: Source): Fault[] {
  const [header, ...rows] = rowsOf(source);
  const ragged = rows.filter(({ cells }) => cells.length !== header?.cells.length);
  const [first] = ragged;
  if (!header || !first) return [];
  const counts = `The header has ${header.cells.length} cells and this row has ${first.cells.length}`;
  const message = `${counts}; ${ragged.length} of ${rows.length} rows differ. Give every row a cell for each column, even an empty one.`;
  return [{ rule: 'csv-out-of-step', key: 'ragged', offset: source.scan.lineStarts[first.line - 1] ?? 0, message }];
}

/** A new file is left alone, since a fixture may be ragged on purpose. */
export const csvInStep: Rule = ({ edits }) =>
  edits
    .filter(({ path, status }) => status === 'modified' && /\.[ct]sv$/i.test(path))
    .flatMap((edit) => introduced(edit, raggedRows));
