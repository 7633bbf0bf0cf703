/** A template's values. None gives a template a JavaScript property, so it cannot reach the host. */
import { UNKNOWN_VALUE } from '../source/pieces.js';
import type { Place } from '../source/place.js';
import { spend, spendOnText } from './budget.js';
import { concat, type Gap, plain, Text } from './text.js';

export type Value = undefined | null | boolean | number | Text | Value[] | Dict | Callable | HostObject | Opaque;

export type Callable = (call: Call) => Value;

export interface Call {
  args: Value[];
  named: Map<string, Value>;
  /** Where the first argument stands, if it is a number that is written out. */
  numberPlace?: Place;
  /** The tag that is being evaluated, in the query's own file. */
  tag: Place;
  /** Whether a value counts as true on this way through the branches. */
  test(value: Value): boolean;
}

/** An object of the tool that renders the template, such as a relation. */
export class HostObject {
  constructor(
    readonly text: string,
    readonly get: (name: string) => Value,
    readonly call?: Callable,
  ) {}
}

/** A value that only a run would know. All that is made from it is opaque too, and a test of it goes both ways. */
export class Opaque {
  constructor(
    /** The same for two values that are sure to be equal. */
    readonly key: string,
    readonly gap: Gap,
  ) {}

  derive(step: string): Opaque {
    return new Opaque(`${this.key} ${step}`.slice(-300), this.gap);
  }

  /** For a step that gives a number, which can be no column whatever it was made from. */
  deriveNumber(step: string): Opaque {
    return new Opaque(this.derive(step).key, { ...this.gap, standIn: '1' });
  }
}

export class Dict {
  readonly entries = new Map<string, [Value, Value]>();

  constructor(entries: Iterable<[Value | string, Value]> = []) {
    for (const [key, value] of entries) this.set(key, value);
  }

  has(key: Value | string): boolean {
    return this.entries.has(identify(key));
  }

  get(key: Value | string): Value {
    return this.entries.get(identify(key))?.[1];
  }

  set(key: Value | string, value: Value): void {
    spend();
    this.entries.set(identify(key), [typeof key === 'string' ? plain(key) : key, value]);
  }

  items(): [Value, Value][] {
    spend(this.entries.size);
    return [...this.entries.values()];
  }
}

/** A list that prints in round brackets, which templates use to write `IN` lists. */
const tuples = new WeakSet<Value[]>();

export function tuple(items: Value[]): Value[] {
  tuples.add(items);
  return items;
}

/** A string that is the same for equal values. */
export function identify(value: Value | string): string {
  if (typeof value === 'string') return `'${value}`;
  if (value instanceof Text) {
    spendOnText(value.value.length);
    return `'${value.value}`;
  }
  if (value instanceof Opaque) return `?${value.key}`;
  if (value instanceof HostObject) return `'${value.text}`;
  if (Array.isArray(value)) return `[${represent(value).value.slice(1, -1)}`;
  return value === undefined ? '' : represent(typeof value === 'boolean' ? Number(value) : value).value;
}

/** As Python's `str`. */
export function toText(value: Value): Text {
  if (value instanceof Text) return value;
  if (value instanceof Opaque) return new Text([{ text: UNKNOWN_VALUE, gap: value.gap }]);
  if (value instanceof HostObject) return plain(value.text);
  if (value === undefined || typeof value === 'function') return plain('');
  if (value === null) return plain('None');
  if (typeof value === 'boolean') return plain(value ? 'True' : 'False');
  return typeof value === 'number' ? plain(String(value)) : represent(value);
}

export const toName = (value: Value) => toText(value).value;

/** As Python's `repr`, or as JSON. */
export function represent(value: Value, json = false): Text {
  spend();
  const inner = (item: Value) => represent(item, json);
  if (value instanceof Text) {
    if (json && /["\\\n]/.test(value.value) && !value.gap) return plain(JSON.stringify(value.value));
    const quote = json || value.value.includes("'") ? '"' : "'";
    return concat([quote, value, quote]);
  }
  if (value instanceof Dict) {
    const items = value.items().map(([key, item]) => concat([inner(key), ': ', inner(item)]));
    return concat(['{', concat(items, ', '), '}']);
  }
  if (Array.isArray(value)) {
    const round = tuples.has(value) && !json;
    return concat([round ? '(' : '[', concat(value.map(inner), ', '), round ? (value.length === 1 ? ',)' : ')') : ']']);
  }
  return json && (value === null || typeof value === 'boolean') ? plain(String(value)) : toText(value);
}

/** What a loop goes through. An opaque list has one opaque item, so that the loop's body is seen. */
export function toList(value: Value): Value[] {
  if (value instanceof Dict) return value.items().map(([key]) => key);
  const opaque = findOpaque(value);
  if (opaque) return [opaque.derive('item')];
  const items = value instanceof Text ? value.value : Array.isArray(value) ? value : [];
  spend(items.length);
  return typeof items === 'string' ? [...items].map(plain) : [...items];
}

/** The value itself if it is opaque, or a text with a gap in it. */
export function findOpaque(value: Value): Opaque | undefined {
  if (value instanceof Opaque) return value;
  if (!(value instanceof Text)) return undefined;
  spend(value.parts.length / 16);
  const { gap } = value;
  return gap && new Opaque(`${gap.cause} ${value.value.slice(0, 100)}`, gap);
}

export function isTrue(value: Exclude<Value, Opaque>): boolean {
  if (value instanceof Text) return value.value !== '';
  if (value instanceof Dict) return value.entries.size > 0;
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** An argument that may be given by position or by name. */
export const argument = ({ args, named }: Call, index: number, name: string): Value =>
  index < args.length ? args[index] : named.get(name);

export const isAbsent = (value: Value) => value === undefined || value === null;

/** A value for what went wrong in a call, or cannot be known. */
export const unknown = ({ tag }: Pick<Call, 'tag'>, cause: string, more: Partial<Gap> = {}) =>
  new Opaque(cause, { place: tag, cause, ...more });

/** A table by name, in which a template cannot find what every JavaScript object inherits. */
export const byName = <T>(entries: Record<string, T>) => new Map(Object.entries(entries));

export function fromJson(json: unknown): Value {
  spend();
  if (typeof json === 'string') return plain(json);
  if (typeof json === 'number' || typeof json === 'boolean') return json;
  if (Array.isArray(json)) return json.map(fromJson);
  if (typeof json !== 'object' || !json) return null;
  return new Dict(Object.entries(json).map(([key, value]) => [key, fromJson(value)]));
}
