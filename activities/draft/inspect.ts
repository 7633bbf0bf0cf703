import type { FieldType } from '../../contracts/field.js';
import { isData, lineRange, scan } from '../syntax/scan.js';
import { readWritten, typesOf } from '../syntax/types.js';
import { chooseUnit } from './choose.js';
import { declarationOf } from './declarations.js';
import { textOf, trimmed } from './edits.js';
import { embeddedAt } from './embedded.js';
import { entryOf, unquoted } from './entries.js';
import { commentAbove, commentBeside } from './insert.js';
import { levelsAt } from './levels.js';
import { mentionsIn, namesPrecedent } from './names.js';
import { recordType } from './record-types.js';
import { NAME_KEY } from './records.js';
import { typeWordsIn } from './retype.js';
import { attempt, NotCopied, type Task } from './task.js';

/** The type that a line declares for the task's precedent. */
export function precedentTypeAt(outer: Task, line: number): FieldType | undefined {
  const mention = mentionsIn(outer, lineRange(outer.scan, line)).find(({ whole }) => whole);
  if (!mention || outer.scan.language.name === 'markdown') return undefined;
  const task = embeddedAt(outer, mention.start) ?? outer;
  const unit = attempt(() => chooseUnit(task, mention.start));
  if (unit instanceof NotCopied) return undefined;
  const declaration = declarationOf(task.scan, unit, unit.lead);
  if (declaration) {
    return namesPrecedent(task, declaration.name)
      ? readWritten(textOf(task.scan, declaration.type), typesOf(task.scan))
      : undefined;
  }
  const { target, value } = entryOf(task.scan, unit, unit.lead);
  if (target && !namesPrecedent(task, target)) return undefined;
  const isSql = task.scan.language.name === 'sql';
  const given =
    target && !isSql && !namesPrecedent(task, value) ? readWritten(unquoted(textOf(task.scan, value))) : undefined;
  return (isSql ? undefined : recordType(task.scan, unit)) ?? given ?? typeWordsIn(task, value).at(-1)?.type;
}

export function readingTask(path: string, text: string, precedent: string): Task {
  return { path, scan: scan(path, text), adding: 'field', precedent, aliases: [], additions: [], docBlocks: new Set() };
}

/** The declared type of the field `name` at a line (from 1). */
export const typeAt = (path: string, text: string, line: number, name: string) =>
  precedentTypeAt(readingTask(path, text, name), line);

/** The text of the syntactic unit at a line (from 1), with its comments and annotations. */
export function unitAt(path: string, text: string, line: number): string {
  const scanned = scan(path, text);
  const whole = lineRange(scanned, line);
  const code = trimmed(scanned, whole);
  const first = code.start + Math.max(0, scanned.masked.slice(code.start, code.end).search(/[^\s,]/));
  const levels = scanned.language.name === 'markdown' || code.start === code.end ? [] : levelsAt(scanned, first);
  const index = Math.max(
    0,
    levels.findLastIndex((level) => level.start >= whole.start),
  );
  const own = levels[index];
  if (!own) return textOf(scanned, whole).trim();
  // A line that only names a record, as `name: total` does, stands for the whole record.
  const { target } = entryOf(scanned, own);
  const isRecordName = target && NAME_KEY.test(unquoted(textOf(scanned, target))) && isData(scanned);
  const holder = levels[index + 1];
  const unit = isRecordName && holder && !entryOf(scanned, holder).target ? holder : own;
  return text.slice((commentAbove(scanned, unit) ?? unit).start, (commentBeside(scanned, unit) ?? unit).end);
}
