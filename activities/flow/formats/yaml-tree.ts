/** YAML as the tree that JSON has, so that one reader serves both, and additions to it in the file's own style. */
import type { Node } from 'jsonc-parser';
import { Document, isAlias, isMap, isNode, isScalar, isSeq, parseDocument, visit } from 'yaml';
import {
  detectLineBreak,
  type Edit,
  findLineEnd,
  findLineStart,
  makeInsertion,
  type TextFile,
} from '../source/place.js';
import { checkDepth, listElements, listMembers } from './json-tree.js';
import { UNSEEN } from './new-columns.js';

type OpenNode = { -readonly [Key in keyof Node]: Node[Key] };

/** Nodes that an alias brings in are walked at each use, so aliases of aliases could multiply without end. */
const MOST_NODES = 2_000_000;

/** An alias has its own span, and the children of its anchor. Throws the first fault. */
export function parseYaml(text: string): Node {
  const document = parseDocument(text, { uniqueKeys: false, prettyErrors: false });
  const [fault] = document.errors;
  if (fault) throw new Error(`${fault.message} at line ${text.slice(0, fault.pos[0]).split('\n').length}`);
  const anchors = new Map<string, { node: Node; size: number }>();
  let size = 0;

  function convert(source: unknown, parent?: Node): Node {
    const [offset = 0, end = offset] = isNode(source) ? (source.range ?? []) : [parent?.offset];
    const node: OpenNode = {
      type: 'null',
      value: null,
      offset,
      length: text.slice(offset, end).trimEnd().length,
      parent,
    };
    const before = size++;
    if (isAlias(source)) {
      const anchor = anchors.get(source.source);
      size += anchor?.size ?? 0;
      if (!anchor || size > MOST_NODES) throw new Error(`the alias *${source.source} cannot be expanded`);
      return { ...anchor.node, offset, length: node.length, parent };
    }
    if (isScalar(source) && source.value !== null) {
      const kind = typeof source.value;
      Object.assign(node, { value: source.value, type: kind === 'number' || kind === 'boolean' ? kind : 'string' });
    } else if (isSeq(source))
      Object.assign(node, { type: 'array', children: source.items.map((item) => convert(item, node)) });
    else if (isMap(source))
      Object.assign(node, { type: 'object', children: source.items.map((pair) => convertPair(pair, node)) });
    // A block's range runs on over the comments after it, which are about what comes next.
    const last = node.children?.at(-1);
    if (last && !isFlow(text, node)) node.length = last.offset + last.length - offset;
    if (isMap(source)) node.children = mergeKeys(node);
    if (isNode(source) && source.anchor) anchors.set(source.anchor, { node, size: size - before });
    return node;
  }

  function convertPair(pair: { key: unknown; value: unknown }, parent: Node): Node {
    const node: OpenNode = { type: 'property', offset: parent.offset, length: 0, parent };
    const [key, value] = [convert(pair.key, node), convert(pair.value, node)];
    const end = Math.max(key.offset + key.length, value.offset + value.length);
    return Object.assign(node, { offset: key.offset, length: end - key.offset, children: [key, value] });
  }

  const root = convert(document.contents);
  checkDepth(root);
  return root;
}

function mergeKeys(object: Node): Node[] {
  const members = listMembers(object);
  const names = new Set(members.map(({ name }) => name));
  return members.flatMap(({ name, pair, value }) =>
    name === '<<'
      ? [value, ...listElements(value)]
          .flatMap(listMembers)
          .filter((merged) => !names.has(merged.name) && names.add(merged.name))
          .map((merged) => merged.pair)
      : pair,
  );
}

const isFlow = (text: string, node: Node | undefined) => node !== undefined && /[[{]/.test(text.charAt(node.offset));

const measureIndent = (text: string, node: Node) => node.offset - findLineStart(text, node.offset);

/** Writes a value with the indentation, the quotes and the brackets of `model`. */
function writeYaml(text: string, value: unknown, model: Node, isOneLine: boolean): string[] {
  const source = text.slice(model.offset, model.offset + model.length);
  const inner = model.children?.[1];
  const first = inner?.type === 'object' && !isFlow(text, inner) ? inner.children?.[0] : undefined;
  const step = first && first.offset > model.offset ? measureIndent(text, first) - measureIndent(text, model) : 2;
  // Many readers still take `no` and `on` for booleans, as YAML 1.1 does.
  const document = new Document(value, { version: '1.1', aliasDuplicateObjects: false });
  const quote = /(?:^|\btype: *\[?)(["'])/.exec(source)?.[1];
  visit(document, {
    Map: (_, node, path) => void Object.assign(node, { flow: isOneLine || (path.length > 1 && isFlow(text, inner)) }),
    Seq: (_, node) =>
      void Object.assign(node, { flow: isOneLine || (node.items.every(isScalar) && /: *\[/.test(source)) }),
    Scalar(key, node) {
      if (typeof node.value !== 'string') return;
      if (/[\n\r]/.test(node.value) || node.value.search(UNSEEN) >= 0) node.type = 'QUOTE_DOUBLE';
      else if (quote && (key !== 'key' || source.startsWith(quote)))
        node.type = quote === '"' ? 'QUOTE_DOUBLE' : 'QUOTE_SINGLE';
    },
  });
  const written = document.toString({
    indent: step > 0 ? step : 2,
    lineWidth: 0,
    doubleQuotedAsJSON: true,
    singleQuote: source.includes("'") && !source.includes('"') ? true : null,
    flowCollectionPadding: /[[{] /.test(source),
    indentSeq: !/^( *)\S.*:\r?\n\1- /m.test(source),
    directives: false,
  });
  const escaped = written.replace(UNSEEN, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return escaped.trimEnd().split('\n');
}

/** Inserts a mapping's members after a pair, or a sequence's elements after an element. */
export function insertYaml(file: TextFile, sibling: Node, items: Record<string, unknown> | unknown[]): Edit[] {
  const { text } = file;
  const end = sibling.offset + sibling.length;
  if (!Object.keys(items).length) return [];
  if (isFlow(text, sibling.parent)) {
    return [makeInsertion(file, end, `, ${writeYaml(text, items, sibling, true).join(' ').slice(1, -1).trim()}`)];
  }
  const column = Array.isArray(items) ? measureIndent(text, sibling.parent ?? sibling) : measureIndent(text, sibling);
  const lines = writeYaml(text, items, sibling, false).map((line) => detectLineBreak(text) + ' '.repeat(column) + line);
  return [makeInsertion(file, findLineEnd(text, end), lines.join(''))];
}
