/** A unit test's rows as SQL: selects of literals, joined by unions. */

import type { Addition, Alteration, ListedColumn, NewColumn } from '../graph/extractor.js';
import { insertAfter } from '../source/lists.js';
import {
  detectLineBreak,
  type Edit,
  findLineStart,
  makeInsertion,
  makePlace,
  readIndent,
  type Span,
  type TextFile,
} from '../source/place.js';
import { removeItem } from '../source/removal.js';
import { type DialectName, spellSqlType } from '../sql/dialects.js';
import { loadSqlParser, type Token, tokenizeSql } from '../sql/parser.js';
import { isSameName, refuseSqlType, refuseUnlisted, spellNameLike, spellTypeLike } from './spelling.js';

/** One selected value. Its tokens leave out its alias. */
interface Cell extends Span {
  tokens: Token[];
  alias?: Token;
}

export interface SqlFixture {
  file: TextFile;
  dialect: DialectName;
  arms: Cell[][];
  columns: ListedColumn[];
}

async function tokenizeFrom(sql: string, offset: number, dialect: DialectName): Promise<Token[] | undefined> {
  await loadSqlParser();
  return tokenizeSql(sql, dialect)?.map((token) => ({
    ...token,
    start: token.start + offset,
    end: token.end + offset,
  }));
}

const OPENS = new Set(['L_PAREN', 'L_BRACKET', 'L_BRACE']);
const CLOSES = new Set(['R_PAREN', 'R_BRACKET', 'R_BRACE']);
const ENDS_LIST = new Set(['FROM', 'WHERE', 'UNION', 'EXCEPT', 'INTERSECT', 'LIMIT', 'ORDER', 'ORDER_BY', 'SEMICOLON']);
const LITERALS: Record<string, 'string' | 'bool'> = { STRING: 'string', TRUE: 'bool', FALSE: 'bool' };

function toCell(tokens: Token[]): Cell {
  const [before, last] = [tokens.at(-2), tokens.at(-1)];
  const span = { start: tokens[0]?.start ?? 0, end: last?.end ?? 0 };
  if (before?.type === 'AS') return { ...span, tokens: tokens.slice(0, -2), alias: last };
  const followsValue = before && (before.type in LITERALS || ['NUMBER', 'NULL', 'R_PAREN'].includes(before.type));
  const isAlias = followsValue && (last?.type === 'VAR' || last?.type === 'QUOTED_IDENTIFIER');
  return isAlias ? { ...span, tokens: tokens.slice(0, -1), alias: last } : { ...span, tokens };
}

/** The lists of the outermost selects. */
function splitArms(tokens: Token[]): Cell[][] {
  const arms: { depth: number; cells: Token[][] }[] = [];
  let [depth, inList] = [0, false];
  for (const [index, token] of tokens.entries()) {
    const arm = arms.at(-1);
    const { type } = token;
    if (CLOSES.has(type)) depth--;
    if (arm && (depth < arm.depth || (depth === arm.depth && ENDS_LIST.has(type)))) inList = false;
    if (inList && arm) {
      if (type === 'COMMA' && depth === arm.depth) arm.cells.push([]);
      else arm.cells.at(-1)?.push(token);
    } else if (type === 'SELECT') {
      arms.push({ depth, cells: [[]] });
      inList = true;
    }
    // The commas of `struct<a int, b int>` would be taken to part cells, unless they are in brackets.
    const opensType = type === 'LT' && /^(struct|map)$/i.test(tokens[index - 1]?.text ?? '');
    if (opensType && depth === arm?.depth) return [];
    if (OPENS.has(type)) depth++;
  }
  const outermost = arms.reduce((least, arm) => Math.min(least, arm.depth), Infinity);
  return arms
    .filter((arm) => arm.depth === outermost)
    .map(({ cells }) => cells.filter((cell) => cell.length).map(toCell));
}

/** Reads SQL that stands in a file at `offset`. Nothing unless its first select names every column. */
export async function readSqlFixture(
  file: TextFile,
  sql: string,
  offset: number,
  dialect: DialectName,
): Promise<SqlFixture | undefined> {
  const arms = splitArms((await tokenizeFrom(sql, offset, dialect)) ?? []);
  const columns: ListedColumn[] = [];
  for (const { alias, tokens } of arms[0] ?? []) {
    const name = alias ?? (tokens.length === 1 && tokens[0]?.type === 'VAR' ? tokens[0] : undefined);
    if (!name) return undefined;
    const quote = Number(name.type === 'QUOTED_IDENTIFIER');
    columns.push({ name: name.text, place: makePlace(file, name.start + quote, name.end - quote) });
  }
  return columns.length ? { file, dialect, arms, columns } : undefined;
}

/** The type that a cell is cast to, or that its literal has. */
function findType({ file, dialect }: SqlFixture, { tokens }: Cell): string | undefined {
  const [first, second] = tokens;
  const from = (start?: Token, end?: Token) => start && end && file.text.slice(start.start, end.end);
  if (
    first?.type === 'CAST' &&
    tokens.at(-1)?.type === 'R_PAREN' &&
    tokens[3]?.type === 'AS' &&
    tokens.every((it, at) => it.type !== 'AS' || at === 3)
  )
    return from(tokens[4], tokens.at(-2));
  if (second?.type === 'D_COLON' && tokens.every((it, at) => it.type !== 'D_COLON' || at === 1))
    return from(tokens[2], tokens.at(-1));
  if (tokens.length === 2 && second?.type === 'STRING' && /^(date|timestamp)$/i.test(first?.text ?? ''))
    return first?.text;
  if (!first || second) return undefined;
  const type = first.type === 'NUMBER' ? (/^\d+$/.test(first.text) ? 'int32' : 'decimal') : LITERALS[first.type];
  const spelling = type && spellSqlType(type, dialect);
  return dialect === 'clickhouse' ? spelling : spelling?.toLowerCase();
}

/** A null that goes in comes out as one through any join or copy, so the rows that are given and expected still agree. */
function spellNull(fixture: SqlFixture, column: NewColumn, precedents: Cell[]): string | undefined {
  const { file, dialect } = fixture;
  const written = precedents.map((cell) => findType(fixture, cell)).find(Boolean);
  if (!written && !column.type && !column.declaredType) {
    const tokens = precedents[0]?.tokens ?? [];
    return `case when 1 = 0 then ${file.text.slice(tokens[0]?.start, tokens.at(-1)?.end)} end`;
  }
  const type = spellTypeLike(column, written ?? '', dialect);
  return (
    type && `cast(null as ${dialect === 'clickhouse' && !type.includes('Nullable(') ? `Nullable(${type})` : type})`
  );
}

export function addToSqlFixture(fixture: SqlFixture, added: NewColumn[], like: string): Addition {
  const { file, arms, columns } = fixture;
  const position = columns.findIndex(({ name }) => isSameName(name, like));
  if (position < 0) return refuseUnlisted(like);
  if (arms.some((arm) => arm.length !== columns.length))
    return { refusal: 'Its selects do not all list the same columns.' };
  const precedents = arms.flatMap((arm) => arm[position] ?? []);
  const edits: Edit[] = [];
  for (const column of added) {
    if (columns.some(({ name }) => isSameName(name, column.name))) continue;
    const value = spellNull(fixture, column, precedents);
    if (!value) return refuseSqlType(column, fixture.dialect);
    const name = spellNameLike(column.name, columns[position]?.name ?? '');
    for (const { start, end } of precedents) {
      const indent = readIndent(file.text, start);
      const gap = findLineStart(file.text, start) + indent.length === start ? detectLineBreak(file.text) + indent : ' ';
      edits.push(makeInsertion(file, end, `,${gap}${value} as ${name}`));
    }
  }
  return { edits };
}

/** In every row, since they go by position. */
export function alterSqlFixture({ file, arms, columns }: SqlFixture, change: Alteration): Addition {
  const index = columns.findIndex(({ name }) => name === change.name);
  const parts = arms.map((cells): Edit[] | undefined => {
    const cell = cells[index];
    if (!cell || cells.length !== columns.length) return undefined;
    const place = makePlace(file, cell.start, cell.end);
    if (change.does === 'retype') return [];
    if (change.does === 'drop') return removeItem(file.text, place, cells[index - 1]?.end);
    const start = cell.alias?.start ?? cell.end;
    const name = cell.alias ? change.to : ` as ${change.to}`;
    if (change.does === 'copy') return insertAfter(file.text, place, [file.text.slice(cell.start, start) + name]);
    return cell.alias || cells === arms[0] ? [{ ...place, start, text: name }] : [];
  });
  return parts.includes(undefined)
    ? { refusal: 'The rows of the unit test do not all list the same columns.' }
    : { edits: parts.flatMap((edits) => edits ?? []) };
}
