/** JSON Schema, in JSON or YAML, by itself or in an API's description: each object with properties is a definition. */
import type { Node } from 'jsonc-parser';
import { createReader, listPaths } from '../../formats/files.js';
import { parseJson } from '../../formats/json-tree.js';
import { parseYaml } from '../../formats/yaml-tree.js';
import type { Extractor } from '../../graph/extractor.js';
import { extractSchemas } from './lists.js';
import { holdsSchemas, listReferences, resolvePath } from './records.js';

/** Registries such as Iglu name a schema's file by its version alone. */
const FILES = /\.(json|ya?ml)$|\/jsonschema\/[\d-]+$/i;

const STRUCTURE = /\b(properties|allOf|oneOf|anyOf)["']?\s*:|\$ref["']?\s*:/;
const TYPED = /\btype["']?\s*:\s*(\[\s*|-\s+)?["']?(object|string|integer|number|boolean|array|null)\b|\$ref["']?\s*:/;
const SAYS_SO =
  /\$schema["']?\s*:.{0,100}(json-schema\.org|\/jsonschema\/)|^\s{0,4}["']?(openapi|swagger|asyncapi)["']?\s*:\s*["']?\d/m;

const isYaml = (path: string) => /\.ya?ml$/i.test(path);

const read = createReader<Node>({
  name: 'JSON Schema',
  mayBe: ({ text }) => STRUCTURE.test(text) && (TYPED.test(text) || SAYS_SO.test(text)),
  mustBe: (path, text) =>
    /\.schema\.\w+$/i.test(path) ||
    SAYS_SO.test(text) ||
    (isYaml(path) ? /^(properties|definitions|\$defs):/m : /^\s*\{[^{]*"type"\s*:\s*"object"/).test(text),
  parse: ({ path, text }) => (isYaml(path) ? parseYaml(text) : parseJson(text)),
});

export const jsonSchema: Extractor = {
  name: 'json-schema',
  reads: 'records',
  async extract(repository, taken) {
    const { parsed, unknowns } = await read(repository, listPaths(repository, taken, FILES));
    if (!parsed.length) return { paths: [], definitions: [], lists: [], unknowns };
    const unread = new Set(repository.paths);
    for (const { file } of parsed) unread.delete(file.path);
    // A file that is referred to need not look like a schema: it may hold a single type.
    for (let fresh = parsed.filter(({ tree }) => holdsSchemas(tree)); fresh.length; ) {
      const named = fresh.flatMap(({ file, tree }) =>
        Array.from(listReferences(tree), (each) => resolvePath(file, each)),
      );
      fresh = (
        await read(
          repository,
          named.filter((path) => unread.delete(path)),
          () => true,
        )
      ).parsed;
      for (const document of fresh) parsed.push(document);
    }
    const extracted = extractSchemas(parsed);
    return { ...extracted, unknowns: [...unknowns, ...extracted.unknowns] };
  },
};
