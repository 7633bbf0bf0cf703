import { holds, type Range } from './scan.js';
import type { Source } from './sources.js';

export interface Item extends Range {
  /** The name that it goes out under. */
  output?: string;
  /** The one column that it passes on, at most with a cast. */
  column?: string;
  star: boolean;
}

interface Clause extends Range {
  keyword: string;
}

/** A table, a common table expression or a model that a select reads. */
interface Relation {
  name: string;
  alias?: string;
}

export interface Select extends Range {
  clauses: Clause[];
  items: Item[];
  relations: Relation[];
  /** The branches of one UNION share this offset. */
  union: number;
  /** The brackets around it. */
  within?: Range;
  /** The common table expression that it is the body of. */
  cte?: string;
}

const CLAUSE =
  /[([)\];,]|(?<![.\w])(?:select|(?<!distinct\s+)from|where|group\s+by|order\s+by|having|qualify|window|limit|union|intersect|except(?=\s+(?:distinct|all|select)\b))\b/gi;
const ENDS_SELECT = /^([)\];]|select|union|intersect|except)$/;
const QUOTED = '["`\\[]?(\\w+)["`\\]]?';
const COLUMN = `(?:[\\w"\`]+\\.)*${QUOTED}`;
const PASSED_ON = new RegExp(
  `^(?:(?:safe_|try_)?cast\\s*\\(\\s*${COLUMN}\\s+as\\s[^()]*(?:\\([^()]*\\)[^()]*)?\\)|${COLUMN}(?:::\\w+)?)(?:\\s+(?:as\\s+)?${QUOTED})?$`,
  'i',
);
const OUTPUT = new RegExp(`(?:\\bas\\s+|[)'}]\\s+|\\bend\\s+)${QUOTED}$`, 'i');
const STAR = /^\*|\.\*(?: (?:except|exclude|replace)\b|$)|^\{\{[^}]*\bstar\(/i;
const DBT_RELATION = /\b(?:ref|source)\s*\(\s*(?:['"][^'"]*['"]\s*,\s*)?['"]([\w.-]+)['"]/g;
const RELATION = /\b(?:from|join)\s+((?:\{\{[^{}]*\}\}|[\w.`"$[\]-])+)(?![\w(])(?:\s+(?:as\s+)?(?!join\b)(\w+))?/gi;

const parsed = new WeakMap<Source, Select[]>();

/** Every select of a SQL file, outer before inner. It follows brackets and keywords, so any dialect will do. */
export function selectsOf(source: Source): Select[] {
  const selects = parsed.get(source) ?? parse(source);
  parsed.set(source, selects);
  return selects;
}

export const selectAt = (source: Source, offset: number) =>
  selectsOf(source).findLast((select) => holds(select, offset));

/** The names in `ref()` and `source()`, wherever they stand. */
export const dbtRelationsIn = (text: string) => Array.from(text.matchAll(DBT_RELATION), ([, name = '']) => name);

/** The last part of `project.dataset.table`, without quotes. */
export const tableNameOf = (written: string) => /([\w-]+)\W*$/.exec(written.slice(-200))?.[1] ?? written;

function parse(source: Source): Select[] {
  const { masked, partner } = source.scan;
  const selects: Select[] = [];
  const open: number[] = [];
  const lastWithin = new Map<number | undefined, Select>();
  for (const { 0: token, index } of masked.matchAll(/[()]|(?<![.\w])select\b/gi)) {
    if (token === '(') open.push(index);
    else if (token === ')') open.pop();
    else {
      const opener = open.at(-1);
      const previous = lastWithin.get(opener);
      const isBranch = previous && /^(union|intersect|except)/i.test(masked.slice(previous.end, previous.end + 9));
      const select: Select = { ...readSelect(source, index), union: isBranch ? previous.union : index };
      if (opener !== undefined) {
        select.within = { start: opener, end: partner.get(opener) ?? masked.length };
        select.cte = /(\w+)["`]?\s+as\s*$/i.exec(source.code.slice(Math.max(0, opener - 120), opener))?.[1];
      }
      lastWithin.set(opener, select);
      selects.push(select);
    }
  }
  return selects;
}

function readSelect(source: Source, start: number): Omit<Select, 'union'> {
  const { masked, partner } = source.scan;
  const marks = [{ keyword: 'select', start }];
  const cuts = [start + 'select'.length];
  let end = masked.length;
  CLAUSE.lastIndex = start + 1;
  for (let match = CLAUSE.exec(masked); match; match = CLAUSE.exec(masked)) {
    const keyword = match[0].toLowerCase().replace(/\s+/, ' ');
    if (ENDS_SELECT.test(keyword)) {
      end = match.index;
      break;
    }
    if (keyword === '(' || keyword === '[') CLAUSE.lastIndex = (partner.get(match.index) ?? match.index) + 1;
    else if (keyword !== ',') marks.push({ keyword, start: match.index });
    else if (marks.length === 1) cuts.push(match.index + 1);
  }
  const clauses = marks.map((mark, index) => ({ ...mark, end: marks[index + 1]?.start ?? end }));
  const listEnd = marks[1]?.start ?? end;
  const items = cuts.map((cut, index) => itemOf(source, { start: cut, end: (cuts[index + 1] ?? listEnd + 1) - 1 }));
  const from = clauses.find(({ keyword }) => keyword === 'from');
  return { start, end, clauses, items, relations: from ? relationsIn(source.code.slice(from.start, from.end)) : [] };
}

function itemOf(source: Source, range: Range): Item {
  const text = source.code
    .slice(range.start, range.end)
    .replace(/\{%[^%]*%\}/g, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^(distinct|as struct) /i, '');
  const [, cast, plain, alias] = PASSED_ON.exec(text) ?? [];
  const column = [cast, plain].find((name) => name && !/^(null|true|false|\d+)$/i.test(name));
  return { ...range, column, output: alias ?? column ?? OUTPUT.exec(text)?.[1], star: STAR.test(text) };
}

function relationsIn(from: string): Relation[] {
  return Array.from(from.matchAll(RELATION), ([, written = '', alias]) => ({
    name: dbtRelationsIn(written)[0] ?? tableNameOf(written),
    alias,
  }));
}
