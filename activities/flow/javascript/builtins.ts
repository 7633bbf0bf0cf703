/** The parts of JavaScript's library that programs use to put SQL together. */
import { spend, spendOnText } from '../jinja/budget.js';
import { changeCase, concat, plain, slice, split, strip, Text } from '../jinja/text.js';
import {
  byName,
  type Call,
  type Callable,
  Dict,
  findOpaque,
  fromJson,
  HostObject,
  Opaque,
  represent,
  unknown,
  type Value,
} from '../jinja/values.js';
import { joinItems, listEntries, listItems, stringify, toNumber, unbox } from './values.js';

const apply = (callee: Value, call: Call, ...args: Value[]): Value =>
  typeof callee === 'function' ? callee({ ...call, args }) : unknown(call, 'a function that it passes is not known');

const toIndex = (value: Value) => (value === undefined ? undefined : toNumber(value));
const visit = (items: Value[], call: Call) => (item: Value, index: number) =>
  apply(call.args[0], call, item, index, items);
const passes = (items: Value[], call: Call) => (item: Value, index: number) =>
  call.test(visit(items, call)(item, index));
const findIndex = (items: Value[], item: Value) => items.findIndex((each) => unbox(each) === unbox(item));
const flatten = (items: Value[]) => items.flatMap((item) => (Array.isArray(item) ? listItems(item) : [item]));

const ARRAY_METHODS = byName<(items: Value[], call: Call) => Value>({
  map: (items, call) => items.map(visit(items, call)),
  flatMap: (items, call) => flatten(items.map(visit(items, call))),
  forEach: (items, call) => void items.map(visit(items, call)),
  filter: (items, call) => items.filter(passes(items, call)),
  find: (items, call) => items.find(passes(items, call)),
  some: (items, call) => items.some(passes(items, call)),
  every: (items, call) => items.every(passes(items, call)),
  reduce: (items, call) => {
    const [first, ...rest] = call.args.length > 1 ? [call.args[1], ...items] : items;
    const skipped = items.length - rest.length;
    return rest.reduce((sum, item, index) => apply(call.args[0], call, sum, item, index + skipped), first);
  },
  join: (items, { args: [separator] }) => joinItems(items, separator === undefined ? ',' : stringify(separator).value),
  concat: (items, { args }) => [...items, ...flatten(args)],
  flat: flatten,
  slice: (items, { args }) => items.slice(toIndex(args[0]), toIndex(args[1])),
  at: (items, { args }) => items.at(toNumber(args[0])),
  includes: (items, { args: [item] }) => findOpaque(item)?.derive('includes') ?? findIndex(items, item) >= 0,
  indexOf: (items, { args: [item] }) => findOpaque(item)?.derive('indexOf') ?? findIndex(items, item),
  push: (items, { args }) => items.push(...args),
  unshift: (items, { args }) => items.unshift(...args),
  pop: (items) => items.pop(),
  shift: (items) => items.shift(),
  reverse: (items) => items.reverse(),
  sort: (items, call) =>
    items.sort((a, b) => {
      if (call.args[0]) return toNumber(apply(call.args[0], call, a, b));
      return stringify(a).value < stringify(b).value ? -1 : 1;
    }),
});

/** A regular expression, which is run only if it is too simple to backtrack for long. */
export class Pattern extends HostObject {
  readonly expression?: RegExp;

  constructor(source: string, flags: string) {
    super(`/${source}/${flags}`, () => undefined);
    const bare = source.replace(/\\.|\[(?:\\.|[^\]\\])*\]/g, 'x');
    if (!/[()]/.test(bare) && (bare.match(/[*+?{]/g) ?? []).length < 2) this.expression = new RegExp(source, flags);
  }
}

const LONGEST_SEARCHED = 10_000;
const COMPARISONS_A_STEP = 400;

function replace(text: Text, call: Call, isGlobal: boolean): Value {
  const [sought, given] = call.args;
  const pattern = sought instanceof Pattern && text.value.length < LONGEST_SEARCHED ? sought.expression : undefined;
  if (!(given instanceof Text) || given.value.includes('$') || !(pattern || sought instanceof Text))
    return unknown(call, 'it replaces text by a pattern or a function');
  if (!pattern) return concat(split(text, stringify(sought).value, isGlobal ? -1 : 1), given);
  // A repeat is tried from each place, and may run to the end each time.
  if (/[*+{]/.test(pattern.source)) spend(text.value.length ** 2 / COMPARISONS_A_STEP);
  const found = [...text.value.matchAll(new RegExp(pattern, `${pattern.flags.replace('g', '')}g`))].slice(
    0,
    pattern.global ? undefined : 1,
  );
  let at = 0;
  const kept = found.map(({ 0: match, index }) => {
    const before = slice(text, at, index);
    at = index + match.length;
    return before;
  });
  return concat([...kept, slice(text, at, text.value.length)], given);
}

const search =
  (method: 'includes' | 'startsWith' | 'endsWith' | 'indexOf') =>
  (text: Text, { args: [part] }: Call) =>
    (findOpaque(text) ?? findOpaque(part))?.derive(method) ?? text.value[method](stringify(part).value);

function cutText(text: Text, from = 0, to = text.value.length): Value {
  const clamp = (index: number) => (index < 0 ? Math.max(0, text.value.length + index) : index);
  return findOpaque(text)?.derive('slice') ?? slice(text, clamp(from), clamp(to));
}

const TEXT_METHODS = byName<(text: Text, call: Call) => Value>({
  toUpperCase: (text) => changeCase(text, (each) => each.toUpperCase()),
  toLowerCase: (text) => changeCase(text, (each) => each.toLowerCase()),
  trim: (text) => strip(text),
  trimStart: (text) => strip(text, 'left'),
  trimEnd: (text) => strip(text, 'right'),
  concat: (text, { args }) => concat([text, ...args.map(stringify)]),
  split: (text, call) => {
    const [separator] = call.args;
    if (!(separator instanceof Text)) return unknown(call, 'it splits text by a pattern');
    return findOpaque(text)?.derive('split') ?? (separator.value ? split(text, separator.value) : listItems(text));
  },
  replace: (text, call) => replace(text, call, false),
  replaceAll: (text, call) => replace(text, call, true),
  slice: (text, { args }) => cutText(text, toIndex(args[0]), toIndex(args[1])),
  substring: (text, { args }) => cutText(text, toIndex(args[0]), toIndex(args[1])),
  charAt: (text, { args }) => cutText(text, toNumber(args[0]), toNumber(args[0]) + 1),
  repeat: (text, { args }) => {
    const count = Math.max(0, toNumber(args[0])) || 0;
    spendOnText(Math.max(1, text.value.length) * count);
    return concat(Array.from({ length: count }, () => text));
  },
  includes: search('includes'),
  startsWith: search('startsWith'),
  endsWith: search('endsWith'),
  indexOf: search('indexOf'),
});

/** As `value[key]`. No value gives a property of the host. */
export function getMember(value: Value, key: Value): Value {
  const name = stringify(key).value;
  const opaque = value instanceof Opaque ? value : findOpaque(key);
  if (opaque) return opaque.derive(name);
  if (value instanceof HostObject) return value.get(name);
  if (value instanceof Dict)
    return name === 'hasOwnProperty' ? ({ args }) => value.has(stringify(args[0])) : value.get(name);
  if (name === 'toString') return () => stringify(value);
  if (Array.isArray(value)) {
    if (name === 'length' || /^\d+$/.test(name)) return name === 'length' ? value.length : value[Number(name)];
    const method = ARRAY_METHODS.get(name);
    return (
      method &&
      ((call) => {
        spend(value.length);
        return method(value, call);
      })
    );
  }
  if (!(value instanceof Text)) return undefined;
  if (name === 'length') return findOpaque(value)?.deriveNumber(name) ?? value.value.length;
  if (/^\d+$/.test(name)) return cutText(value, Number(name), Number(name) + 1);
  const method = TEXT_METHODS.get(name);
  return (
    method &&
    ((call) => {
      spendOnText(value.value.length);
      return method(value, call);
    })
  );
}

export const makeObject = (members: Record<string, Value>) => new Dict(Object.entries(members));

/** What is made of an opaque value is opaque. */
const ofFirst =
  (work: (value: Value, call: Call) => Value): Callable =>
  (call) =>
    call.args[0] instanceof Opaque ? call.args[0].derive('converted') : work(call.args[0], call);

const ofNumbers =
  (work: (...numbers: number[]) => number): Callable =>
  ({ args }) =>
    args.map(findOpaque).find(Boolean)?.deriveNumber('computed') ?? work(...args.map(toNumber));

function parseJson(value: Value, call: Call): Value {
  try {
    return fromJson(JSON.parse(stringify(value).value));
  } catch (error) {
    if (error instanceof SyntaxError) return unknown(call, 'it parses a text that is not known to be JSON');
    throw error;
  }
}

const readClock: Callable = (call) => unknown(call, 'it reads the clock', { standIn: '0' });

/** Afresh for each program, which may change them. */
export const createGlobals = () =>
  byName<Value>({
    undefined: undefined,
    Object: makeObject({
      keys: ofFirst((value) => listEntries(value).map(([key]) => key)),
      values: ofFirst((value) => listEntries(value).map(([, item]) => item)),
      entries: ofFirst(listEntries),
      fromEntries: ofFirst(
        (pairs) =>
          new Dict(
            listItems(pairs)
              .map(listItems)
              .map(([key, item]) => [stringify(key), item]),
          ),
      ),
      freeze: ({ args }) => args[0],
      assign: ({ args: [target, ...sources] }) => {
        if (target instanceof Dict) for (const [key, item] of sources.flatMap(listEntries)) target.set(key, item);
        return target;
      },
    }),
    Array: makeObject({
      isArray: ofFirst((value) => Array.isArray(value)),
      from: ofFirst((value, call) =>
        value instanceof Dict || call.args[1] ? unknown(call, 'it makes a list with Array.from') : listItems(value),
      ),
    }),
    Set: ofFirst((value) => [...new Map(listItems(value).map((item) => [unbox(item), item])).values()]),
    JSON: makeObject({ parse: ofFirst(parseJson), stringify: ofFirst((value) => represent(value, true)) }),
    Math: makeObject({
      min: ofNumbers(Math.min),
      max: ofNumbers(Math.max),
      floor: ofNumbers(Math.floor),
      ceil: ofNumbers(Math.ceil),
      round: ofNumbers(Math.round),
    }),
    String: ({ args }) => stringify(args[0]),
    Boolean: ({ args, test }) => test(args[0]),
    Number: ofNumbers(Number),
    parseFloat: ofNumbers(Number),
    parseInt: ofNumbers(Math.trunc),
    Error: ({ args }) => args[0] ?? plain(''),
    Date: new HostObject('Date', () => readClock, readClock),
    console: new HostObject('console', () => () => undefined),
  });
