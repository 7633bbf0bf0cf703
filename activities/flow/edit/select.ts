/** Writes new items into a select, and keeps its `GROUP BY` and its positions in step. */
import type { FieldType } from '../../../contracts/field.js';
import type { Flow } from '../flow.js';
import type { Column, Resolved, SelectStep } from '../graph.js';
import { pieceAt } from '../pieces.js';
import type { Edit, Span } from '../place.js';
import { type Token, tokenizeSql } from '../sql/parser.js';
import type { Item, Name, Select } from '../sql/syntax.js';
import { layOutSelects, outermost, type SelectLayout, spanOf, wordOf } from '../sql/tokens.js';
import { spellName, spellTypeBeside } from '../sql/words.js';
import { type Copy, type IsShared, insertItems, replaceText } from './source.js';

const layouts = new WeakMap<Resolved, { tokens: Token[]; selects: SelectLayout[] }>();

function layOut(owner: Resolved) {
  const known = layouts.get(owner);
  if (known) return known;
  const tokens = tokenizeSql(owner.sql.text, owner.statement.dialect) ?? [];
  layouts.set(owner, { tokens, selects: layOutSelects(tokens) });
  return layouts.get(owner) as { tokens: Token[]; selects: SelectLayout[] };
}

/** An arm that names nothing, as in `UNION SELECT 1, NULL`, is the select that follows the arm before it. */
function findLayout(owner: Resolved, node: Select): SelectLayout | undefined {
  const { selects } = layOut(owner);
  const { anchor = -1 } = node;
  const arms = owner.steps.flatMap((step) =>
    step.kind === 'set' && step.node.arms.includes(node) ? step.node.arms : [],
  );
  const before = anchor < 0 ? arms[arms.indexOf(node) - 1] : undefined;
  const end = before?.kind === 'select' ? findLayout(owner, before)?.end : undefined;
  const layout =
    selects.findLast(({ start, end: last }) => start <= anchor && anchor < last) ??
    selects.find(({ start }) => end && start >= end);
  return layout?.items.length === node.items.length ? layout : undefined;
}

/** An item's tokens, less what stands between `SELECT` and the first. */
function findTokens({ owner, node }: SelectStep, item: Item): Token[] | undefined {
  if (node.form === 'select') {
    const tokens = findLayout(owner, node)?.items[node.items.indexOf(item)];
    const words = tokens ? [...outermost(tokens, 0)] : [];
    const lead = words.map((index) => wordOf(tokens?.[index])).join(' ');
    const skipped =
      /^(?:(?:DISTINCT ON \( \)|DISTINCT|ALL|TOP (?:\d+|\( \))|AS (?:STRUCT|VALUE)) )*/.exec(lead)?.[0] ?? '';
    return tokens?.slice(words[skipped.split(' ').length - 1]);
  }
  const { plain, isCast } = item.expression;
  const { tokens } = layOut(owner);
  let first = tokens.findIndex(({ start }) => start === (item.alias ?? plain)?.start);
  while (tokens[first - 1]?.type === 'DOT') first -= 2;
  return plain && !isCast && first >= 0
    ? tokens.slice(first, tokens.findIndex(({ end }) => end === plain.end) + 1)
    : undefined;
}

export const spell = ({ sql, statement }: Resolved, name: string, like: Span | undefined) =>
  spellName(name, like ? sql.text.slice(like.start, like.end) : '', statement.dialect) ?? name;

export const renaming = (owner: Resolved, old: Span, name: string) => ({
  start: old.start,
  end: old.end,
  text: spell(owner, name, old),
  name,
});

const keyword = ({ sql }: Resolved, word: string) => (/\bSELECT\b/.test(sql.text) ? word : word.toLowerCase());

/** The type in an item's cast, in either of its forms. */
function findCastType(tokens: Token[], alias: Name | undefined): Span | undefined {
  const value = tokens.filter(({ start }) => !alias || start < alias.start);
  if (wordOf(value.at(-1)) === 'AS') value.pop();
  const colons = [...outermost(value, 0)].findLast((index) => wordOf(value[index]) === '::');
  if (colons !== undefined) return spanOf(value.slice(colons + 1));
  const as = /CAST$/.test(wordOf(value[0]))
    ? [...outermost(value, 2)].find((index) => wordOf(value[index]) === 'AS')
    : undefined;
  return as === undefined ? undefined : spanOf(value.slice(as + 1, -1));
}

export interface NewItem {
  /** The name that it gives. */
  name: string;
  type?: FieldType;
  /** The name that it reads, and what must stand before that. */
  reads?: { name: string; qualifier?: string };
  /** SQL to compute it by, in place of a column to read. */
  expression?: string;
  /** The precedent is a key of a document or a member of a record, and so is it. */
  extracts?: string;
}

/** The one token in which an item names a key or a member of its own name. */
export function findOwnKey(step: SelectStep, { item, name }: Column): Span | undefined {
  const { references, aggregates, subqueries } = item?.expression ?? {};
  const tokens =
    (item && references?.length === 1 && !aggregates && !subqueries?.length && findTokens(step, item)) || [];
  const wanted = name.replaceAll('_', '').toLowerCase();
  const keys = tokens.flatMap((token, index) => {
    const isMember = token.type === 'STRING' || ['DOT', 'COLON'].includes(tokens[index - 1]?.type ?? '');
    const words = isMember ? [...step.owner.sql.text.slice(token.start, token.end).matchAll(/\w+/g)] : [];
    return words
      .filter(([word]) => word.replaceAll('_', '').toLowerCase() === wanted)
      .map(({ 0: word, index: at }) => ({ start: token.start + at, end: token.start + at + word.length }));
  });
  return keys.length === 1 && !tokens.some((token) => /^(CASE|COALESCE|IFF?|IFNULL|[-+*/])$/.test(wordOf(token)))
    ? keys[0]
    : undefined;
}

/** The new item as a copy of its precedent's. With nothing to read or compute, it is a null that holds a position. */
export function writeItem(step: SelectStep, column: Column, added: NewItem): Copy | string | undefined {
  const { owner, node } = step;
  const { name, type, reads, expression, extracts } = added;
  const item = column.item as Item;
  const tokens = item.star ? [] : findTokens(step, item);
  const own = spell(owner, name, item.alias ?? item.expression.plain?.parts.at(-1));
  const named = (value: string) =>
    node.form === 'select'
      ? `${value} ${keyword(owner, 'AS')} ${own}`
      : node.form === 'row'
        ? value
        : `${own} = ${value}`;
  if (expression) return named(expression);
  const last = item.expression.plain?.parts.at(-1);
  const isNull = tokens?.some((token) => wordOf(token) === 'NULL') && !item.expression.references.length;
  const key = extracts ? findOwnKey(step, column) : undefined;
  const read = reads && `${reads.qualifier ?? ''}${spell(owner, reads.name, last)}`;
  if (!tokens) return undefined;
  if (!key && !(reads ? last : isNull && item.alias)) {
    const qualifier = item.expression.references.find(({ parts }) => parts.at(-1)?.text.toLowerCase() === column.key);
    const value = read
      ? owner.sql.text.slice(qualifier?.start ?? 0, qualifier?.parts.at(-1)?.start ?? 0) + read
      : keyword(owner, 'NULL');
    return reads?.name === name && node.form === 'select' ? value : named(value);
  }
  const copy: Copy = { of: spanOf(tokens), changes: [], type };
  if (key) copy.changes.push({ ...key, text: extracts as string });
  else if (reads && last) copy.changes.push({ ...renaming(owner, last, reads.name), text: read as string });
  const cast = findCastType(tokens, item.alias);
  const written = cast && owner.sql.text.slice(cast.start, cast.end);
  const retyped = written && spellTypeBeside({ name, type, nullable: true }, written, owner.statement.dialect);
  if (cast && !retyped) return undefined;
  if (cast && retyped && retyped !== written) copy.changes.push({ ...cast, text: retyped });
  const isBare =
    node.form === 'select' && last && !cast && !key && reads?.name === name && item.alias?.text !== last.text;
  if (!item.alias)
    return reads?.name === name || key || node.form === 'row'
      ? copy
      : {
          ...copy,
          changes: [...copy.changes, { start: copy.of.end, end: copy.of.end, text: ` ${keyword(owner, 'AS')} ${own}` }],
        };
  const isAfter = item.alias.start > (last?.start ?? -1);
  const fromList = pieceAt(owner.sql, item.alias.start)?.kind === 'literal';
  if (isBare && isAfter && !fromList) copy.changes.push({ start: last.end, end: item.alias.end, text: '' });
  else copy.changes.push(renaming(owner, item.alias, name));
  return copy;
}

export interface Insertion {
  /** The column of the precedent, and the one that the new item is to follow. */
  column: Column;
  after: Column;
  item: Copy | string;
  /** What names it in `GROUP BY`, if it is to be a key. */
  key?: string;
}

/** `GROUP BY 1, 2` and `ORDER BY 3`, once items have come between. */
function renumber(flow: Flow, step: SelectStep, clause: string, insertions: Insertion[]): Edit[] | undefined {
  const { owner, node, shape } = step;
  const positions = (findLayout(owner, node)?.clauses.get(clause) ?? []).flatMap(([first]) =>
    first?.type === 'NUMBER' ? first : [],
  );
  const indexOf = ({ after }: Insertion) => shape.columns.indexOf(after) + 1;
  const shifted = (position: number) => position + insertions.filter((each) => indexOf(each) < position).length;
  const isKey = (each: Insertion) =>
    clause === 'GROUP' && positions.some(({ text }) => Number(text) === shape.columns.indexOf(each.column) + 1);
  const sorted = insertions.toSorted((a, b) => indexOf(a) - indexOf(b));
  const added = sorted.flatMap((each, index) => (isKey(each) ? indexOf(each) + index + 1 : []));
  const wanted = [...positions.map(({ text }) => shifted(Number(text))), ...added];
  if (clause === 'GROUP') wanted.sort((a, b) => a - b);
  const last = positions.at(-1);
  const changed = positions.flatMap((token, index) =>
    String(wanted[index]) === token.text ? [] : [replaceText(owner, token, String(wanted[index]))],
  );
  if (!last || (!added.length && !changed.length)) return [];
  const gap = positions.length > 1 && owner.sql.text[last.start - 1] === ',' ? ',' : ', ';
  const appended = replaceText(owner, { start: last.end - 1, end: last.end }, '')?.map((edit) => ({
    ...edit,
    start: edit.end,
    text: wanted
      .slice(positions.length)
      .map((each) => gap + each)
      .join(''),
  }));
  if (appended && !changed.includes(undefined)) return [...changed.flatMap((edits) => edits ?? []), ...appended];
  // A macro that counts from 1 is given its count.
  const count = pieceAt(owner.sql, last.start)?.place;
  const isCount =
    count &&
    flow.textOf(count).slice(count.start, count.end) === String(positions.length) &&
    wanted.every((each, index) => each === index + 1);
  return isCount ? [{ ...count, text: String(wanted.length) }] : undefined;
}

/** Nothing if some part of it has no place in a file. */
export function editSelect(
  flow: Flow,
  step: SelectStep,
  insertions: Insertion[],
  isShared: IsShared,
): Edit[] | undefined {
  const { owner, node } = step;
  const parts: (Edit[] | undefined)[] = [];
  for (const item of new Set(insertions.map(({ after }) => after.item as Item))) {
    const tokens = findTokens(
      step,
      node.items.find((each) => each === item || each.star?.replace.includes(item)) as Item,
    );
    const items = insertions.filter(({ after }) => after.item === item).map((each) => each.item);
    parts.push(tokens && insertItems(flow, owner, spanOf(tokens), items, isShared));
  }
  const keys = findLayout(owner, node)?.clauses.get('GROUP') ?? [];
  for (const column of new Set(insertions.filter(({ key }) => key).map((each) => each.column))) {
    const names = [column.key, ...column.inputs.map(({ from }) => from.key)];
    const tokens = keys.find((each) => names.includes(each.at(-1)?.text.toLowerCase() ?? ''));
    const added = insertions
      .filter((each) => each.column === column && each.key)
      .map(
        ({ key }): Copy => ({
          of: spanOf(tokens ?? []),
          changes: [renaming(owner, tokens?.at(-1) ?? { start: 0, end: 0 }, key as string)],
        }),
      );
    if (tokens) parts.push(insertItems(flow, owner, spanOf(tokens), added, isShared));
  }
  parts.push(renumber(flow, step, 'GROUP', insertions), renumber(flow, step, 'ORDER', insertions));
  return parts.includes(undefined) ? undefined : parts.flatMap((edits) => edits ?? []);
}
