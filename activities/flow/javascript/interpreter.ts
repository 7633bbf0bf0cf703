/** Runs a repository's JavaScript from its syntax tree, so that it reaches nothing of the host and is bounded. */
import type * as Js from 'acorn';
import { spend } from '../jinja/budget.js';
import type { Value } from '../jinja/values.js';
import { RaisedError } from '../jinja/variants.js';
import { Evaluator, locate, type Setter } from './expressions.js';
import type { Scope } from './scope.js';
import { listEntries, listItems, operate, stringify } from './values.js';

type Jump = 'break' | 'continue' | { value: Value } | undefined;

export class JavaScript extends Evaluator {
  protected runFunction({ body }: Js.Function, scope: Scope): Value {
    if (body.type !== 'BlockStatement') return this.evaluate(body, scope);
    const jump = this.run(body.body, scope);
    return typeof jump === 'object' ? jump.value : undefined;
  }

  run(statements: Js.AnyNode[], scope: Scope): Jump {
    for (const node of statements)
      if (node.type === 'FunctionDeclaration' && node.id) scope.declare(node.id.name, this.makeFunction(node, scope));
    for (const node of statements) {
      const jump = this.execute(node, scope);
      if (jump) return jump;
    }
    return undefined;
  }

  private execute(node: Js.AnyNode, scope: Scope): Jump {
    spend();
    switch (node.type) {
      case 'FunctionDeclaration':
      case 'EmptyStatement':
        return undefined;
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations) {
          const value = init ? this.evaluate(init, scope) : undefined;
          this.bind(id, value, scope, (name, own) => scope.declare(name, own, node.kind === 'var'));
        }
        return undefined;
      case 'BlockStatement':
        return this.run(node.body, scope.enter());
      case 'IfStatement': {
        const taken = this.choose(node.test, [node.consequent, node.alternate], scope)
          ? node.consequent
          : node.alternate;
        return taken ? this.execute(taken, scope) : undefined;
      }
      case 'SwitchStatement':
        return this.executeSwitch(node, scope.enter());
      case 'ForOfStatement':
      case 'ForInStatement':
        return this.loop(node.body, this.listTurns(node, scope));
      case 'ForStatement':
      case 'WhileStatement':
        return this.loop(node.body, this.countTurns(node, scope.enter()));
      case 'ReturnStatement':
        return { value: node.argument ? this.evaluate(node.argument, scope) : undefined };
      case 'BreakStatement':
      case 'ContinueStatement':
        return node.type === 'BreakStatement' ? 'break' : 'continue';
      case 'ThrowStatement':
        throw new RaisedError(`it throws "${stringify(this.evaluate(node.argument, scope)).value.slice(0, 100)}"`);
      default:
        this.evaluate(node.type === 'ExpressionStatement' ? node.expression : node, scope);
        return undefined;
    }
  }

  private executeSwitch(node: Js.SwitchStatement, scope: Scope): Jump {
    const value = this.evaluate(node.discriminant, scope);
    const matched = node.cases.findIndex(
      ({ test }) => test && this.test(operate('===', value, this.evaluate(test, scope)), locate(scope, test)),
    );
    const first = matched < 0 ? node.cases.findIndex(({ test }) => !test) : matched;
    const jump = this.run(first < 0 ? [] : node.cases.slice(first).flatMap(({ consequent }) => consequent), scope);
    return jump === 'break' ? undefined : jump;
  }

  private loop(body: Js.Statement, turns: Iterable<Scope>): Jump {
    for (const scope of turns) {
      const jump = this.execute(body, scope);
      if (jump && jump !== 'continue') return jump === 'break' ? undefined : jump;
    }
    return undefined;
  }

  private *listTurns({ type, left, right }: Js.ForOfStatement | Js.ForInStatement, outer: Scope): Generator<Scope> {
    const source = this.evaluate(right, outer);
    const declared = left.type === 'VariableDeclaration' ? left.declarations[0]?.id : undefined;
    for (const item of type === 'ForOfStatement' ? listItems(source) : listEntries(source).map(([key]) => key)) {
      const scope = outer.enter();
      const set: Setter = (name, value) => (declared ? scope.declare(name, value) : scope.assign(name, value));
      this.bind(declared ?? left, item, scope, set);
      yield scope;
    }
  }

  /** Each turn has its own copy of a `let`, which a function that is made in it keeps. */
  private *countTurns(node: Js.ForStatement | Js.WhileStatement, outer: Scope): Generator<Scope> {
    const { init, update } = node.type === 'ForStatement' ? node : { init: undefined, update: undefined };
    if (init) this.execute(init, outer);
    for (let scope = outer; !node.test || this.test(this.evaluate(node.test, scope), locate(scope, node)); ) {
      yield scope;
      scope = scope.copy();
      if (update) this.evaluate(update, scope);
    }
  }
}
