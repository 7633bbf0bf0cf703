/** Attributes and items of a template's values, with the methods of Python's strings, lists and dicts. */
import { spend, spendOnText } from './budget.js';
import { compare, sliceValue, substitute } from './operators.js';
import { changeCase, concat, cut, plain, slice, split, strip, Text } from './text.js';
import {
  argument,
  byName,
  type Call,
  Dict,
  findOpaque,
  HostObject,
  identify,
  isAbsent,
  Opaque,
  toList,
  toName,
  toText,
  tuple,
  type Value,
} from './values.js';

type Method<T> = (self: T, call: Call) => Value;

const first = (call: Call) => toName(call.args[0]);
const count = (value: Value) => (typeof value === 'number' ? value : -1);
const choices = ({ args: [value] }: Call) => (Array.isArray(value) ? toList(value) : [value]).map(toName);
const capitalize = (word: string) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase();

const stripping =
  (sides: 'both' | 'left' | 'right'): Method<Text> =>
  (text, call) =>
    strip(text, sides, isAbsent(call.args[0]) ? undefined : first(call));

function pad(text: Text, width: Value, filler: string): string {
  const length = Math.max(0, count(width) - text.value.length);
  spendOnText(length);
  return filler.charAt(0).repeat(length);
}

function splitText(text: Text, separator: Value, limit: number): Text[] {
  if (!isAbsent(separator)) return split(text, toName(separator), limit);
  const words = [...text.value.matchAll(/\S+/g)].slice(0, limit < 0 ? undefined : limit + 1);
  return cut(
    text,
    words.map((word, index) => [word.index, index === limit ? text.value.length : word.index + word[0].length]),
  );
}

/** Those that make a text from a text, so that a gap in it stays a gap. */
export const TEXT_CHANGES = byName<Method<Text>>({
  lower: (text) => changeCase(text, (value) => value.toLowerCase()),
  upper: (text) => changeCase(text, (value) => value.toUpperCase()),
  capitalize: (text) => changeCase(text, capitalize),
  title: (text) => changeCase(text, (value) => value.replace(/\p{L}+/gu, capitalize)),
  strip: stripping('both'),
  lstrip: stripping('left'),
  rstrip: stripping('right'),
  replace: (text, call) => concat(split(text, first(call), count(call.args[2])), toText(call.args[1])),
  join: (text, call) => concat(toList(call.args[0]).map(toText), text),
  zfill: (text, call) => concat([pad(text, call.args[0], '0'), text]),
  rjust: (text, { args }) => concat([pad(text, args[0], toName(args[1]) || ' '), text]),
  ljust: (text, { args }) => concat([text, pad(text, args[0], toName(args[1]) || ' ')]),
  removeprefix: (text, call) =>
    text.value.startsWith(first(call)) ? slice(text, first(call).length, text.value.length) : text,
  removesuffix: (text, call) =>
    text.value.endsWith(first(call)) ? slice(text, 0, text.value.length - first(call).length) : text,
  format: (text, { args, named }) => {
    let next = 0;
    return substitute(text, /\{\{|\}\}|\{(\w*)(?:[:!][^{}]*)?\}/g, ([written, name]) => {
      if (name === undefined) return written.charAt(0);
      return toText(/^\d*$/.test(name) ? args[name ? Number(name) : next++] : named.get(name));
    });
  },
});

const TEXT_QUESTIONS = byName<Method<Text>>({
  split: (text, call) => splitText(text, argument(call, 0, 'sep'), count(argument(call, 1, 'maxsplit'))),
  rsplit: (text, call) => {
    const [words, limit] = [splitText(text, call.args[0], -1), count(argument(call, 1, 'maxsplit'))];
    if (limit < 0 || words.length <= limit) return words;
    return [concat(words.splice(0, words.length - limit), first(call) || ' '), ...words];
  },
  splitlines: (text) => split(strip(text, 'right', '\r\n'), '\n').map((line) => strip(line, 'right', '\r')),
  partition: (text, call) => {
    const [before, after] = split(text, first(call), 1);
    return tuple([before, plain(after ? first(call) : ''), after ?? plain('')]);
  },
  startswith: (text, call) => choices(call).some((start) => text.value.startsWith(start)),
  endswith: (text, call) => choices(call).some((end) => text.value.endsWith(end)),
  find: (text, call) => text.value.indexOf(first(call), count(call.args[1])),
  index: (text, call) => text.value.indexOf(first(call)),
  rfind: (text, call) => text.value.lastIndexOf(first(call)),
  count: (text, call) => split(text, first(call)).length - 1,
  isdigit: (text) => /^\d+$/.test(text.value),
  isnumeric: (text) => /^\d+$/.test(text.value),
  isalpha: (text) => /^\p{L}+$/u.test(text.value),
  isalnum: (text) => /^[\p{L}\d]+$/u.test(text.value),
  islower: ({ value }) => value === value.toLowerCase() && value !== value.toUpperCase(),
  isupper: ({ value }) => value === value.toUpperCase() && value !== value.toLowerCase(),
});

const findItemIndex = (list: Value[], item: Value) => toList(list).map(identify).indexOf(identify(item));

/** A method that changes its value and, as in Python, gives `None`. */
const changing =
  <T>(change: (self: T, call: Call) => unknown): Method<T> =>
  (self, call) => {
    change(self, call);
    return null;
  };

function splice(list: Value[], index: number, length: number, ...items: Value[]): Value {
  spend(list.length / 64);
  return list.splice(index, length, ...items)[0];
}

const LIST_METHODS = byName<Method<Value[]>>({
  append: changing((list, { args }) => list.push(args[0])),
  add: changing((list, { args }) => findItemIndex(list, args[0]) < 0 && list.push(args[0])),
  extend: changing((list, { args }) => toList(args[0]).map((item) => list.push(item))),
  insert: changing((list, { args }) => splice(list, count(args[0]), 0, args[1])),
  remove: changing(
    (list, { args }) => findItemIndex(list, args[0]) >= 0 && splice(list, findItemIndex(list, args[0]), 1),
  ),
  clear: changing((list) => list.splice(0)),
  reverse: changing((list) => toList(list).map((item, index) => list.splice(-1 - index, 1, item))),
  sort: changing((list) => list.sort(compare)),
  pop: (list, { args }) => splice(list, count(args[0]), 1),
  copy: toList,
  index: (list, { args }) => findItemIndex(list, args[0]),
  count: (list, { args }) => toList(list).filter((item) => identify(item) === identify(args[0])).length,
  union: (list, { args }) => distinct([...list, ...args.flatMap(toList)]),
  intersection: (list, { args }) => list.filter((item) => findItemIndex(toList(args[0]), item) >= 0),
  difference: (list, { args }) => list.filter((item) => findItemIndex(toList(args[0]), item) < 0),
});

export const distinct = (items: Value[]) => toList(new Dict(items.map((item) => [item, null])));

/** Takes what Python's `dict()` and `update()` take. */
export function update(dict: Dict, { args: [from], named }: Call): Dict {
  const pairs = from instanceof Dict ? from.items() : toList(from).map(toList);
  for (const [key, value] of pairs) dict.set(key, value ?? findOpaque(key));
  for (const [key, value] of named) dict.set(key, value);
  return dict;
}

const DICT_METHODS = byName<Method<Dict>>({
  items: (dict) => dict.items().map((item) => tuple([...item])),
  keys: toList,
  values: (dict) => dict.items().map(([, value]) => value),
  get: (dict, call) =>
    dict.has(call.args[0])
      ? dict.get(call.args[0])
      : (findOpaque(call.args[0]) ?? argument(call, 1, 'default') ?? null),
  update: changing(update),
  copy: (dict) => new Dict(dict.items()),
  clear: changing((dict) => dict.entries.clear()),
  setdefault: (dict, { args: [key, value] }) => {
    if (!dict.has(key)) dict.set(key, value ?? null);
    return dict.get(key);
  },
  pop: (dict, { args: [key, fallback] }) => {
    const value = dict.has(key) ? dict.get(key) : fallback;
    dict.entries.delete(identify(key));
    return value;
  },
});

const bind = <T>(method: Method<T> | undefined, self: T): Value => method && ((call: Call) => method(self, call));

/** `value.name`, which as in Jinja prefers a method to an item. */
export function getAttribute(value: Value, name: string): Value {
  if (value instanceof Opaque) return value.derive(name);
  if (value instanceof HostObject) return value.get(name);
  if (value instanceof Dict) return bind(DICT_METHODS.get(name), value) ?? value.get(name);
  if (Array.isArray(value)) return bind(LIST_METHODS.get(name), value);
  if (!(value instanceof Text)) return undefined;
  spendOnText(value.value.length);
  const question = bind(TEXT_QUESTIONS.get(name), value);
  return question ? (findOpaque(value)?.derive(name) ?? question) : bind(TEXT_CHANGES.get(name), value);
}

/** `value[key]`. */
export function getItem(value: Value, key: Value): Value {
  if (value instanceof Dict && value.has(key)) return value.get(key);
  const opaque = findOpaque(key) ?? findOpaque(value);
  if (opaque) return opaque.derive(identify(key));
  if (typeof key !== 'number') return getAttribute(value, toName(key));
  if (value instanceof Text) return sliceValue(value, [key, key + 1 || null]);
  return Array.isArray(value) ? value.at(key) : undefined;
}
