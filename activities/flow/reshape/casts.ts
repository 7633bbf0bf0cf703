/** Finds the casts in a query, and gives them other types. */
import type { FieldType } from '../../../contracts/field.js';
import { keyword } from '../edit/item.js';
import { findTokens, listTokens } from '../edit/layout.js';
import { replaceText, TYPE_MACROS } from '../edit/source.js';
import { spellWider } from '../formats/widening.js';
import type { Flow } from '../graph/flow.js';
import type { Column, Resolved, SelectStep } from '../graph/nodes.js';
import { findPiece } from '../source/pieces.js';
import { type Edit, makeInsertion, makePlace, type Span } from '../source/place.js';
import { spellSqlType } from '../sql/dialects.js';
import type { Token } from '../sql/parser.js';
import { listOutermost, measureTokens, readKeyword } from '../sql/tokens.js';
import { locateWhole, spellAlias } from './sql-edits.js';

const CAST = /^(TRY_|SAFE_)?CAST$/;
const SECOND_WORD = /^(PRECISION|VARYING)$/;

/** The type of `CAST(value AS type)`, whose bracket opens at `open`. */
function findCallType(tokens: Token[], open: number): Span | undefined {
  const inner = CAST.test(readKeyword(tokens[open - 1])) ? [...listOutermost(tokens, open + 1)] : [];
  const as = inner.findLast((index) => readKeyword(tokens[index]) === 'AS');
  return as === undefined ? undefined : measureTokens(tokens.slice(as + 1, (inner.at(-1) as number) + 1));
}

/** The type of `value::type`, which starts at `first`. */
function findShortType(tokens: Token[], first: number): Span {
  let last = first + Number(SECOND_WORD.test(readKeyword(tokens[first + 1])));
  if (tokens[last + 1]?.type === 'L_PAREN') last = ([...listOutermost(tokens, last + 2)].at(-1) ?? last) + 1;
  while (/_BRACKET$/.test(tokens[last + 1]?.type ?? '')) last++;
  return measureTokens(tokens.slice(first, last + 1));
}

/** The type that a stretch of SQL is cast to. */
export function findCastOf(owner: Resolved, { start, end }: Span): Span | undefined {
  const tokens = listTokens(owner);
  const [first, last] = [
    tokens.findIndex((each) => each.start === start),
    tokens.findIndex((each) => each.end === end),
  ];
  if (tokens[last + 1]?.text === '::') return findShortType(tokens, last + 2);
  return readKeyword(tokens[last + 1]) === 'AS' ? findCallType(tokens, first - 1) : undefined;
}

/** The tokens of a column's item, less its alias. */
function listValueTokens({ shape: { step }, item }: Column): Token[] {
  const all = step?.kind === 'select' && item && !item.star ? (findTokens(step, item) ?? []) : [];
  const named = item?.alias && all.at(-1)?.start === item.alias.start ? all.slice(0, -1) : all;
  return readKeyword(named.at(-1)) === 'AS' ? named.slice(0, -1) : named;
}

const isCallOf = (tokens: Token[], name: RegExp) =>
  name.test(readKeyword(tokens[0])) && [...listOutermost(tokens, 0)].length === 3 && tokens[1]?.type === 'L_PAREN';

export const isCount = (column: Column) => isCallOf(listValueTokens(column), /^COUNT$/);

/** Its value is one of its columns' values, or a small whole number in place of a null. */
export function keepsType(column: Column): boolean {
  const tokens = listValueTokens(column);
  const isPlain = ({ start, text }: Token) =>
    /^(,|\d{1,4})$/.test(text) ||
    column.item?.expression.references.some((each) => each.start <= start && start < each.end);
  return isCallOf(tokens, /^(COALESCE|IFNULL|MIN|MAX)$/) && tokens.slice(2, -1).every(isPlain);
}

/** The type of the cast that is the last thing done to a column's value. */
export function findOwnCast(column: Column): Span | undefined {
  const tokens = listValueTokens(column);
  const outer = [...listOutermost(tokens, 0)];
  const colons = outer.findLast((index) => tokens[index]?.text === '::');
  if (colons === undefined) return outer.length === 3 ? findCallType(tokens, 1) : undefined;
  const type = findShortType(tokens, colons + 1);
  const isOneValue = outer.every((index) => index >= colons || !/^([-+*/%]|\|\|)$/.test(tokens[index]?.text ?? ''));
  return type.end === tokens.at(-1)?.end && isOneValue ? type : undefined;
}

const TYPE_MACRO = /\btype_[a-z]+(?=\(\s*\))|(?<=translate_type\(\s*["'])[^"']+/g;

/** In SQL, in a string of the template, or in the call of dbt's macro for the type. */
export function replaceType(flow: Flow, owner: Resolved, span: Span, to: FieldType): Edit[] | undefined {
  const written = owner.sql.text.slice(span.start, span.end);
  const text = spellWider(written, to, owner.query.dialect);
  const piece = findPiece(owner.sql, span.start);
  if (!text || !piece || piece.kind === 'text') return text ? replaceText(owner, span, text) : undefined;
  const { place } = piece;
  const source = flow.readText(place).slice(place.start, place.end);
  if (source === written) return [{ ...place, text }];
  const [call, ...others] = source.matchAll(TYPE_MACRO);
  const macro = call?.[0].startsWith('type_') ? TYPE_MACROS[to] && `type_${TYPE_MACROS[to]}` : text.toLowerCase();
  if (!call || others.length || !macro) return undefined;
  return [{ ...makePlace(place, place.start + call.index, place.start + call.index + call[0].length), text: macro }];
}

/** Casts an item that has none. */
export function addCast(step: SelectStep, column: Column, to: FieldType): Edit[] | undefined {
  const { item, name } = column;
  const { owner } = step;
  const value = listValueTokens(column);
  const place = value.length > 0 && step.node.form === 'select' && locateWhole(owner, measureTokens(value));
  const spelling = spellSqlType(to, owner.query.dialect);
  if (!place || !spelling || place.path !== owner.definition.place.path) return undefined;
  // A dbt project may run on several warehouses.
  const macro = owner.definition.build && TYPE_MACROS[to];
  const type = macro
    ? `{{ dbt.type_${macro}() }}`
    : owner.query.dialect === 'clickhouse'
      ? spelling
      : keyword(owner, spelling);
  const alias = item?.alias ? '' : spellAlias(owner, name, item?.expression.plain?.parts.at(-1));
  return [
    makeInsertion(place, place.start, `${keyword(owner, 'CAST')}(`),
    makeInsertion(place, place.end, ` ${keyword(owner, 'AS')} ${type})${alias}`),
  ];
}
