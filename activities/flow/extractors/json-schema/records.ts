/** Finds the records among JSON Schemas, following `$ref` within and between files. */
import { posix } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import type { Node } from 'jsonc-parser';
import { nameByPath, type Parsed } from '../../formats/files.js';
import { findValue } from '../../formats/json-edit.js';
import { DEEPEST, findString, listElements, listMembers, locateNode, type Member } from '../../formats/json-tree.js';
import { makePlace, type TextFile, type Unknown } from '../../source/place.js';

export interface Schema {
  file: TextFile;
  node: Node;
}

/** One of the schemas that make up a record: itself, or one that it takes in by `allOf`, `$ref` and the like. */
export interface Part extends Schema {
  /** It holds for some values only, as a branch of `oneOf` does. */
  isAlternative: boolean;
}

export interface SchemaRecord extends Schema {
  /** Where it is in its file, as a JSON Pointer. */
  pointer: string;
  name: string;
  aliases: (string | undefined)[];
  parts: Part[];
}

export type Property = Member & { part: Part };

/** Keywords whose schemas describe the same value as their parent does. */
const SAME_VALUE = ['allOf', 'oneOf', 'anyOf', 'then', 'else'];

/** Keywords whose schemas describe what a value holds. */
const CONTENTS = ['items', 'prefixItems', 'additionalProperties'];

function listUnder(node: Node, keyword: string): Node[] {
  const value = findValue(node, keyword);
  return value?.type === 'object' ? [value] : listElements(value);
}

const listNamed = (node: Node) => ['definitions', '$defs'].flatMap((key) => listMembers(findValue(node, key)));
const hasProperties = (node: Node) => findValue(node, 'properties')?.type === 'object';
const isApi = (root: Node) =>
  ['openapi', 'swagger', 'asyncapi'].some((key) => /^(string|number)$/.test(findValue(root, key)?.type ?? ''));

/** GeoJSON, search mappings and much configuration have `properties` too. */
function isSchemaShaped(node: Node): boolean {
  const type = findValue(node, 'type');
  if (type?.type === 'string' && !/^(object|array)$/.test(type.value)) return false;
  const isTyped = (value: Node) =>
    /^(string|integer|number|boolean|object|array)$/.test(findString(value, 'type') ?? '') ||
    findValue(value, 'type')?.type === 'array' ||
    ['$ref', 'anyOf', 'oneOf', 'allOf'].some((key) => findValue(value, key));
  const values = listMembers(findValue(node, 'properties')).map(({ value }) => value);
  if (values.some((value) => value.type !== 'object' && value.type !== 'boolean')) return false;
  const isAll = values.length > 0 && (type ? true : values.every(isTyped));
  const inner = [
    ...[...SAME_VALUE, 'items'].flatMap((key) => listUnder(node, key)),
    ...listNamed(node).map(({ value }) => value),
  ];
  return isAll || inner.some((other) => isSchemaShaped(other) || (findString(other, '$ref') && !values.length));
}

export const holdsSchemas = (root: Node) =>
  isApi(root) ||
  /json-schema\.org|\/jsonschema\//.test(findString(root, '$schema') ?? '') ||
  isSchemaShaped(root) ||
  listMembers(findValue(findValue(root, 'components'), 'schemas')).some(({ value }) => isSchemaShaped(value));

/** Every `$ref` under a node. */
export function* listReferences(node: Node): Generator<string> {
  const reference = findString(node, '$ref');
  if (reference) yield reference;
  for (const child of node.children ?? []) if (child.children) yield* listReferences(child);
}

/** The path in the repository that a relative reference names. */
export const resolvePath = (from: TextFile, reference: string) =>
  posix.join(posix.dirname(from.path), reference.replace(/#.*/s, ''));

function pointTo(node: Node): string[] {
  const { parent } = node;
  if (!parent) return [];
  if (parent.type === 'property') return [...pointTo(parent.parent ?? parent), String(parent.children?.[0]?.value)];
  return [...pointTo(parent), String(parent.children?.indexOf(node))];
}

function parseUrl(reference: string, base?: string): string | undefined {
  return URL.canParse(reference, base) ? new URL(reference, base).href.replace(/#.*/s, '') : undefined;
}

/** Follows a schema's `$ref`, by path or by `$id`. Nothing is ever fetched. */
export function createResolver(documents: Parsed<Node>[]): (schema: Schema) => Schema | undefined {
  const readId = (root: Node | undefined) => parseUrl(findString(root, '$id') ?? findString(root, 'id') ?? '');
  const byPath = new Map(documents.map((document) => [document.file.path, document]));
  const byId = new Map(documents.map((document) => [readId(document.tree), document]));
  byId.delete(undefined);
  // Thousands of references may lead into one `definitions`.
  const indexes = new Map<Node, Map<string, Node>>();
  const step = (node: Node | undefined, key: string) => {
    if (node?.type !== 'object') return listElements(node)[Number(key)];
    const index = indexes.get(node) ?? new Map(listMembers(node).map(({ name, value }) => [name, value]));
    indexes.set(node, index);
    return index.get(key);
  };
  return ({ file, node }) => {
    const reference = findString(node, '$ref');
    if (reference === undefined) return undefined;
    const [address, fragment = ''] = reference.split('#');
    const own = byPath.get(file.path);
    const document = address
      ? (byPath.get(resolvePath(file, address)) ?? byId.get(parseUrl(address, readId(own?.tree))))
      : own;
    if (!document) return undefined;
    const isAnchor = ({ value }: Member) =>
      findString(value, '$anchor') === fragment || findString(value, '$id') === `#${fragment}`;
    const keys = unescapeUrl(fragment)
      .split('/')
      .slice(1)
      .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    const target = /^[^/]/.test(fragment)
      ? listNamed(document.tree).find(isAnchor)?.value
      : keys.reduce(step, document.tree);
    return target && { file: document.file, node: target };
  };
}

export const listProperties = (parts: Part[]): Property[] =>
  parts.flatMap((part) => listMembers(findValue(part.node, 'properties')).map((member) => ({ ...member, part })));

/** The records of the documents that hold schemas, and of whatever those refer to. */
export function findRecords(documents: Parsed<Node>[], resolve: (schema: Schema) => Schema | undefined) {
  const records = new Map<Node, SchemaRecord>();
  const unknowns = new Map<Node, Unknown>();
  const seen = new Set<Node>();
  const pending: Schema[] = [];

  function collectParts(part: Part, parts: Map<Node, Part>, depth = 0): void {
    const { file, node } = part;
    if (parts.has(node)) return;
    parts.set(node, part);
    const [reference, target] = [findString(node, '$ref'), resolve(part)];
    if (target && depth < DEEPEST) collectParts({ ...part, ...target }, parts, depth + 1);
    for (const keyword of SAME_VALUE) {
      const isAlternative = part.isAlternative || keyword !== 'allOf';
      for (const inner of listUnder(node, keyword))
        collectParts({ ...part, node: inner, isAlternative }, parts, depth + 1);
    }
    if (reference && (!target || depth >= DEEPEST)) {
      const why = target ? `is over ${DEEPEST} references away` : 'is not in this repository';
      unknowns.set(node, {
        place: makePlace(file, ...locateNode(node)),
        cause: `the schema ${reference.slice(0, 200)} ${why}`,
      });
    }
  }

  /** The schema that gives a value its fields: through a reference, a list, or a choice between it and null. */
  function findRecord(start: Schema): Schema | undefined {
    let schema: Schema | undefined = start;
    for (let depth = 0; schema && depth < DEEPEST; depth++) {
      const file: TextFile = schema.file;
      const node: Node = schema.node;
      if (hasProperties(node)) return schema;
      const isTelling = (inner: Node) =>
        ['properties', '$ref', 'items', ...SAME_VALUE].some((key) => findValue(inner, key));
      const branches = SAME_VALUE.flatMap((key) => listUnder(node, key)).filter(isTelling);
      const [only] = branches;
      const isInlinePart = only && hasProperties(only);
      if (branches.length + Number(Boolean(findValue(node, '$ref'))) > 1 || isInlinePart) return schema;
      const inner: Node | undefined = only ?? CONTENTS.flatMap((key) => listUnder(node, key))[0];
      schema = resolve(schema) ?? (inner && { file, node: inner });
    }
    return undefined;
  }

  function visit(schema: Schema, name: string, aliases: (string | undefined)[], isPart = false): void {
    const { file, node } = schema;
    if (node.type !== 'object' || seen.has(node)) return;
    seen.add(node);
    const names = [...aliases, findString(node, 'title')];
    const isRecord = !isPart && findRecord(schema)?.node === node;
    if (isRecord) {
      const parts = new Map<Node, Part>();
      collectParts({ ...schema, isAlternative: false }, parts);
      const record = { ...schema, pointer: pointTo(node).join('/'), name, aliases: names, parts: [...parts.values()] };
      if (record.parts.some((part) => hasProperties(part.node))) records.set(node, record);
    }
    const enter = (inner: Node, ...rest: [string, (string | undefined)[], boolean?]) =>
      visit({ file, node: inner }, ...rest);
    for (const member of listNamed(node)) enter(member.value, member.name, []);
    for (const key of SAME_VALUE)
      for (const inner of listUnder(node, key)) enter(inner, name, names, isRecord || isPart);
    for (const key of CONTENTS) for (const inner of listUnder(node, key)) enter(inner, name, isRecord ? [] : names);
    for (const { value } of listMembers(findValue(node, 'patternProperties'))) enter(value, name, []);
    for (const member of listMembers(findValue(node, 'properties')))
      enter(member.value, member.name, [`${name}.${member.name}`]);
    const target = resolve(schema);
    if (target) pending.push(target);
  }

  /** An API's requests, responses and messages may have schemas that are written in place. */
  function visitApi(file: TextFile, node: Node, name: string): void {
    const own = findString(node, 'operationId') ?? name;
    for (const element of listElements(node)) visitApi(file, element, own);
    for (const { name: key, value } of listMembers(node)) {
      const isNamed = /^(paths|channels|messages|requestBodies|webhooks)$/.test(
        node.parent?.children?.[0]?.value ?? '',
      );
      if (key === 'schema' || key === 'payload') visit({ file, node: value }, own, []);
      else if (!/^(examples?|schemas|definitions)$/.test(key)) visitApi(file, value, isNamed ? key : own);
    }
  }

  for (const { file, tree } of documents.filter((document) => holdsSchemas(document.tree))) {
    const [root, stem] = [{ file, node: tree }, nameByPath(file.path)];
    const names = [stem, findString(findValue(tree, 'self'), 'name')];
    visit(root, stem, names);
    for (const { name, value } of listMembers(findValue(findValue(tree, 'components'), 'schemas')))
      visit({ file, node: value }, name, []);
    if (isApi(tree)) visitApi(file, tree, stem);
    // A root that only refers to one of its definitions lends it the file's names.
    const main = findRecord(root);
    if (main?.file === file) records.get(main.node)?.aliases.push(...names, findString(tree, 'title'));
  }
  for (const schema of pending) visit(schema, pointTo(schema.node).at(-1) ?? nameByPath(schema.file.path), []);
  const lookUpRecord = (schema: Schema) => records.get(findRecord(schema)?.node ?? schema.node);
  return { records: [...records.values()], unknowns: [...unknowns.values()], findRecord: lookUpRecord };
}
