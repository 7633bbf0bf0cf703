import { readTruth } from '../../../activities/workspace/yaml.js';
import { BadInput } from '../../../contracts/bad-input.js';
import { field, readType } from '../../../contracts/field.js';
import type { Input } from '../../../contracts/template.js';

/** Those that a cell or a word can give. */
export const FIELD_KEYS = Object.keys(field.shape).filter((key) => key !== 'hops');

export const holdsFields = (input: Input | undefined) => input?.kind === 'fields' || input?.kind === 'computed-fields';

export function parseFlags(written: Record<string, unknown>): Record<string, unknown> {
  const isFlag = (key: string) => key === 'nullable' || key === 'pii';
  // Anything but a yes or a no stays as it is, for the schema to refuse.
  const read = (key: string, value: unknown) =>
    isFlag(key) && typeof value !== 'object' ? (readTruth(String(value)) ?? value) : value;
  return Object.fromEntries(Object.entries(written).map(([key, value]) => [key, read(key, value)]));
}

/** A default or a sample in a form that has only text, read by its field's type. Nothing if it is not of that type. */
export function parseTypedValue(text: string, writtenType: unknown): unknown {
  const type = typeof writtenType === 'string' ? readType(writtenType) : undefined;
  if (/^null$/i.test(text)) return null;
  if (type === 'bool' || (!type && /^(?:true|false)$/i.test(text))) return readTruth(text);
  if (type === 'int32' || type === 'int64') return /^[+-]?\d+(?:\.0{1,2})?$/.test(text) ? exactly(text) : undefined;
  if (type === 'double' || type === 'decimal') {
    return /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?$/i.test(text) ? exactly(text) : undefined;
  }
  // A spreadsheet may have turned a date into 01/02/2027 or 46389. Words such as CURRENT_DATE are left alone.
  if (type === 'date' || type === 'timestamp') return /^(?:\d{4}-\d\d-\d\d|\D+$|\w+\()/.test(text) ? text : undefined;
  if (type === 'json' || type?.startsWith('list<')) return json(text);
  return !type && String(Number(text)) === text ? Number(text) : text;
}

/** The same, for a file, where a value that is not of its type is the writer's mistake. */
export function requireTypedValue(text: string, type: unknown, where: string): unknown {
  const value = parseTypedValue(text, type);
  if (value !== undefined) return value;
  const advice = 'Write it like 1234.5, true, 2027-01-31 or ["a"].';
  throw new BadInput(`${where}: ${JSON.stringify(text.slice(0, 100))} is not of the type ${type}. ${advice}`);
}

/** A number with more digits than a double holds stays text. */
const exactly = (digits: string) => (digits.replace(/\D/g, '').length > 15 ? digits : Number(digits));

function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
