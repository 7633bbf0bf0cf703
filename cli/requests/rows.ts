import { snakeCase } from 'change-case';
import { type CsvError, type Info, parse } from 'csv-parse/sync';
import { distance } from 'fastest-levenshtein';
import { BadInput } from '../../contracts/bad-input.js';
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

/** A key; null for a column that is passed over, and undefined for one with no header. */
type Header = string | null | undefined;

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

/** Keys that are everyday words, so that "Assigned to" is not near one. */
const PREPOSITIONS = ['to', 'from', 'at'];

const sortLetters = (word: string) => [...word].sort().join('');

/** The key that a header misspells, shortens or has as a word. To pass such a column over would lose what was asked for. */
function findNearKey(header: string, keys: string[]): string | undefined {
  const written = snakeCase(header.slice(0, 100));
  const spelt = [...keys.map((key) => [snakeCase(key), key] as const), ...SYNONYMS];
  const isMisspelt = (key: string) =>
    distance(written, key) <= Math.min(2, Math.floor(key.length / 3)) || sortLetters(written) === sortLetters(key);
  const isPart = (key: string) =>
    (written.length > 2 && key.startsWith(written)) ||
    (`_${written}_`.includes(`_${key}_`) && !PREPOSITIONS.includes(key));
  const nearest = spelt.toSorted(([a], [b]) => distance(written, a) - distance(written, b));
  return nearest.find(([key]) => isMisspelt(key) || isPart(key))?.[1];
}

/** The rows of a CSV file as a spreadsheet saves it. A column that is none of `keys` is passed over, with a note. */
export function readRows(text: string, file: string, keys: string[]): { rows: Row[]; notes: string[] } {
  const findKey = (cell: string) =>
    keys.find((key) => snakeCase(key) === snakeCase(cell)) ?? SYNONYMS.get(snakeCase(cell));
  const { line, delimiter } = findHeader(text, file, findKey);
  const [header, ...lines] = readLines(text, file, line, delimiter);
  const notes: string[] = [];
  const headers = (header?.cells ?? []).map((cell): Header => {
    const key = findKey(cell);
    if (key || !cell) return key;
    const [near, shown] = [findNearKey(cell, keys), JSON.stringify(cell.slice(0, 100))];
    if (near) {
      const advice = `Did you mean "${near}"? If the column is only for people, call it "Remarks".`;
      throw new BadInput(`${file}:${line}: unknown header ${shown}. ${advice}`);
    }
    notes.push(`${file}:${line}: the column ${shown} was passed over, since no request has such a key.`);
    return null;
  });
  const twice = headers.find((key, index) => key && headers.indexOf(key) < index);
  if (twice) throw new BadInput(`${file}:${line}: the header "${twice}" is there twice. Remove one.`);
  if (!headers.includes('template')) {
    throw new BadInput(`${file}:${line}: there is no header "template". Add the column, and fill it in on every row.`);
  }
  if (lines.length > LIMITS.batchRows) throw tooManyRows(file);
  const repeatsHeader = ({ cells }: Line) => cells.join() === header?.cells.join();
  const rows = lines
    .filter((each) => !repeatsHeader(each))
    .map((each) => buildRow(each, headers, file, delimiter))
    .filter(({ cells }) => Object.keys(cells).length);
  if (!rows.length) throw new BadInput(`${file}:${line}: there is no row under the header. Add one for each field.`);
  return { rows, notes };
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

function buildRow({ line, cells }: Line, headers: Header[], file: string, delimiter: string): Row {
  const entries = cells.flatMap((cell, index) => {
    const key = headers[index];
    if (!cell || key === null) return [];
    if (key) return [[key, cell]];
    const advice = `Give its column a header, or put a cell that holds ${JSON.stringify(delimiter)} in quotes.`;
    throw new BadInput(`${file}:${line}: ${JSON.stringify(cell.slice(0, 100))} stands under no header. ${advice}`);
  });
  // The rest of a cell that was cut in two would otherwise be lost among the remarks.
  if (headers.includes(null) && cells.length > headers.length && entries.length) {
    const advice = `Put a cell that holds ${JSON.stringify(delimiter)} in quotes.`;
    throw new BadInput(`${file}:${line}: the row has more cells than the header. ${advice}`);
  }
  return { line, cells: Object.fromEntries(entries) };
}
