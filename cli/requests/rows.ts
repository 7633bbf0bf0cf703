import { snakeCase } from 'change-case';
import { type CsvError, type Info, parse } from 'csv-parse/sync';
import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';

export interface Row {
  line: number;
  /** The cells that hold something, by header. */
  cells: Record<string, string>;
}

interface Line {
  line: number;
  cells: string[];
}

const DELIMITERS = [',', ';', '\t', '|'];

/** How far down the header may stand, below titles and notes. */
const TITLE_LINES = 20;

/** A cell may hold several lines, and rows may be empty. */
const MOST_LINES = 20 * LIMITS.batchRows;

const tooManyRows = (file: string) => new BadInput(`${file}: has more than ${LIMITS.batchRows} rows. Split it.`);

const SYNONYMS = new Map([
  ['field_name', 'name'],
  ['column_name', 'name'],
  ['data_type', 'type'],
]);

/** The rows of a CSV file as a spreadsheet saves it, under headers that must be among `keys`. */
export function readRows(text: string, file: string, keys: string[]): Row[] {
  const findKey = (cell: string) =>
    keys.find((key) => snakeCase(key) === snakeCase(cell)) ?? SYNONYMS.get(snakeCase(cell));
  const { line, delimiter } = findHeader(text, file, findKey);
  const [header, ...lines] = readLines(text, file, line, delimiter);
  const headers = (header?.cells ?? []).map((cell) => {
    const key = findKey(cell);
    if (key || !cell) return key;
    const advice = didYouMean(cell, keys) || ` Remove the column, or use one of: ${keys.join(', ')}.`;
    throw new BadInput(`${file}:${line}: unknown header ${JSON.stringify(cell)}.${advice}`);
  });
  const twice = headers.find((key, index) => key && headers.indexOf(key) < index);
  if (twice) throw new BadInput(`${file}:${line}: the header "${twice}" is there twice. Remove one.`);
  if (!headers.includes('template')) {
    throw new BadInput(`${file}:${line}: there is no header "template". Add the column, and fill it in on every row.`);
  }
  if (!lines.length) throw new BadInput(`${file}:${line}: there is no row under the header. Add one for each field.`);
  if (lines.length > LIMITS.batchRows) throw tooManyRows(file);
  const repeatsHeader = ({ cells }: Line) => cells.join() === header?.cells.join();
  return lines.filter((each) => !repeatsHeader(each)).map((each) => buildRow(each, headers, file, delimiter));
}

/** The line, and the delimiter, that give the most known headers. */
function findHeader(text: string, file: string, findKey: (cell: string) => string | undefined) {
  let best = { line: 0, delimiter: '', known: 0 };
  for (const [index, line] of text.split('\n', TITLE_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const keys = line.split(delimiter, 100).map((cell) => findKey(cell.slice(0, 100)));
      // A row of data can hold such words as "name" and "type" too, but never "template".
      const known = new Set(keys.filter(Boolean)).size + (keys.includes('template') ? 100 : 0);
      if (known > best.known) best = { line: index + 1, delimiter, known };
    }
  }
  if (best.known > 1) return best;
  throw new BadInput(`${file}: has no header row. Start with one, such as: template,entity,like,name,type`);
}

function readLines(text: string, file: string, first: number, delimiter: string): Line[] {
  // Titles are cut off unparsed, since their quotes need not pair up. So are the empty rows that a spreadsheet may
  // leave at the end by the thousand, since the parser is slow to skip them.
  const all = text.split('\n');
  const lines = all.slice(first - 1, all.findLastIndex((line) => /[^,;\t| `]/.test(line)) + 1);
  if (lines.length > MOST_LINES) throw tooManyRows(file);
  try {
    const records = parse(lines.join('\n'), {
      delimiter,
      info: true,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      to: LIMITS.batchRows + 2,
    }) as unknown as { record: string[]; info: Info }[];
    return records.map(({ record, info }) => ({
      line: first + info.lines - record.join('').split('\n').length,
      cells: record.map((cell) => cell.trim()),
    }));
  } catch (error) {
    const { code, lines: line } = error as CsvError;
    const problem = code === 'CSV_QUOTE_NOT_CLOSED' ? 'a quote is never closed' : 'text follows a closing quote';
    throw new BadInput(
      `${file}:${first - 1 + Number(line)}: ${problem}. Quote the whole cell, and double the quotes in it.`,
    );
  }
}

function buildRow({ line, cells }: Line, headers: (string | undefined)[], file: string, delimiter: string): Row {
  const entries = cells.flatMap((cell, index) => {
    const key = headers[index];
    if (!cell) return [];
    if (key) return [[key, cell]];
    const advice = `Give its column a header, or put a cell that holds ${JSON.stringify(delimiter)} in quotes.`;
    throw new BadInput(`${file}:${line}: ${JSON.stringify(cell.slice(0, 100))} stands under no header. ${advice}`);
  });
  return { line, cells: Object.fromEntries(entries) };
}
