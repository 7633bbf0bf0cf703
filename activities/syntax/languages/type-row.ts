import type { Scalar } from '../../../contracts/field.js';

/** How a language or dialect writes each type. */
export interface TypeRow {
  scalars: Partial<Record<Scalar, string>>;
  /** `%` stands for the type of the items. */
  list?: string;
  /** A list is empty, never absent. */
  listIsNeverNull?: boolean;
  /** Types that a file can use only if it imports them. */
  imported?: RegExp;
}

export const SCALARS: Scalar[] = [
  'string',
  'bool',
  'int32',
  'int64',
  'double',
  'decimal',
  'timestamp',
  'date',
  'bytes',
  'json',
];

/** Spellings in the order of `SCALARS`, with `-` for a type that has none. */
export function typeRow(spellings: string, more: Omit<TypeRow, 'scalars'> = {}): TypeRow {
  const cells = spellings.split(' | ').map((spelling, index) => [SCALARS[index], spelling]);
  return { scalars: Object.fromEntries(cells.filter(([, spelling]) => spelling !== '-')), ...more };
}
