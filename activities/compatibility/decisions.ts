import type { FieldDecision } from '../../contracts/decisions.js';
import type { Scalar } from '../../contracts/field.js';
import type { Finding } from '../../contracts/site.js';
import { typeAt } from '../draft/index.js';
import { type Diff, type FileDiff, hunksOf } from '../syntax/diff.js';
import { lineAt, type Range } from '../syntax/scan.js';
import { findName, sameName } from '../syntax/spellings.js';
import { readWritten } from '../syntax/types.js';
import { blocksOf, isReserved } from './numbered.js';
import { findingAt, type Rule } from './rule.js';

const RULE = 'decision-not-kept';

/** Reading a line's type scans its file again, so only the first lines that name a field are read. */
const MOST_LINES = 10;

/**
 * The types that cannot hold a decided one. Most pairs are absent, since a flag is often stored as an integer, and a
 * time or an amount as a number or as text.
 */
const CANNOT_HOLD: Partial<Record<string, Scalar[]>> = {
  string: ['bool', 'int32', 'int64', 'double', 'decimal', 'timestamp', 'date'],
  bool: ['timestamp', 'date'],
  int32: ['bool', 'timestamp', 'date'],
  int64: ['bool'],
  double: ['bool', 'int32', 'int64', 'timestamp', 'date'],
  decimal: ['bool', 'timestamp', 'date'],
  timestamp: ['bool'],
  date: ['bool'],
};

/** A wire format has the exact type, so there a number may not be text or lose its width either. */
const CANNOT_CARRY: Partial<Record<string, Scalar[]>> = {
  bool: ['string', 'double'],
  int32: ['string', 'double'],
  int64: ['string', 'double', 'int32'],
  double: ['string'],
};

/** Specialists work apart, and agree only as far as each keeps to the decisions. */
export const decisionsKept: Rule = (diff, { fields }) =>
  fields
    .filter(({ repo }) => repo === diff.repo)
    .flatMap((field) => [
      ...missingName(diff, field),
      ...diff.edits.flatMap((edit) => [...otherNumber(edit, field), ...otherType(edit, field)]),
    ]);

function missingName({ repo, edits }: Diff, { name }: FieldDecision): Finding[] {
  const texts = edits.flatMap(({ path, before, after }) => [path, before?.text ?? '', after?.text ?? '']);
  const edit = edits.find(({ after }) => after?.nature === 'source') ?? edits.find(({ after }) => after);
  if (!edit || texts.some((text) => findName(text, name).length)) return [];
  const message = `No changed file of ${repo} has ${name}, in any spelling. Add the field under that name, or rename what was added.`;
  return [{ repo, path: edit.path, line: hunksOf(edit)[0]?.line ?? 1, rule: RULE, message }];
}

function otherNumber({ path, before, after }: FileDiff, { name, numbers }: FieldDecision): Finding[] {
  const decided = numbers?.[path];
  if (decided === undefined || !after) return [];
  const old = blocksOf(before);
  const declared = blocksOf(after).flatMap((block) => {
    const had = old.find((was) => was.name === block.name)?.members.some((member) => sameName(member.name, name));
    const member = block.members.find((candidate) => sameName(candidate.name, name));
    return member && !had ? [{ block, member }] : [];
  });
  const [first] = declared;
  if (!first || declared.some(({ member }) => member.number === decided)) return [];
  // Asking for a number that is taken would only trade this finding for another.
  if (isReserved(first.block, decided) || first.block.members.some(({ number }) => number === decided)) return [];
  const message = `${name} has number ${first.member.number}, but ${decided} was decided. Give it ${decided}.`;
  return [findingAt(after, first.member.offset, RULE, message)];
}

function otherType(edit: FileDiff, { name, type, declaredType }: FieldDecision): Finding[] {
  const { path, before, after } = edit;
  const decided = declaredType ? readWritten(declaredType) : type;
  // Where the base had the name, a changed line may be about a field of another entity.
  if (!decided || !after || findName(before?.code ?? '', name).some(({ whole }) => whole)) return [];
  if (after.nature !== 'source' && after.nature !== 'migration') return [];
  const isWire = after.scan.language.exactTypes;
  const wrong = [...(CANNOT_HOLD[decided] ?? []), ...((isWire && CANNOT_CARRY[decided]) || [])];
  const lines = findName(after.code, name)
    .filter((mention) => mention.whole && (isWire || !isComputed(after.code, mention)))
    .map(({ start }) => lineAt(after.scan, start));
  for (const line of [...new Set(lines)].slice(0, MOST_LINES)) {
    const found = typeAt(path, after.text, line, name);
    if (!wrong.some((other) => other === found)) continue;
    const message = `${name} is declared as ${found}, but ${declaredType ?? type} was decided. Use the type that stands for that here.`;
    return [{ repo: after.repo, path, line, rule: RULE, message }];
  }
  return [];
}

/** The types in an expression, as in `format_date(day) as label`, need not be that of its result. */
const isComputed = (code: string, { start, end }: Range) =>
  /\bas\s+["`]?$/i.test(code.slice(Math.max(0, start - 20), start)) ||
  /^["'\]]*\s*(:?=|:.*[(.[])/.test(code.slice(end, end + 200));
