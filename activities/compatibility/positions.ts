import { codeIn, itemsOf } from '../syntax/lists.js';
import { inside } from '../syntax/scan.js';
import { sqlOf } from '../syntax/scanned-sql.js';
import { type Select, selectsOf } from '../syntax/selects.js';
import type { Source } from '../syntax/sources.js';
import { type Columns, columnsGiven, isCountable } from './columns.js';
import { type Fault, introduced, type Rule } from './rule.js';

/** Two lists that SQL matches by position. */
interface Pair {
  rule: string;
  /** Tells the pair from the file's others. */
  key: string;
  offset: number;
  lists: [Side, Side];
}

interface Side {
  label: string;
  columns: Columns | undefined;
}

const INSERT = /\b(?:insert(?:\s+(?:or\s+\w+|ignore))?(?:\s+into\s+[^\s(]+)?|replace\s+into\s+[^\s(]+)\s*\(/gi;
const NAME = /^(?:[:@]|\w+\.)?["`[]?([a-z_]\w*)["`\]]?$/i;

/** `INSERT` and `UNION` match columns by position, whatever their names. */
export const listsInStep: Rule = ({ edits }) =>
  edits.flatMap((edit) =>
    introduced({ ...edit, before: sqlOf(edit.before), after: sqlOf(edit.after) }, (source) =>
      [...inserts(source), ...unions(source)].flatMap(faultsOf),
    ),
  );

function faultsOf({ rule, key, offset, lists: [first, second] }: Pair): Fault[] {
  const [expected, given] = [first.columns, second.columns];
  if (!expected || !given) return [];
  if (expected.length !== given.length) {
    const counts = `There are ${expected.length} columns in ${first.label} and ${given.length} in ${second.label}`;
    const message = `${counts}. Give both the same columns in the same order, with a typed null where there is no value.`;
    return [{ rule, key: `count of ${key}`, offset, message }];
  }
  const isOnce = (name: string, list: Columns) => list.filter((other) => other === name).length === 1;
  const moved = given.find(
    (name, at) => name && name !== expected[at] && isOnce(name, given) && isOnce(name, expected),
  );
  if (!moved) return [];
  const places = `column ${expected.indexOf(moved) + 1} in ${first.label} and column ${given.indexOf(moved) + 1} in ${second.label}`;
  return [
    { rule, key, offset, message: `${moved} is ${places}, which are matched by position. Put both in one order.` },
  ];
}

function listAt(source: Source, opener: number): Columns | undefined {
  const list = inside(source.scan, opener);
  const items = itemsOf(source.scan, list).map((item) => codeIn(source, item));
  // Among other placeholders, `%s` is one value. Alone, it may be a whole list that a program formats in.
  const arePlaceholders = items.filter((item) => item === '%s').length > 1 && !/[{;]/.test(items.join());
  if (!items.length || !(arePlaceholders || isCountable(source, list))) return undefined;
  return items.map((item) => NAME.exec(item)?.[1]?.toLowerCase());
}

function inserts(source: Source): Pair[] {
  const { masked } = source.scan;
  return Array.from(masked.matchAll(INSERT)).flatMap(({ 0: head, index }) => {
    const opener = index + head.length - 1;
    const target = { label: 'the column list', columns: listAt(source, opener) };
    if (!target.columns?.length || /^\s*(select|with)\b/i.test(masked.slice(opener + 1, opener + 200))) return [];
    const key = codeIn(source, { start: index, end: opener });
    const pair = (offset: number, label: string, columns?: Columns): Pair => ({
      rule: 'insert-out-of-step',
      key,
      offset,
      lists: [target, { label, columns }],
    });
    const rest = inside(source.scan, opener).end + 1;
    const rows = rowsFrom(source, rest);
    if (rows.length) return rows.map((row) => pair(row, 'this row of values', listAt(source, row)));
    const select = selectFrom(source, rest);
    return select ? [pair(select.start, 'its select', columnsGiven(source, select))] : [];
  });
}

/** The opening brackets of the rows of a `VALUES` that starts at an offset. */
function rowsFrom({ scan }: Source, offset: number): number[] {
  const rows: number[] = [];
  let next = /\s*values?\s*\(/iy;
  next.lastIndex = offset;
  while (next.test(scan.masked)) {
    const opener = next.lastIndex - 1;
    rows.push(opener);
    next = /\s*,\s*\(/y;
    next.lastIndex = inside(scan, opener).end + 1;
  }
  return rows;
}

/** The main select of a query that starts at an offset, past any `WITH`. */
function selectFrom(source: Source, offset: number): Select | undefined {
  if (!/^\s*(select|with)\b/i.test(source.scan.masked.slice(offset, offset + 500))) return undefined;
  return selectsOf(source).find(({ start, within }) => start >= offset && (within?.start ?? -1) < offset);
}

function unions(source: Source): Pair[] {
  const selects = selectsOf(source);
  const firsts = new Map<Select, Select>();
  for (const select of selects) {
    const previous = branchBefore(source, select, selects);
    if (previous) firsts.set(select, firsts.get(previous) ?? previous);
  }
  return Array.from(firsts, ([branch, first]) => ({
    rule: 'union-out-of-step',
    key: `union in ${first.cte} from ${branch.relations[0]?.name}`,
    offset: branch.start,
    lists: [
      { label: 'the first branch', columns: columnsGiven(source, first) },
      { label: 'this branch', columns: columnsGiven(source, branch) },
    ],
  }));
}

/** The select that a plain set operator joins to this one, each perhaps in brackets. `BY NAME` does not count. */
function branchBefore({ scan }: Source, select: Select, selects: Select[]): Select | undefined {
  const from = Math.max(0, select.start - 1000);
  const lead = scan.masked.slice(from, select.start);
  const operator = /(\)\s*)?\b(?:union|intersect|except)(?:\s+(?:all|distinct))?\s*(?:\(\s*)?$/i.exec(lead);
  if (!operator || /\b(outer|full|left|inner)\s*$/i.test(lead.slice(0, operator.index))) return undefined;
  const bracket = from + operator.index;
  const keyword = bracket + (operator[1]?.length ?? 0);
  return selects.find(({ end }) => end === keyword) ?? selects.findLast(({ end }) => end === bracket);
}
