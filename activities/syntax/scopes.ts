/** The words in which an outline tells every language. */
import type { Span, SyntaxProblem } from './trees/tree.js';

export interface Written extends Span {
  text: string;
}

/** A name, a type or a value. Those that say more are an `access` (`a.b`, `a["b"]`) or a scope. */
export interface Expression extends Written {
  kind: 'identifier' | 'string' | 'access' | 'scope' | 'other';
  /** An identifier, a string without its quotes, or the member of an access. */
  name?: string;
  receiver?: Expression;
  scope?: Scope;
}

/** A member, parameter, argument, pair, element or statement. Its span has its annotations, and no separator. */
export interface Entry extends Written {
  /** What it declares, assigns or is keyed by; or, with no `key`, the identifier, string or named scope that it is. */
  name?: string;
  /** The left side of `name: type = value`, `key: value`, `a.b = value` or `keyword=value`. */
  key?: Expression;
  type?: Written;
  /** The right side; or, with no `key`, the whole entry. A method is an entry whose value is a `function` scope. */
  value?: Expression;
  /** It is a member that stands in the parentheses of its type's constructor. */
  isParameter?: boolean;
}

/**
 * | kind      | is                                                    | `name`                  | `entries`       |
 * | --------- | ----------------------------------------------------- | ----------------------- | --------------- |
 * | type      | class, struct, interface, enum, record, Rust `impl`   | its own                 | members         |
 * | function  | function, method, constructor, lambda                 | its own                 | parameters      |
 * | call      | call, `new`, annotation, macro                        | the callee's last word  | arguments       |
 * | record    | dict, object, struct literal, YAML or JSON mapping    | its type, or `name:`    | pairs           |
 * | list      | list, tuple, set, union type, Go `[]T{}`, sequence    |                         | elements        |
 * | block     | the file, a body, a Go `const (…)`                    |                         | statements      |
 * | condition | `if`, `switch`, `match`, `while`, `?:`, with branches |                         | none            |
 */
export interface Scope extends Span {
  kind: 'type' | 'function' | 'call' | 'record' | 'list' | 'block' | 'condition';
  name?: string;
  /** The variable, member, keyword or key whose value it is: `COLUMNS` in `COLUMNS = [...]`, `fields` in `fields:`. */
  key?: string;
  /** A function's return type. For the others, the type that is written on it, on its variable or in a cast. */
  type?: string;
  /** What a call is made on (`df` in `df.select()`), or the type of a Go or C++ method. */
  receiver?: string;
  /** What a type's head says besides its name and members: its bases, traits and keywords. */
  head?: string;
  entries: Entry[];
}

export interface Location {
  /** A string is whole, with its quotes; what is interpolated into it is code. Plain text in YAML is a string. */
  token: Written & { kind: 'comment' | 'string' | 'identifier' | 'other' };
  /** All that encloses it, innermost last. In `a.f(x).g(y)`, `x` is in the call `f` alone. */
  scopes: Scope[];
  /** Where the token is the member in `a.b`, `a["b"]` or `a.b()`: the text of `a`, and its type if the file shows it. */
  access?: { receiver: string; type?: string };
  /** The entries that hold it, innermost last, one for each scope that has it in an entry. */
  units: Unit[];
  /** The innermost of those: the least that could be copied. */
  unit?: Unit;
}

export interface Unit {
  entry: Entry;
  /** Its `entries` are the siblings. */
  scope: Scope;
  part: 'key' | 'type' | 'value' | 'other';
}

export interface Outline {
  /** The name of one of `LANGUAGES`. */
  language: string;
  at(offset: number): Location;
  /** Every type and function, nested ones too, in order. In YAML and JSON, every mapping that has a `name`. */
  declarations(): Scope[];
  /** The parameter, variable or member that `order`, `self.order` or `this.order` is at an offset. */
  resolve(expression: string, offset: number): Unit | undefined;
  /** The type of such an expression, or of `self`: as declared, or the constructor that it was assigned from. */
  findType(expression: string, offset: number): string | undefined;
  /** A grammar lags behind its language, so compare these with what the file had before. */
  errors(): SyntaxProblem[];
}
