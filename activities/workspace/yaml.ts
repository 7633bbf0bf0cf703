import { type Document, isCollection, isMap, isNode, isScalar, Lexer, LineCounter, visit } from 'yaml';
import type { z } from 'zod';
import { BadInput, parse } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';
import { parseYamlDocuments } from '../syntax/yaml-documents.js';

/** A full batch of requests with a few fields each has half as many. Parsing takes about a second at this size. */
const MOST_TOKENS = 250 * LIMITS.batchRows;

/** What comes along with text that is pasted, and gets a baffling message from the parser. */
const PASTED: [RegExp, string][] = [
  [/^```/m, 'Remove the lines of backticks.'],
  [/^ *\u00a0|[:-]\u00a0/m, 'Replace the no-break spaces with plain ones.'],
  [/^ *\/\//m, 'Remove the comments that start with "//".'],
];

export interface YamlDocument {
  value: unknown;
  /** The file and line of a key or, if it is missing, of the nearest thing around it. */
  describePlace(path: PropertyKey[]): string;
  /** A scalar as it was typed: `1.10` and `007`, which as values are 1.1 and 7. */
  typedAt(path: PropertyKey[]): string | undefined;
}

const tooDeep = (where: string) =>
  new BadInput(`${where}: is nested more than ${LIMITS.requestDepth} deep. Flatten it.`);

/** The lexer is quick and keeps nothing, where the parser would spend seconds and its whole stack. */
function refuseOversized(text: string, file: string): void {
  let depth = 0;
  let dashes = 0;
  let aliases = 0;
  let tokens = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth = Math.max(0, depth - 1);
    if (token === '-' || token === '?') dashes++;
    if (token.includes('\n')) dashes = 0;
    // One level more is the list of a batch.
    if (depth + dashes > LIMITS.requestDepth + 1) throw tooDeep(file);
    if (token.startsWith('*') && ++aliases > LIMITS.aliases) {
      throw new BadInput(`${file}: has more than ${LIMITS.aliases} aliases. Write the values out.`);
    }
    if (++tokens > MOST_TOKENS) throw new BadInput(`${file}: holds too much for one file. Split it.`);
  }
}

/** Where a key stands in the text or, if it is missing, where the nearest thing around it does. */
function findOffset(document: Document, path: PropertyKey[]): number | undefined {
  if (!path.length) return document.contents?.range?.[0];
  const parent = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) ? node.range?.[0] : findOffset(document, path.slice(0, -1));
}

function readValue(document: Document, findLine: (offset?: number) => string): unknown {
  visit(document, {
    // The parser's own search for repeated keys is quadratic.
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(value)) throw new BadInput(`${findLine(range?.[0])}: "${value}" is there twice. Remove one.`);
        seen.add(value);
      }
    },
    // A 64-bit sample would lose its last digits as a number.
    Scalar(_, node) {
      if (typeof node.value !== 'bigint') return;
      node.value = Number.isSafeInteger(Number(node.value)) ? Number(node.value) : String(node.value);
    },
    Alias(_, { source, range }, around) {
      if (!around.some((node) => isCollection(node) && node.anchor === source)) return;
      throw new BadInput(`${findLine(range?.[0])}: *${source} stands inside the value that it names. Remove it.`);
    },
  });
  try {
    return document.toJS();
  } catch (problem) {
    throw new BadInput(`${findLine(findOffset(document, []))}: ${(problem as Error).message}. Mend the aliases.`);
  }
}

/** The documents of a YAML or JSON text that hold anything. */
export function readYaml(text: string, file: string): YamlDocument[] {
  refuseOversized(text, file);
  const lineCounter = new LineCounter();
  const options = { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false, intAsBigInt: true };
  const findLine = (offset = 0) => `${file}:${lineCounter.linePos(offset).line}`;
  const documents = parseYamlDocuments(text, { ...options, logLevel: 'error' }).map((document): YamlDocument => {
    const [error] = document.errors;
    if (error?.code === 'RESOURCE_EXHAUSTION') throw tooDeep(findLine(error.pos[0]));
    if (error) {
      const advice = PASTED.find(([sign]) => sign.test(text))?.[1] ?? 'Mend the YAML there.';
      throw new BadInput(`${findLine(error.pos[0])}: ${error.message.slice(0, 200)}. ${advice}`);
    }
    return {
      value: readValue(document, findLine),
      describePlace: (path) => findLine(findOffset(document, path)),
      typedAt(path) {
        const node = document.getIn(path, true);
        return isScalar(node) && node.value !== null ? node.source : undefined;
      },
    };
  });
  return documents.filter(({ value }) => value !== null);
}

/** A yes or a no as people write it. */
export function readTruth(written: string): boolean | undefined {
  if (/^(true|yes|y|on|1)$/i.test(written.trim())) return true;
  return /^(false|no|n|off|0)$/i.test(written.trim()) ? false : undefined;
}

/** What was typed, read as what its key takes: `base: 1.10` is text, and `network: yes` and `turns: "40"` are not. */
const READ_AS: Record<string, (typed: string) => unknown> = {
  string: (typed) => typed,
  boolean: readTruth,
  number: (typed) => (/^\d+(_\d+)*$/.test(typed) ? Number(typed.replaceAll('_', '')) : undefined),
};

/** A key with nothing after it, as one whose items are all commented out, counts as absent. */
function tidied(value: unknown, path: PropertyKey[], reread: Map<string, unknown>): unknown {
  if (typeof value !== 'object' || value === null) return reread.get(path.join('\0')) ?? value ?? undefined;
  if (Array.isArray(value)) return value.map((item, index) => tidied(item, [...path, index], reread));
  const entries = Object.entries(value).map(([key, item]) => [key, tidied(item, [...path, key], reread)]);
  return Object.fromEntries(entries);
}

/** Parses YAML (or JSON) against a schema. An error names the file, the line and the key. */
export function parseYaml<Schema extends z.ZodType>(schema: Schema, text: string, file: string): z.output<Schema> {
  const [document, second] = readYaml(text, file);
  if (second) throw new BadInput(`${second.describePlace([])}: a second document starts here. Remove the "---".`);
  if (!document) return parse(schema, {}, `${file}:1`);
  const reread = new Map<string, unknown>();
  const first = schema.safeParse(tidied(document.value, [], reread));
  if (first.success) return first.data;
  for (const issue of first.error.issues.slice(0, 1000)) {
    const typed = document.typedAt(issue.path);
    if (issue.code === 'invalid_type' && typed) reread.set(issue.path.join('\0'), READ_AS[issue.expected]?.(typed));
  }
  return parse(schema, tidied(document.value, [], reread), document.describePlace);
}
