import type { FieldDecision } from '../../contracts/decisions.js';
import type { Field } from '../../contracts/field.js';
import { phrase } from './phrase.js';

/** A requested or decided field in one line. `code` marks up its names and values. */
export function fieldText(field: Field & Partial<FieldDecision>, code: (text: string) => string = String): string {
  const type = field.declaredType ?? field.type;
  const numbers = [...new Set(Object.values(field.numbers ?? {}))];
  return phrase(
    ', ',
    phrase(': ', code(field.name), type && code(type)),
    field.nullable ? 'nullable' : 'required',
    field.default !== undefined && `default ${code(JSON.stringify(field.default))}`,
    field.expression && `computed as ${code(field.expression)}`,
    field.source && `from ${code(field.source)}`,
    field.at && `from ${code(field.at)} on`,
    field.after && `after ${code(field.after)}`,
    numbers.length > 0 && `number ${numbers.join(' and ')}`,
    field.pii && 'personal data',
    field.sample !== undefined && `sample ${code(JSON.stringify(field.sample))}`,
  );
}
