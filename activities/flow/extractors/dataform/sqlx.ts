/** Cuts a `.sqlx` file into its blocks, and its SQL into text and `${…}`. JavaScript's own parser says where each ends. */
import { type Expression, type Options, type Program, parse, parseExpressionAt, tokenizer, tokTypes } from 'acorn';
import type { Span } from '../../source/place.js';

/** A stretch of SQL, or a `${…}` with its expression. */
export type Segment = Span & { expression?: Expression };

export interface Sqlx {
  config?: Expression;
  scripts: Program[];
  body: Segment[];
  /** `pre_operations`, `post_operations`, `incremental_where`, and a unit test's `input "name"`. */
  blocks: { head: string; segments: Segment[] }[];
}

/** With no `startLocation`, the parser would look for the start of the line at each `${`. */
const OPTIONS: Options = {
  ecmaVersion: 'latest',
  allowReturnOutsideFunction: true,
  startLocation: { line: 1, column: 0 },
};

export const parseProgram = (text: string) => parse(text, OPTIONS);

const BLOCK = String.raw`\b(config|js|pre_operations|post_operations|incremental_where|input "[^{\n]{1,200}") \{`;
const MARK = new RegExp(String.raw`${BLOCK}|\$\{|--.*|/\*|'''|"""|\\.|['"}\n]`, 'g');

/** The offset of the brace that closes the JavaScript which starts at `start`. */
function findClose(text: string, start: number): number {
  let depth = 0;
  for (const { type, end } of tokenizer(text.slice(start), OPTIONS)) {
    if (type === tokTypes.braceL || type === tokTypes.dollarBraceL) depth++;
    if (type === tokTypes.braceR && depth-- === 0) return start + end - 1;
  }
  throw new SyntaxError('a brace is never closed');
}

/** Throws a `SyntaxError`. */
export function parseSqlx(text: string): Sqlx {
  const sqlx: Sqlx = { scripts: [], body: [], blocks: [] };
  const marks = new RegExp(MARK);
  let [segments, from, quote] = [sqlx.body, 0, ''];
  const cutAt = (end: number, next: number) => {
    if (from < end) segments.push({ start: from, end });
    from = marks.lastIndex = next;
  };
  for (let found = marks.exec(text); found; found = marks.exec(text)) {
    const { 0: mark, 1: head, index } = found;
    const end = index + mark.length;
    if (mark === '${') {
      const close = findClose(text, end);
      cutAt(index, close + 1);
      segments.push({ start: index, end: close + 1, expression: parseExpressionAt(text, end, OPTIONS) });
    } else if (quote) {
      if (mark.startsWith(quote) || (mark === '\n' && quote.length === 1)) quote = '';
      if (/^(--|\/\*)/.test(mark)) marks.lastIndex = index + 2;
    } else if (/^['"]/.test(mark)) quote = mark;
    else if (mark === '/*') marks.lastIndex = text.includes('*/', end) ? text.indexOf('*/', end) + 2 : text.length;
    else if (head === 'config' || head === 'js') {
      const close = findClose(text, end);
      if (head === 'config') sqlx.config = parseExpressionAt(text.slice(0, close + 1), end - 1, OPTIONS);
      else sqlx.scripts.push(parseProgram(text.slice(end, close).padStart(close)));
      cutAt(index, close + 1);
    } else if (head) {
      cutAt(index, end);
      segments = [];
      sqlx.blocks.push({ head, segments });
    } else if (mark === '}' && segments !== sqlx.body) {
      cutAt(index, end);
      segments = sqlx.body;
    }
  }
  if (segments !== sqlx.body) throw new SyntaxError('a block is never closed');
  cutAt(text.length, text.length);
  return sqlx;
}
