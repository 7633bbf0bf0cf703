import { type Node as JsonNode, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { isAlias, isMap, isNode, isScalar, isSeq, parseAllDocuments } from 'yaml';
import type { Node, SyntaxProblem, Tree } from './tree.js';

const makeNode = (kind: string, start: number, end: number, children: Node[] = []): Node => ({
  kind,
  start,
  end,
  children: () => children,
  field: () => undefined,
});

function makeTree(text: string, documents: Node[], problems: SyntaxProblem[]): Tree {
  const root = makeNode('documents', 0, text.length, documents);
  const collect = (node: Node, kinds: string[]): Node[] => [
    ...(kinds.includes(node.kind) ? [node] : []),
    ...node.children().flatMap((child) => collect(child, kinds)),
  ];
  return { root, errors: () => problems, find: (kinds) => collect(root, kinds) };
}

const JSON_KINDS: Record<string, string> = { object: 'mapping', array: 'sequence', property: 'pair', string: 'string' };

export function parseJson(path: string, text: string): Tree {
  const problems: SyntaxProblem[] = [];
  const documents = [...text.matchAll(/\.(jsonl|ndjson)$/i.test(path) ? /\S.*/g : /\S[\s\S]*/g)].flatMap(
    ({ 0: document, index }) => {
      const convert = ({ type, offset, length, children }: JsonNode): Node =>
        makeNode(JSON_KINDS[type] ?? 'scalar', index + offset, index + offset + length, children?.map(convert));
      const errors: ParseError[] = [];
      const tree = parseTree(document, errors, { disallowComments: !/\.jsonc$/i.test(path) });
      for (const { error, offset } of errors) {
        const message = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
        problems.push({ offset: index + offset, message: message.toLowerCase() });
      }
      return tree ? [convert(tree)] : [];
    },
  );
  return makeTree(text, documents, problems);
}

export function parseYaml(text: string): Tree {
  const problems: SyntaxProblem[] = [];
  const anchors = new Set<string>();
  function convert(node: unknown): Node[] {
    if (!isNode(node) || !node.range) return [];
    const [start, end] = node.range;
    const report = (message: string, offset = start) => problems.push({ offset, message });
    if (isAlias(node) && !anchors.has(node.source)) report(`the alias *${node.source} has no anchor before it`);
    // YAML allows it, but PyYAML, and so dbt, does not.
    if (node.anchor && anchors.has(node.anchor)) report(`the anchor &${node.anchor} is there twice`);
    if (node.anchor) anchors.add(node.anchor);
    if (!isMap(node) && !isSeq(node)) {
      const kind = isScalar(node) && typeof node.value === 'string' ? 'string' : 'scalar';
      return start < end ? [makeNode(kind, start, start + text.slice(start, end).trimEnd().length)] : [];
    }
    // The parser's own search for repeated keys is quadratic.
    const keys = new Set<unknown>();
    const children = isSeq(node)
      ? node.items.flatMap(convert)
      : node.items.flatMap(({ key, value }) => {
          const parts = [...convert(key), ...convert(value)];
          const [first] = parts;
          if (!first) return [];
          if (isScalar(key) && keys.has(key.value)) report('the keys of a mapping must be unique', first.start);
          if (isScalar(key)) keys.add(key.value);
          return [makeNode('pair', first.start, parts[1]?.end ?? first.end + 1, parts)];
        });
    const last = node.flow ? end : (children.at(-1)?.end ?? end);
    return [makeNode(isMap(node) ? 'mapping' : 'sequence', start, last, children)];
  }
  const documents = Array.from(parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false })).flatMap(
    ({ errors, contents }) => {
      for (const { pos, message } of errors) problems.push({ offset: pos[0], message });
      anchors.clear();
      return convert(contents);
    },
  );
  return makeTree(text, documents, problems);
}
