/** Parses a template's text and tags into statements. */
import type { FileRef } from '../../../contracts/site.js';
import { makePlace, type Place, type TextFile, type Unknown } from '../source/place.js';
import { ExpressionParser } from './expressions.js';
import { type Branch, type Expression, type Macro, type Statement, TemplateSyntaxError } from './syntax.js';
import { Text } from './text.js';
import { explainLimit } from './variants.js';

const TOOL_BLOCKS = ['snapshot', 'test', 'data_test', 'materialization', 'docs'];

/** Without a file, what the template gives is computed by the tag that uses it. */
export const parseTemplate = (source: string, file?: FileRef): Statement[] =>
  new TemplateParser(source, file).statements([]);

/** What could be read of a file, and why not all of it. */
export interface Parsed<T> {
  content: T;
  fault?: Unknown;
}

/** `file` is absent for a template in a setting, whose faults are then put at `own`. */
export function tryTemplate(source: string, own: Place, file?: TextFile, parse = parseTemplate): Parsed<Statement[]> {
  try {
    return { content: parse(source, file) };
  } catch (error) {
    if (!(error instanceof TemplateSyntaxError))
      return { content: [], fault: { place: own, cause: explainLimit(error) } };
    const place = file ? makePlace(file, error.offset) : own;
    return { content: [], fault: { place, cause: `the Jinja does not parse: ${error.message}` } };
  }
}

/** A file of macros or snapshots, in which dbt reads the blocks and nothing between them. */
export const parseBlocks = (source: string, file?: FileRef): Statement[] =>
  new TemplateParser(source, file, ['macro', ...TOOL_BLOCKS]).statements([]);

class TemplateParser extends ExpressionParser {
  /** Stops before a tag that starts with one of `ends`. */
  statements(ends: string[]): Statement[] {
    const body: Statement[] = [];
    while (!(this.sees('{%') && ends.includes(this.peek(1).text))) {
      const { type, text, start } = this.next();
      if (type === 'end') return ends.length ? this.fail(`{% ${ends.at(-1)} %}`) : body;
      if (type === 'text') {
        const place = this.place(start);
        body.push({ type: 'text', value: new Text([{ text, origin: place && { kind: 'text', place } }]) });
      } else if (text === '{{') {
        const value = this.bareTuple();
        this.expect('}}');
        body.push({ type: 'output', value, place: this.place(start) });
      } else body.push(this.statement(start));
    }
    return body;
  }

  private closeTag(start: number) {
    this.accept(':');
    this.expect('%}');
    return this.place(start);
  }

  private endTag(): void {
    this.next();
    this.next();
    this.expect('%}');
  }

  private block(keyword: string): Statement[] {
    const body = this.statements([`end${keyword}`]);
    this.endTag();
    return body;
  }

  private branch(ends: string[], test?: Expression): Branch {
    const { end } = this.peek(-1);
    return { test, body: this.statements(ends), inside: this.place(end, this.peek().start) };
  }

  /** Reads the start of a tag, if it has this keyword. */
  private acceptTag(keyword: string): boolean {
    return this.sees(keyword, 1) && this.accept('{%') && this.accept(keyword);
  }

  private statement(start: number): Statement {
    const keyword = this.peek().text;
    if (this.accept('if')) return this.if(start);
    if (this.accept('for')) return this.for(start);
    if (this.accept('set')) return this.set(start);
    if (this.accept('do')) return { type: 'do', value: this.bareTuple(), place: this.closeTag(start) };
    if (this.accept('print')) return { type: 'output', value: this.bareTuple(), place: this.closeTag(start) };
    if (this.accept('break')) return { type: 'break', place: this.closeTag(start) };
    if (this.accept('continue')) return { type: 'continue', place: this.closeTag(start) };
    if (this.accept('macro')) {
      const [name, parameters, place] = [this.name(), this.parameters(), this.closeTag(start)];
      return { type: 'macro', place, macro: { name, parameters, body: this.block(keyword) } };
    }
    if (this.accept('call')) {
      const [parameters, call, place] = [this.parameters(), this.expression(), this.closeTag(start)];
      return { type: 'call', call, place, caller: { name: 'caller', parameters, body: this.block(keyword) } };
    }
    if (this.accept('filter')) {
      const capture: Expression = { type: 'capture', body: [] };
      const [value, place] = [this.filters(this.filter(capture)), this.closeTag(start)];
      capture.body = this.block(keyword);
      return { type: 'output', value, place };
    }
    if (this.accept('with')) {
      const assignments = this.separated('%}', (): Statement => {
        const target = this.postfix();
        this.expect('=');
        return { type: 'set', target, value: this.expression() };
      });
      return { type: 'with', place: this.place(start), body: [...assignments, ...this.block(keyword)] };
    }
    if (!TOOL_BLOCKS.includes(keyword)) this.fail('a tag that Jinja or dbt knows');
    this.next();
    const name = this.name();
    while (this.peek().type !== 'close') this.next();
    const [place, body] = [this.closeTag(start), this.block(keyword)];
    return { type: 'block', keyword, name, place, body, whole: this.place(start) };
  }

  private parameters(): Macro['parameters'] {
    if (!this.accept('(')) return [];
    return this.separated(')', () => ({
      name: this.name(),
      fallback: this.accept('=') ? this.expression() : undefined,
    }));
  }

  private if(start: number): Statement {
    const ends = ['elif', 'else', 'endif'];
    const [first, place] = [this.bareTuple(), this.closeTag(start)];
    const branches = [this.branch(ends, first)];
    while (this.acceptTag('elif')) {
      const test = this.bareTuple();
      this.closeTag(start);
      branches.push(this.branch(ends, test));
    }
    if (this.acceptTag('else')) {
      this.closeTag(start);
      branches.push(this.branch(['endif']));
    }
    this.endTag();
    return { type: 'if', branches, place };
  }

  private for(start: number): Statement {
    const target = this.bareTuple(() => this.postfix());
    this.expect('in');
    const items = this.bareTuple(() => this.or());
    const filter = this.accept('if') ? this.expression() : undefined;
    const [place, body] = [this.closeTag(start), this.branch(['else', 'endfor'])];
    if (this.acceptTag('else')) this.closeTag(start);
    return { type: 'for', target, items, filter, place, body, otherwise: this.block('for') };
  }

  private set(start: number): Statement {
    const target = this.bareTuple(() => this.postfix());
    if (this.accept('=')) return { type: 'set', target, value: this.bareTuple(), place: this.closeTag(start) };
    const capture: Expression = { type: 'capture', body: [] };
    const [value, place] = [this.filters(capture), this.closeTag(start)];
    capture.body = this.block('set');
    return { type: 'set', target, value, place };
  }
}
