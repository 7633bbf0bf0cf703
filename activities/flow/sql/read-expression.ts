import { UNKNOWN_VALUE } from '../source/pieces.js';
import { child, isNode, listNodes, type Node, unwrap } from './parser.js';
import type { Expression, Name, QueryNode, Reference } from './syntax.js';

export const QUERIES = new Set(['select', 'union', 'intersect', 'except', 'values']);

const AGGREGATES = new Set(
  `aggregate_function count sum avg min max string_agg list_agg group_concat array_agg count_if sum_if stddev stddev_pop
  stddev_samp variance var_pop var_samp median mode first last any_value approx_distinct approx_count_distinct
  approx_percentile percentile_cont percentile_disc logical_and logical_or array_concat_agg parameterized_agg
  combined_agg_func combined_parameterized_agg arg_max arg_min within_group filter`.split(/\s+/),
);
const CASTS = new Set(['cast', 'try_cast', 'safe_cast']);
export const PACKS = /struct|^row$|object|^to_?json|^j_s_o_n_object|^map_func$/i;
const PARAMETERS = new Set(['parameter', 'placeholder']);
const UNIT_OF_TIME =
  /^(year|quarter|month|(iso)?week|day(ofweek|ofyear)?|hour|minute|(milli|micro|nano)?second|date)s?$/i;
/** Keys that say where or how something is written, and not what it means. */
const LAYOUT = /span|comments|^(original_name|quoted|double_colon_syntax|alias_explicit_as|alias_keyword)$/;

export function readName(node: unknown): Name | undefined {
  const identifier = child(node, 'identifier') ?? (isNode(node) ? node : undefined);
  if (typeof node === 'string') return { text: node, start: -1, end: -1 };
  if (typeof identifier?.name !== 'string') return child(node, 'column') && readName(child(node, 'column', 'name'));
  const span = child(identifier, 'span');
  return { text: identifier.name, start: Number(span?.start ?? -1), end: Number(span?.end ?? -1) };
}

export const readNames = (nodes: unknown): Name[] =>
  Array.isArray(nodes) ? nodes.flatMap((node) => readName(node) ?? []) : [];

export function makeReference(parts: Name[]): Reference {
  return { parts, start: parts[0]?.start ?? -1, end: parts.at(-1)?.end ?? -1 };
}

function readParts(node: Node | undefined): Name[] | undefined {
  const [type, body] = unwrap(node);
  if (type === 'column') return readNames([body.table, body.name]);
  const before = type === 'dot' ? readParts(child(body, 'this')) : undefined;
  return before && [...before, ...readNames([body.field])];
}

function mix(print: number, text: string): number {
  let mixed = print;
  for (let at = 0; at < text.length; at++) mixed = Math.imul(mixed ^ text.charCodeAt(at), 16777619);
  return mixed;
}

export const fingerprintTexts = (...texts: string[]) => texts.reduce(mix, 2166136261);

interface Within {
  inWindow?: boolean;
  inAggregate?: boolean;
  inCall?: boolean;
  /** What stands before a call may be a schema, as in `udf.parse(a)`, or the call's first argument. */
  inMethod?: boolean;
  /** A window's own function does not aggregate the query's rows. */
  isWindowed?: boolean;
  /** How many values stand before the `IN` that this follows. */
  width?: number;
  parameters: string[];
}

/** Finds what an expression, or a list of them, names. The parser has some thousand kinds of node, and few matter. */
export function readExpression(root: unknown, readQuery: (node: Node) => QueryNode): Expression {
  const expression: Expression = { references: [], subqueries: [], print: fingerprintTexts() };

  function visit(value: unknown, within: Within): void {
    if (Array.isArray(value)) for (const each of value) visit(each, within);
    else if (isNode(value)) for (const key in value) visitKey(value, key, within);
    else if (value) expression.print = mix(expression.print, String(value));
  }

  function visitKey(node: Node, key: string, within: Within): void {
    const value = node[key];
    if (!value || (Array.isArray(value) && !value.length) || LAYOUT.test(key)) return;
    const body = isNode(value) && !Array.isArray(value) ? value : undefined;
    const parts = body && (key === 'column' || key === 'dot') ? readParts({ [key]: body }) : undefined;
    expression.print = mix(expression.print, parts?.length ? 'column' : key);
    if (parts?.length) refer(parts, within);
    else if (!body) visit(key === 'name' ? String(value).toLowerCase() : value, { ...within, inMethod: false });
    else if (QUERIES.has(key) && (body.expressions || body.left)) addSubquery(readQuery(node), within);
    else if (key === 'star' && body.table) refer(readNames([body.table]), within);
    else visit(body, enter(key, body, key === 'this' ? within : { ...within, inMethod: false }));
  }

  function addSubquery(query: QueryNode, { width }: Within): void {
    expression.subqueries.push(query);
    if (width) expression.widths = (expression.widths ?? new Map()).set(query, width);
  }

  function enter(key: string, body: Node, within: Within): Within {
    if (key === 'lambda') {
      const parameters = readNames(body.parameters).map(({ text }) => text.toLowerCase());
      return { ...within, parameters: [...within.parameters, ...parameters] };
    }
    if (key === 'in' && body.query)
      return { ...within, width: listExpressions(child(body, 'this', 'tuple')).length || 1 };
    if (key === 'window_function') return { ...within, isWindowed: true };
    if (key === 'over') return { ...within, inWindow: true, isWindowed: false };
    if (PARAMETERS.has(key)) expression.hasParameter = true;
    if (key === 'function' && body.name === UNKNOWN_VALUE) expression.isUnknown = true;
    const called = key === 'function' ? String(body.name) : key;
    if (PACKS.test(called)) expression.packs = true;
    if (called.toLowerCase() === 'columns') expression.picksColumns = true;
    if (key === 'method_call') return { ...within, inMethod: true };
    const isAggregate = AGGREGATES.has(key) || /_agg$/i.test(called);
    if (!isAggregate) return key === 'function' ? { ...within, inCall: true } : within;
    if (within.isWindowed) return { ...within, isWindowed: key === 'filter' || key === 'within_group' };
    expression.aggregates = true;
    return { ...within, inAggregate: true };
  }

  function refer(parts: Name[], { inWindow, inAggregate, inCall, inMethod, parameters }: Within): void {
    const first = parts[0]?.text.toLowerCase() ?? '';
    const isQuoted = parts[0] && parts[0].end - parts[0].start >= first.length + 2;
    if (parts.some(({ text }) => text.includes(UNKNOWN_VALUE))) expression.isUnknown = true;
    else if (/^#\d+$/.test(first) && !isQuoted) expression.picksColumns = true;
    else if (/^[@:$]/.test(first) && !isQuoted) expression.hasParameter = true;
    else if (!parameters.includes(first)) {
      const mayBeKeyword = inMethod || (inCall && parts.length === 1 && UNIT_OF_TIME.test(first));
      expression.references.push({ ...makeReference(parts), inWindow, inAggregate, mayBeKeyword });
    }
  }

  visit(root, { parameters: [] });
  let [type, body] = unwrap(isNode(root) ? root : undefined);
  while (type === 'paren' || type === 'annotated' || CASTS.has(type)) {
    expression.isCast ||= CASTS.has(type);
    [type, body] = unwrap(child(body, 'this'));
  }
  if (readParts({ [type]: body })) expression.plain = expression.references[0];
  return expression;
}

/** The number that a node is, if it is one. */
export function readPosition(node: Node | undefined): number | undefined {
  const literal = child(node, 'literal');
  return literal?.literal_type === 'number' ? Number(literal.value) : undefined;
}

export const listExpressions = (node: unknown) => listNodes(child(node)?.expressions);
