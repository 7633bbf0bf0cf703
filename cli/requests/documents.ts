import { readYaml, type YamlDocument } from '../../activities/workspace/yaml.js';
import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';
import { parseRequest, type Request } from '../../contracts/request.js';
import type { Template } from '../../contracts/template.js';
import { findTemplate } from './inputs/template-name.js';
import { holdsFields, parseFlags, requireTypedValue } from './inputs/values.js';

/** Reads YAML, and so JSON. A list, or several documents, is a batch. */
export function readDocuments(text: string, file: string, templates: Template[]) {
  const documents = readYaml(text, file);
  const written = documents.flatMap((document) =>
    Array.isArray(document.value) ? document.value.map((item, index) => selectPart(document, index, item)) : document,
  );
  if (!written.length) throw new BadInput(`${file}: holds no request. Write one.`);
  if (written.length > LIMITS.batchRows) {
    throw new BadInput(`${file}: has more than ${LIMITS.batchRows} requests. Split it.`);
  }
  return {
    requests: written.map((each) => buildRequest(each, templates)),
    batch: documents.length > 1 || Array.isArray(documents[0]?.value),
  };
}

const selectPart = ({ describePlace, typedAt }: YamlDocument, key: PropertyKey, value: unknown): YamlDocument => ({
  value,
  describePlace: (path) => describePlace([key, ...path]),
  typedAt: (path) => typedAt([key, ...path]),
});

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A key with nothing after it counts as absent, except where null is a value: a default, a sample, in a mapping. */
const withoutBlanks = (written: Record<string, unknown>) =>
  Object.fromEntries(
    Object.entries(written).map(([key, value]) => [
      key,
      key === 'default' || key === 'sample' ? value : (value ?? undefined),
    ]),
  );

/** The field's type says what a default or a sample is, where YAML would go by its look. */
function readField({ value, describePlace, typedAt }: YamlDocument): unknown {
  if (!isObject(value)) return value;
  const field = parseFlags(withoutBlanks(value));
  for (const key of ['default', 'sample']) {
    const typed = typedAt([key]);
    const isSettled = !field.type || /^null$/i.test(typed ?? '') || /^(json|variant|object)/i.test(String(field.type));
    if (typed !== undefined && !isSettled)
      field[key] = requireTypedValue(typed, field.type, `${describePlace([key])}: ${key}`);
  }
  return field;
}

function buildRequest(document: YamlDocument, templates: Template[]): Request {
  const { value: written, describePlace } = document;
  if (!isObject(written)) {
    throw new BadInput(`${describePlace([])}: is not a request. Write keys and values, starting with "template: …".`);
  }
  if (Object.keys(written).length > LIMITS.fields)
    throw new BadInput(`${describePlace([])}: has too many keys for a request.`);
  const misspelt = !('template' in written) && Object.keys(written).find((key) => didYouMean(key, ['template']));
  if (misspelt) throw new BadInput(`${describePlace([misspelt])}: unknown key "${misspelt}". Did you mean "template"?`);
  const { name, inputs } = findTemplate(written.template, templates, describePlace(['template']));
  const request = withoutBlanks({ ...written, template: name });
  for (const [key, value] of Object.entries(request)) {
    const part = selectPart(document, key, value);
    if (holdsFields(inputs[key])) {
      request[key] = Array.isArray(value)
        ? value.map((item, index) => readField(selectPart(part, index, item)))
        : readField(part);
    } else if (typeof value === 'number' || typeof value === 'boolean') {
      // Every other input is text: `value: 404` names an enum's value.
      request[key] = part.typedAt([]) ?? value;
    }
  }
  return parseRequest(inputs, request, describePlace);
}
