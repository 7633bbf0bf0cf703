/** JavaScript's conversions and operators, on the values that templates have. */
import type { BinaryOperator } from 'acorn';
import { spend } from '../jinja/budget.js';
import { concat, plain, Text } from '../jinja/text.js';
import { Dict, findOpaque, HostObject, Opaque, toText, type Value } from '../jinja/values.js';

/** As `String()`. */
export function stringify(value: Value): Text {
  spend();
  if (value instanceof Text || value instanceof Opaque || value instanceof HostObject) return toText(value);
  if (Array.isArray(value)) return joinItems(value, ',');
  return plain(value instanceof Dict || typeof value === 'function' ? '[object Object]' : String(value));
}

export const joinItems = (items: Value[], separator: Text | string) =>
  concat(
    items.map((item) => stringify(item ?? plain(''))),
    separator,
  );

/** A text as a string, and any other value as it is, so that the host's operators compare them as JavaScript does. */
export const unbox = (value: Value) => (value instanceof Text ? value.value : value);

export const toNumber = (value: Value) => Number(value instanceof Object ? stringify(value).value : value);

const isLooselyEqual = (a: Value, b: Value) =>
  unbox(a ?? null) === unbox(b ?? null) ||
  ([a, b].every((each) => (each ?? null) !== null) && typeof a !== typeof b && toNumber(a) === toNumber(b));

const NUMERIC: Partial<Record<BinaryOperator, (a: number, b: number) => Value>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

/** Nothing for an operator that is not evaluated here. */
export function operate(operator: string, a: Value, b: Value): Value {
  if (operator === '+' && (a instanceof Object || b instanceof Object)) return concat([stringify(a), stringify(b)]);
  const opaque = findOpaque(a) ?? findOpaque(b);
  if (opaque) return opaque.deriveNumber(`${operator} ${stringify(a).value} ${stringify(b).value}`);
  if (/^[=!]==$/.test(operator)) return (unbox(a) === unbox(b)) === (operator === '===');
  if (/^[=!]=$/.test(operator)) return isLooselyEqual(a, b) === (operator === '==');
  if (operator === 'in') return b instanceof Dict && b.has(stringify(a));
  const compute = NUMERIC[operator as BinaryOperator];
  if (a instanceof Text && b instanceof Text && /^[<>]/.test(operator))
    return compute?.(Number(a.value > b.value), Number(a.value < b.value));
  return compute?.(toNumber(a), toNumber(b));
}

export function nameType(value: Value): Value {
  if (value instanceof Opaque) return value.derive('typeof');
  return plain(typeof unbox(value));
}

/** What `for … of` and `...` go through. An opaque list has one opaque item, so that a loop's body is seen. */
export function listItems(value: Value): Value[] {
  const opaque = findOpaque(value);
  if (opaque) return [opaque.derive('item')];
  const items = value instanceof Text ? [...value.value].map(plain) : Array.isArray(value) ? [...value] : [];
  spend(items.length);
  return items;
}

/** As `Object.entries`. */
export function listEntries(value: Value): [Value, Value][] {
  if (value instanceof Dict) return value.items();
  if (value instanceof Opaque) return [[value.derive('key'), value.derive('value')]];
  return listItems(value).map((item, index) => [plain(String(index)), item]);
}
