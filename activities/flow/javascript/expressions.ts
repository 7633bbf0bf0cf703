/** Evaluates JavaScript's expressions. Their strings remember where they were written. */
import type * as Js from 'acorn';
import { LimitError, spend } from '../jinja/budget.js';
import { concat, type Part, plain, Text } from '../jinja/text.js';
import { unknownResult } from '../jinja/unknown-calls.js';
import {
  type Call,
  type Callable,
  Dict,
  findOpaque,
  HostObject,
  Opaque,
  unknown,
  type Value,
} from '../jinja/values.js';
import type { Way } from '../jinja/variants.js';
import { makePlace, type Place, type Span } from '../source/place.js';
import { getMember, Pattern } from './builtins.js';
import type { Scope } from './scope.js';
import { listEntries, listItems, nameType, operate, stringify, toNumber, unbox } from './values.js';

const MAX_CALL_DEPTH = 100;
const ESCAPE = /\\(?:\r\n|[\s\S])/g;
const ESCAPED: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '', '\r\n': '' };

export const locate = ({ file }: Scope, { start, end }: Span) => makePlace(file, start, end);

/** A stretch of a template literal: what stands as it is, and its escapes between. */
function quoteTemplate(scope: Scope, { start, end }: Span): Text {
  const parts: Part[] = [];
  let at = start;
  const copyUpTo = (to: number) => {
    const place = locate(scope, { start: at, end: to });
    if (at < to) parts.push({ text: scope.file.text.slice(at, to), origin: { kind: 'text', place } });
  };
  for (const { 0: written, index } of scope.file.text.slice(start, end).matchAll(ESCAPE)) {
    copyUpTo(start + index);
    at = start + index + written.length;
    const place = locate(scope, { start: start + index, end: at });
    parts.push({ text: ESCAPED[written.slice(1)] ?? written.slice(1), origin: { kind: 'computed', place } });
  }
  copyUpTo(end);
  return new Text(parts);
}

/** `element` is the entry of a list or of an object that holds it. */
function quoteLiteral(scope: Scope, node: Span, text: string, element?: Span): Text {
  const inset = Number(/['"]/.test(scope.file.text.charAt(node.start)));
  const place = locate(scope, { start: node.start + inset, end: node.end - inset });
  const isSql = !element && text.includes(' ') && place.end - place.start === text.length;
  const origin = { kind: isSql ? 'text' : 'literal', place, element: element && locate(scope, element) } as const;
  return new Text(text ? [{ text, origin }] : []);
}

export abstract class Evaluator {
  /** Where the evaluation has got to in the file of `own`. */
  tag: Place;
  private depth = 0;

  constructor(
    /** A function may be made in one rendering and called in another, so these two change. */
    public way: Way,
    public own: Place,
    private readonly lookUp: (name: string, place: Place) => Value,
  ) {
    this.tag = own;
  }

  protected abstract runFunction(node: Js.Function, scope: Scope): Value;

  test(value: Value, site = this.tag): boolean {
    const isSure = value instanceof Text && value.parts.some(({ gap, text }) => !gap && text);
    const opaque = isSure ? undefined : findOpaque(value);
    return opaque ? this.way.decide(opaque.key, site) : Boolean(unbox(value));
  }

  /** Tests a condition, and tells the way which of two branches it takes. */
  protected choose(test: Js.Expression, branches: (Span | null | undefined)[], scope: Scope): boolean {
    const isTrue = this.test(this.evaluate(test, scope), locate(scope, test));
    for (const [index, branch] of branches.entries())
      if (branch && scope.file.path === this.own.path) this.way.visit(locate(scope, branch), isTrue === !index);
    return isTrue;
  }

  call(callee: Value, args: Value[], tag = this.tag, written = 'a function'): Value {
    const call: Call = { args, named: new Map(), tag, test: (value) => this.test(value, tag) };
    const callable = callee instanceof HostObject ? callee.call : callee;
    if (typeof callable === 'function') return callable(call);
    if (callee instanceof Opaque && callee.gap.standIn) return callee.derive('called');
    const cause = callee instanceof Opaque ? callee.gap.cause : `${written} is not known`;
    // Its result may go unused, while it declares a table or changes what it was given.
    this.way.report({ place: tag, cause });
    return unknownResult(call, cause);
  }

  /** What `${…}` gives. In the query's own file it is a tag. */
  interpolate(node: Js.Expression, scope: Scope, place: Place): Text {
    const tag = place.path === this.own.path ? place : undefined;
    this.tag = tag ?? this.tag;
    const value = this.evaluate(node, scope);
    const { parts } = stringify(
      value === undefined ? unknown({ tag: place }, 'a value that it puts in is not set') : value,
    );
    return new Text(
      parts.map((part) => ({ ...part, tag: tag ?? part.tag, origin: part.origin ?? { kind: 'computed', place } })),
    );
  }

  protected refuse(node: Js.Node, scope: Scope): Opaque {
    const written = scope.file.text.slice(node.start, Math.min(node.end, node.start + 30)).split(/\r?\n/)[0];
    const opaque = unknown({ tag: locate(scope, node) }, `the JavaScript "${written}" is not evaluated`);
    this.way.report({ place: opaque.gap.place, cause: opaque.gap.cause });
    return opaque;
  }

  evaluate(node: Js.AnyNode, scope: Scope): Value {
    spend();
    const of = (inner: Js.AnyNode) => this.evaluate(inner, scope);
    switch (node.type) {
      case 'Literal':
        if (node.regex) return new Pattern(node.regex.pattern, node.regex.flags);
        if (typeof node.value === 'string') return quoteLiteral(scope, node, node.value);
        return typeof node.value === 'bigint' ? Number(node.value) : (node.value as Value);
      case 'TemplateLiteral':
        return concat(
          node.quasis.flatMap((quasi, index) => {
            const [inner, next] = [node.expressions[index], node.quasis[index + 1]];
            const text = quoteTemplate(scope, quasi);
            if (!inner || !next) return text;
            return [text, this.interpolate(inner, scope, locate(scope, { start: quasi.end, end: next.start }))];
          }),
        );
      case 'Identifier': {
        const holder = scope.find(node.name);
        return holder ? holder.get(node.name) : this.lookUp(node.name, locate(scope, node));
      }
      case 'ArrayExpression':
        return this.evaluateItems(node.elements, scope, true);
      case 'ObjectExpression':
        return this.evaluateObject(node, scope);
      case 'ArrowFunctionExpression':
      case 'FunctionExpression':
        return this.makeFunction(node, scope);
      case 'ChainExpression':
        return of(node.expression);
      case 'MemberExpression':
        return getMember(of(node.object), this.readKey(node.property, node.computed, scope));
      case 'CallExpression':
      case 'NewExpression': {
        const callee = of(node.callee);
        const isOptional = 'optional' in node.callee && (node.callee.optional || ('optional' in node && node.optional));
        if (callee === undefined && isOptional) return undefined;
        const written = scope.file.text.slice(Math.max(node.callee.start, node.callee.end - 40), node.callee.end);
        return this.call(
          callee,
          this.evaluateItems(node.arguments, scope),
          locate(scope, node),
          written.replace(/\s+/g, ' '),
        );
      }
      case 'ConditionalExpression':
        return of(this.choose(node.test, [node.consequent, node.alternate], scope) ? node.consequent : node.alternate);
      case 'LogicalExpression': {
        const left = of(node.left);
        return this.goesOn(node.operator, left, locate(scope, node)) ? of(node.right) : left;
      }
      case 'BinaryExpression':
        return operate(node.operator, of(node.left), of(node.right)) ?? this.refuse(node, scope);
      case 'UnaryExpression':
        if (node.operator === '!') return !this.test(of(node.argument), locate(scope, node));
        if (node.operator === 'typeof') return nameType(of(node.argument));
        if (node.operator === '+') return operate('*', 1, of(node.argument));
        return node.operator === '-' ? operate('-', 0, of(node.argument)) : this.refuse(node, scope);
      case 'UpdateExpression': {
        const old = toNumber(of(node.argument));
        const next = old + (node.operator === '++' ? 1 : -1);
        this.bind(node.argument, next, scope, (name, value) => scope.assign(name, value));
        return node.prefix ? next : old;
      }
      case 'AssignmentExpression':
        return this.evaluateAssignment(node, scope);
      case 'SequenceExpression':
        return node.expressions.map(of).at(-1);
      default:
        return this.refuse(node, scope);
    }
  }

  /** Whether a logical operator looks at its right side. */
  private goesOn(operator: string, left: Value, site: Place): boolean {
    return operator === '??' ? left === undefined || left === null : this.test(left, site) === (operator === '&&');
  }

  private evaluateAssignment(node: Js.AssignmentExpression, scope: Scope): Value {
    const operator = node.operator.slice(0, -1);
    const old = operator ? this.evaluate(node.left, scope) : undefined;
    const isLogical = ['&&', '||', '??'].includes(operator);
    if (isLogical && !this.goesOn(operator, old, locate(scope, node))) return old;
    const right = this.evaluate(node.right, scope);
    const value = operator && !isLogical ? (operate(operator, old, right) ?? this.refuse(node, scope)) : right;
    this.bind(node.left, value, scope, (name, own) => scope.assign(name, own));
    return value;
  }

  private readKey(node: Js.AnyNode, isComputed: boolean, scope: Scope, element?: Span): Value {
    if (isComputed) return this.evaluate(node, scope);
    const name = node.type === 'Literal' ? String(node.value) : (node as Js.Identifier).name;
    return element ? quoteLiteral(scope, node, name, element) : plain(name);
  }

  private evaluateItems(nodes: (Js.AnyNode | null)[], scope: Scope, isList = false): Value[] {
    return nodes.flatMap((node): Value[] => {
      if (node?.type === 'SpreadElement') return listItems(this.evaluate(node.argument, scope));
      if (isList && node?.type === 'Literal' && typeof node.value === 'string')
        return [quoteLiteral(scope, node, node.value, node)];
      return [node && this.evaluate(node, scope)];
    });
  }

  private evaluateObject({ properties }: Js.ObjectExpression, scope: Scope): Dict {
    return new Dict(
      properties.flatMap((property): [Value, Value][] => {
        if (property.type === 'SpreadElement') return listEntries(this.evaluate(property.argument, scope));
        const key = stringify(this.readKey(property.key, property.computed, scope, property));
        return [[key, property.kind === 'init' ? this.evaluate(property.value, scope) : this.refuse(property, scope)]];
      }),
    );
  }

  protected makeFunction(node: Js.Function, closure: Scope): Callable {
    return ({ args }) => {
      if (this.depth >= MAX_CALL_DEPTH) throw new LimitError('its functions call each other too deeply');
      const scope = closure.enter(true);
      this.bindItems(node.params, args, scope, (name, value) => scope.declare(name, value));
      this.depth++;
      try {
        return this.runFunction(node, scope);
      } finally {
        this.depth--;
      }
    };
  }

  private bindItems(patterns: (Js.Pattern | null)[], items: Value[] | Opaque, scope: Scope, set: Setter): void {
    for (const [index, pattern] of patterns.entries()) {
      const isRest = pattern?.type === 'RestElement';
      const item = items instanceof Opaque ? items.derive(String(index)) : isRest ? items.slice(index) : items[index];
      if (pattern) this.bind(isRest ? pattern.argument : pattern, item, scope, set);
    }
  }

  /** Gives a value to a name, to a member, or to the names of a pattern. */
  protected bind(target: Js.AnyNode, value: Value, scope: Scope, set: Setter): void {
    if (target.type === 'Identifier') set(target.name, value);
    else if (target.type === 'AssignmentPattern')
      this.bind(target.left, value === undefined ? this.evaluate(target.right, scope) : value, scope, set);
    else if (target.type === 'ArrayPattern')
      this.bindItems(target.elements, value instanceof Opaque ? value : listItems(value), scope, set);
    else if (target.type === 'ObjectPattern') {
      const taken = new Set<unknown>();
      for (const property of target.properties) {
        if (property.type === 'RestElement') {
          this.bind(
            property.argument,
            new Dict(listEntries(value).filter(([key]) => !taken.has(unbox(key)))),
            scope,
            set,
          );
          continue;
        }
        const key = this.readKey(property.key, property.computed, scope);
        taken.add(unbox(key));
        this.bind(property.value, getMember(value, key), scope, set);
      }
    } else if (target.type === 'MemberExpression') {
      const [holder, key] = [
        this.evaluate(target.object, scope),
        this.readKey(target.property, target.computed, scope),
      ];
      if (holder instanceof Dict) holder.set(stringify(key), value);
      else if (Array.isArray(holder) && typeof key === 'number' && key >= 0 && key <= holder.length)
        holder[key] = value;
      else this.refuse(target, scope);
    }
  }
}

export type Setter = (name: string, value: Value) => void;
