import type { FieldDecision } from '../../contracts/decisions.js';
import type { FieldType, Scalar } from '../../contracts/field.js';
import type { Finding } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import { isAvro } from '../syntax/avro.js';
import { readCode } from '../syntax/comments.js';
import { type Diff, type FileDiff, listHunks } from '../syntax/diff.js';
import { parseOutline } from '../syntax/outline.js';
import type { Source } from '../syntax/sources.js';
import { findName, sameName } from '../syntax/spellings.js';
import { readWritten } from '../syntax/types.js';
import { isReserved, isThrift, readNumberedBlocks } from './numbered.js';
import { makeFinding, type Rule } from './rule.js';

const RULE = 'decision-not-kept';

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
export const decisionsKept: Rule = (diff, { fields }, flow) =>
  fields
    .filter(({ repo }) => repo === diff.repo)
    .flatMap((field) => [
      ...findMissingName(diff, field),
      ...diff.edits.flatMap((edit) => [...findOtherNumber(edit, field), ...findOtherType(edit, field, flow)]),
    ]);

function findMissingName({ repo, edits }: Diff, { name }: FieldDecision): Finding[] {
  const texts = edits.flatMap(({ path, before, after }) => [path, before?.text ?? '', after?.text ?? '']);
  const edit = edits.find(({ after }) => after?.category === 'source') ?? edits.find(({ after }) => after);
  if (!edit || texts.some((text) => findName(text, name).length)) return [];
  const message = `No changed file of ${repo} has ${name}, in any spelling. Add the field under that name, or rename what was added.`;
  return [{ repo, path: edit.path, line: listHunks(edit)[0]?.line ?? 1, rule: RULE, message, isAbsence: true }];
}

function findOtherNumber({ path, before, after }: FileDiff, { name, numbers }: FieldDecision): Finding[] {
  const decided = numbers?.[path];
  if (decided === undefined || !after) return [];
  const old = readNumberedBlocks(before);
  const declared = readNumberedBlocks(after).flatMap((block) => {
    const had = old.find((was) => was.name === block.name)?.members.some((member) => sameName(member.name, name));
    const member = block.members.find((candidate) => sameName(candidate.name, name));
    return member && !had ? [{ block, member }] : [];
  });
  const [first] = declared;
  if (!first || declared.some(({ member }) => member.number === decided)) return [];
  // Asking for a number that is taken would only trade this finding for another.
  if (isReserved(first.block, decided) || first.block.members.some(({ number }) => number === decided)) return [];
  const message = `${name} has number ${first.member.number}, but ${decided} was decided. Give it ${decided}.`;
  return [makeFinding(after, first.member.offset, RULE, message)];
}

interface Declaration {
  offset: number;
  type?: FieldType;
}

/** A member's or a parameter's type, or the `type` beside a `name` in data. An expression declares nothing. */
function findInOutline({ path, text }: Source, name: string): Declaration[] {
  const outline = parseOutline(path, text);
  return findName(text, name).flatMap(({ start, whole }) => {
    const { entry, scope, part } = (whole && outline?.at(start).unit) || {};
    const isNamed = part === 'value' && entry?.name === 'name';
    const written = isNamed ? scope?.entries.find((each) => each.name === 'type')?.value?.name : entry?.type?.text;
    return written && (isNamed || part === 'key') ? { offset: start, type: readWritten(written) } : [];
  });
}

function findDeclarations(source: Source, name: string, flow: Flow): Declaration[] {
  const listed = flow.relations
    .flatMap(({ lists }) => lists.flatMap(({ columns }) => columns))
    .filter((column) => column.place.path === source.path && column.place.repo === source.repo)
    .filter((column) => sameName(column.name, name))
    .map(({ place, type }) => ({ offset: place.start, type }));
  if (listed.some(({ type }) => type)) return listed;
  if (!isThrift(source)) return findInOutline(source, name);
  return readNumberedBlocks(source)
    .flatMap(({ members }) => members.filter((member) => sameName(member.name, name)))
    .map(({ offset, type = '' }) => ({ offset, type: readWritten(type) }));
}

function findOtherType(
  { before, after }: FileDiff,
  { name, type, declaredType }: FieldDecision,
  flow: Flow,
): Finding[] {
  const decided = declaredType ? readWritten(declaredType) : type;
  if (!decided || !after || (after.category !== 'source' && after.category !== 'migration')) return [];
  // Where the base had the name, a changed line may be about a field of another entity.
  if (!findName(after.text, name).length || findName(readCode(before), name).some(({ whole }) => whole)) return [];
  const isWire = after.path.endsWith('.proto') || isThrift(after) || isAvro(after);
  const wrong = [...(CANNOT_HOLD[decided] ?? []), ...((isWire && CANNOT_CARRY[decided]) || [])];
  const found = findDeclarations(after, name, flow).find((each) => wrong.some((other) => other === each.type));
  if (!found) return [];
  const message = `${name} is declared as ${found.type}, but ${declaredType ?? type} was decided. Use the type that stands for that here.`;
  return [makeFinding(after, found.offset, RULE, message)];
}
