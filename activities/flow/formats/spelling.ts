import { readType } from '../../../contracts/field.js';
import type { NewColumn } from '../graph/extractor.js';
import { type DialectName, spellSqlType } from '../sql/dialects.js';

/** A new column's type beside a precedent whose type is written so. Nothing for a type that the dialect lacks. */
export function spellTypeLike(column: NewColumn, written: string, dialect: DialectName): string | undefined {
  if (column.declaredType) return column.declaredType;
  if (!column.type || column.type === readType(written)) return written;
  const spelling = spellSqlType(column.type, dialect);
  return written === written.toLowerCase() && dialect !== 'clickhouse' ? spelling?.toLowerCase() : spelling;
}

export const refuseSqlType = ({ name, type }: NewColumn, dialect: DialectName) => ({
  refusal: `The type of ${name}, ${type}, has no spelling in ${dialect}.`,
});

export const refuseUnlisted = (like: string) => ({ refusal: `It has no entry for ${like} to follow.` });

export const isSameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

/** A new name, in capitals where its precedent's is. */
export const spellNameLike = (name: string, like: string) =>
  like === like.toUpperCase() && like !== like.toLowerCase() ? name.toUpperCase() : name;

export const unquoteName = (name: string) => /^["`[](.+)["`\]]$/.exec(name)?.[1] ?? name;
