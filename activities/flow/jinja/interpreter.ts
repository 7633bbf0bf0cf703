/** Evaluates a template, on one way through the branches that depend on the run. */
import type { Place, Unknown } from '../source/place.js';
import { LimitError, spend } from './budget.js';
import { applyFilter, GLOBALS } from './filters.js';
import { getAttribute, getItem } from './methods.js';
import { applyTest, operate, sliceValue } from './operators.js';
import { Scope } from './scope.js';
import type { Arguments, Branch, Expression, Macro, Statement } from './syntax.js';
import { type Part, plain, Text } from './text.js';
import { callUnknown } from './unknown-calls.js';
import {
  type Call,
  type Callable,
  Dict,
  HostObject,
  isTrue,
  Opaque,
  toList,
  toName,
  toText,
  tuple,
  type Value,
} from './values.js';

const MAX_CALL_DEPTH = 100;

/** The tool that renders a template. */
export interface Host {
  /** A name that the template does not set itself. */
  lookUp(name: string): Value;
  /** Which way a test of an opaque value goes. `site` tells one use of it from another. */
  decide(key: string, site: Place): boolean;
  /** Told of each branch in the query's own file that is reached. */
  visit?(branch: Place, taken: boolean): void;
  report?(unknown: Unknown): void;
}

/** What `return()` throws. It is no `Error`, since a stack trace would cost more than most macros do. */
class Returned {
  constructor(readonly value: Value) {}
}

const leaveMacro: Callable = ({ args }) => {
  throw new Returned(args[0]);
};

function catchReturn(work: () => Value): Value {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof Returned) return thrown.value;
    throw thrown;
  }
}

type Jump = 'break' | 'continue' | undefined;

export class Interpreter {
  /** The outermost tag that is being evaluated. */
  tag: Place;
  /** The innermost one that stands in a file. */
  private site: Place;
  private depth = 0;

  constructor(
    private readonly host: Host,
    /** The query's own text. */
    private readonly own: Place,
  ) {
    this.tag = own;
    this.site = own;
  }

  readonly test = (value: Value): boolean =>
    value instanceof Opaque ? this.host.decide(value.key, this.site) : isTrue(value);

  /** A template's text, or what it returns. */
  render(body: Statement[], scope = new Scope()): Value {
    return catchReturn(() => this.capture(body, scope));
  }

  /** As `render`, but a template that is one `{{ tag }}` gives its value and not that value's text. */
  renderValue(body: Statement[]): Value {
    const [only] = body;
    return this.nest(() =>
      only?.type === 'output' && body.length === 1
        ? catchReturn(() => this.evaluate(only.value, new Scope()))
        : this.render(body),
    );
  }

  bind({ parameters, body }: Macro, closure?: Scope): Callable {
    return ({ args, named }) => {
      const [scope, extra] = [new Scope(closure), new Map(named)];
      spend(parameters.length + 4);
      for (const [index, { name, fallback }] of parameters.entries()) {
        const given = index < args.length ? args[index] : named.get(name);
        scope.set(name, given === undefined && fallback ? this.evaluate(fallback, scope) : given);
        extra.delete(name);
      }
      if (extra.has('caller')) scope.set('caller', extra.get('caller'));
      extra.delete('caller');
      scope.set('varargs', tuple(args.slice(parameters.length)));
      scope.set('kwargs', new Dict(extra));
      return this.nest(() => this.render(body, scope));
    };
  }

  private nest(work: () => Value): Value {
    const { site } = this;
    if (++this.depth > MAX_CALL_DEPTH) throw new LimitError('the template’s macros call each other too deeply');
    try {
      return work();
    } finally {
      this.depth--;
      this.site = site;
    }
  }

  private capture(body: Statement[], scope: Scope): Text {
    const output: Part[] = [];
    this.run(body, scope, output);
    return new Text(output);
  }

  private run(body: Statement[], scope: Scope, output: Part[]): Jump {
    for (const statement of body) {
      spend();
      if (statement.place) this.site = statement.place;
      if (statement.place && !this.depth) this.tag = statement.place;
      const jump = this.execute(statement, scope, output);
      if (jump) return jump;
    }
    return undefined;
  }

  private execute(statement: Statement, scope: Scope, output: Part[]): Jump {
    switch (statement.type) {
      case 'text':
        output.push(...statement.value.parts);
        break;
      case 'output':
        this.write(this.evaluate(statement.value, scope), statement.place, output);
        break;
      case 'do':
        this.evaluate(statement.value, scope);
        break;
      case 'set':
        this.assign(statement.target, this.evaluate(statement.value, scope), scope);
        break;
      case 'if': {
        const taken = statement.branches.find(({ test }) => !test || this.test(this.evaluate(test, scope)));
        for (const branch of statement.branches) this.visit(branch, branch === taken);
        return taken && this.run(taken.body, scope, output);
      }
      case 'for':
        return this.loop(statement, scope, output);
      case 'with':
        return this.run(statement.body, new Scope(scope), output);
      case 'macro':
        scope.set(statement.macro.name, this.bind(statement.macro, scope));
        break;
      case 'call': {
        const { call, caller, place } = statement;
        if (call.type === 'call') this.write(this.call(call, scope, this.bind(caller, scope)), place, output);
        break;
      }
      case 'break':
      case 'continue':
        return statement.type;
    }
    return undefined;
  }

  private visit({ inside }: Branch, taken: boolean): void {
    if (inside?.path === this.own.path) this.host.visit?.(inside, taken);
  }

  private write(value: Value, place: Place | undefined, output: Part[]): void {
    const { parts } = toText(value);
    const computed = place && { kind: 'computed' as const, place };
    const tag = this.depth ? undefined : place;
    spend(parts.length / 2);
    for (const part of parts) {
      output.push(
        part.origin && !tag ? part : { text: part.text, origin: part.origin ?? computed, tag, gap: part.gap },
      );
    }
  }

  private assign(target: Expression, value: Value, scope: Scope): void {
    if (target.type === 'name') scope.set(target.name, value);
    else if (target.type === 'tuple') {
      for (const [index, item] of target.items.entries()) this.assign(item, getItem(value, index), scope);
    } else if (target.type === 'attribute') {
      const namespace = this.evaluate(target.of, scope);
      if (namespace instanceof Dict) namespace.set(target.name, value);
    }
  }

  private loop(statement: Statement & { type: 'for' }, outer: Scope, output: Part[]): Jump {
    const { target, filter, body } = statement;
    const enter = (item: Value) => {
      const scope = new Scope(outer);
      this.assign(target, item, scope);
      return scope;
    };
    const all = toList(this.evaluate(statement.items, outer));
    const items = filter ? all.filter((item) => this.test(this.evaluate(filter, enter(item)))) : all;
    this.visit(body, items.length > 0);
    for (const [index, item] of items.entries()) {
      spend();
      if (this.run(body.body, enter(item).setLoop(items, index), output) === 'break') break;
    }
    return items.length ? undefined : this.run(statement.otherwise, outer, output);
  }

  private evaluate(node: Expression, scope: Scope): Value {
    spend();
    switch (node.type) {
      case 'constant':
      case 'string':
        return node.value;
      case 'name': {
        const holder = scope.find(node.name);
        if (holder) return holder.get(node.name);
        return node.name === 'return' ? leaveMacro : (this.host.lookUp(node.name) ?? GLOBALS.get(node.name));
      }
      case 'list':
        return node.items.map((item) => this.evaluate(item, scope));
      case 'tuple':
        return tuple(node.items.map((item) => this.evaluate(item, scope)));
      case 'dict':
        return new Dict(node.entries.map(([key, value]) => [this.evaluate(key, scope), this.evaluate(value, scope)]));
      case 'attribute':
        return getAttribute(this.evaluate(node.of, scope), node.name);
      case 'item':
        return getItem(this.evaluate(node.of, scope), this.evaluate(node.key, scope));
      case 'slice':
        return sliceValue(
          this.evaluate(node.of, scope),
          node.bounds.map((bound) => bound && this.evaluate(bound, scope)),
        );
      case 'call':
        return this.call(node, scope);
      case 'filter':
        return applyFilter(node.name, this.evaluate(node.of, scope), this.collect(node, scope));
      case 'test':
        return applyTest(node.name, this.evaluate(node.of, scope), this.collect(node, scope).args[0], this);
      case 'not':
        return !this.test(this.evaluate(node.of, scope));
      case 'binary': {
        const left = this.evaluate(node.left, scope);
        if (node.operator === 'and') return this.test(left) ? this.evaluate(node.right, scope) : left;
        if (node.operator === 'or') return this.test(left) ? left : this.evaluate(node.right, scope);
        return operate(node.operator, left, this.evaluate(node.right, scope), this);
      }
      case 'choice': {
        const chosen = this.test(this.evaluate(node.test, scope)) ? node.yes : node.no;
        return chosen ? this.evaluate(chosen, scope) : plain('');
      }
      case 'capture':
        return this.capture(node.body, new Scope(scope));
    }
  }

  private collect({ args }: Arguments, scope: Scope): Call {
    const first = args[0]?.value;
    const numberPlace = first?.type === 'constant' ? first.place : undefined;
    const call: Call = { args: [], named: new Map(), numberPlace, tag: this.tag, test: this.test };
    for (const { name, value: node } of args) {
      const value = this.evaluate(node, scope);
      if (!name) call.args.push(value);
      else if (name === '*') call.args = call.args.concat(toList(value));
      else if (name !== '**') call.named.set(name, value);
      else for (const key of toList(value)) call.named.set(toName(key), getItem(value, key));
    }
    return call;
  }

  private call(node: Expression & { type: 'call' }, scope: Scope, caller?: Callable): Value {
    const callee = this.evaluate(node.of, scope);
    const call = this.collect(node, scope);
    if (caller) call.named.set('caller', caller);
    if (typeof callee === 'function') return callee(call);
    if (callee instanceof HostObject && callee.call) return callee.call(call);
    return callUnknown(callee, node.of, call, (unknown) => this.host.report?.(unknown));
  }
}
