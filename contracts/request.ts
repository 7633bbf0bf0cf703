import { z } from 'zod';
import { BadInput, keyed, listOf, type Place, parse } from './bad-input.js';
import { type Field, field, fieldType, identifier, prose } from './field.js';
import { LIMITS } from './limits.js';
import type { Input, Template } from './template.js';

/** What a person or tool asks for. Its template says which other keys it has. */
export interface Request {
  template: string;
  entity?: string[];
  like?: string;
  fields?: Field[];
  until?: string[];
  ticket?: string;
  [input: string]: unknown;
}

const words = z
  .string()
  .trim()
  .regex(/^[\p{L}\d_][\p{L}\d_ .:-]{0,199}$/u, {
    error: (issue) =>
      `${JSON.stringify(issue.input)} is not a name. Use letters, digits, spaces and "_", ".", ":", "-".`,
  });

export const branchName = z.string().regex(/^(?!.*\.\.)\w[\w./-]{0,249}$/, 'is not the name of a branch');

const fields = listOf(z.preprocess((value) => (typeof value === 'string' ? { name: value } : value), field))
  .refine((list) => list.length <= LIMITS.fields, `has more than ${LIMITS.fields} fields. Split the request.`)
  .superRefine((list, context) => {
    const names = list.map(({ name }) => name.toLowerCase());
    const twice = names.find((name, index) => names.indexOf(name) < index);
    if (twice) context.addIssue(`"${twice}" is there twice. Remove one.`);
  });

const KINDS: Record<Input['kind'], (input: Input) => z.ZodType> = {
  entity: () => listOf(words),
  name: () => words,
  names: () => listOf(words),
  identifier: () => identifier,
  fields: () => fields,
  'computed-fields': () =>
    fields.superRefine((list, context) => {
      for (const [index, { expression }] of list.entries()) {
        const message = 'is missing. Say how the value is computed.';
        if (!expression) context.addIssue({ code: 'custom', path: [index, 'expression'], message });
      }
    }),
  type: () => fieldType,
  mapping: () => z.record(words, prose.nullable()),
  branch: () => branchName,
  ticket: () =>
    z.coerce
      .string()
      .trim()
      .regex(/^#?\w[\w#./-]{0,63}$/, "write the ticket's key, such as DATA-12 or #34"),
  choice: ({ choices = [] }) => z.string().trim().toLowerCase().pipe(z.enum(choices)),
  text: () => z.coerce.string().pipe(prose),
};

/** Every input may be absent here: a run collects those that it needs. */
export function requestSchema(inputs: Record<string, Input>) {
  const keys = Object.entries(inputs).map(([name, input]) => {
    const schema = KINDS[input.kind](input).describe(input.ask);
    return [name, input.default === undefined ? schema.optional() : schema.prefault(input.default)];
  });
  return keyed({ template: z.string(), ...Object.fromEntries(keys) });
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

export function parseRequest(inputs: Record<string, Input>, written: unknown, place: Place): Request {
  const where = typeof place === 'string' ? place : place([]);
  if (isDeeperThan(LIMITS.requestDepth, written)) {
    throw new BadInput(`${where}: is nested more than ${LIMITS.requestDepth} deep. Flatten it.`);
  }
  if (new TextEncoder().encode(JSON.stringify(written ?? null)).length > LIMITS.requestBytes) {
    throw new BadInput(`${where}: is larger than ${LIMITS.requestBytes / 1024} KB. Split the request.`);
  }
  return parse(requestSchema(inputs), written, place) as Request;
}

const isEmpty = (value: unknown) => value === undefined || value === '' || (Array.isArray(value) && !value.length);

export const missingInputs = (inputs: Record<string, Input>, request: Request) =>
  Object.entries(inputs).filter(([name, input]) => !input.optional && isEmpty(request[name]));

/** The names in an input, whether it holds one name, several, or fields. */
export function listInputNames(request: Request, input: string | undefined): string[] {
  const value = input === undefined ? undefined : (request[input] as string | (string | Field)[] | undefined);
  return [value ?? []].flat().map((item) => (typeof item === 'string' ? item : item.name));
}

/** A template as it behaves for a request: with the variant that the request selects. */
export function applyVariant(template: Template, request: Request): Template {
  const applies = (when: Record<string, string>) => Object.entries(when).every(([key, is]) => request[key] === is);
  return { ...template, ...template.variants.find(({ when }) => applies(when)) };
}

/** The request in a few words, on one line. */
export function writeRequestTitle(template: Template, request: Request): string {
  const { name, title = `${name} ${listInputNames(request, 'entity').join(', ')}` } = applyVariant(template, request);
  const listed = (_: string, input: string) => {
    const names = listInputNames(request, input);
    return names.length > 3 ? `${names.slice(0, 2).join(', ')} and ${names.length - 2} more` : names.join(', ') || '?';
  };
  return title
    .replace(/\{(\w+)\}/g, listed)
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, 120);
}
