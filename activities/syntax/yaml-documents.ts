/** The YAML library's two ways to parse, for text that may be nested past what it, or a walk of its tree, can take. */
import { Document, isCollection, isPair, parseAllDocuments, parseDocument, YAMLParseError } from 'yaml';

type Options = Parameters<typeof parseDocument>[1];

const DEEPEST = 200;

/** It has no contents, and the error that the library gives where it notices the depth itself. */
function makeTooDeep(): Document {
  const document = new Document();
  document.errors.push(new YAMLParseError([0, 1], 'RESOURCE_EXHAUSTION', 'it is nested too deeply'));
  return document;
}

function isTooDeep(node: unknown, depth = 0): boolean {
  if (isPair(node)) return isTooDeep(node.key, depth) || isTooDeep(node.value, depth);
  return isCollection(node) && (depth === DEEPEST || node.items.some((item) => isTooDeep(item, depth + 1)));
}

function parseShallow(parse: () => Document[]): Document[] {
  try {
    return parse().map((document) => (isTooDeep(document.contents) ? makeTooDeep() : document));
  } catch (error) {
    if (error instanceof RangeError) return [makeTooDeep()];
    throw error;
  }
}

export const parseYamlDocument = (text: string, options: Options) =>
  parseShallow(() => [parseDocument(text, options)])[0] as Document;

export const parseYamlDocuments = (text: string, options: Options) =>
  parseShallow(() => [...parseAllDocuments(text, options)]);
