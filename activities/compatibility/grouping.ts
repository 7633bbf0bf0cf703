import type { Finding } from '../../contracts/site.js';
import { codeIn, itemsOf } from '../syntax/lists.js';
import { sqlOf } from '../syntax/scanned-sql.js';
import { type Item, type Select, selectAt, selectsOf } from '../syntax/selects.js';
import type { Source } from '../syntax/sources.js';
import { countedItems, isCountable, isStar } from './columns.js';
import { type Fault, findingAt, introduced, type Rule } from './rule.js';

/** A `GROUP BY` or an `ORDER BY`, with the items of its select. */
interface Keys {
  offset: number;
  /** From 1. */
  ordinals: number[];
  /** Every word in it, in lower case. */
  words: string[];
  items: Item[];
}

const AGGREGATE =
  /\b(count|countif|count_if|sum|avg|min|max|any_value|\w+_agg|listagg|bool_or|bool_and|logical_or)\s*\(/i;
const GROUP_BY_MACRO = /\{\{-?\s*(?:\w+\.)?group_by\(\s*(?:n\s*=\s*)?(\d{1,3})\s*\)\s*-?\}\}/g;

/** A new select item must be grouped or aggregated, and moves the ordinals after it. */
export const groupingInStep: Rule = ({ edits }) =>
  edits.flatMap((edit) => {
    const [before, after] = [sqlOf(edit.before), sqlOf(edit.after)];
    const faults = introduced({ ...edit, before, after }, groupingFaults);
    const shifts = before && after ? shiftedOrdinals(before, after) : [];
    return [...shifts, ...faults.filter(({ line }) => !shifts.some((shift) => shift.line === line))];
  });

function keysOf(source: Source, select: Select, keyword: 'group by' | 'order by'): Keys | undefined {
  const items = countedItems(source, select);
  if (!items || items.some((item) => isStar(source, item))) return undefined;
  const clause = select.clauses.find((candidate) => candidate.keyword === keyword);
  if (!clause) return keyword === 'group by' ? keysByMacro(source, select, items) : undefined;
  const list = { start: clause.start + source.scan.masked.slice(clause.start).search(/by/i) + 2, end: clause.end };
  const text = codeIn(source, list);
  if (!isCountable(source, list) || /\{\{|^\(|\b(all|rollup|cube|grouping)\b/i.test(text)) return undefined;
  const ordinals = itemsOf(source.scan, list).flatMap((key) => /^\d+(?= \w|$)/.exec(codeIn(source, key)) ?? []);
  return { offset: clause.start, ordinals: ordinals.map(Number), words: text.toLowerCase().match(/\w+/g) ?? [], items };
}

function keysByMacro(source: Source, select: Select, items: Item[]): Keys | undefined {
  const text = source.code.slice(select.start, select.end);
  const calls = Array.from(text.matchAll(GROUP_BY_MACRO));
  const [call, ...others] = calls.filter(({ index }) => selectAt(source, select.start + index) === select);
  // Further keys may follow the macro.
  if (!call || others.length || /^\s*(,|\{)/.test(text.slice(call.index + call[0].length))) return undefined;
  const ordinals = Array.from({ length: Number(call[1]) }, (_, index) => index + 1);
  return { offset: select.start + call.index, ordinals, words: [], items };
}

function isKey({ ordinals, words, items }: Keys, item: Item): boolean {
  const isNamed = [item.column, item.output].some((name) => name && words.includes(name.toLowerCase()));
  return isNamed || ordinals.includes(items.indexOf(item) + 1);
}

function groupingFaults(source: Source): Fault[] {
  return selectsOf(source).flatMap((select) => {
    // ClickHouse's `WITH 1 AS one SELECT one` names a constant, which looks like a column.
    if (/\bas\s+\w+\s*$/i.test(source.scan.masked.slice(Math.max(0, select.start - 200), select.start))) return [];
    const keys = keysOf(source, select, 'group by');
    const message = keys && (wrongOrdinal(source, keys) ?? ungrouped(source, keys));
    if (!keys || !message) return [];
    const key = `${select.cte} from ${select.relations[0]?.name}`;
    return [{ rule: 'group-by-out-of-step', key, offset: keys.offset, message }];
  });
}

function wrongOrdinal({ scan }: Source, { ordinals, items }: Keys): string | undefined {
  const wrong = ordinals.find((ordinal) => {
    const item = items[ordinal - 1];
    const text = item && scan.masked.slice(item.start, item.end);
    return !text || (AGGREGATE.test(text) && !/\b(select|over)\b/i.test(text));
  });
  if (!wrong) return undefined;
  const target = wrong > items.length ? 'past the last column' : 'at an aggregate';
  return `GROUP BY ${wrong} points ${target}. Number the keys by their present places in the select.`;
}

function ungrouped(source: Source, keys: Keys): string | undefined {
  const { items } = keys;
  const grouped = items.filter((item) => isKey(keys, item)).flatMap(({ column }) => column?.toLowerCase() ?? []);
  // Some databases accept any column of a table whose primary key is grouped.
  if ([...grouped, ...keys.words].includes('id')) return undefined;
  const isLoose = (item: Item) => {
    const name = item.column?.toLowerCase();
    if (!name || isKey(keys, item) || grouped.includes(name) || isConstant(source, item)) return false;
    return !items.some((other) => other !== item && other.output?.toLowerCase() === name);
  };
  const loose = items.find(isLoose);
  if (!loose) return undefined;
  const mend = `Add it to GROUP BY (it is column ${items.indexOf(loose) + 1}), or aggregate it.`;
  return `${loose.output} is selected, but neither grouped nor aggregated. ${mend}`;
}

/** Ordinals that were left as they stood, while the item that one of them meant has moved. */
function shiftedOrdinals(before: Source, after: Source): Finding[] {
  const [old, current] = [selectsOf(before), selectsOf(after)];
  if (old.length !== current.length) return [];
  return current.flatMap((select, index) =>
    (['group by', 'order by'] as const).flatMap((keyword) => {
      const was = old[index] && keysOf(before, old[index], keyword);
      const keys = was?.ordinals.length ? keysOf(after, select, keyword) : undefined;
      if (!was || !keys || was.ordinals.join() !== keys.ordinals.join()) return [];
      const meant = was.items.filter((_, at) => was.ordinals.includes(at + 1)).map((item) => codeIn(before, item));
      const lost = keys.items.find(
        (item) => meant.includes(codeIn(after, item)) && !isKey(keys, item) && !isConstant(after, item),
      );
      if (!lost) return [];
      const move = `${lost.output ?? 'An item'} has moved to column ${keys.items.indexOf(lost) + 1}`;
      const message = `${move}, and ${keyword.toUpperCase()} still has its old number. Number the keys by their present places.`;
      return [findingAt(after, keys.offset, `${keyword.replace(' ', '-')}-out-of-step`, message)];
    }),
  );
}

const isConstant = ({ scan }: Source, { start, end }: Item) =>
  /^\s*(cast\s*\(\s*)?("+|_+|\d[\w.]*|null|true|false|current_\w+|sysdate)(\s|::|$)/i.test(
    scan.masked.slice(start, end),
  );
