import type { Entry, Location, Outline, Unit, Written } from '../syntax/outline.js';
import { sameName } from '../syntax/spellings.js';
import { alignAsGofmt } from './align.js';
import { findNamePart } from './descriptors.js';
import { replacement, unquote } from './edits.js';
import { insertAfter } from './insert.js';
import { isWholeList } from './lists.js';
import { findMentions, rename } from './names.js';
import { ALREADY_THERE, copyEach, type Drafted, open, skipped, type Task } from './task.js';

const SENTINEL = /^(\w*_|k)?(count|max|last|sentinel)$/i;

/** Events are named after each other, as `sent` and `return_sent` are. In one list, only the nearest is the precedent. */
export function refuseSimilarName(task: Task, own: Written, others: Written[]): void {
  const measure = (name: Written) =>
    Math.min(...findMentions(task, name).map(({ identifier, text }) => identifier.text.length - text.length));
  if (others.some((other) => measure(other) < measure(own)))
    throw skipped(`its name only holds ${task.precedent}: it is another one`);
}

const isEnum = ({ text }: Task, { scope }: Unit) =>
  /\benum\b|Enum\)|Choices\)/.test(scope.head ?? '') ||
  (scope.kind === 'block' && text.startsWith('const (', scope.start)) ||
  (scope.kind === 'record' &&
    scope.entries.length > 1 &&
    scope.entries.every(({ name = '', value }) => value?.kind === 'string' && sameName(name, value.name ?? '')));

function chooseMember(task: Task, location: Location): Unit {
  const member = location.units.find((unit) => isEnum(task, unit));
  if (member) return member;
  const { unit } = location;
  if (unit?.scope.kind === 'list' && !unit.entry.key && unit.entry.name && !/\s/.test(unit.entry.name)) {
    const isUnion = /^type\s|^export type\s/.test(location.units.at(-2)?.entry.text ?? '');
    if (isUnion || isWholeList(task, location, unit.scope)) return unit;
    throw open(
      `${task.precedent} is in a list that may hold only some of its kind: decide whether the new one belongs`,
    );
  }
  throw open(`this is particular to ${task.precedent}: write the new one's own`);
}

/** Appends a value to an enum, a union or a list of all values. Their order may be their number, so it goes last. */
export function draftMember(task: Task, outline: Outline, mention: Written): Drafted {
  const location = outline.at(mention.start);
  if (location.token.kind === 'comment') throw skipped(`only mentions ${task.precedent} in a comment`);
  if (location.scopes.some(({ kind }) => kind === 'condition'))
    throw open(`logic depends on ${task.precedent} here: decide what it does with the new one`);
  const unit = chooseMember(task, location);
  const { entry, scope } = unit;
  const isValue = (other: Entry) =>
    other.name &&
    !other.value?.scope?.kind.match(/function|type/) &&
    Boolean(other.key) >= Boolean(entry.key && task.language.assignsEnumValues) &&
    !/^(private|public|final|static|val|var)\b/.test(other.text);
  const members = scope.entries.filter(isValue);
  const named = (other: Entry) => findNamePart(other) ?? other;
  refuseSimilarName(task, named(entry), members.map(named));
  const value = entry.key && entry.value;
  const numbers = members.map((other) => Number(other.value?.text));
  const isNumbered =
    /^\d+$/.test(value?.text ?? '') && numbers.every(Number.isInteger) && !/Flag/.test(scope.head ?? '');
  const isNamed = value && /^\(?["']?[\w.:-]+["']?\)?$/.test(value.text) && findMentions(task, value).length > 0;
  const isPlain = value ? isNumbered || isNamed || /^(enum\.)?auto\(\)$/.test(value.text) : !/[({]/.test(entry.text);
  if (!isPlain || !members.includes(entry) || !findMentions(task, named(entry)).length)
    throw open(`this is particular to ${task.precedent}: write the new one's own`);
  const { copies, ...result } = copyEach(task, (addition) => {
    const name = rename(task, named(entry), addition);
    if (members.some((other) => sameName(unquote(named(other).text), name))) throw skipped(ALREADY_THERE);
    const edits = value && isNumbered ? [replacement(value, String(Math.max(...numbers) + 1))] : [];
    return { text: rename(task, entry, addition, edits), name };
  });
  const last = members.findLast(({ name = '' }) => !SENTINEL.test(name)) ?? entry;
  const edits = insertAfter(task, scope, last, copies);
  const isReference = scope.kind === 'list' && entry.value?.kind !== 'string' && !task.language.isData;
  const name = entry.name ?? '';
  return {
    ...result,
    at: entry.start,
    edits: task.language.alignsMembers ? alignAsGofmt(task.text, scope, edits) : edits,
    uses: isReference && copies.length ? [{ name, newNames: copies.map((copy) => copy.name) }] : [],
    declares: isEnum(task, unit) ? { name, isLocal: false } : undefined,
  };
}
