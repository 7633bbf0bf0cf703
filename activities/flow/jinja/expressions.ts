/** Parses what stands inside a tag, with Jinja's order of operators. */
import type { FileRef } from '../../../contracts/site.js';
import { makePlace, type Place } from '../source/place.js';
import { type Arguments, type Expression, TemplateSyntaxError } from './syntax.js';
import { type Part, Text } from './text.js';
import { type Token, tokenize } from './tokens.js';
import { byName } from './values.js';

const CONSTANTS = byName({ true: true, True: true, false: false, False: false, none: null, None: null });
const ESCAPES = byName({ n: '\n', t: '\t', r: '\r', '\\': '\\', "'": "'", '"': '"', '\n': '' });
const COMPARISONS = ['==', '!=', '<', '<=', '>', '>=', 'in'];
const ARITHMETIC = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']];
const AFTER_A_TEST = ['else', 'or', 'and', 'if', 'is', 'in', 'not'];

export class ExpressionParser {
  private readonly tokens: Token[];
  private index = 0;
  /** The string literals that no element of a list has claimed yet. */
  private readonly literals: NonNullable<Part['origin']>[] = [];

  constructor(
    private readonly source: string,
    private readonly file?: FileRef,
    blocks?: string[],
  ) {
    this.tokens = tokenize(source, blocks);
  }

  peek(ahead = 0): Token {
    const { length } = this.source;
    return this.tokens[this.index + ahead] ?? { type: 'end', text: '', start: length, end: length };
  }

  next(): Token {
    this.index++;
    return this.peek(-1);
  }

  sees(text: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.text === text && token.type !== 'text';
  }

  accept(text: string): boolean {
    const seen = this.sees(text);
    if (seen) this.index++;
    return seen;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.fail(text);
  }

  fail(expected: string): never {
    throw new TemplateSyntaxError(`${expected} is expected`, this.peek().start);
  }

  name(): string {
    return this.peek().type === 'name' ? this.next().text : this.fail('a name');
  }

  place(start: number, end = this.peek(-1).end): Place | undefined {
    return this.file && makePlace(this.file, start, end);
  }

  /** Items with commas between them, up to and with a closing bracket. */
  separated<T>(close: string, parseItem: () => T): T[] {
    const items: T[] = [];
    while (!this.accept(close)) {
      items.push(parseItem());
      if (!this.sees(close)) this.expect(',');
    }
    return items;
  }

  /** One item, or a tuple of several without brackets. */
  bareTuple(parseItem = () => this.expression()): Expression {
    const first = parseItem();
    if (!this.sees(',')) return first;
    const items = [first];
    while (this.accept(',') && this.peek().type !== 'close') items.push(parseItem());
    return { type: 'tuple', items };
  }

  expression(): Expression {
    let yes = this.or();
    while (this.accept('if')) {
      yes = { type: 'choice', yes, test: this.or(), no: this.accept('else') ? this.expression() : undefined };
    }
    return yes;
  }

  or(): Expression {
    return this.binary(['or'], () => this.binary(['and'], () => this.not()));
  }

  private binary(operators: string[], parseOperand: () => Expression): Expression {
    let left = parseOperand();
    while (operators.includes(this.peek().text)) {
      left = { type: 'binary', operator: this.next().text, left, right: parseOperand() };
    }
    return left;
  }

  private not(): Expression {
    if (this.accept('not')) return { type: 'not', of: this.not() };
    let left = this.arithmetic(0);
    let chain: Expression | undefined;
    for (;;) {
      const negated = this.sees('in', 1) && this.accept('not');
      if (!COMPARISONS.includes(this.peek().text)) return chain ?? left;
      const link = { type: 'binary', operator: this.next().text, left, right: this.arithmetic(0) } as const;
      const right: Expression = negated ? { type: 'not', of: link } : link;
      chain = chain ? { type: 'binary', operator: 'and', left: chain, right } : right;
      left = link.right;
    }
  }

  private arithmetic(level: number): Expression {
    const operators = ARITHMETIC[level];
    return operators ? this.binary(operators, () => this.arithmetic(level + 1)) : this.filters(this.signed());
  }

  private signed(): Expression {
    if (!this.sees('-') && !this.sees('+')) return this.postfix();
    return { type: 'binary', operator: this.next().text, left: { type: 'constant', value: 0 }, right: this.signed() };
  }

  filter(of: Expression): Expression {
    return { type: 'filter', of, name: this.name(), args: this.accept('(') ? this.arguments() : [] };
  }

  filters(first: Expression): Expression {
    for (let of = first; ; ) {
      if (this.accept('|')) of = this.filter(of);
      else if (this.accept('is')) of = this.test(of);
      else return of;
    }
  }

  private test(of: Expression): Expression {
    if (this.accept('not')) return { type: 'not', of: this.test(of) };
    const name = this.name();
    if (this.accept('(')) return { type: 'test', of, name, args: this.arguments() };
    const { type, text } = this.peek();
    const follows = (['name', 'string', 'number'].includes(type) || text === '[') && !AFTER_A_TEST.includes(text);
    return { type: 'test', of, name, args: follows ? [{ value: this.postfix() }] : [] };
  }

  private arguments(): Arguments['args'] {
    return this.separated(')', () => {
      const name = this.sees('*') || this.sees('**') || this.sees('=', 1) ? this.next().text : undefined;
      if (name) this.accept('=');
      return { name, value: this.expression() };
    });
  }

  postfix(): Expression {
    for (let of = this.primary(); ; ) {
      if (this.accept('(')) of = { type: 'call', of, args: this.arguments() };
      else if (this.accept('[')) of = this.subscript(of);
      else if (!this.accept('.')) return of;
      else if (this.peek().type === 'number') of = { type: 'item', of, key: this.primary() };
      else of = { type: 'attribute', of, name: this.name() };
    }
  }

  private subscript(of: Expression): Expression {
    const bounds: (Expression | undefined)[] = [];
    do bounds.push(this.sees(':') || this.sees(']') ? undefined : this.expression());
    while (this.accept(':'));
    this.expect(']');
    const [key] = bounds;
    return key && bounds.length === 1 ? { type: 'item', of, key } : { type: 'slice', of, bounds };
  }

  private primary(): Expression {
    const { type, text, start } = this.peek();
    if (type === 'string') return this.strings();
    if (type === 'number') {
      return { type: 'constant', value: Number(this.next().text.replaceAll('_', '')), place: this.place(start) };
    }
    if (type === 'name') {
      const value = CONSTANTS.get(this.next().text);
      return value === undefined ? { type: 'name', name: text } : { type: 'constant', value };
    }
    if (this.accept('[')) return { type: 'list', items: this.separated(']', () => this.element()) };
    if (this.accept('{')) return { type: 'dict', entries: this.separated('}', () => this.entry()) };
    if (!this.accept('(')) this.fail('a value');
    let isTuple = false;
    const items = this.separated(')', () => {
      const item = this.expression();
      isTuple ||= this.sees(',');
      return item;
    });
    return items[0] && !isTuple ? items[0] : { type: 'tuple', items };
  }

  private entry(): [Expression, Expression] {
    const key = this.expression();
    this.expect(':');
    return [key, this.expression()];
  }

  private element(): Expression {
    const [{ start }, before] = [this.peek(), this.literals.length];
    const item = this.expression();
    const element = this.place(start);
    for (const literal of this.literals.splice(before)) literal.element = element;
    return item;
  }

  /** Literals that stand side by side are one string. */
  private strings(): Expression {
    const parts: Part[] = [];
    while (this.peek().type === 'string') {
      const { text, start, end } = this.next();
      const place = this.place(start + 1, end - 1);
      const origin = place && { kind: 'literal' as const, place };
      if (origin) this.literals.push(origin);
      const content = text.slice(1, -1).replace(/\\(.)/gs, (written, letter: string) => ESCAPES.get(letter) ?? written);
      if (content) parts.push({ text: content, origin });
    }
    return { type: 'string', value: new Text(parts) };
  }
}
