import { inside, isData, type Range } from '../syntax/scan.js';
import { findName, sameName } from '../syntax/spellings.js';
import { typeWordIn } from '../syntax/types.js';
import { padded } from './align.js';
import { chooseUnit } from './choose.js';
import { copyDeclaration, type Declaration, declarationOf, nextNumber } from './declarations.js';
import { codeOf, replacement, textOf } from './edits.js';
import { type Entry, entryKey, entryOf, isString, partsOf, unquoted } from './entries.js';
import { type Copy, commentsLike, insertAfter } from './insert.js';
import { levelsAt, type Unit } from './levels.js';
import { copyMember, lastMember } from './members.js';
import { aliasFor, mentionsIn, namesPrecedent } from './names.js';
import { typePartOf } from './record-types.js';
import { copyRecord, recordName } from './records.js';
import { copyColumnComment } from './sql-lists.js';
import { copyStatement } from './statements.js';
import {
  type Addition,
  ALREADY_THERE,
  copyEach,
  type Drafted,
  onlyUsed,
  open,
  positional,
  skipped,
  type Task,
} from './task.js';
import { copyPassThrough, copyValue } from './values.js';

interface Made {
  text: string;
  number?: number;
  kind: 'declaration' | 'record' | 'value' | 'member';
}

/** The name that a unit declares, gives or lists. */
function ownName({ scan }: Task, unit: Range, lead: string): string {
  const entry = entryOf(scan, unit, lead);
  const isSql = scan.language.name === 'sql';
  const range =
    declarationOf(scan, unit, lead)?.name ??
    entry.target ??
    (isSql ? undefined : recordName(scan, unit)) ??
    entry.value;
  return /(\w+)\W*$/.exec(textOf(scan, range))?.[1] ?? '';
}

function isThere(task: Task, unit: Unit, addition: Addition): boolean {
  const own = ownName(task, unit, unit.lead);
  const wanted =
    findName(own, task.precedent).length || task.aliases.some((alias) => sameName(alias, own))
      ? aliasFor(task, own, addition.name)
      : addition.name;
  const holders = unit.peers.filter((peer) => findName(textOf(task.scan, peer), wanted).length);
  return holders.some((peer) => sameName(ownName(task, peer, unit.lead), wanted));
}

function copyTyped(task: Task, addition: Addition, unit: Unit, declaration: Declaration, taken: number): Made {
  const { scan } = task;
  if (!namesPrecedent(task, declaration.name)) {
    const isNested = scan.language.name === 'sql' && namesPrecedent(task, declaration.type);
    throw isNested ? open(`${task.precedent} is nested in a column's type: add the new field there`) : onlyUsed(task);
  }

  if (/^oneof\b/.test(unit.lead))
    throw open(`${task.precedent} is one of a \`oneof\`: decide whether the new field excludes it`);
  const number = declaration.number && nextNumber(scan, inside(scan, unit.opener), taken);
  const edits = declaration.number ? [replacement(declaration.number, String(number))] : [];
  if (/^\s*=\s*[\w.]+\(.+\)$/s.test(codeOf(scan, declaration.rest))) {
    const call = copyRecord(task, addition, unit);
    edits.push(replacement(declaration.rest, /\s*=.*/s.exec(call)?.[0] ?? ''));
  }
  return { text: copyDeclaration(task, addition, unit, declaration, edits), number, kind: 'declaration' };
}

/** An object, call or tuple that says what the precedent is, as opposed to one that fetches its value. */
function isRecord(task: Task, unit: Unit): boolean {
  const { scan } = task;
  const parts = partsOf(scan, unit);
  const { target, value } = entryOf(scan, unit);
  const name = recordName(scan, unit);
  const code = codeOf(scan, value);
  if (scan.language.name === 'sql' || !name || !parts.length || !namesPrecedent(task, name)) return false;
  if (isData(scan) || code.startsWith('{')) {
    const isSample = task.role === 'tests' && target && !typePartOf(scan, unit);
    return !isSample && !(target && /^[[-]/.test(code));
  }
  const callee = /(\w+)\s*[({]/.exec(code)?.[1] ?? '';
  const readsValue = parts.some((part) => !isString(scan, part.value) && namesPrecedent(task, part.value));
  if (readsValue || code.endsWith(']')) return false;
  if (!target) return parts.length > 1 && (unit.joint === ',' || typePartOf(scan, unit) !== undefined);
  const isTypeCall = /^[A-Z]/.test(callee) && typeWordIn(callee) !== undefined && parts.every((part) => part.target);
  return isTypeCall || /^(?!get).*(column|field)/i.test(callee);
}

/** A YAML anchor may be defined only once, and another entity's field of the same name may have it. */
function lessTakenAnchor({ scan }: Task, copy: string): string {
  const [anchor, name] = (scan.language.name === 'yaml' && /(?<=^- )&([\w-]+)\s+/.exec(copy)) || [];
  return anchor && new RegExp(`&${name}\\s`).test(scan.masked) ? copy.replace(anchor, '') : copy;
}

/** Callers give parameters by position, even those that have a type or a default. */
function isParameter({ scan }: Task, unit: Unit): boolean {
  if (unit.opener === undefined || scan.masked[unit.opener] !== '(' || scan.language.name === 'sql') return false;
  const isTyped = scan.language.name !== 'generic' && /^[\w\s]+\??:(?!:)/.test(codeOf(scan, unit));
  return isTyped || /\b(def|fn|func|function|class|record)\s/.test(unit.lead);
}

/** A second list of the same length beside a list of names holds something for each, in the same order. */
function hasTwinList(task: Task, unit: Unit): boolean {
  const { scan } = task;
  const [holder] = levelsAt(scan, unit.opener ?? unit.start);
  if (!holder || isData(scan) || unit.peers.length < 4) return false;
  return holder.peers.some((peer) => {
    const items = partsOf(scan, peer);
    return items.length === unit.peers.length && items.every(({ target }) => !target) && !mentionsIn(task, peer).length;
  });
}

/** A member of a list that has no keys: a name, which is copied, or a value, whose position may be its meaning. */
function copyListed(task: Task, addition: Addition, unit: Unit, entry: Entry): string {
  const { scan } = task;
  const holder = levelsAt(scan, unit.start).find((level) => level.start < unit.start);
  if (holder && entryKey(scan, entryOf(scan, holder)) === 'required' && addition.nullable) {
    throw skipped('the new field may be absent, so it is not required');
  }
  if (isData(scan) && /\s/.test(unquoted(textOf(scan, entry.value)))) throw onlyUsed(task);
  const isValue = !isData(scan) && !/^\w+$|"|\.[A-Z_\d]+$/.test(codeOf(scan, unit));
  if (isValue || hasTwinList(task, unit)) throw positional(task);
  return copyValue({ ...task, role: 'carries' }, addition, unit, entry);
}

function copyField(task: Task, addition: Addition, unit: Unit, taken: number): Made {
  const { scan } = task;
  const { name: language } = scan.language;
  if (unit.joint === ';' && /^comment\b/i.test(codeOf(scan, unit)))
    return { text: copyColumnComment(task, addition, unit), kind: 'record' };
  if (unit.joint === 'link') return { text: copyPassThrough(task, addition, unit, unit), kind: 'value' };
  if (isParameter(task, unit)) throw positional(task);
  const declaration = declarationOf(scan, unit, unit.lead);
  if (declaration) return copyTyped(task, addition, unit, declaration, taken);
  if (isRecord(task, unit)) return { text: lessTakenAnchor(task, copyRecord(task, addition, unit)), kind: 'record' };
  if (unit.joint === 'line' && language !== 'yaml') return { text: copyStatement(task, addition, unit), kind: 'value' };
  const entry = entryOf(scan, unit, unit.lead);
  if (!entry.target && language !== 'sql') return { text: copyListed(task, addition, unit, entry), kind: 'record' };
  return { text: copyValue(task, addition, unit, entry), kind: task.role === 'tests' ? 'record' : 'value' };
}

/** Numbered fields that stand in order stay in order. */
function placeFor(task: Task, unit: Unit, made: Made[]): Unit {
  if (task.adding === 'member') return lastMember(task, unit);
  if (made[0]?.number === undefined) return unit;
  const last = unit.peers.findLast((peer) => declarationOf(task.scan, peer, unit.lead));
  return { ...unit, ...last };
}

/** Copies the unit that holds the mention at `offset`, once for each addition. */
export function draftUnit(task: Task, offset: number): Drafted & { unit: Unit; added: number } {
  const { scan } = task;
  const unit = chooseUnit(task, offset);
  const { copies, ...verdict } = copyEach(task, (addition, taken): Made & Copy & { field: string } => {
    if (isThere(task, unit, addition)) throw skipped(ALREADY_THERE);
    if (scan.language.name === 'sql' && /\{%/.test(textOf(scan, unit))) throw open('Jinja decides what stands here');
    const made: Made =
      task.adding === 'member'
        ? { ...copyMember(task, addition, unit), kind: 'member' }
        : copyField(task, addition, unit, taken);
    const comments =
      made.kind === 'declaration' && !task.embedded ? commentsLike(scan, unit, addition.description) : {};
    return { ...made, ...comments, text: padded(scan, unit, made.text), field: addition.name };
  });
  return {
    ...verdict,
    unit,
    added: copies.length,
    at: unit.start,
    lead: unit.lead,
    edits: insertAfter(scan, placeFor(task, unit, copies), copies),
    numbers: copies.flatMap(({ field, number }) => (number === undefined ? [] : [{ field, number }])),
    carries: copies.some(({ kind }) => kind === 'value'),
  };
}
