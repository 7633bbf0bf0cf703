import type { Range } from '../syntax/scan.js';
import { GAP } from '../syntax/scanned-sql.js';
import { type Item, type Select, selectsOf } from '../syntax/selects.js';
import type { Source } from '../syntax/sources.js';

/** The names in a positional list, in lower case. An item that has none is undefined. */
export type Columns = (string | undefined)[];

/** What may stand for any number of items, or holds commas that part none. */
const EXPANDS = new RegExp(
  `[{;${GAP}]|\\.\\.\\.|(?:^|,)\\s*(?:_+|%[sv]|[$@]\\w*[a-z]\\w*\\*)\\s*(?:,|$)|\\b(?:struct|map)\\s*<|\\bcolumns\\s*\\(`,
  'i',
);

/** Whether the commas in a range tell how many items it has once templates are rendered. */
export function isCountable({ scan, code }: Source, { start, end }: Range): boolean {
  return !code.slice(start, end).includes('{%') && !EXPANDS.test(scan.masked.slice(start, end));
}

/** A select's items, less the empty one after a trailing comma. Nothing if they cannot be counted. */
export function countedItems(source: Source, { items }: Select): Item[] | undefined {
  const list = { start: items[0]?.start ?? 0, end: items.at(-1)?.end ?? 0 };
  if (!isCountable(source, list)) return undefined;
  const written = items.filter(({ start, end }) => source.scan.masked.slice(start, end).trim());
  // A macro's output may end in a comma, or start with one.
  const hasMacro = ({ start, end }: Item) =>
    /^\s*_+\s+(?!as\b)\w|\w\s+_+\s*$/i.test(source.scan.masked.slice(start, end));
  return !written.length || written.some(hasMacro) ? undefined : written;
}

/** Any expansion, such as `parse(raw).*`, and not only a table's. */
export const isStar = ({ scan }: Source, { star, start, end }: Item) =>
  star || /\*\s*$|\.\*/.test(scan.masked.slice(start, end));

/** The columns that a select gives. A `*` is followed into a common table expression, and no further. */
export function columnsGiven(source: Source, select: Select): Columns | undefined {
  const items = countedItems(source, select);
  if (!items) return undefined;
  const columns: Columns = [];
  for (const item of items) {
    const text = source.scan.masked.slice(item.start, item.end).trim();
    if (!isStar(source, item)) {
      columns.push(item.output?.toLowerCase());
      continue;
    }
    const expanded = /^(\w+\.)?\*$/.test(text) ? columnsRead(source, select) : undefined;
    if (!expanded) return undefined;
    columns.push(...expanded);
  }
  return columns;
}

function columnsRead(source: Source, select: Select): Columns | undefined {
  const from = select.clauses.find(({ keyword }) => keyword === 'from');
  const name = from && /^from\s+(\w+)(?:\s+(?:as\s+)?\w+)?\s*$/i.exec(source.code.slice(from.start, from.end))?.[1];
  const bodies = selectsOf(source).filter(
    ({ cte, start, end, union }) => name && cte === name && start === union && end < select.start,
  );
  return bodies.length === 1 && bodies[0] ? columnsGiven(source, bodies[0]) : undefined;
}
