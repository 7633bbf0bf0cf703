/** The one door to the SQL parser, which is large, and so is loaded only for a workspace that has SQL. */
import { setFlagsFromString } from 'node:v8';
import type * as Polyglot from '@polyglot-sql/sdk';
import type { Span } from '../source/place.js';
import type { DialectName } from './dialects.js';

/** A node of the parser's tree: an object whose one key is its type. Only the readers beside this file look inside. */
export type Node = { [key: string]: unknown };

export interface Token extends Span {
  type: string;
  text: string;
}

let parser: typeof Polyglot | undefined;

export async function loadSqlParser(): Promise<void> {
  if (parser) return;
  // V8's optimising compiler spends seconds on the parser's huge functions, which only thousands of queries repay.
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  parser = await import('@polyglot-sql/sdk');
}

/** Where a dialect's own grammar has a gap, one of these often has the construct. */
const OTHER_DIALECTS: DialectName[] = ['duckdb', 'bigquery', 'snowflake', 'postgresql', 'databricks'];

/** The parser counts in code points. With no pair of surrogates left, those are our offsets. */
const replaceSurrogates = (sql: string) => sql.replace(/[\ud800-\udfff]/g, '_');

/** Literals that Trino has and the parser lacks become numbers and strings of the same length. */
const simplifyLiterals = (sql: string) =>
  replaceSurrogates(sql).replace(/\b0x[\da-f]*\b|\bu?int256(?=\s*')/gi, (literal) =>
    (literal[0] === '0' ? '0' : ' ').repeat(literal.length),
  );

function attempt<Out extends { success: boolean; error?: string | null }>(
  dialect: DialectName,
  call: (loaded: typeof Polyglot, dialect: Polyglot.Dialect) => Out,
): (Out & { dialect: DialectName }) | { success: false; error: string } {
  let error: string | undefined;
  for (const each of new Set([dialect, ...OTHER_DIALECTS])) {
    const result = call(parser as typeof Polyglot, each as Polyglot.Dialect);
    if (result.success) return { ...result, dialect: each };
    error ??= result.error ?? undefined;
    // A limit on size or depth is the same in every dialect.
    if (error?.includes('E_GUARD')) return { success: false, error: 'it is too large or nested too deeply' };
  }
  return { success: false, error: (error ?? 'no cause is given').slice(0, 200) };
}

export function parseSql(
  sql: string,
  dialect: DialectName,
): { nodes: Node[]; dialect: DialectName } | { error: string } {
  const text = simplifyLiterals(sql);
  const result = attempt(dialect, ({ parse }, each) => parse(text, each));
  return 'dialect' in result ? { nodes: result.ast as unknown as Node[], dialect: result.dialect } : result;
}

/** Nothing if a string or a comment is never closed. */
export function tokenizeSql(sql: string, dialect: DialectName): Token[] | undefined {
  const text = simplifyLiterals(sql);
  const result = attempt(dialect, ({ tokenize }, each) => tokenize(text, each));
  if (!('dialect' in result)) return undefined;
  const tokens = result.tokens as unknown as { token_type: string; text: string; span: Span }[];
  return tokens.map(({ token_type, text: word, span: { start, end } }) => ({
    type: token_type,
    text: word,
    start,
    end,
  }));
}

export const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null;

export const listNodes = (value: unknown): Node[] => (Array.isArray(value) ? value.filter(isNode) : []);

/** Follows keys down from a node, as far as they are there. */
export function child(node: unknown, ...keys: string[]): Node | undefined {
  let at = node;
  for (const key of keys) at = isNode(at) ? at[key] : undefined;
  return isNode(at) ? at : undefined;
}

export function unwrap(node: Node | undefined): [type: string, body: Node] {
  for (const type in node) return [type, child(node, type) ?? {}];
  return ['', {}];
}
