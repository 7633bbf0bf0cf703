/** JSON as a tree with positions. */
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { findValue } from './json-edit.js';

/** Trees are walked by recursion, and no schema that a person wrote comes near this. */
export const DEEPEST = 200;

export function checkDepth(node: Node, depth = 0): void {
  if (depth > DEEPEST) throw new Error(`it is nested over ${DEEPEST} deep`);
  for (const child of node.children ?? []) checkDepth(child, depth + Number(node.type !== 'property'));
}

/** Allows comments, as Avro's own parser does. Throws the first fault, with its line. */
export function parseJson(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors);
  const [fault] = errors;
  if (fault)
    throw new Error(`${printParseErrorCode(fault.error)} at line ${text.slice(0, fault.offset).split('\n').length}`);
  if (!root) throw new Error('it is empty');
  checkDepth(root);
  return root;
}

export function findString(object: Node | undefined, key: string): string | undefined {
  const value = findValue(object, key);
  return value?.type === 'string' ? value.value : undefined;
}

export const listElements = (node: Node | undefined) => (node?.type === 'array' ? (node.children ?? []) : []);

export interface Member {
  name: string;
  pair: Node;
  key: Node;
  value: Node;
}

export const listMembers = (node: Node | undefined): Member[] =>
  (node?.type === 'object' ? (node.children ?? []) : []).flatMap((pair) => {
    const [key, value] = pair.children ?? [];
    return key && value ? { name: String(key.value), pair, key, value } : [];
  });

export const locateNode = ({ offset, length }: Node): [start: number, end: number] => [offset, offset + length];

/** A string's span, less its quotes. */
export function locateName(text: string, node: Node): [start: number, end: number] {
  const quote = Number(/["']/.test(text.charAt(node.offset)));
  return [node.offset + quote, node.offset + node.length - quote];
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
