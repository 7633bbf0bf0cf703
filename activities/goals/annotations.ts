import { isMap, isNode, isScalar, LineCounter, parseAllDocuments, visit } from 'yaml';
import { sameName } from '../syntax/spellings.js';

/** What a YAML or JSON file says of one column. */
export interface Entry {
  /** The name of the nearest thing that holds it, such as its model. */
  owner?: string;
  properties: Record<string, unknown>;
}

export const isStructured = (path: string) => /\.(ya?ml|json|avsc)$/.test(path);

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const getName = (node: unknown) => (isMap(node) ? node.get('name') : undefined);

/** The innermost entry for a column that spans a line: a mapping that has its `name`, or that it is the key of. */
export function readEntry(text: string, line: number, column: string): Entry | undefined {
  const lineCounter = new LineCounter();
  const isColumn = (name: unknown) => typeof name === 'string' && sameName(name, column);
  let entry: Entry | undefined;
  for (const document of parseAllDocuments(text, { lineCounter, uniqueKeys: false, merge: true })) {
    if (document.errors.length) continue;
    visit(document, {
      Map(_, node, ancestors) {
        const pair = ancestors.at(-1);
        const key = pair && 'key' in pair && isScalar(pair.key) && isColumn(pair.key.value) ? pair.key : undefined;
        if (!key && !isColumn(getName(node))) return;
        const [start = 0, end = 0] = [(isNode(key) ? key : node).range?.[0], node.range?.[1]];
        if (line < lineCounter.linePos(start).line || line > lineCounter.linePos(end - 1).line) return;
        const owner = ancestors.map(getName).findLast((name) => typeof name === 'string');
        try {
          entry = { owner, properties: node.toJS(document) };
        } catch {
          // An alias with no anchor, or too many of them: nothing is known of the entry.
        }
      },
    });
  }
  return entry;
}

/** What a value asserts: its words, and its keys unless they are switched off, as in `pii: false`. */
export function listClaims(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(listClaims);
  if (!isRecord(value)) return value && !/^(no|none|false|off)$/i.test(String(value)) ? [String(value)] : [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const claims = listClaims(inner);
    return claims.length ? [key, ...claims] : [];
  });
}

/** The names of an entry's dbt tests. `isPlain`: it takes no argument that changes what it means. */
export function listTests({ properties }: Entry): { name: string; isPlain: boolean }[] {
  return [properties.tests, properties.data_tests].flat().flatMap((test) => {
    const [name] = isRecord(test) ? Object.keys(test) : [test];
    return typeof name === 'string' ? { name: name.split('.').at(-1) ?? name, isPlain: !isRecord(test) } : [];
  });
}

const COMMENT_OR_ANNOTATION = /^\s*(#|\/\/|\/?\*|--|@)/;

/** A declaration's line, with the comments and annotations right above it. */
export function readAnnotatedLine(text: string, line: number): string {
  const lines = text.split('\n');
  let first = line - 1;
  while (COMMENT_OR_ANNOTATION.test(lines[first - 1] ?? '')) first--;
  return lines.slice(first, line).join('\n');
}

/** What a Markdown table's row, or a list's item, says besides the column's name and type. */
export function readDescription(text: string, line: number): string {
  const lines = text.split('\n');
  const split = (row = '') => row.replace(/^\s*\|/, '').split('|');
  const own = lines[line - 1] ?? '';
  if (!own.includes('|')) return /^\s*[-*+] +\S+\s*[:–—-]\s+(.*)/.exec(own)?.[1]?.trim() ?? '';
  const header = lines.findLastIndex((row, index) => index < line && !row.includes('|')) + 1;
  const column = split(lines[header]).findIndex((title) => /descr|meaning|comment|note|definition/i.test(title));
  return split(own)[column]?.trim() ?? '';
}
