import { holds, inside, openerAt, type Range, type Scan } from '../syntax/scan.js';
import { codeOf, type Edit, groupRange, insertion, rangesOf, replacement, textOf } from './edits.js';
import { entryOf } from './entries.js';
import { type Clause, indexOf, sqlClauses, sqlItems, type Unit } from './levels.js';
import { namesPrecedent } from './names.js';
import { isPassThrough } from './pass-through.js';
import { onlyUsed, open, type Task } from './task.js';

const INSERT_COLUMNS = /\binsert\b[^()]*?(?<!\bas\s*)\((?!\s*(?:select|with)\b)/gi;

const isSelect = ({ keyword }: Clause) => keyword.startsWith('select');
const endsQuery = ({ keyword }: Clause) => /^(;|union|intersect|except)/.test(keyword);

function statementAround(scan: Scan, opener: number | undefined, offset: number): Clause[] {
  const clauses = sqlClauses(scan, opener);
  const at = clauses.findIndex((clause) => holds(clause, offset));
  const start = clauses.findLastIndex((clause, index) => index <= at && clause.keyword === ';');
  const end = clauses.findIndex((clause, index) => index > at && clause.keyword === ';');
  return clauses.slice(Math.max(0, start), end < 0 ? undefined : end);
}

/** `GROUP BY 1, 2` grows with the columns that it counts. Any other ordinal that would shift is for a person. */
function ordinals({ scan }: Task, query: Clause[], position: number, added: number): Edit[] {
  return query.flatMap((clause): Edit[] => {
    const items = /^(group|order) by/.test(clause.keyword) ? sqlItems(scan, clause) : [];
    const numbers = items.map((item) => Number(/^\d+\b/.exec(codeOf(scan, item))?.[0] ?? 0));
    const last = items.at(-1);
    const macro = /\bgroup_by\(\s*(?:n\s*=\s*)?(?<count>\d+)/d.exec(textOf(scan, clause));
    const count = groupRange(macro, 'count', clause.start);
    if (count && Number(macro?.[1]) >= position) return [replacement(count, String(Number(macro?.[1]) + added))];
    const isCounted = clause.keyword === 'group by' && numbers.every((number, index) => number === index + 1);
    if (!last || !numbers.some((number) => number > position || (number === position && clause.keyword === 'group by')))
      return [];
    if (!isCounted)
      throw open(`${clause.keyword.toUpperCase()} counts columns by position: add the new one and renumber`);
    const gap = items.length > 1 ? scan.text.slice(items.at(-2)?.end, last.start).replace(/--.*/g, '') : ', ';
    return [
      insertion(last.end, Array.from({ length: added }, (_, index) => gap + (items.length + index + 1)).join('')),
    ];
  });
}

/** The select lists of `(SELECT ...) UNION (SELECT ...)`. */
function bracketedBranches(scan: Scan, { opener }: Unit): Clause[] {
  if (opener === undefined) return [];
  const statement = statementAround(scan, openerAt(scan, opener), opener);
  const branches = statement.flatMap((clause) => {
    const bracket = /^\s*(all|distinct)?\s*\(/i.exec(codeOf(scan, clause))?.[0];
    return bracket && /^(;?$|union|intersect|except)/.test(clause.keyword) ? [clause.start + bracket.length - 1] : [];
  });
  return branches.includes(opener) ? branches.flatMap((at) => sqlClauses(scan, at).filter(isSelect)) : [];
}

/** A column is grouped by because it is selected. One that is not selected only sets the grain. */
function isSelectedToo(task: Task, unit: Unit): boolean {
  const select = statementAround(task.scan, unit.opener, unit.start).findLast(
    (clause) => isSelect(clause) && clause.start < unit.start,
  );
  const items = select ? sqlItems(task.scan, select) : [];
  return items.some((item) => namesPrecedent(task, item) && isPassThrough(task, entryOf(task.scan, item).value));
}

/** The lists that must stay level with a list of columns: a UNION's branches, an INSERT's columns and its values. */
function partnersOf(scan: Scan, unit: Unit): Range[] {
  const isSelected = unit.lead.startsWith('select');
  const outer = isSelected || unit.opener === undefined ? unit.opener : openerAt(scan, unit.opener);
  const statement = statementAround(scan, outer, unit.start);
  const columns = statement
    .flatMap((clause) => rangesOf(INSERT_COLUMNS, codeOf(scan, clause), clause.start).map(({ end }) => end - 1))
    .filter((opener) => openerAt(scan, opener) === outer);
  if (!isSelected && !columns.length) return [];
  const rows = statement
    .flatMap((clause) => (clause.keyword === 'values' ? sqlItems(scan, clause) : []))
    .flatMap(({ start }) => (scan.masked[start] === '(' ? start : []));
  const lists = [...columns, ...rows].map((opener) => inside(scan, opener));
  return [...lists, ...statement.filter(isSelect), ...(isSelected ? bracketedBranches(scan, unit) : [])];
}

/** Further edits that keep positions right once `added` columns follow `unit`. Throws where that takes a person. */
export function keepPositions(task: Task, unit: Unit, added: number): Edit[] {
  const { scan } = task;
  const index = indexOf(unit);
  if (unit.lead === 'group by' && !isSelectedToo(task, unit)) throw onlyUsed(task);
  if (!/^(select|$)/.test(unit.lead) || unit.joint === ';') return [];
  for (const partner of partnersOf(scan, unit)) {
    const items = sqlItems(scan, partner);
    const twin = items[index];
    if (holds(partner, unit.start) || items.some((item) => /(^|\.)\*/.test(codeOf(scan, item)))) continue;
    if (!twin || !namesPrecedent(task, twin)) {
      throw open('columns are matched by position with a list that does not name it there: add the new one to both');
    }
  }
  if (unit.lead === '') return [];
  const after = statementAround(scan, unit.opener, unit.start).filter((clause) => clause.start > unit.start);
  const end = after.findIndex(endsQuery);
  return ordinals(task, end < 0 ? after : after.slice(0, end), index + 1, added);
}
