import { inside, type Range, type Scan } from '../syntax/scan.js';
import { codeOf, textOf, trimmed } from './edits.js';
import { blockEntries, outerCode, splitAt } from './levels.js';

/** A unit as the name that it gives, and the value that it gives it. A bare value has no target. */
export interface Entry extends Range {
  target?: Range;
  value: Range;
}

const ASSIGNS = /(?<![=!<>+*/%|&^:-])(?::=|=>|=(?!=))/;
const KEYS = /^[^?=]*?(?<!:):(?![:=])(?!(?<= :)\w)/;
const SQL_ALIAS = /(?:\sas\s+|(?<=[\w)"])\s+(?!end$|null$))(\w+|"+)$/i;

function sqlEntry(scan: Scan, unit: Range, isAssignment: boolean): Entry {
  const code = outerCode(scan, unit);
  const part = (start: number, end: number) => trimmed(scan, { start: unit.start + start, end: unit.start + end });
  const sign = code.indexOf('=');
  if (isAssignment && sign > 0) return { ...unit, target: part(0, sign), value: part(sign + 1, code.length) };
  const alias = SQL_ALIAS.exec(code);
  if (!alias) return { ...unit, value: unit };
  return { ...unit, target: part(code.length - (alias[1]?.length ?? 0), code.length), value: part(0, alias.index) };
}

export function entryOf(scan: Scan, { start, end }: Range, lead = ''): Entry {
  const { name } = scan.language;
  if (name === 'sql') return sqlEntry(scan, { start, end }, lead === 'set');
  const code = outerCode(scan, { start, end }).replace(/;$/, '');
  const part = (from: number, to = code.length) => trimmed(scan, { start: start + from, end: start + to });
  if (name === 'yaml' && /^-\s/.test(code)) return { start, end, value: part(1) };
  const key = (name === 'yaml' ? /^.*?:(?=\s|$)|^"+:/ : KEYS).exec(code)?.[0];
  const sign = name === 'yaml' ? null : ASSIGNS.exec(code);
  const isAnnotated = key && sign?.[0] === '=' && !key.includes('"');
  if (key && !isAnnotated) return { start, end, target: part(0, key.length - 1), value: part(key.length) };
  if (sign) return { start, end, target: part(0, sign.index), value: part(sign.index + sign[0].length) };
  return { start, end, value: part(0) };
}

export const unquoted = (text: string) => text.replace(/^[rbuf]?(["'`]+)(.*?)\1$/s, '$2');
export const entryKey = (scan: Scan, { target }: Entry) => (target ? unquoted(textOf(scan, target)) : '');
export const isString = (scan: Scan, range: Range) => /^[rbuf]?"["\s]*$/.test(codeOf(scan, range));

/** What a unit's value is made of: an object's entries, a call's arguments, a tuple's items or a YAML block. */
export function partsOf(scan: Scan, unit: Range): Entry[] {
  const { value } = entryOf(scan, unit);
  const code = codeOf(scan, value);
  const opener = scan.partner.get(value.end - 1);
  const isYaml = scan.language.name === 'yaml';
  if (opener !== undefined && opener >= value.start && !(isYaml && opener > value.start)) {
    return splitAt(scan, inside(scan, opener), ',').map((part) => entryOf(scan, part));
  }
  if (!isYaml || !/^(&\S+\s+)?([\w"$<-][^\s:]*:|-)(\s|$)/.test(code)) return [];
  return blockEntries(scan, unit).map((part) => entryOf(scan, part));
}
