import { z } from 'zod';

const DURATION = { type: 'string', pattern: '^[\\d.]+\\s*(ms|s|m|h|d)?$' };

/** Adds what zod leaves out. It describes what comes out of a `z.preprocess`, but people write what goes in. */
function annotate({ zodSchema: { def }, jsonSchema: json }) {
  if (def.type === 'pipe' && def.in instanceof z.ZodTransform) json.probed = def.in.parse('10m');
  if (def.type === 'pipe' && def.out instanceof z.ZodEnum) json.enum = def.out.options;
  if (def.type === 'string' && def.coerce) json.type = ['string', 'number', 'boolean'];
}

/** The shorthand that a `z.preprocess` reads, told by what it made of a string: one item, a duration, or one key. */
function shorthandOf(probed, json) {
  if (Array.isArray(probed)) return json.items;
  if (typeof probed === 'number') return DURATION;
  const shorthand = json.properties?.[Object.keys(probed)[0]] ?? json.additionalProperties;
  if (!shorthand) throw new Error('A z.preprocess reads a new kind of shorthand. Add it to shorthandOf.');
  return shorthand;
}

/** A schema that accepts another form too. What editors show on hover stays at the top. */
const either = ({ description, default: usual, ...own }, other) => ({
  description,
  default: usual,
  anyOf: [own, other].flatMap((form) => form.anyOf ?? form),
});

function withShorthand(_key, value) {
  if (value?.probed === undefined) return value;
  const { probed, ...json } = value;
  return either(json, shorthandOf(probed, json));
}

function withBlanks(_key, json) {
  if (json?.additionalProperties !== false) return json;
  for (const [key, value] of Object.entries(json.properties)) {
    if (!json.required?.includes(key)) json.properties[key] = either(value, { type: 'null' });
  }
  return json;
}

/** Rewrites every part of a schema, innermost first. */
const rewrite = (schema, change) => JSON.parse(JSON.stringify(schema), change);

/** The JSON Schema of what a contract accepts. With `blanks`, an optional key may have nothing after it. */
export function jsonSchemaOf(contract, { blanks = false } = {}) {
  // Draft 7 is the one that editors support most widely.
  const annotated = z.toJSONSchema(contract, { target: 'draft-7', io: 'input', override: annotate });
  const schema = rewrite(annotated, withShorthand);
  return blanks ? rewrite(schema, withBlanks) : schema;
}
