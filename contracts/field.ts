import { z } from 'zod';
import { didYouMean, keyed, listOf } from './bad-input.js';

export const identifier = z.string().regex(/^[A-Za-z_][A-Za-z0-9_]{0,127}$/, {
  error: (issue) =>
    `${JSON.stringify(issue.input)} is not an identifier. Use letters, digits and "_", and do not start with a digit.`,
});

/** Each type, with the other names that people give it. */
const SCALARS = {
  string: 'str text varchar char nvarchar character_varying uuid',
  bool: 'boolean',
  int32: 'int integer int4 int2 int16 smallint tinyint',
  int64: 'bigint long int8',
  double: 'float float4 float8 float32 float64 real double_precision',
  decimal: 'numeric number bignumeric money',
  timestamp: 'datetime timestamptz timestamp_tz timestamp_ntz timestamp_with_time_zone timestamp_without_time_zone',
  date: '',
  bytes: 'binary varbinary blob bytea',
  json: 'jsonb variant object',
} as const;

export type Scalar = keyof typeof SCALARS;
export type FieldType = Scalar | `list<${string}>`;

const scalars = Object.keys(SCALARS) as Scalar[];

/** Reads a type as people write it: `int64`, `BIGINT`, `VARCHAR(255)`, `array<text>`, `string[]`. */
export function readType(written: string): FieldType | undefined {
  const text = written.trim().toLowerCase();
  const item = /^(?:list|array)\s*[<([](.+)[>)\]]$/.exec(text)?.[1] ?? /^(.+)\[\]$/.exec(text)?.[1];
  if (item) {
    const type = readType(item);
    return type && `list<${type}>`;
  }
  const word = text.replace(/\s*\([\w\s,]*\)/, '').replace(/\s+/g, '_');
  return scalars.find((scalar) => scalar === word || (word !== '' && SCALARS[scalar].split(' ').includes(word)));
}

/** The type of a list's items; nothing for a scalar. */
export const itemType = (type: FieldType) => /^list<(.+)>$/.exec(type)?.[1] as FieldType | undefined;

export const fieldType = z
  .string()
  .max(100)
  .transform((written, context): FieldType => {
    const type = readType(written);
    if (type) return type;
    const advice = didYouMean(written, scalars) || ` Use one of: ${scalars.join(', ')}, list<T>.`;
    context.addIssue(`unknown type ${JSON.stringify(written)}.${advice}`);
    return z.NEVER;
  });

export const prose = z.string().trim().max(4000);

const value = z.json().refine((given) => JSON.stringify(given).length <= 4000, 'is over 4,000 characters. Shorten it.');

/** From `at` on, a field has another name, type or value. */
const hop = keyed({
  at: z
    .string()
    .regex(/^[\p{L}\d_][\p{L}\d_ ./-]{0,199}$/u, 'name a repository, a model or a file')
    .describe('A repository, or a model or file on the route.'),
  name: identifier.optional(),
  type: fieldType.optional(),
  expression: prose.optional().describe('How the value is made from the one that arrives.'),
  description: prose.optional(),
  sample: value.optional().describe("What the field's sample becomes."),
}).refine(({ name, type, expression }) => name || type || expression, 'give it a name, a type or an expression.');
export type Hop = z.output<typeof hop>;

export const field = keyed({
  name: identifier,
  type: fieldType.optional().describe("Left out, the field takes its precedent's type."),
  description: prose.optional(),
  nullable: z.boolean().default(true),
  default: value.optional(),
  source: prose.optional().describe('Where the value comes from, if not from where the precedent does.'),
  expression: prose.optional().describe('How the value is computed, as code or in plain words.'),
  sample: value.optional().describe('The value that tests and the proof use.'),
  pii: z.boolean().optional().describe('True for personal data.'),
  hops: listOf(hop).optional().describe('Where it changes along the route, upstream first.'),
});
export type Field = z.output<typeof field>;
