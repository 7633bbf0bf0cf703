import type { Entry, Unit, Written } from '../syntax/outline.js';
import { unwrap } from '../syntax/types.js';
import { editDescriptor, isDescriptor } from './descriptors.js';
import { type Edit, findAll, insertion, replacement, slice } from './edits.js';
import { findNeighbours } from './insert.js';
import { literal, NULL } from './literals.js';
import { countAlike, findMentions, rename } from './names.js';
import { retype } from './retype.js';
import { type Addition, open, type Task } from './task.js';

const ANNOTATION = /(?:@[\w.:]+(?:\((?:[^()]|\([^()]*\))*\))?|#\[(?:[^[\]]|\[[^[\]]*\])*\])\s*/g;
const CONSTRAINT =
  /^\W*(\w+[.:])*(id|not_?null|nonnull|not_?(blank|empty)|size|min|max|pattern|valid\w*|binding|deprecated|required|unique|primary\w*|default(?=:))\b/i;
const INNER_CONSTRAINT = /unique|primary|index|not null|nullable\s*[=:]\s*false|default\s*[=:]|alias|\d\s*[,)"]/i;
export const EMPTY = /^(""|''|0(\.0)?[Lf]?|false|False|\[\]|\{\})$/;
const EMPTY_VALUES: Record<string, unknown> = { string: '', bool: false, int32: 0, int64: 0, double: 0 };

/** The precedent's own initial value is not copied, but where it has one the addition needs one too. */
export function chooseInitialValue(task: Task, addition: Addition, written: string, isSameType: boolean): string {
  if (addition.default !== undefined) {
    const value = literal(task, addition.default, written);
    return task.language.adaptValue?.(value, written) ?? value;
  }
  if (NULL.test(written) || (isSameType && EMPTY.test(written))) return written;
  const empty = EMPTY.test(written) ? EMPTY_VALUES[addition.type ?? task.precedentType ?? ''] : undefined;
  if (empty === undefined) throw open(`${task.precedent} starts with a value of its own: choose the new field's`);
  return literal(task, empty, written);
}

/** Annotations and tags stay if they spell the name or the neighbours have them too. Constraints go. */
function pruneOptions(task: Task, options: Written[], neighbours: Entry[]): Edit[] {
  return options.flatMap((option) => {
    if (CONSTRAINT.test(option.text)) return replacement(option, '');
    const spellsName = findMentions(task, option).length > 0 && !/"[^"]* [^"]*"/.test(option.text);
    const isPlain = !INNER_CONSTRAINT.test(option.text.replace(/length\W+\d+/, '')) && !/"\w+ \w+/.test(option.text);
    const isCommon = countAlike(task, option, neighbours) > 0 || !/["\d]/.test(option.text);
    if (isPlain && (spellsName || isCommon)) return [];
    throw open(`\`${option.text.trim().slice(0, 40)}\` is particular to ${task.precedent}: choose the new field's`);
  });
}

function editInitialValue(
  task: Task,
  addition: Addition,
  entry: Entry,
  neighbours: Entry[],
  isSameType: boolean,
): Edit[] {
  const { value, type } = entry;
  if (value && isDescriptor(task, entry)) {
    if (!isSameType && value.scope?.entries.some(({ key, text }) => !key && !NULL.test(text))) {
      throw open(`${task.precedent} has its type twice here: write both for the new field`);
    }
    return editDescriptor(task, addition, entry, neighbours);
  }
  if (value) return [replacement(value, chooseInitialValue(task, addition, value.text, isSameType))];
  const end = entry.end - Number(entry.text.endsWith(';'));
  // With a default, the callers of a constructor need not change.
  const isOptional = entry.isParameter && /\?$|^Option\[/.test(type?.text ?? '');
  const start = addition.default ?? (isOptional ? null : undefined);
  const canStart = task.language.initialisers && !(entry.isParameter && task.language.initialisers === 'body');
  if (start === undefined || !canStart) return [];
  const written = isOptional ? literal(task, null) : '';
  return [insertion(end, ` = ${chooseInitialValue(task, addition, written, isSameType)}`)];
}

/** Copies a member that has a type. */
export function copyDeclaration(task: Task, addition: Addition, unit: Unit): string {
  const { entry } = unit;
  const { key = entry, type = entry, value } = entry;
  const neighbours = findNeighbours(unit);
  const head = slice(task.text, entry.start, Math.min(key.start, type.start));
  const tail = slice(task.text, Math.max(key.end, type.end), value?.start ?? entry.end);
  const between = task.text.slice(Math.min(key.end, type.end), Math.max(key.start, type.start));
  const tags = findAll(/\w+:"[^"]*" ?/g, tail);
  if (
    /[,(]/.test(between + (tags.length ? '' : tail.text)) ||
    /^[{]|\n/.test(type.text) ||
    (value && !/^;?$/.test(task.text.slice(value.end, entry.end)))
  ) {
    throw open(`${task.precedent} is not declared alone and plainly here: write the new field's declaration`);
  }
  const nearby = neighbours.flatMap((other) => other.type?.text ?? []);
  const retyped = retype(task, addition, type.text, nearby);
  const isSameType = unwrap(retyped).core === unwrap(type.text).core;
  const copy = rename(task, entry, addition, [
    replacement(type, retyped),
    ...pruneOptions(task, [...findAll(ANNOTATION, head), ...tags], neighbours),
    ...editInitialValue(task, addition, entry, neighbours, isSameType),
  ]);
  return tags.length ? copy.replace(/ `$/, '`').replace(/\s*``$/, '') : copy;
}
