/** Writes entries into YAML beside one that is there, in its style, and keeps every other byte. */
import { isCollection, isMap, isNode, isPair, isScalar, isSeq, type Node } from 'yaml';
import type { Addition } from '../graph/extractor.js';
import { detectLineBreak, findLineEnd, findLineStart, makeInsertion, readIndent } from '../source/place.js';
import type { Value } from './yaml.js';

/** A text to write, and the scalar whose quotes it takes. */
export interface NewScalar {
  text: string;
  like?: Node;
}

export type NewEntry = NewScalar | (readonly [key: string, value: NewScalar])[];

const SHARED = { refusal: 'A YAML anchor shares this list with other entries, which would all gain the column.' };
const UNSURE = { refusal: 'This YAML has a shape in which an entry cannot be added safely.' };

const PLAIN = /^[\p{L}_]([\p{L}\p{N}_ .,;()<>/'-]*[\p{L}\p{N}_.)>])?$/u;
const KEYWORD = /^(y|n|yes|no|on|off|true|false|null)$/i;
/** What YAML 1.1 takes for a line break, or does not allow unescaped. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/gu;

export function spellScalar({ text, like }: NewScalar, inFlow: boolean): string {
  const style = isScalar(like) ? like.type : 'PLAIN';
  if (style === 'QUOTE_SINGLE' && text.search(UNPRINTABLE) < 0) return `'${text.replaceAll("'", "''")}'`;
  const isPlain = PLAIN.test(text) && !KEYWORD.test(text) && !(inFlow && text.includes(','));
  if (isPlain && style !== 'QUOTE_DOUBLE') return text;
  return JSON.stringify(text).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const findStart = (node: Node) => node.range?.[0] ?? 0;
export const measureIndent = (text: string, node: Node) => findStart(node) - findLineStart(text, findStart(node));
export const isFlow = (node: Node) => isCollection(node) && node.flow === true;
const startsLine = (text: string, node: Node) => readIndent(text, findStart(node)).length === measureIndent(text, node);

/** Where the last thing written in a node ends. A block's own range takes in the comments and blank lines after it. */
export function findEnd(text: string, node: unknown): number {
  if (isPair(node)) return Math.max(findEnd(text, node.key), findEnd(text, node.value));
  if (!isNode(node) || !node.range) return 0;
  if (isCollection(node) && !node.flow) return findEnd(text, node.items.at(-1));
  const [start, end] = node.range;
  return start === end ? 0 : start + text.slice(start, end).trimEnd().length;
}

/** The end of an entry's last line. Comments below it that are indented further are its own. */
export function findLastLineEnd(text: string, node: unknown, column: number): number {
  const comment = /\r?\n( *)#[^\r\n]*/y;
  let end = findLineEnd(text, findEnd(text, node));
  for (comment.lastIndex = end; (comment.exec(text)?.[1]?.length ?? 0) > column; ) end = comment.lastIndex;
  return end;
}

function spellFlowEntry(entry: NewEntry, text: string, like: Node): string {
  if (!Array.isArray(entry)) return spellScalar(entry, true);
  const key = isMap(like) && isNode(like.items[0]?.key) ? like.items[0].key : undefined;
  const pad = text.startsWith('{ ', findStart(like)) ? ' ' : '';
  const pairs = entry.map(
    ([name, value]) => `${spellScalar({ text: name, like: key }, true)}: ${spellScalar(value, true)}`,
  );
  return `{${pad}${pairs.join(', ')}${pad}}`;
}

function insertInFlow({ file }: Value, first: Node, last: Node, written: string[]): Addition {
  const { text } = file;
  const gap = startsLine(text, first) ? detectLineBreak(text) + readIndent(text, findStart(first)) : ' ';
  return { edits: written.map((entry) => makeInsertion(file, findEnd(text, last), `,${gap}${entry}`)) };
}

/** Adds items to a list, after one of its own. */
export function insertItems(list: Value, after: Value, added: NewEntry[]): Addition {
  const { file, node } = list;
  const { text } = file;
  if (list.shared) return SHARED;
  if (!isSeq(node) || !findEnd(text, after.written)) return UNSURE;
  const inFlowStyle = (entry: NewEntry) => spellFlowEntry(entry, text, after.node);
  if (node.flow) return insertInFlow(list, after.written, after.written, added.map(inFlowStyle));

  const column = measureIndent(text, node);
  const index = node.items.indexOf(after.written);
  const [above, below] = node.items.slice(Math.max(0, Math.min(index, node.items.length - 2)));
  const isSpaced = isNode(below) && /\n[ \t]*\r?\n/.test(text.slice(findEnd(text, above), findStart(below)));
  const newline = detectLineBreak(text);
  const inset =
    isMap(after.written) && !after.written.flow ? Math.max(2, measureIndent(text, after.written) - column) : 2;
  const dash = newline.repeat(isSpaced ? 2 : 1) + ' '.repeat(column) + '-'.padEnd(inset);
  const spell = (entry: NewEntry) => {
    if (!Array.isArray(entry)) return spellScalar(entry, false);
    if (isFlow(after.node)) return inFlowStyle(entry);
    const lines = entry.map(([key, value]) => `${key}: ${spellScalar(value, false)}`);
    return lines.join(newline + ' '.repeat(column + inset));
  };
  const end = findLastLineEnd(text, after.written, column);
  return { edits: added.map((entry) => makeInsertion(file, end, dash + spell(entry))) };
}

/** Adds members to a map, after one of its own. */
export function insertMembers(map: Value, after: Value, added: [key: string, text: string][]): Addition {
  const { file, node } = map;
  const { key } = after;
  if (map.shared) return SHARED;
  const pair = isMap(node) && node.items.find((item) => item.key === key);
  if (!key || !pair) return UNSURE;
  const spell = (text: string, like: Node) => spellScalar({ text, like }, isFlow(node));
  const written = added.map(([name, text]) => `${spell(name, key)}: ${spell(text, after.node)}`);
  if (isFlow(node)) return insertInFlow(map, key, after.written, written);
  const column = measureIndent(file.text, node);
  const end = findLastLineEnd(file.text, pair, column);
  return {
    edits: written.map((line) => makeInsertion(file, end, detectLineBreak(file.text) + ' '.repeat(column) + line)),
  };
}

/** All the edits, or the first refusal. */
export function joinAdditions(additions: Addition[]): Addition {
  const refusal = additions.find((addition) => 'refusal' in addition);
  return refusal ?? { edits: additions.flatMap((addition) => ('edits' in addition ? addition.edits : [])) };
}
