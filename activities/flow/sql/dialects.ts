import { type FieldType, itemType, type Scalar } from '../../../contracts/field.js';
import type { SqlDialect } from '../../../contracts/workspace.js';
import { WAREHOUSES } from '../../warehouses/dialects/index.js';
import { SCALARS, type Warehouse } from '../../warehouses/warehouse.js';

export type DialectName = SqlDialect;

/** The flow reads and writes each warehouse's SQL, and changes no live table. */
export const DIALECTS: Record<DialectName, Omit<Warehouse, 'ddl'>> = WAREHOUSES;

/** The dialect that some SQL shows signs of, if any. */
export const detectDialect = (sql: string) =>
  (Object.keys(DIALECTS) as DialectName[]).find((name) => DIALECTS[name].sign?.test(sql));

/** In capitals, where the dialect lets case go. Nothing for a type that it lacks. */
export function spellSqlType(type: FieldType, dialect: DialectName): string | undefined {
  const { types, list } = DIALECTS[dialect];
  const item = itemType(type);
  const spelling = item ? spellSqlType(item, dialect) : types.split('|')[SCALARS.indexOf(type as Scalar)];
  if (!spelling || spelling === '-') return undefined;
  return item ? list?.replace('%', spelling) : spelling;
}
