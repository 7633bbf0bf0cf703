import type { Range } from '../syntax/scan.js';
import { CONTROL, headOf } from './choose.js';
import { codeOf } from './edits.js';
import { entryOf } from './entries.js';
import { levelsAt, outerCode, type Unit } from './levels.js';
import { mentionsIn, namesPrecedent, peersAlike } from './names.js';
import { isConvention, isPassThrough } from './pass-through.js';
import { type Addition, onlyUsed, open, positional, type Task } from './task.js';
import { copyPassThrough, copyValue, refuseIfComputed, retypedCopy } from './values.js';

const REPORTS = /^[\w.:]*\b(log(ger|ging)?|console|f?print\w*|debug|warn\w*|error|info)\b/i;
const HANDS_OVER = /(^|[.>])(set|with|add)\w*\(/i;
const VARIABLE = /^(var|let)\s|^[\w:\0>]+[\s*&]+\w+;$/;
const MOST_LINES = 6;

/** The precedent is assigned to, or handed to a setter, somewhere in a range. */
function isGivenIn(task: Task, range: Range): boolean {
  const { text } = task.scan;
  return mentionsIn(task, range).some(
    ({ identifier, start }) =>
      /^["']?\]?\s*=(?!=)/.test(text.slice(identifier.end, identifier.end + 40)) ||
      /(set_?|with_?|put\(["'])$/i.test(text.slice(Math.max(0, start - 6), start)),
  );
}

/** A guard or an accessor is copied whole if all that it does is to hand the value over. */
function copyBlock(task: Task, addition: Addition, unit: Unit): string {
  const { scan } = task;
  const code = codeOf(scan, unit);
  const isGuard = CONTROL.test(code);
  const isOwn = isGuard ? /^case\b/.test(code) || isGivenIn(task, unit) : namesPrecedent(task, headOf(scan, unit));
  if (!isOwn) throw onlyUsed(task);
  const isPlain = isPassThrough(task, unit) && code.split('\n').length <= MOST_LINES;
  if (!isPlain && !isConvention(task, addition, unit, unit)) {
    throw open(`${task.precedent} has logic of its own here: decide what the new field needs`);
  }
  if (isGuard) refuseIfComputed(task, addition, unit);
  return retypedCopy(task, addition, unit);
}

/** The precedent is one of several parameters or arguments, and no string beside it says which. */
function isOneOfArguments(task: Task, unit: Unit): boolean {
  const { scan } = task;
  const mentions = mentionsIn(task, unit);
  const levels = mentions.map(({ start }) => levelsAt(scan, start)[0]);
  return levels.some((inner) => {
    if (!inner || inner.start === unit.start || inner.joint !== ',' || scan.masked[inner.opener ?? 0] !== '(')
      return false;
    const isName = (peer: Range) => /^[&*]?[A-Za-z_][\w.>:?\s-]*(\(\))?$/.test(codeOf(scan, peer));
    return isName(inner) && inner.peers.filter(isName).length > mentions.length;
  });
}

export function copyStatement(task: Task, addition: Addition, unit: Unit): string {
  const { scan } = task;
  const code = outerCode(scan, unit);
  const entry = entryOf(scan, unit);
  const isGuard = /^(if|case)\b/.test(code);
  const isResult = /^\w+$/.test(code) && scan.language.tailExpressions;
  if ((CONTROL.test(code) && !isGuard) || REPORTS.test(code) || isResult) throw onlyUsed(task);
  if (!isGuard && isOneOfArguments(task, unit)) throw positional(task);
  const declared =
    entry.target ?? (/^(?!return|delete|goto|yield)\w+[^(]*$/.test(codeOf(scan, unit)) ? entry.value : undefined);
  if (!isGuard && declared && namesPrecedent(task, declared) && outerCode(scan, declared).includes(','))
    throw positional(task);
  // A local variable with no value yet, which the copies of later statements will need.
  if (declared && !entry.target && VARIABLE.test(code)) {
    if (!namesPrecedent(task, unit)) throw onlyUsed(task);
    return retypedCopy(task, addition, unit);
  }
  if (isGuard || /:\s*\n/.test(code) || (code.endsWith('}') && !entry.target)) return copyBlock(task, addition, unit);
  if (entry.target && (namesPrecedent(task, entry.target) || !isGivenIn(task, unit)))
    return copyValue(task, addition, unit, entry);
  const isHandedOver =
    mentionsIn(task, unit).length > 1 || HANDS_OVER.test(codeOf(scan, unit)) || peersAlike(task, unit) > 0;
  if (code.includes('<<')) throw positional(task);
  if (/^return\b/.test(code) ? !isGivenIn(task, unit) : !isHandedOver) throw onlyUsed(task);
  return copyPassThrough(task, addition, unit, entry.value);
}
