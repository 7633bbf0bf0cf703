import { isMap, isNode, isScalar, LineCounter, visit } from 'yaml';
import { sameName } from '../syntax/spellings.js';
import { parseYamlDocuments } from '../syntax/yaml-documents.js';

/** What a YAML or JSON file outside the flow says of one column. */
export type Entry = Record<string, unknown>;

export const isStructured = (path: string) => /\.(ya?ml|json|avsc)$/.test(path);

const getName = (node: unknown) => (isMap(node) ? node.get('name') : undefined);

/** The innermost entry for a column that spans a line: a mapping that has its `name`, or that it is the key of. */
export function readEntry(text: string, line: number, column: string): Entry | undefined {
  const lineCounter = new LineCounter();
  const isColumn = (name: unknown) => typeof name === 'string' && sameName(name, column);
  let entry: Entry | undefined;
  for (const document of parseYamlDocuments(text, { lineCounter, uniqueKeys: false, merge: true })) {
    if (document.errors.length) continue;
    visit(document, {
      Map(_, node, ancestors) {
        const pair = ancestors.at(-1);
        const key = pair && 'key' in pair && isScalar(pair.key) && isColumn(pair.key.value) ? pair.key : undefined;
        if (!key && !isColumn(getName(node))) return;
        const [start = 0, end = 0] = [(isNode(key) ? key : node).range?.[0], node.range?.[1]];
        if (line < lineCounter.linePos(start).line || line > lineCounter.linePos(end - 1).line) return;
        try {
          entry = node.toJS(document);
        } catch {
          // An alias with no anchor, or too many of them: nothing is known of the entry.
        }
      },
    });
  }
  return entry;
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
