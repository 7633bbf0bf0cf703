/** Writes a new item of a select as a copy of its precedent's. */
import type { FieldType } from '../../../contracts/field.js';
import type { Column, Resolved, SelectStep } from '../graph/nodes.js';
import { findPiece } from '../source/pieces.js';
import type { Span } from '../source/place.js';
import type { Token } from '../sql/parser.js';
import type { Item, Name } from '../sql/syntax.js';
import { listOutermost, measureTokens, readKeyword } from '../sql/tokens.js';
import { spellName, spellTypeBeside } from '../sql/words.js';
import { findTokens } from './layout.js';
import type { Change, Copy } from './source.js';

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

export const sliceText = ({ sql }: Resolved, span: Span | undefined) =>
  span ? sql.text.slice(span.start, span.end) : '';

export const spell = (owner: Resolved, name: string, like: Span | undefined) =>
  spellName(name, sliceText(owner, like), owner.statement.dialect) ?? name;

export const renaming = (owner: Resolved, old: Span, name: string, qualifier = ''): Change => ({
  start: old.start,
  end: old.end,
  text: qualifier + spell(owner, name, old),
  name,
});

/** What to put before a column of a source that goes by this name. */
export function spellQualifier(owner: Resolved, alias: Name): string {
  const written = sliceText(owner, alias);
  return `${written.includes('.') || alias.start < 0 ? alias.text : written}.`;
}

export const keyword = ({ sql }: Resolved, word: string) => (/\bSELECT\b/.test(sql.text) ? word : word.toLowerCase());

/** The one token in which an item names a key or a member of its own name. */
export function findOwnKey(step: SelectStep, { item, name }: Column): Span | undefined {
  const { references, aggregates, subqueries } = item?.expression ?? {};
  if (!item || references?.length !== 1 || aggregates || subqueries?.length) return undefined;
  const tokens = findTokens(step, item) ?? [];
  if (tokens.some((token) => /^(CASE|COALESCE|IFF?|IFNULL|[-+*/])$/.test(readKeyword(token)))) return undefined;
  const squash = (word: string) => word.replaceAll('_', '').toLowerCase();
  const keys = tokens
    .filter(({ type }, index) => type === 'STRING' || ['DOT', 'COLON'].includes(tokens[index - 1]?.type ?? ''))
    .flatMap((token) =>
      [...sliceText(step.owner, token).matchAll(/\w+/g)]
        .filter(([word]) => squash(word) === squash(name))
        .map(({ 0: word, index }) => ({ start: token.start + index, end: token.start + index + word.length })),
    );
  return keys.length === 1 ? keys[0] : undefined;
}

/** An item's tokens, less an alias that follows them. */
function findValue(tokens: Token[], alias: Name | undefined): Token[] {
  if (!alias || alias.start !== tokens.at(-1)?.start) return tokens;
  return tokens.slice(0, readKeyword(tokens.at(-2)) === 'AS' ? -2 : -1);
}

/** The type in a cast, in either of its forms. */
function findCastType(value: Token[]): Span | undefined {
  const colons = [...listOutermost(value, 0)].findLast((index) => readKeyword(value[index]) === '::');
  if (colons !== undefined) return measureTokens(value.slice(colons + 1));
  const call = [...listOutermost(value, 0)].find((index) => /^(TRY_|SAFE_)?CAST$/.test(readKeyword(value[index])));
  if (call === undefined) return undefined;
  const inside = [...listOutermost(value, call + 2)];
  const as = inside.find((index) => readKeyword(value[index]) === 'AS');
  return as === undefined ? undefined : measureTokens(value.slice(as + 1, (inside.at(-1) as number) + 1));
}

/** What gives a cast the new field's type. Nothing if the dialect has no such type. */
function retype(owner: Resolved, cast: Span | undefined, { type }: NewItem): Change[] | undefined {
  if (!cast) return [];
  const written = sliceText(owner, cast);
  const text = spellTypeBeside({ type }, written, owner.statement.dialect);
  if (!text) return undefined;
  return text === written ? [] : [{ ...cast, text }];
}

/** Aliases that are set in a column stay so. */
function realign(owner: Resolved, tokens: Token[], value: Token[], changes: Change[]): Change[] {
  const gap = { start: measureTokens(value).end, end: tokens[value.length]?.start ?? 0 };
  if (!/^ {2,}$/.test(sliceText(owner, gap))) return [];
  const grown = changes.reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
  return [{ ...gap, text: ' '.repeat(Math.max(1, gap.end - gap.start - grown)) }];
}

/** An item that owes its precedent's no more than its form. */
function writeAfresh({ owner, node }: SelectStep, column: Column, { name, reads, expression }: NewItem): string {
  const { alias, expression: old } = column.item as Item;
  const last = old.plain?.parts.at(-1);
  const { parts = [] } = old.references.find((each) => each.parts.at(-1)?.text.toLowerCase() === column.key) ?? {};
  const qualifier =
    reads?.qualifier ?? sliceText(owner, { start: parts[0]?.start ?? 0, end: parts.at(-1)?.start ?? 0 });
  const value = expression ?? (reads ? qualifier + spell(owner, reads.name, last) : keyword(owner, 'NULL'));
  const own = spell(owner, name, alias ?? last);
  if (node.form === 'assignments') return `${own} = ${value}`;
  return node.form === 'row' || reads?.name === name ? value : `${value} ${keyword(owner, 'AS')} ${own}`;
}

/** The changes to what an item reads. Nothing where a copy of it would not do. */
function changeValue(step: SelectStep, column: Column, tokens: Token[], added: NewItem): Change[] | undefined {
  const { alias, expression } = column.item as Item;
  const { reads, extracts } = added;
  const last = expression.plain?.parts.at(-1);
  const key = extracts && findOwnKey(step, column);
  if (key) return [{ ...key, text: extracts }];
  if (reads) return last && [renaming(step.owner, last, reads.name, reads.qualifier)];
  const value = findValue(tokens, alias).map(readKeyword).join(' ');
  return alias && /^(NULL( ::.*)?|\w*CAST \( NULL AS .*)$/.test(value) ? [] : undefined;
}

/** With nothing to read or compute, it is a null that holds a position. Nothing if the precedent's cannot be copied. */
export function writeItem(step: SelectStep, column: Column, added: NewItem): Copy | string | undefined {
  const { owner, node } = step;
  const { name, type, reads, expression } = added;
  const item = column.item as Item;
  if (expression || item.star) return writeAfresh(step, column, added);
  const tokens = findTokens(step, item);
  if (!tokens) return undefined;
  const reading = changeValue(step, column, tokens, added);
  if (!reading) return writeAfresh(step, column, added);
  const value = findValue(tokens, item.alias);
  const cast = findCastType(value);
  const retyping = retype(owner, cast, added);
  if (!retyping) return undefined;
  const changes = [...reading, ...retyping];
  const of = measureTokens(tokens);
  const copy = (...more: Change[]): Copy => ({ of, type, changes: [...changes, ...more] });
  const isNamed = !reads || reads.name === name;
  if (!item.alias) {
    const alias = ` ${keyword(owner, 'AS')} ${spell(owner, name, item.expression.plain?.parts.at(-1))}`;
    return isNamed || node.form === 'row' ? copy() : copy({ start: of.end, end: of.end, text: alias });
  }
  // `a AS b` is copied as a bare `c`, while `a AS a` is a style to keep.
  const wasRenamed = item.alias.text !== item.expression.plain?.parts.at(-1)?.text;
  const isFromList = findPiece(owner.sql, item.alias.start)?.kind === 'literal';
  if (reads && isNamed && !cast && wasRenamed && !isFromList && value.length < tokens.length)
    return copy({ start: measureTokens(value).end, end: of.end, text: '' });
  return copy(renaming(owner, item.alias, name), ...realign(owner, tokens, value, changes));
}
