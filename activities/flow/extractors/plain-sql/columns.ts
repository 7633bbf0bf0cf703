/** Reads a column's definition, and writes one like it. */
import type { NewColumn } from '../../graph/extractor.js';
import type { DialectName } from '../../sql/dialects.js';
import { listOutermost, measureTokens, readKeyword } from '../../sql/tokens.js';
import { spellName, spellString, spellTypeBeside, spellValue } from '../../sql/words.js';
import type { ColumnDefinition } from './read-script.js';

const AFTER_TYPE =
  /^(NOT|NULL|DEFAULT|PRIMARY|UNIQUE|REFERENCES|CHECK|CONSTRAINT|COMMENT|OPTIONS|CODEC|TTL|GENERATED|AS|MATERIALIZED|ALIAS|COLLATE|IDENTITY|AUTO_?INCREMENT|ENCODE|AFTER|FIRST|USING|MASKING|SORTKEY|DISTKEY)$/;
const COMPUTED = /^(AS|MATERIALIZED|ALIAS)$/;

export function readDefinition({ tokens, cut }: ColumnDefinition) {
  const words = [...listOutermost(tokens, 1)].map((index) => ({ index, word: readKeyword(tokens[index]) }));
  const end = words.find(({ word }) => AFTER_TYPE.test(word))?.index ?? tokens.length;
  const sliceTokens = (from: number, to: number) =>
    from < to ? cut.sql.text.slice(tokens[from]?.start, tokens[to - 1]?.end) : '';
  const has = (pattern: RegExp) => words.some(({ word, index }) => index >= end && pattern.test(word));
  return {
    name: sliceTokens(0, 1),
    /** What lies between the name and the type, which may set them in columns. */
    gap: cut.sql.text.slice(tokens[0]?.end, tokens[1]?.start),
    type: sliceTokens(1, end),
    span: measureTokens(tokens),
    isComputed: has(COMPUTED) && !has(/^IDENTITY$/),
    isKey: has(/^(PRIMARY|UNIQUE)$/),
    has,
  };
}

/** The new column's definition, with none of its precedent's constraints; or why it cannot be written. */
export function writeDefinition(
  column: NewColumn,
  precedent: ColumnDefinition,
  dialect: DialectName,
  isSure: boolean,
): { name: string; type: string; definition: string } | { refusal: string } {
  const like = readDefinition(precedent);
  const refuse = (why: string) => ({ refusal: `${column.name} ${why}.` });
  if (like.isComputed) return refuse(`would follow ${precedent.name}, which the table computes: write its expression`);
  const name = spellName(column.name, like.name, isSure ? dialect : undefined);
  if (!name) return refuse('is a reserved word. Give the repository its "dialect", or the field another name');
  let type = like.type || column.type ? spellTypeBeside(column, like.type, dialect) : '';
  if (type === undefined) return refuse(`has a type that has no plain spelling in ${dialect}`);
  const value = column.default === undefined ? '' : spellValue(column.default, dialect);
  if (value === undefined) return refuse('has a default that cannot be written safely here');
  const cased = (words: string) => (/^[a-z]/.test(precedent.cut.sql.text) ? words.toLowerCase() : words);
  if (dialect === 'clickhouse' && column.nullable && !/^(Array|Map|Tuple|Nullable)\(/.test(type))
    type = `Nullable(${type})`;
  if (like.type.startsWith('LowCardinality(') && /String\)?$/.test(type)) type = `LowCardinality(${type})`;
  const quote =
    like.has(/^OPTIONS$/) && precedent.cut.sql.text.slice(like.span.start, like.span.end).includes('"') ? '"' : "'";
  const description = column.description && spellString(column.description, dialect, quote);
  const isAligned = /^ {2,}$/.test(like.gap);
  const parts = [
    isAligned ? name.padEnd(like.name.length + like.gap.length - 1) : name,
    type,
    column.nullable
      ? dialect === 'tsql' && like.has(/^NULL$/) && cased('NULL')
      : dialect !== 'clickhouse' && dialect !== 'bigquery' && cased('NOT NULL'),
    value && `${cased('DEFAULT')} ${value}`,
    !column.nullable && dialect === 'bigquery' && cased('NOT NULL'),
    description && like.has(/^COMMENT$/) && `${cased('COMMENT')} ${description}`,
    description && like.has(/^OPTIONS$/) && `${cased('OPTIONS')}(description=${description})`,
  ];
  return { name, type, definition: parts.filter(Boolean).join(' ') };
}
