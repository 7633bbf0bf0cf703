/** The parser's tree has places for names only. Where an item or a clause starts and ends, its tokens tell. */
import type { Span } from '../source/place.js';
import type { Token } from './parser.js';

const OPENERS = new Set(['L_PAREN', 'L_BRACKET', 'L_BRACE']);
const CLOSERS = new Set(['R_PAREN', 'R_BRACKET', 'R_BRACE']);
const TAKES_ANGLES = /^(struct|array|map)$/i;

/** A token's text in capitals, unless it is a string or a quoted name. */
export const readKeyword = (token: Token | undefined) =>
  !token || /STRING|QUOTED/.test(token.type) ? '' : token.text.toUpperCase();

/** The indexes of the tokens from `from` on that no further bracket holds, up to the one that closes theirs. */
export function* listOutermost(tokens: Token[], from: number): Generator<number> {
  let [depth, angles] = [0, 0];
  for (let index = from; index < tokens.length; index++) {
    const { type, text } = tokens[index] as Token;
    if (CLOSERS.has(type) && depth-- === 0) return;
    if (angles && /^>+$/.test(text)) angles = Math.max(0, angles - text.length);
    if (!depth && !angles) yield index;
    if (OPENERS.has(type)) depth++;
    if (type === 'LT' && TAKES_ANGLES.test(tokens[index - 1]?.text ?? '')) angles++;
  }
}

/** The items of a list with commas, each as its tokens. */
export function splitList(tokens: Token[], from: number, endsAt: (index: number) => boolean = () => false): Token[][] {
  const items: Token[][] = [];
  let [start, end] = [from, from];
  for (const index of listOutermost(tokens, from)) {
    if (tokens[index]?.type === 'SEMICOLON' || endsAt(index)) break;
    end = index + 1;
    if (tokens[index]?.type !== 'COMMA') continue;
    items.push(tokens.slice(start, index));
    start = end;
  }
  return [...items, tokens.slice(start, end)].filter((item) => item.length);
}

export const measureTokens = (tokens: Token[]): Span => ({
  start: tokens[0]?.start ?? 0,
  end: tokens.at(-1)?.end ?? 0,
});

export interface SelectLayout extends Span {
  items: Token[][];
  /** By `GROUP` and `ORDER`. */
  clauses: Map<string, Token[][]>;
}

const SET_OPERATORS = new Set(['UNION', 'INTERSECT', 'EXCEPT', 'MINUS']);
const CLAUSES = new Set(['FROM', 'INTO', 'WHERE', 'GROUP', 'HAVING', 'QUALIFY', 'WINDOW', 'ORDER', 'LIMIT']);

function layOut(tokens: Token[], select: number): SelectLayout {
  const word = (index: number) => (tokens[index - 1]?.type === 'DOT' ? '' : readKeyword(tokens[index]));
  const isOperator = (index: number) => SET_OPERATORS.has(word(index)) && tokens[index - 1]?.type !== 'STAR';
  const isClause = (index: number) =>
    isOperator(index) || (CLAUSES.has(word(index)) && !['DISTINCT', 'WITHIN', 'AS'].includes(word(index - 1)));
  const clauses = new Map<string, Token[][]>();
  let last = select;
  for (const index of listOutermost(tokens, select)) {
    if (isOperator(index) || tokens[index]?.type === 'SEMICOLON') break;
    last = index;
    if (isClause(index) && word(index + 1) === 'BY') clauses.set(word(index), splitList(tokens, index + 2, isClause));
  }
  const items = splitList(
    tokens,
    select + 1,
    (index) => isClause(index) || (word(index) === 'FROM' && index === select + 2),
  );
  return { ...measureTokens(tokens.slice(select, last + 1)), items, clauses };
}

export const layOutSelects = (tokens: Token[]) =>
  tokens.flatMap((token, index) => (token.type === 'SELECT' ? layOut(tokens, index) : []));
