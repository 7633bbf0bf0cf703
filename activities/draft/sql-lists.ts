import type { Scan } from '../syntax/scan.js';
import { codeOf, edited, replacement, textOf } from './edits.js';
import { isString } from './entries.js';
import type { Unit } from './levels.js';
import { descriptionLiteral } from './literals.js';
import { renames } from './names.js';
import { type Addition, onlyUsed, open, skipped, type Task } from './task.js';

const LISTING_CLAUSE = /^(select|group by|set$|returning)/;
const ADDS_COLUMN = /^(alter\s+table\s.*\s)?add\s/is;

// What stands before a bracket says what the bracket holds.
const BEFORE_COLUMNS = /\b(table|view|into|insert|type|copy|columns)\b(?![^()]*\b(select|where|as|by|set)\b)[^()]*$/i;
const BEFORE_KEYS = /\b(key|index|unique|references|conflict|check|except|exclude)\b[^(),]*$/i;
const BEFORE_QUERY = /(\bas|materialized|from|join|union|all|distinct|^|[()])\s*$/i;
const BEFORE_STRUCT = /(\bstruct|\*\s*replace)\s*$/i;
const BEFORE_PACKED = /(object|struct|\brow|map|tuple|construct)\w*\s*$/i;

function codeBefore({ masked }: Scan, offset: number): string {
  const code = masked.slice(Math.max(0, offset - 300), offset);
  return code.slice(code.lastIndexOf(';') + 1);
}

/** The whole statement, for those that are about one column and so are repeated for another. */
function columnStatement(scan: Scan, unit: Unit): Unit | undefined {
  const start =
    unit.lead === 'on'
      ? unit.start - (/\bcomment\s+on\s+$/i.exec(codeBefore(scan, unit.start))?.[0].length ?? 0)
      : unit.start;
  if (!/^(alter\s+table\s.*\sadd|comment\s+on\s+column)\s/is.test(scan.masked.slice(start, unit.end))) return undefined;
  if (!/^\s*;/.test(scan.masked.slice(unit.end))) throw open('the new column needs a statement of its own here');
  const statement = { start, end: unit.end };
  return { ...statement, peers: [statement], joint: ';', lead: '' };
}

/** The item of a list of columns that holds a mention. A mention anywhere else is logic. */
export function chooseInSql(task: Task, levels: Unit[]): Unit {
  const { scan } = task;
  for (const [index, unit] of levels.entries()) {
    const before = unit.opener === undefined ? '' : codeBefore(scan, unit.opener);
    const isOperand = unit.peers.length === 1 && !BEFORE_QUERY.test(before);
    if (LISTING_CLAUSE.test(unit.lead) && !isOperand) return unit;
    const statement = columnStatement(scan, unit);
    if (statement || ADDS_COLUMN.test(codeOf(scan, unit))) return statement ?? unit;
    if (unit.lead !== '' && isOperand) continue;
    if (unit.lead !== '' || unit.opener === undefined || BEFORE_KEYS.test(before)) break;
    const outer = levels[index + 1];
    if (BEFORE_COLUMNS.test(before) && outer?.opener === undefined) return unit;
    if (outer?.lead === 'values' && outer.start === unit.opener) return unit;
    if (BEFORE_STRUCT.test(before) && !unit.peers.some((peer) => isString(scan, peer))) return unit;
    if (BEFORE_PACKED.test(before)) {
      throw open(`${task.precedent} is packed by position here: add the new field's name and value`);
    }
  }
  throw onlyUsed(task);
}

/** `COMMENT ON COLUMN t.c IS '...'`, for the addition. */
export function copyColumnComment(task: Task, addition: Addition, unit: Unit): string {
  const text = { start: unit.start + codeOf(task.scan, unit).search(/(?<=\bis\b\s*)\S/i), end: unit.end };
  if (!addition.description || task.embedded) throw skipped('the new field has no description to put here');
  const comment = replacement(text, descriptionLiteral(task, addition.description, textOf(task.scan, text)));
  return edited(task.scan.text, [comment, ...renames(task, unit, addition, unit)], unit);
}
