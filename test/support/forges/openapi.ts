import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Ajv } from 'ajv';

/** The version of the API that the description is of. It lists the changes of later ones beside each schema. */
const VERSION = '2022-11-28';
const FILE = '@octokit/openapi/generated/api.github.com.json';

// Each schema is huge and is used a few times, so checking it and polishing its code would take longer than using it.
const options = { strict: false, validateFormats: false, validateSchema: false, code: { optimize: false } };
const [exact, coercing] = [new Ajv(options), new Ajv({ ...options, coerceTypes: true })];

let description;
const operations = new Map();

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));

/** A part of the description, with its references followed and with OpenAPI's `nullable` in JSON Schema's words. */
function expand(node) {
  if (Array.isArray(node)) return node.map(expand);
  if (!node || typeof node !== 'object') return node;
  if (node.$ref) {
    const [, ...keys] = node.$ref.split('/');
    return expand(keys.reduce((part, key) => part[key], description));
  }
  const { nullable, properties, example, examples, discriminator, ...rest } = node;
  const own = { ...mapValues(rest, expand), ...(properties && { properties: mapValues(properties, expand) }) };
  // The description lets any other key pass, which would let the mock and the client agree on one that GitHub lacks.
  if (properties) own.additionalProperties ??= false;
  // Here and there it requires a key that it does not describe.
  for (const key of (properties && own.required) ?? []) own.properties[key] ??= {};
  if (own.allOf?.length === 1) Object.assign(own, own.allOf[0], { allOf: undefined });
  return nullable ? { anyOf: [{ type: 'null' }, own] } : own;
}

/** The operation of a request, as `pulls/get`. Only those that are asked for are expanded. */
function findOperation({ line }) {
  description ??= JSON.parse(readFileSync(createRequire(import.meta.url).resolve(FILE), 'utf8'));
  const [method, path] = line.replace('/api/v3', '').split(' ');
  const given = path.split('/');
  const fits = (parts) =>
    parts.length === given.length && parts.every((part, at) => part === given[at] || part.startsWith('{'));
  // A word comes before a brace, so `issues/comments/1` is not an issue's.
  const [template] = Object.keys(description.paths)
    .filter((each) => description.paths[each][method.toLowerCase()] && fits(each.split('/')))
    .sort();
  if (!template) return undefined;
  const key = `${method} ${template}`;
  if (!operations.has(key)) operations.set(key, expand(description.paths[template][method.toLowerCase()]));
  const inPath = template.split('/').flatMap((part, at) => (part[0] === '{' ? [[part.slice(1, -1), given[at]]] : []));
  return { ...operations.get(key), inPath };
}

const findSchema = (part) => part?.content?.['application/json']?.schema;

function listErrors(ajv, schema, value, dataVar) {
  if (ajv.validate(schema, value)) return [];
  const errors = ajv.errors.map((each) => ({
    ...each,
    message: `${each.message} ${each.params.additionalProperty ?? ''}`,
  }));
  return [ajv.errorsText(errors, { dataVar })];
}

/** What GitHub's description does not allow in a request. */
export function checkRequest(request) {
  const operation = findOperation(request);
  if (!operation) return ['there is no such operation'];
  const { parameters = [], inPath, requestBody } = operation;
  const problems = [...inPath, ...request.url.searchParams].flatMap(([name, value]) => {
    const schema = parameters.find((each) => each.name === name)?.schema;
    return schema ? listErrors(coercing, schema, value, name) : `there is no parameter ${name}`;
  });
  if (request.headers['x-github-api-version'] !== VERSION) problems.push(`it does not ask for version ${VERSION}`);
  if (!request.body) return [...problems, ...(requestBody?.required ? ['it lacks a body'] : [])];
  return [...problems, ...listErrors(exact, findSchema(requestBody) ?? false, request.body, 'body')];
}

const BLANKS = { string: '', integer: 0, number: 0, boolean: false };

/** Adds what the schema requires and `value` lacks, in its barest form: null where that is allowed. */
function complete(schema, value) {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) {
    const isBare = (each) => each.type === 'null' || (each.properties && !Object.keys(each.properties).length);
    const wanted = choices.find((each) => Boolean(isBare(each)) === (value === undefined || value === null));
    return complete(wanted ?? choices[0], value);
  }
  if (value === null) return value;
  if (schema.type === 'array') return value?.map?.((item) => complete(schema.items, item)) ?? value ?? [];
  if (schema.type !== 'object' && !schema.properties) return value ?? schema.enum?.[0] ?? BLANKS[schema.type] ?? null;
  const keys = new Set([...Object.keys(value ?? {}), ...(schema.required ?? [])]);
  return Object.fromEntries([...keys].map((key) => [key, complete(schema.properties?.[key] ?? {}, value?.[key])]));
}

/** The body with all that GitHub always sends, and what the description does not allow in the answer. */
export function completeAnswer(request, { status, body }) {
  const response = findOperation(request)?.responses[status];
  // The description leaves out most refusals.
  if (!response) return { body, problems: status < 400 ? [`it is never answered with ${status}`] : [] };
  const schema = findSchema(response);
  if (!schema) return { body, problems: [] };
  const whole = complete(schema, body);
  return { body: whole, problems: listErrors(exact, schema, whole, 'answer') };
}
