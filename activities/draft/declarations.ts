import { CLICKHOUSE } from '../syntax/languages/dialects.js';
import { type Range, type Scan, spanAt } from '../syntax/scan.js';
import { readWritten, typesOf, unwrap } from '../syntax/types.js';
import { codeOf, type Edit, edited, groupRange, rangesOf, replacement, textOf, trimmed } from './edits.js';
import { outerCode, type Unit } from './levels.js';
import { descriptionLiteral, literal, NULL } from './literals.js';
import { mentionsIn, peersAlike, renames } from './names.js';
import { retype } from './retype.js';
import { type Addition, open, type Task } from './task.js';

/** A typed field or column. */
export interface Declaration {
  name: Range;
  type: Range;
  /** What follows the name and the type: constraints, options, tags or an initial value. */
  rest: Range;
  number?: Range;
  annotations: Range[];
}

const ANNOTATION = /(?:@[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?|#\[(?:[^[\]]|\[[^[\]]*\])*\])\s*/gy;
const CONSTRAINT =
  /^\W*(\w+\.)*(id|not_?null|nonnull|not_?(blank|empty)|size|min|max|pattern|valid\w*|binding|deprecated|required|unique|primary\w*|default(?=:))\b/i;
export const EMPTY = /^(""|''|0(\.0)?|false|False|\[\]|\{\})$/;
const EMPTY_VALUES: Record<string, unknown> = { string: '', bool: false, int32: 0, int64: 0, double: 0 };

export function declarationOf(scan: Scan, unit: Range, lead: string): Declaration | undefined {
  const annotations = rangesOf(ANNOTATION, codeOf(scan, unit), unit.start);
  const start = annotations.at(-1)?.end ?? unit.start;
  for (const { pattern, within, inDoubtWithin } of scan.language.declarations ?? []) {
    const match = within?.test(lead) === false ? null : pattern.exec(scan.masked.slice(start, unit.end));
    const [name, type, rest, number] = ['name', 'type', 'rest', 'number'].map((part) => groupRange(match, part, start));
    if (!name || !type || !rest) continue;
    const isValue = inDoubtWithin?.test(lead) && !readWritten(textOf(scan, type));
    if (!isValue) return { name, type, rest, number, annotations };
  }
  return undefined;
}

/** The next wire number of a message or an enum: above all that are used, and in no reserved range. */
export function nextNumber(scan: Scan, holder: Range, taken: number): number {
  let code = outerCode(scan, holder);
  for (const { index } of code.matchAll(/\boneof\b/g)) {
    const brace = scan.masked.indexOf('{', holder.start + index);
    code += scan.masked.slice(brace, scan.partner.get(brace));
  }
  const pattern = scan.language.numbering?.used ?? /=\s*(\d+)/g;
  const used = Array.from(code.matchAll(pattern), (match) => Number(match[1] ?? match[2]));
  const reserved = [...code.matchAll(/\b(?:reserved|extensions)\s[^;]*/g)]
    .flatMap(([list]) => [...list.matchAll(/(\d+)(?:\s+to\s+(\d+|max))?/g)])
    .map(([, from, to = from]) => [Number(from), to === 'max' ? 2 ** 29 : Number(to)] as const)
    .concat([[19000, 19999]]);
  let number = Math.max(0, ...used);
  for (let left = taken + 1; left > 0; left--) {
    number++;
    for (const [from, to] of reserved.toSorted((a, b) => a[0] - b[0]))
      if (from <= number && number <= to) number = to + 1;
  }
  if (number >= 2 ** 29) throw open('every higher number is reserved: choose a free one');
  return number;
}

export function columnRest(task: Task, addition: Addition, written: string): string {
  const keywords = written.replace(/(["']).*\1/s, '');
  const isUpperCase = /[A-Z]/.test(keywords) || !/\b(create|alter)\b/.test(task.scan.masked);
  const word = (keyword: string) => (isUpperCase ? keyword : keyword.toLowerCase());
  if (/\b(generated|materialized|alias)\b|^\s*as\b/i.test(keywords))
    throw open(`${task.precedent} is a computed column`);
  const isClickHouse = typesOf(task.scan) === CLICKHOUSE;
  const description = task.embedded ? undefined : addition.description;
  const [, comment, quote = ''] = /\b(comment\s+|options\s*\(\s*description\s*=\s*)(["'])/i.exec(written) ?? [];
  return [
    !addition.nullable && !isClickHouse ? word(' NOT NULL') : addition.nullable ? /^\s+null\b/i.exec(written)?.[0] : '',
    addition.default !== undefined && `${word(' DEFAULT')} ${literal(task, addition.default)}`,
    comment &&
      description &&
      ` ${comment}${descriptionLiteral(task, description, quote)}${comment.includes('(') ? ')' : ''}`,
  ]
    .filter(Boolean)
    .join('');
}

/** Of options and tags, only those that spell the name or that are no constraint belong to a new field. */
function keptOptions(task: Task, addition: Addition, unit: Unit, rest: Range, pattern: RegExp): string {
  const { scan } = task;
  const written = textOf(scan, rest);
  const options = rangesOf(pattern, written, rest.start)
    .filter((option) => !CONSTRAINT.test(textOf(scan, option)))
    .filter((option) => mentionsIn(task, option).length || peersAlike(task, unit, option))
    .map((option) => edited(scan.text, renames(task, option, addition, unit), option))
    .map((option) => option.replace(/;?\b(primary_?key|unique\w*|not null|default:[^;"]*)/gi, ''));
  if (/\bjson(:|_name)/.test(written) && !options.some((option) => option.startsWith('json'))) {
    throw open(`${task.precedent} has another name on the wire: choose the new field's`);
  }
  const [opening = '', closing = ''] = [/^\s*[[`]\s*/.exec(written)?.[0], /\s*[\]`]$/.exec(written)?.[0]];
  return options.length ? opening + options.join(' ') + closing : '';
}

/** The precedent's own initial value is not copied, but where it has one the addition needs one too. */
export function initialValue(task: Task, addition: Addition, written: string, keepsType: boolean): string {
  if (addition.default !== undefined) return literal(task, addition.default, written);
  if (NULL.test(written) || (keepsType && EMPTY.test(written))) return written;
  const empty = EMPTY_VALUES[addition.type ?? task.precedentType ?? ''];
  if (empty === undefined) throw open(`${task.precedent} starts with a value of its own: choose the new field's`);
  return literal(task, empty, written);
}

function restOf(task: Task, addition: Addition, unit: Unit, rest: Range, keepsType: boolean): string {
  const { scan } = task;
  const written = textOf(scan, rest);
  if (scan.language.name === 'sql') return columnRest(task, addition, written);
  if (scan.language.options) return keptOptions(task, addition, unit, rest, scan.language.options);
  const [, before, value, after = ''] = /^(\s*=\s*)(.+)$/s.exec(written) ?? /^(\s*\{)(.+)(\})$/s.exec(written) ?? [];
  // A numbered field may be absent, so it needs no value of its own.
  if (!value || scan.language.numbering) {
    if (addition.default === undefined) return value ? '' : written;
    return scan.language.initialisers ? ` = ${literal(task, addition.default)}` : written;
  }
  return before + initialValue(task, addition, value, keepsType) + after;
}

/** The addition's type, where `declaration` is the precedent's. */
export function declaredType(task: Task, addition: Addition, unit: Unit, declaration: Declaration): string {
  const { scan } = task;
  const nearby = unit.peers.flatMap((peer) => declarationOf(scan, peer, unit.lead)?.type ?? []);
  const type = retype(
    task,
    addition,
    textOf(scan, declaration.type),
    nearby.map((range) => textOf(scan, range)),
  );
  if (typesOf(scan) !== CLICKHOUSE) return addition.nullable ? type.replace(/^required\b/, 'optional') : type;
  return addition.nullable ? type : type.replace(/Nullable\((.*?\)?)\)(?=\)?$)/, () => unwrap(type).core);
}

export function copyDeclaration(task: Task, addition: Addition, unit: Unit, declaration: Declaration, edits: Edit[]) {
  const { scan } = task;
  const type = declaredType(task, addition, unit, declaration);
  const dropped = declaration.annotations.filter((annotation) => {
    const own = trimmed(scan, annotation);
    const spellsName = mentionsIn(task, own).some(({ start }) =>
      /^\S+$/.test(textOf(scan, spanAt(scan, start) ?? own)),
    );
    return CONSTRAINT.test(textOf(scan, own)) || !(spellsName || peersAlike(task, unit, own));
  });
  const keepsType = type === textOf(scan, declaration.type);
  const hasOwnRest = edits.some((edit) => edit.start >= declaration.rest.start);
  const named = { start: declaration.annotations[0]?.start ?? declaration.name.start, end: declaration.name.end };
  return edited(
    scan.text,
    [
      ...edits,
      ...dropped.map((annotation) => replacement(annotation, '')),
      replacement(declaration.type, type),
      ...(hasOwnRest ? [] : [replacement(declaration.rest, restOf(task, addition, unit, declaration.rest, keepsType))]),
      ...renames(task, named, addition, unit),
    ],
    unit,
  );
}
