import type { Family } from './family.js';

interface Schema {
  type?: unknown;
  description?: string;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
}

/** Gemini's schemas cannot say "any value" or "any object": each needs one type, and an object its properties. */
const isOpen = ({ type, properties = {} }: Schema) =>
  typeof type !== 'string' || (type === 'object' && !Object.keys(properties).length);

const mapValues = <From, To>(object: Record<string, From>, map: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));

/** Keeps the keys that every version of Gemini's `Schema` has. Validation still holds the others. */
function narrow(schema: Schema): Schema {
  const { type, description, required, properties, items } = schema;
  if (isOpen(schema)) return { type: 'string', description: `${description ?? ''} Write it as JSON.`.trim() };
  return {
    type,
    description,
    enum: type === 'string' ? schema.enum : undefined,
    required,
    properties: properties && mapValues(properties, narrow),
    items: type === 'array' ? narrow(items ?? {}) : undefined,
  };
}

function restore(value: unknown, schema: Schema | undefined): unknown {
  if (!schema || value === null) return value;
  if (isOpen(schema)) {
    try {
      return typeof value === 'string' ? JSON.parse(value) : value;
    } catch {
      return value;
    }
  }
  if (Array.isArray(value)) return value.map((item) => restore(item, schema.items ?? {}));
  if (typeof value !== 'object') return value;
  return mapValues(value as Record<string, unknown>, (each, key) => restore(each, schema.properties?.[key]));
}

export const gemini: Family = {
  // A tool that takes nothing goes with no schema.
  fitTool: (tool) => ({ ...tool, parameters: isOpen(tool.parameters) ? undefined : { ...narrow(tool.parameters) } }),
  restoreCall(call, tools) {
    const schema = tools.find(({ name }) => name === call.name)?.parameters;
    return { ...call, arguments: JSON.stringify(restore(JSON.parse(call.arguments), schema)) };
  },
  // Gemini 3 refuses a call that has no signature of its own, unless it has this one.
  foreignCallKeys: { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } },
};
