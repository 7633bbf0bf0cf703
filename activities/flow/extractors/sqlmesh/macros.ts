/** Expands SQLMesh's `@` variables and macros, on one way through the conditions that depend on the run. */
import { leaveGap, locateText, markTag } from '../../formats/sql-text.js';
import { LimitError, spend } from '../../jinja/budget.js';
import { concat, cut, plain, slice, Text } from '../../jinja/text.js';
import { unknownResult } from '../../jinja/unknown-calls.js';
import { toText } from '../../jinja/values.js';
import type { Way } from '../../jinja/variants.js';
import { UNKNOWN_VALUE } from '../../source/pieces.js';
import type { Place } from '../../source/place.js';
import { BUILTIN_MACROS, type MacroCall } from './builtin-macros.js';
import { listItems, readPair, splitAt, type Token, tokenize, unquote } from './syntax.js';

export type Variables = Map<string, Text>;

const MAX_DEPTH = 50;
const NOTHING = plain('');

/** What only a run knows, and what can be no column. */
export const RUN_VARIABLE =
  /^((start|end|execution|latest)_(dt|dtntz|date|ds|ts|tstz|hour|epoch|millis|time)|runtime_stage|gateway|this_env)$/;

/** Each keeps the clause that follows it only if its argument holds. */
const CLAUSES = /^(with|join|where|group_by|having|order_by|limit)$/;

const SIMPLE = String.raw`('[^']*'|-?[\d.]+|true|false)`;
const COMPARISON = new RegExp(`^${SIMPLE}\\s*(=|==|!=|<>|<=?|>=?)\\s*${SIMPLE}$`, 'i');

/** Nothing if it is more than a constant or one comparison of two. */
function evaluateCondition(written: string): boolean | undefined {
  if (/^(true|false|null|\d+)$/i.test(written)) return !/^(false|null|0)$/i.test(written);
  const [, left, operator, right] = COMPARISON.exec(written) ?? [];
  if (!left || !operator || !right) return undefined;
  const [a, b] = [left, right].map((side) => (side.startsWith("'") ? side : Number(side) || side.toLowerCase())) as [
    string,
    string,
  ];
  if (operator === '!=' || operator === '<>') return a !== b;
  return (operator.includes('=') && a === b) || (operator.includes('<') && a < b) || (operator.includes('>') && a > b);
}

/** An item of a list that a macro loops over, so that a new column can join the list. */
function markElement(item: Text): Text {
  const element = /^['"]?\w+['"]?$/.test(item.value) && item.parts.length === 1 ? item.parts[0]?.origin : undefined;
  if (element?.kind !== 'text') return item;
  const place = locateText(unquote(item)) ?? element.place;
  return new Text([{ text: item.value, origin: { kind: 'literal', place, element: element.place } }]);
}

function readLambda(text: Text | undefined): { parameters: string[]; body: Text } | undefined {
  const [head, ...rest] = text ? splitAt(text, '->') : [];
  const parameters = listItems(head).map(({ value }) => value.toLowerCase());
  return rest.length && parameters.every((name) => /^\w+$/.test(name))
    ? { parameters, body: concat(rest, ' -> ') }
    : undefined;
}

export class Expander {
  private depth = 0;

  constructor(
    private readonly way: Way,
    private readonly own: Place,
    /** `@DEF` adds to them. */
    readonly variables: Variables,
    private readonly listColumns: MacroCall['listColumns'] = () => undefined,
  ) {}

  /** `locals` are the parameters of the lambdas around it, which need no `@`. */
  expand(text: Text, locals: Variables = new Map()): Text {
    if (++this.depth > MAX_DEPTH) throw new LimitError('its macros are nested too deeply');
    const tokens = tokenize(text);
    const [spans, results]: [[number, number][], Text[]] = [[], []];
    let at = 0;
    for (let index = 0; index < tokens.length; index++) {
      const token = tokens[index] as Token;
      const found = token.start < at ? undefined : this.expandToken(text, tokens, index, locals);
      if (!found) continue;
      let [start, end] = [token.start, (tokens[found.last] as Token).end];
      // An item that comes to nothing takes a comma with it.
      const [before, after] = [tokens[index - 1], tokens[found.last + 1]];
      if (!found.result.value && after?.text === ',') end = after.end;
      else if (!found.result.value && before?.text === ',' && before.start >= at) start = before.start;
      spans.push([at, start]);
      results.push(found.result);
      [at, index] = [end, found.last];
    }
    this.depth--;
    const kept = cut(text, [...spans, [at, text.value.length]]);
    return concat(kept.flatMap((each, index) => [each, results[index] ?? '']));
  }

  private expandToken(text: Text, tokens: Token[], index: number, locals: Variables) {
    const token = tokens[index] as Token;
    const [before, next] = [tokens[index - 1], tokens[index + 1]];
    const name = token.text.replace(/^@\{?|\}$/g, '').toLowerCase();
    const locate = (last: number) => locateText(slice(text, token.start, tokens[last]?.end ?? token.end)) ?? this.own;
    if (token.text === '@' && next?.start === token.end) {
      return { last: index + 1, result: this.interpolate(slice(text, next.start, next.end), locals) };
    }
    if (/^["`].*@\{/.test(token.text))
      return { last: index, result: this.interpolate(slice(text, token.start, token.end), locals) };
    if (!/^@[\p{L}_{]/u.test(token.text)) {
      const local =
        before?.text === '.' || (before?.end === token.start && /[\w}]$/.test(before.text))
          ? undefined
          : locals.get(name);
      return local && { last: index, result: local };
    }
    if (next?.text !== '(' || next.start !== token.end || token.text.endsWith('}')) {
      const isGlued =
        token.text.endsWith('}') || next?.text === '.' || (before?.end === token.start && /\w$/.test(before.text));
      const value = this.lookUp(name, locals, locate(index), next?.text === '.');
      return { last: index, result: markTag(isGlued ? unquote(value) : value, locate(index)) };
    }
    let last = index + 2;
    while ((tokens[last]?.depth ?? token.depth) > token.depth) last++;
    if (!tokens[last]) return undefined;
    const written = splitAt(slice(text, next.end, tokens[last]?.start ?? 0), ',');
    return { last, result: markTag(this.call(name, written, locals, locate(last)), locate(last)) };
  }

  private lookUp(name: string, locals: Variables, place: Place, isSchema = false): Text {
    const value = locals.get(name) ?? this.variables.get(name);
    if (value) return value.value.includes('@') && !locals.has(name) ? this.expand(value) : value;
    if (isSchema) return plain(UNKNOWN_VALUE);
    if (RUN_VARIABLE.test(name)) return leaveGap({ place, cause: `@${name} is set by the run`, standIn: "'run'" });
    return leaveGap({ place, cause: `the variable @${name} is not set in the project's YAML` });
  }

  /** Fills in the variables of a string or a quoted name. */
  private interpolate(text: Text, locals: Variables): Text {
    const found = [...text.value.matchAll(/@\{(\w+)\}|@(\w+)/g)];
    const edges = [0, ...found.flatMap(({ 0: mark, index }) => [index, index + mark.length]), text.value.length];
    const kept = cut(
      text,
      edges.flatMap((start, at) => (at % 2 ? [] : [[start, edges[at + 1] as number]])),
    );
    const values = found.map(([, braced, bare]) =>
      this.lookUp((braced ?? bare ?? '').toLowerCase(), locals, locateText(text) ?? this.own),
    );
    return concat(kept.flatMap((each, index) => [each, unquote(values[index] ?? NOTHING)]));
  }

  private test(condition: Text, tag: Place): boolean {
    const known = condition.gap ? undefined : evaluateCondition(condition.value);
    return known ?? this.way.decide(`${condition.gap?.cause} ${condition.value}`, tag);
  }

  private apply(lambda: Text | undefined, args: Text[], locals: Variables): Text | undefined {
    const found = readLambda(lambda);
    const bound = found?.parameters.map((name, index) => [name, args[index] ?? NOTHING] as const);
    return found && this.expand(found.body, new Map([...locals, ...(bound ?? [])]));
  }

  /** The macros that expand only some of their arguments, or expand one many times. */
  private steer(
    name: string,
    [first = NOTHING, second, third]: Text[],
    locals: Variables,
    tag: Place,
  ): Text | undefined {
    const expand = (text: Text | undefined) => (text ? this.expand(text, locals) : NOTHING);
    const list = () => {
      const items = expand(first);
      const each = listItems(items);
      return (each.length === 1 && each[0] === items ? splitAt(items, ',') : each).map(markElement);
    };
    const apply = (...args: Text[]) => this.apply(second, args, locals) ?? expand(second);
    if (name === 'def')
      this.variables.set(first.value.toLowerCase(), readLambda(second) ? (second as Text) : expand(second));
    if (name === 'def') return NOTHING;
    if (name === 'if') return expand(this.test(expand(first), tag) ? second : third);
    if (name === 'each')
      return concat(
        list()
          .map((item) => apply(item))
          .filter(({ value }) => value),
        ', ',
      );
    if (name === 'filter')
      return concat(
        list().filter((item) => this.test(apply(item), tag)),
        ', ',
      );
    if (name === 'reduce')
      return list().reduce<Text | undefined>((sum, item) => (sum ? apply(sum, item) : item), undefined) ?? NOTHING;
    if (name !== 'var' && name !== 'blueprint_var') return undefined;
    const key = unquote(first).value.toLowerCase();
    return this.variables.has(key) || !second ? this.lookUp(key, new Map(), tag) : expand(second);
  }

  private call(name: string, written: Text[], locals: Variables, tag: Place): Text {
    spend(10);
    // A clause that may be switched off uses its columns all the same.
    if (CLAUSES.test(name)) return plain(name === 'join' ? ' ' : ` ${name.replace('_', ' ')} `);
    const steered = this.steer(name, written, locals, tag);
    if (steered) return steered;
    const [args, named]: [Text[], Variables] = [[], new Map()];
    for (const each of written) {
      const pair = /^\w+\s*:=/.test(each.value) ? readPair(each) : undefined;
      if (pair) named.set(pair.key.value.toLowerCase(), this.expand(pair.value, locals));
      else args.push(this.expand(each, locals));
    }
    const test = (condition: Text) => this.test(condition, tag);
    const giveUp = (cause: string) =>
      toText(unknownResult({ args: args.flatMap(listItems), named, tag, test: () => false }, cause));
    return (
      this.apply(this.variables.get(name), args, locals) ??
      BUILTIN_MACROS.get(name)?.({ args, named, test, giveUp, listColumns: this.listColumns }) ??
      giveUp(`the macro @${name} is written in Python`)
    );
  }
}
