/** Jinja's filters and global functions. */
import { spend } from './budget.js';
import { distinct, getItem, TEXT_CHANGES, update } from './methods.js';
import { applyTest, compare, interpolate, operate, sliceValue } from './operators.js';
import { concat, plain, strip, Text } from './text.js';
import {
  argument,
  byName,
  type Call,
  type Callable,
  Dict,
  findOpaque,
  identify,
  Opaque,
  represent,
  toList,
  toName,
  toText,
  tuple,
  unknown,
  type Value,
} from './values.js';

type Filter = (value: Value, call: Call) => Value;

/** Follows an attribute such as `config.name`, if one is given. */
function pick(item: Value, path: Value): Value {
  if (!(path instanceof Text)) return typeof path === 'number' ? getItem(item, path) : item;
  return path.value
    .split('.')
    .reduce((value, key) => getItem(value, /^\d+$/.test(key) ? Number(key) : plain(key)), item);
}

const rest = (call: Call, from: number): Call => ({ ...call, args: call.args.slice(from) });

const selecting =
  (wanted: boolean, byAttribute: boolean): Filter =>
  (value, call) => {
    const [test, other] = call.args.slice(Number(byAttribute));
    return toList(value).filter((item) => {
      const subject = byAttribute ? pick(item, call.args[0]) : item;
      return (test ? applyTest(toName(test), subject, other, call) : call.test(subject)) === wanted;
    });
  };

function sort(items: Value[], attribute: Value): Value[] {
  const fold = (key: Value) => (key instanceof Text ? plain(key.value.toLowerCase()) : key);
  const keyed = items.map((item) => ({ item, key: fold(pick(item, attribute)) }));
  return keyed.sort((a, b) => compare(a.key, b.key)).map(({ item }) => item);
}

function toNumber(value: Value, fallback: Value = 0): Value {
  const number = value instanceof Text ? Number(value.value.trim() || Number.NaN) : value;
  return typeof number === 'boolean' || (typeof number === 'number' && !Number.isNaN(number)) ? +number : fallback;
}

const numeric =
  (change: (number: number, call: Call) => number): Filter =>
  (value, call) => {
    const number = findOpaque(value) ?? toNumber(value, argument(call, 0, 'default'));
    return typeof number === 'number' ? change(number, call) : number;
  };

const same: Filter = (value) => value;
const length: Filter = (value) => (value instanceof Text ? value.value.length : toList(value).length);
const fallBack: Filter = (value, call) =>
  value === undefined || (call.test(argument(call, 1, 'boolean')) && !call.test(value))
    ? (argument(call, 0, 'default_value') ?? (call.args.length ? null : plain('')))
    : value;

const FILTERS: Map<string, Filter> = byName<Filter>({
  default: fallBack,
  d: fallBack,
  string: toText,
  trim: (value, { args }) => strip(toText(value), 'both', args.length ? toName(args[0]) : undefined),
  format: (value, { args, named }) => interpolate(toText(value), named.size ? new Dict(named) : args),
  // Layout means nothing to SQL, and leaving it keeps the text's offsets.
  indent: toText,
  wordwrap: toText,
  safe: same,
  e: same,
  escape: same,
  as_text: same,
  as_native: same,
  as_number: (value) => toNumber(value, value),
  as_bool: (value) => (value instanceof Text ? value.value.trim().toLowerCase() === 'true' : value),
  tojson: (value) => represent(value, true),
  pprint: (value) => represent(value),
  int: numeric(Math.trunc),
  float: numeric(Number),
  abs: numeric(Math.abs),
  round: numeric((number, call) => {
    const [scale, method] = [10 ** Number(toNumber(call.args[0])), toName(argument(call, 1, 'method'))];
    return (method === 'ceil' ? Math.ceil : method === 'floor' ? Math.floor : Math.round)(number * scale) / scale;
  }),
  length,
  count: length,
  list: toList,
  first: (value) => toList(value)[0],
  last: (value) => toList(value).at(-1),
  reverse: (value) => sliceValue(value, [null, null, -1]),
  items: (value) => (value instanceof Dict ? value.items() : []),
  dictsort: (value, call) =>
    value instanceof Dict ? sort(value.items(), Number(toName(argument(call, 1, 'by')) === 'value')) : [],
  attr: (value, { args }) => getItem(value, args[0]),
  join: (value, call) =>
    concat(
      toList(value).map((item) => toText(pick(item, argument(call, 1, 'attribute')))),
      toText(argument(call, 0, 'd')),
    ),
  map: (value, call) =>
    toList(value).map((item) =>
      call.named.has('attribute')
        ? (pick(item, call.named.get('attribute')) ?? call.named.get('default'))
        : applyFilter(toName(call.args[0]), item, rest(call, 1)),
    ),
  select: selecting(true, false),
  reject: selecting(false, false),
  selectattr: selecting(true, true),
  rejectattr: selecting(false, true),
  unique: (value, { named }) => {
    const seen = new Set<string>();
    return toList(value).filter(
      (item) => seen.size < seen.add(identify(pick(item, named.get('attribute'))).toLowerCase()).size,
    );
  },
  sort: (value, call) => {
    const sorted = sort(toList(value), argument(call, 2, 'attribute'));
    return call.test(argument(call, 0, 'reverse')) ? sorted.reverse() : sorted;
  },
  min: (value, { named }) => sort(toList(value), named.get('attribute'))[0],
  max: (value, { named }) => sort(toList(value), named.get('attribute')).at(-1),
  sum: (value, call) =>
    toList(value).reduce(
      (total, item) => operate('+', total, pick(item, argument(call, 0, 'attribute')), call),
      argument(call, 1, 'start') ?? 0,
    ),
  groupby: (value, call) => {
    const [groups, attribute] = [new Map<string, [Value, Value[]]>(), argument(call, 0, 'attribute')];
    for (const item of sort(toList(value), attribute)) {
      const key = pick(item, attribute);
      const group = groups.get(identify(key)) ?? [key, []];
      groups.set(identify(key), group);
      group[1].push(item);
    }
    return [...groups.values()];
  },
  batch: (value, { args }) => {
    const [items, size] = [toList(value), Math.max(1, Number(toNumber(args[0])))];
    return items.flatMap((_, index) => (index % size ? [] : [items.slice(index, index + size)]));
  },
});

const GIVE_NUMBERS = ['int', 'float', 'round', 'abs', 'as_number', 'length', 'count'];

export function applyFilter(name: string, value: Value, call: Call): Value {
  if (value instanceof Opaque) return GIVE_NUMBERS.includes(name) ? value.deriveNumber(name) : value.derive(name);
  const filter = FILTERS.get(name);
  if (filter) return filter(value, call);
  const change = TEXT_CHANGES.get(name);
  return change ? change(toText(value), call) : unknown(call, `the filter ${name} is not known`);
}

export const GLOBALS = byName<Callable>({
  dict: (call) => update(new Dict(), call),
  namespace: (call) => update(new Dict(), call),
  range: ({ args }) => {
    const opaque = args.map(findOpaque).find(Boolean);
    if (opaque) return opaque.deriveNumber('range');
    const [start = 0, end = 0, step = 1] = (args.length > 1 ? args : [0, ...args]).map((each) =>
      Number(toNumber(each)),
    );
    const count = Math.max(0, Math.ceil((end - start) / step));
    spend(count);
    return Array.from({ length: count }, (_, index) => start + index * step);
  },
  joiner: ({ args }) => {
    let calls = 0;
    return () => (calls++ ? (args[0] ?? plain(', ')) : plain(''));
  },
  set: ({ args }) => distinct(toList(args[0])),
  zip: ({ args }) => {
    const lists = args.map(toList);
    const shortest = lists.toSorted((a, b) => a.length - b.length)[0] ?? [];
    return shortest.map((_, index) => tuple(lists.map((list) => list[index])));
  },
});
