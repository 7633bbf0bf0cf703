/** Which types hold every value of which. */
import type { FieldType } from '../../../contracts/field.js';
import type { Addition } from '../graph/extractor.js';
import type { Place } from '../source/place.js';
import { type DialectName, spellSqlType } from '../sql/dialects.js';
import { readSqlType, unwrapType } from '../sql/words.js';

const WIDER: Partial<Record<FieldType, FieldType[]>> = {
  int32: ['int64', 'double', 'decimal'],
  int64: ['decimal'],
  date: ['timestamp'],
};

/** Spellings that hold less than the type that they count as. */
const SMALL = /^((small|tiny|medium)int|int2|u?int16|real|float(4|32))\b|^U?Int8|(char|varying|string)\s*\(\s*\d/i;
const HAS_SHORT_FLOAT: DialectName[] = ['duckdb', 'mysql', 'spark', 'databricks', 'hive', 'athena', 'clickhouse'];

export const isWider = (type: FieldType, than: FieldType | undefined) => WIDER[than ?? type]?.includes(type) ?? false;

export const refuseNarrowing = (name: string, written: string, to: FieldType) => ({
  refusal: `${name} is ${written} here, and ${to} would not keep each of its values as it is.`,
});

/** Whether a type of SQL holds less than `to`, and nothing that `to` does not. */
export function isNarrower(written: string, to: FieldType, dialect: DialectName): boolean {
  const [core, type] = [unwrapType(written), readSqlType(written)];
  if (type !== to) return isWider(to, type);
  // In small letters it is PostgreSQL's, which has eight bytes.
  if (/^int8$/i.test(core)) return /^Int8/.test(core);
  return SMALL.test(core) || (/^float$/i.test(core) && HAS_SHORT_FLOAT.includes(dialect));
}

/** The wider type, in the style of the one that it replaces. */
export function spellWider(written: string, to: FieldType, dialect: DialectName): string | undefined {
  const spelling = spellSqlType(to, dialect);
  const cased = written === written.toLowerCase() && dialect !== 'clickhouse' ? spelling?.toLowerCase() : spelling;
  return cased && written.replace(unwrapType(written), () => cased);
}

/** No edit where the type holds `to` already. */
export function widenSqlType(
  name: string,
  written: string,
  place: Place,
  to: FieldType,
  dialect: DialectName,
): Addition {
  const type = readSqlType(written);
  if (isNarrower(written, to, dialect)) {
    const text = spellWider(written, to, dialect);
    return text ? { edits: [{ ...place, text }] } : { refusal: `${to} has no spelling in ${dialect}.` };
  }
  if (type === 'decimal' && to === 'decimal' && written.includes('('))
    return { refusal: `${name} is ${written} here, and the request does not say which precision it should have.` };
  return type && (type === to || isWider(type, to)) ? { edits: [] } : refuseNarrowing(name, written, to);
}
