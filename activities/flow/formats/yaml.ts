/** Reads YAML as a tree that knows where each value was written, through anchors, aliases and merge keys. */
import { LRUCache } from 'lru-cache';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, visit } from 'yaml';
import { parseYamlDocument } from '../../syntax/yaml-documents.js';
import { makePlace, type Place, type TextFile, type Unknown } from '../source/place.js';

const documents = new LRUCache<string, Document>({ maxSize: 40_000_000 });

const MAX_REJOINED = 20;

/** Python's YAML lets a key repeat, and a quoted string go on at any indentation. */
function parseAsPython(text: string, rejoined = 0): Document {
  const document = parseYamlDocument(text, { merge: true, uniqueKeys: false, prettyErrors: false, logLevel: 'error' });
  const cut = document.errors.find(({ message }) => /^Missing closing .quote/.test(message))?.pos[0];
  if (cut === undefined || rejoined === MAX_REJOINED) return document;
  const quoted = /'[^']*(?:''[^']*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy;
  visit(document, {
    Scalar(_, { range, type }) {
      if (range?.[1] === cut && type?.startsWith('QUOTE')) quoted.lastIndex = range[0];
    },
  });
  const start = quoted.lastIndex;
  const [string] = quoted.exec(text) ?? [];
  if (!string?.includes('\n')) return document;
  // Such line breaks are read as spaces anyway, and every offset stays as it was.
  return parseAsPython(
    text.slice(0, start) + string.replace(/[\r\n]/g, ' ') + text.slice(quoted.lastIndex),
    rejoined + 1,
  );
}

export function parseYamlFile(file: TextFile): Document {
  let document = documents.get(file.id);
  if (!document) {
    document = parseAsPython(file.text);
    documents.set(file.id, document, { size: file.text.length + 100 });
  }
  return document;
}

interface Anchors {
  targets: Map<Node, Node>;
  aliased: Set<Node>;
}

/** A value, as it was reached from the top of its file. */
export interface Value {
  file: TextFile;
  node: Node;
  /** What stands at this spot: the node, or an alias of it. */
  written: Node;
  /** The key that it stands under. */
  key?: Node;
  /** An edit inside it would show in another part of the file too. */
  shared: boolean;
  anchors: Anchors;
}

const anchorsByDocument = new WeakMap<Document, Anchors>();

/** In one walk, since the library searches the whole document for each alias. */
function findAnchors(document: Document, text: string): Anchors {
  const known = anchorsByDocument.get(document);
  if (known) return known;
  const anchors: Anchors = { targets: new Map(), aliased: new Set() };
  const named = new Map<string, Node>();
  if (text.includes('&'))
    visit(document, {
      Node(_, node) {
        if (node.anchor) named.set(node.anchor, node);
        const target = isAlias(node) && named.get(node.source);
        if (!target) return;
        anchors.targets.set(node, target);
        anchors.aliased.add(target);
      },
    });
  anchorsByDocument.set(document, anchors);
  return anchors;
}

/** The top of a file. Nothing if it is empty, or does not parse, which is then among the unknowns. */
export function openYaml(file: TextFile, unknowns: Unknown[]): Value | undefined {
  const document = parseYamlFile(file);
  const [error] = document.errors;
  if (error)
    unknowns.push({ place: makePlace(file, ...error.pos), cause: `the YAML does not parse (${error.message})` });
  const node = document.contents;
  if (error || !node) return undefined;
  return { file, node, written: node, shared: false, anchors: findAnchors(document, file.text) };
}

function descend({ file, anchors, shared }: Value, written: Node, key?: Node): Value {
  const node = anchors.targets.get(written) ?? written;
  return { file, node, written, key, anchors, shared: shared || anchors.aliased.has(node) };
}

interface Member {
  key: Node;
  value: Node;
  merged: boolean;
}

const membersByMap = new WeakMap<Node, Map<string, Member>>();

function listMembers(map: Node, anchors: Anchors): Map<string, Member> {
  const known = membersByMap.get(map);
  if (known || !isMap(map)) return known ?? new Map();
  const members = new Map<string, Member>();
  // Stored before it is filled, so that a map which merges itself ends.
  if (map.anchor || map.items.length > 8) membersByMap.set(map, members);
  for (const { key, value } of map.items) {
    if (!isScalar(key) || !isNode(value)) continue;
    if (typeof key.value !== 'symbol') {
      members.set(key.source ?? '', { key, value, merged: false });
      continue;
    }
    const merged = anchors.targets.get(value) ?? value;
    for (const source of (isSeq(merged) ? merged.items : [merged]).filter(isNode))
      for (const [name, member] of listMembers(anchors.targets.get(source) ?? source, anchors))
        if (!members.has(name)) members.set(name, { ...member, merged: true });
  }
  return members;
}

const enter = (map: Value, { key, value, merged }: Member) =>
  descend(merged ? { ...map, shared: true } : map, value, key);

/** The value at a path of keys. */
export function get(from: Value | undefined, ...path: string[]): Value | undefined {
  let value = from;
  for (const key of path) {
    const member = value && listMembers(value.node, value.anchors).get(key);
    value = value && member && enter(value, member);
  }
  return value;
}

export const entries = (map: Value | undefined): [string, Value][] =>
  map ? [...listMembers(map.node, map.anchors)].map(([name, member]) => [name, enter(map, member)]) : [];

export const items = (list: Value | undefined): Value[] =>
  list && isSeq(list.node) ? list.node.items.filter(isNode).map((item) => descend(list, item)) : [];

/** A list's items, or a lone scalar in the place of a list. */
export const oneOrMany = (value: Value | undefined): Value[] =>
  value && asText(value) !== undefined ? [value] : items(value);

/** A scalar as it was spelled, so that a column called `1.0` or `true` keeps its name. Nothing for a null. */
export const asText = (value: Value | undefined): string | undefined =>
  value && isScalar(value.node) && value.node.value !== null ? value.node.source : undefined;

export const getText = (from: Value | undefined, ...path: string[]) => asText(get(from, ...path));

/** As Python's YAML reads it. Nothing for what is neither, such as a template. */
export function asFlag(value: Value | undefined): boolean | undefined {
  const text = asText(value) ?? '';
  return /^(true|yes|on)$/i.test(text) ? true : /^(false|no|off)$/i.test(text) ? false : undefined;
}

/** Where a node stands. A scalar's quotes are left out. */
export function locateNode(file: TextFile, node: Node): Place {
  const [start, end] = node.range ?? [0, 0];
  const quote = Number(isScalar(node) && (node.type === 'QUOTE_SINGLE' || node.type === 'QUOTE_DOUBLE'));
  return makePlace(file, start + quote, end - quote);
}

export const locate = (value: Value) => locateNode(value.file, value.node);

export const locateKey = (value: Value) => locateNode(value.file, value.key ?? value.written);

/** A scalar's text as it stands in the file, indentation and all. Nothing if escapes make it differ from its value. */
export function readVerbatim(value: Value): { text: string; start: number } | undefined {
  const { node, file } = value;
  if (!isScalar(node)) return undefined;
  const { start, end } = locate(value);
  const text = file.text.slice(start, end);
  if (node.type?.startsWith('BLOCK')) {
    const header = text.indexOf('\n') + 1 || text.length;
    return { text: text.slice(header), start: start + header };
  }
  const escaped = node.type !== 'PLAIN' && text.includes(node.type === 'QUOTE_SINGLE' ? "''" : '\\');
  return escaped ? undefined : { text, start };
}
