import { inside, type Range } from '../syntax/scan.js';
import { nextNumber } from './declarations.js';
import { codeOf, edited, replacement, textOf } from './edits.js';
import { entryOf, isString } from './entries.js';
import { extent, type Unit } from './levels.js';
import { mentionsIn, peersAlike, renames } from './names.js';
import { type Addition, onlyUsed, open, skipped, type Task } from './task.js';

const NAME = /^[*&]?[\w.:"-]+,?$/;

/** How many characters of a member's name are not the precedent's; no number if it does not name it. */
const distanceOf = (task: Task, member: Range) =>
  Math.min(
    ...mentionsIn(task, member).map(({ identifier, start, end }) => identifier.end - identifier.start - (end - start)),
  );

/** Copies an enum's entry, a union's member, or a registry's entry that says nothing but names. */
export function copyMember(task: Task, addition: Addition, unit: Unit): { text: string; number?: number } {
  const { scan } = task;
  const { target, value } = entryOf(scan, unit);
  const code = codeOf(scan, value);
  const renamed = renames(task, unit, addition, unit);
  if (/^(case|if|return)\b/.test(codeOf(scan, unit))) throw onlyUsed(task);
  // Events are named after each other, as `sent` and `sent_v2` are. In one list, only the nearest is the precedent.
  if (unit.joint !== 'line' || /enum|^const $/i.test(unit.lead)) {
    const isNearer = (peer: Range) => distanceOf(task, peer) < distanceOf(task, unit);
    if (unit.peers.some(isNearer)) throw skipped(`its name only holds ${task.precedent}: it is another one`);
  }
  const digits = /^\d+(?=,?$)/.exec(code)?.[0];
  if (target && digits && /enum|^const $/i.test(unit.lead) && /^\w+( +\w+)?$/.test(codeOf(scan, target))) {
    const number = nextNumber(
      scan,
      scan.language.braces === 'values' ? extent(unit.peers) : inside(scan, unit.opener),
      0,
    );
    const edit = replacement({ start: value.start, end: value.start + digits.length }, String(number));
    return { text: edited(scan.text, [edit, ...renamed], unit), number };
  }
  const isNamed = mentionsIn(task, value).length > 0 && !(isString(scan, value) && /\s/.test(textOf(scan, value)));
  const isPlain = isNamed ? NAME.test(code) || /^\w+\("+\)$/.test(code) : /^(enum\.)?auto\(\)$/.test(code);
  const isListed = unit.joint !== 'line' || unit.peers.length > 1;
  if (!isListed || !(isPlain || (isNamed && !code.includes('\n') && peersAlike(task, unit) >= 2))) {
    throw open(`this is particular to ${task.precedent}: write the new one's own`);
  }
  return { text: edited(scan.text, renamed, unit) };
}

/** Where members are numbered by their order, a new one goes last, but before a closing count. */
export function lastMember(task: Task, unit: Unit): Unit {
  const { scan } = task;
  const isOrdinal = /\benum\b|^const $|Enum\)/.test(unit.lead) && !codeOf(scan, unit).includes('"');
  const isSymbol = scan.language.name === 'avro';
  const members = unit.peers.filter(
    (peer) => !/^(reserved|option|def)\b|^\w*(count|max|last|sentinel)\b/i.test(codeOf(scan, peer)),
  );
  return isOrdinal || isSymbol ? { ...unit, ...members.at(-1) } : unit;
}
