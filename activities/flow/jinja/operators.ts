/** Python's operators, and Jinja's tests, on a template's values. */
import { spend, spendOnText } from './budget.js';
import { concat, cut, slice, Text } from './text.js';
import {
  byName,
  type Call,
  Dict,
  findOpaque,
  HostObject,
  identify,
  Opaque,
  toList,
  toName,
  toText,
  unknown,
  type Value,
} from './values.js';

type Evaluation = Pick<Call, 'tag' | 'test'>;

const ARITHMETIC = byName<(a: number, b: number) => number>({
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '//': (a, b) => Math.floor(a / b),
  '%': (a, b) => ((a % b) + b) % b,
  '**': (a, b) => a ** b,
});

const COMPARISONS = byName<(a: Value, b: Value) => boolean>({
  '==': (a, b) => identify(a) === identify(b),
  '<': (a, b) => compare(a, b) < 0,
  '<=': (a, b) => compare(a, b) <= 0,
  '>': (a, b) => compare(a, b) > 0,
  '>=': (a, b) => compare(a, b) >= 0,
  in: (item, whole) => {
    if (whole instanceof Dict) return whole.has(item);
    if (whole instanceof Text) return identify(whole).includes(toName(item), 1);
    const sought = identify(item);
    return toList(whole).some((each) => identify(each) === sought);
  },
});

const isNumeric = (value: Value) => typeof value === 'number' || typeof value === 'boolean';

export function compare(a: Value, b: Value): number {
  spend();
  if (isNumeric(a) && isNumeric(b)) return Number(a) - Number(b);
  const [left, right] = [identify(a), identify(b)];
  return Number(left > right) - Number(left < right);
}

export function operate(operator: string, a: Value, b: Value, evaluation: Evaluation): Value {
  if (operator === '~') return concat([toText(a), toText(b)]);
  if (operator === '!=') return !operate('==', a, b, evaluation);
  const comparison = COMPARISONS.get(operator);
  if (comparison) {
    const opaque = findOpaque(a) ?? findOpaque(b);
    if (!opaque) return comparison(a, b);
    return evaluation.test(opaque.derive(`${operator} ${identify(findOpaque(a) ? b : a)}`));
  }
  if (operator === '+' && (a instanceof Text || b instanceof Text)) return concat([toText(a), toText(b)]);
  if (operator === '+' && (Array.isArray(a) || Array.isArray(b))) return [...toList(a), ...toList(b)];
  if (operator === '%' && a instanceof Text) return interpolate(a, b);
  const opaque = findOpaque(a) ?? findOpaque(b);
  if (opaque) return opaque.derive(`${operator} ${identify(b)}`);
  if (isNumeric(a) && isNumeric(b)) return ARITHMETIC.get(operator)?.(Number(a), Number(b));
  const [times, repeated] = typeof a === 'number' ? [a, b] : [b, a];
  if (operator === '*' && typeof times === 'number') {
    spend(Math.max(times, 0));
    const copies = Array.from({ length: times }, () => repeated);
    return repeated instanceof Text ? concat(copies.map(toText)) : copies.flatMap(toList);
  }
  return unknown(evaluation, `${operator} is used on values that it does not take`);
}

/** Replaces each match of a pattern, and keeps the origins of the rest. */
export function substitute(text: Text, pattern: RegExp, replace: (match: RegExpMatchArray) => Text | string): Text {
  spendOnText(text.value.length);
  const matches = [...text.value.matchAll(pattern)];
  const starts = [0, ...matches.map((match) => match.index + match[0].length)];
  const kept = cut(
    text,
    starts.map((start, index) => [start, matches[index]?.index ?? text.value.length]),
  );
  return concat(kept.flatMap((each, index) => (matches[index] ? [each, replace(matches[index])] : [each])));
}

/** Python's `%` on a string. */
export function interpolate(format: Text, values: Value): Text {
  const items = Array.isArray(values) ? values : [values];
  let next = 0;
  return substitute(format, /%%|%(?:\((\w+)\))?(\d{0,2})(?:\.\d+)?[sdifr]/g, ([written, name, width]) => {
    if (written === '%%') return '%';
    const text = toText(name && values instanceof Dict ? values.get(name) : items[next++]);
    return concat([(width?.startsWith('0') ? '0' : ' ').repeat(Math.max(0, Number(width) - text.value.length)), text]);
  });
}

export function sliceValue(value: Value, [from, to, by]: Value[]): Value {
  const opaque = [value, from, to].map(findOpaque).find(Boolean);
  if (opaque) return opaque.derive('slice');
  const length = value instanceof Text ? value.value.length : toList(value).length;
  const step = typeof by === 'number' && by ? by : 1;
  const clamp = (bound: Value, fallback: number, shift = 0) =>
    typeof bound === 'number' ? Math.max(0, Math.min(length, (bound < 0 ? length + bound : bound) + shift)) : fallback;
  const [start, end] = step > 0 ? [clamp(from, 0), clamp(to, length)] : [clamp(to, 0, 1), clamp(from, length, 1)];
  if (value instanceof Text && step === 1) return slice(value, start, end);
  const stretch = toList(value).slice(start, end);
  const items = (step > 0 ? stretch : stretch.reverse()).filter((_, index) => index % step === 0);
  return value instanceof Text ? concat(items.map(toText)) : items;
}

const isSequence = (value: Value) => Array.isArray(value) || value instanceof Dict || value instanceof Text;

const TESTS = byName<(value: Value, other: Value) => boolean>({
  defined: (value) => value !== undefined,
  undefined: (value) => value === undefined,
  none: (value) => value === null,
  string: (value) => value instanceof Text,
  number: isNumeric,
  integer: Number.isInteger,
  float: (value) => typeof value === 'number' && !Number.isInteger(value),
  boolean: (value) => typeof value === 'boolean',
  true: (value) => value === true,
  false: (value) => value === false,
  mapping: (value) => value instanceof Dict || (value instanceof HostObject && typeof value.get('get') === 'function'),
  iterable: isSequence,
  sequence: isSequence,
  callable: (value) => typeof value === 'function',
  odd: (value) => typeof value === 'number' && value % 2 !== 0,
  even: (value) => typeof value === 'number' && value % 2 === 0,
  divisibleby: (value, by) => typeof value === 'number' && typeof by === 'number' && value % by === 0,
  lower: (value) => toName(value) === toName(value).toLowerCase(),
  upper: (value) => toName(value) === toName(value).toUpperCase(),
  sameas: (value, other) => value === other || (value instanceof HostObject && identify(value) === identify(other)),
});

const OPERATOR_TESTS = byName({
  eq: '==',
  equalto: '==',
  ne: '!=',
  lt: '<',
  lessthan: '<',
  le: '<=',
  gt: '>',
  greaterthan: '>',
  ge: '>=',
});

export function applyTest(name: string, value: Value, other: Value, evaluation: Evaluation): boolean {
  const operator = OPERATOR_TESTS.get(name) ?? name;
  if (operator === '!=' || COMPARISONS.has(operator)) return operate(operator, value, other, evaluation) === true;
  const test = TESTS.get(name);
  if (!test) return evaluation.test(unknown(evaluation, `the test ${name} is not known`));
  const depends = value instanceof Opaque && !name.endsWith('defined');
  return depends ? evaluation.test(value.derive(`is ${name}`)) : test(value, other);
}
