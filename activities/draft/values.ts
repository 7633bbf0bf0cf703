import { itemType } from '../../contracts/field.js';
import { isData, type Range, spanAt } from '../syntax/scan.js';
import { sameName } from '../syntax/spellings.js';
import { readWritten, rowAmong } from '../syntax/types.js';
import { EMPTY, initialValue } from './declarations.js';
import { codeOf, type Edit, edited, groupRange, prefixOf, replacement, textOf } from './edits.js';
import { type Entry, entryOf, isString, unquoted } from './entries.js';
import type { Unit } from './levels.js';
import { literal, NULL } from './literals.js';
import { aliasFor, following, type Mention, mentionsIn, namesPrecedent, peersAlike, renames } from './names.js';
import { companionIn, isConvention, isPassThrough, keepsType } from './pass-through.js';
import { retype, retypeWords, typeWordsIn } from './retype.js';
import { type Addition, isComputed, onlyUsed, open, producedHere, type Task } from './task.js';

const CONSTANT = /^(-?\d[\w.]*|[rbuf]?"["\s]*|true|false|\[[\s\d",.]*\]|\{\s*\})$/i;
const TYPE_SPELLING = /^[A-Z]|\.[A-Z]|^\w+\.[A-Za-z\d]+\(\)|^(str|int|float|bool)$/;
const SQL_CAST = /(?:\bas\s+|::\s*)(?<type>[a-z]\w*(?: precision)?(?:\([\d\s,]*\))?)(?=\s*\)|$)/di;

function typeEdits(task: Task, addition: Addition, range: Range): Edit[] {
  const { scan } = task;
  const cast = scan.language.name === 'sql' && groupRange(SQL_CAST.exec(codeOf(scan, range)), 'type', range.start);
  if (cast) return [replacement(cast, retype(task, addition, textOf(scan, cast), []))];
  if (addition.type && itemType(addition.type) && keepsType(task, addition)) return [];
  return retypeWords(task, range, addition);
}

/** A unit with the addition's name throughout, and its type within `typed`. */
export const retypedCopy = (task: Task, addition: Addition, unit: Unit, typed: Range = unit) =>
  edited(task.scan.text, [...typeEdits(task, addition, typed), ...renames(task, unit, addition, unit)], unit);

/** A computed field's value is made where the precedent's enters: at a `fills` site, or where it is fetched by key. */
export function refuseIfComputed(task: Task, addition: Addition, value: Range) {
  if (!isComputed(addition)) return;
  const isFetched = mentionsIn(task, value).some(({ start }) => spanAt(task.scan, start)?.kind === 'string');
  if (task.role === 'fills' || (isFetched && !task.role)) throw producedHere(addition);
}

/** A source with a name of its own for the precedent has one for the addition too, or does not have the addition. */
const isForeignName = (task: Task, addition: Addition, { name }: Mention) =>
  name !== task.precedent && aliasFor(task, name, addition.name) === addition.name;

export function copyPassThrough(task: Task, addition: Addition, unit: Unit, value: Range): string {
  refuseIfComputed(task, addition, value);
  const companion = companionIn(task, value);
  if (companion) throw open(`${companion} is particular to ${task.precedent}: decide what the new field needs`);
  // What an expression computes the precedent from is an input, not another name for it.
  const hasInput = mentionsIn(task, value).some((mention) => isForeignName(task, addition, mention));
  if (!isPassThrough(task, value) && (hasInput || !isConvention(task, addition, unit, value))) {
    throw open(`the value of ${task.precedent} is not a plain pass-through here: decide how the new one is made`);
  }
  // A constant that holds the field's name is text whatever the field's type.
  const typed = task.scan.language.name === 'sql' || isString(task.scan, value) ? value : unit;
  return retypedCopy(task, addition, unit, typed);
}

const lastName = (task: Task, range: Range) =>
  textOf(task.scan, range)
    .match(/[A-Za-z_]\w*(?![\w(])/g)
    ?.findLast((word) => !NULL.test(word)) ?? '';

/** `STRING`, `pa.string()` or `CAST(NULL AS TEXT)`: a value that says only what type the field has. */
function isOnlyType(task: Task, value: Range): boolean {
  const written = textOf(task.scan, value);
  if (/^(cast\s*\(\s*null\s+as\s.*\)|null\s*::.*)$/is.test(written)) return true;
  return /^(?:[\w.:\s]|\(\))+$/.test(written) && TYPE_SPELLING.test(written) && typeWordsIn(task, value).length > 0;
}

/** What the addition is given where the precedent has a constant or a type. Nothing where it has anything else. */
function constantFor(task: Task, addition: Addition, unit: Unit, value: Range): string | undefined {
  const { scan } = task;
  const written = textOf(scan, value);
  const isConstant = isData(scan) || CONSTANT.test(codeOf(scan, value)) || NULL.test(written);
  if (isConstant && readWritten(unquoted(written))) {
    const nearby = unit.peers.map((peer) => unquoted(textOf(scan, entryOf(scan, peer).value)));
    return written.replace(unquoted(written), retype(task, addition, unquoted(written), nearby, rowAmong(nearby)));
  }
  if (isConstant && task.role === 'tests') {
    const isKept = addition.sample === undefined || (NULL.test(written) && addition.nullable);
    return isKept ? written : literal(task, addition.sample, written);
  }
  if (NULL.test(written) || EMPTY.test(written))
    return initialValue(task, addition, written, keepsType(task, addition));
  if (isOnlyType(task, value)) return edited(scan.text, typeEdits(task, addition, value), value);
  if (isConstant) throw open(`${task.precedent} is given a constant here: choose the new field's`);
  return undefined;
}

const fromAnotherName = ({ precedent }: Task) =>
  open(`${precedent} gets its value from something of another name here: say where the new field's comes from`);

/** The precedent is given something that does not name it: a type, a constant, or a value under another name. */
function copyGiven(task: Task, addition: Addition, unit: Unit, target: Range, value: Range): string {
  const constant = constantFor(task, addition, unit, value);
  if (constant) {
    const isBlock = isData(task.scan) && prefixOf(task.scan, value.start).trim() === '';
    const given = isBlock
      ? replacement({ start: target.end, end: value.end }, `: ${constant}`)
      : replacement(value, constant);
    return edited(
      task.scan.text,
      [given, ...typeEdits(task, addition, target), ...renames(task, target, addition, unit)],
      unit,
    );
  }
  if (mentionsIn(task, value).length) return copyPassThrough(task, addition, unit, value);
  // A key of the input may lack the precedent's prefix. A member would have to be declared under that name too.
  const key = /["'](\w+)["']/.exec(textOf(task.scan, value))?.[1];
  if (key && aliasFor(task, key, addition.name) !== addition.name)
    return copyPassThrough(following(task, key), addition, unit, value);
  throw fromAnotherName(task);
}

/** The precedent is passed on under another name. The addition keeps its own, or takes the same prefix. */
function copyRenamed(task: Task, addition: Addition, unit: Unit, { target = unit, value }: Entry): string {
  const { scan } = task;
  const isLocal = unit.joint === 'line' && /^[\w\s]+$/.test(codeOf(scan, target));
  const isOnlyNamed = isString(scan, value) && scan.language.name !== 'sql';
  if (isLocal || isOnlyNamed || !isPassThrough(task, value) || /[=!]|\bif\b/.test(codeOf(scan, value)))
    throw onlyUsed(task);
  return copyPassThrough(following(task, lastName(task, target)), addition, unit, value);
}

/** Copies an assignment, a select item, a mapping's entry or a bare mention. */
export function copyValue(task: Task, addition: Addition, unit: Unit, entry: Entry): string {
  const { target, value } = entry;
  const isRead = namesPrecedent(task, value);
  const isGiven = target ? namesPrecedent(task, target) : false;
  if (!isRead && !isGiven && !(peersAlike(task, unit) >= 2 && mentionsIn(task, target ?? value).length))
    throw onlyUsed(task);
  const isForeign = mentionsIn(task, value).every((mention) => isForeignName(task, addition, mention));
  if (isGiven && isRead && task.role === 'fills' && isForeign) throw fromAnotherName(task);
  const isSample = task.role === 'tests' && /^\[/.test(codeOf(task.scan, value));
  if (target && isGiven && (!isRead || isSample)) return copyGiven(task, addition, unit, target, value);
  const copy =
    target && isRead && !isGiven
      ? copyRenamed(task, addition, unit, entry)
      : copyPassThrough(task, addition, unit, value);
  const [, read, alias] = /^((?:\w+\.)*\w+)\s+as\s+(\w+)$/i.exec(copy) ?? [];
  const wasRenamed = target && !sameName(lastName(task, value), lastName(task, target));
  return wasRenamed && read?.split('.').at(-1) === alias && read ? read : copy;
}
