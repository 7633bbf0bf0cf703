/** Merges settings into a YAML mapping, in the style of its file, and keeps every other byte. */
import { Document, isMap, isNode, isScalar, isSeq, type Node, visit } from 'yaml';
import { detectLineBreak, type Edit, findLineEnd, makeInsertion, makePlace, type TextFile } from '../source/place.js';
import { isObject } from './json-tree.js';
import type { Settings } from './labels.js';
import { Refusal, UNSEEN } from './new-columns.js';
import { asText, entries, get, items, type Value } from './yaml.js';
import { findEnd, findLastLineEnd, isFlow, measureIndent, spellScalar } from './yaml-edit.js';

/** A text that goes before the one that is there. */
export class Lead {
  constructor(readonly text: string) {}

  toJSON(): string {
    return this.text;
  }
}

const MOST_VALUES = 10_000;

/** A value as plain data. Aliases can make a small file hold any number of values, so the rest is left out. */
export function toPlain(value: Value | undefined, budget = { values: MOST_VALUES }, depth = 0): unknown {
  if (!value || budget.values-- < 0 || depth > 20) return undefined;
  if (isSeq(value.node)) return items(value).map((item) => toPlain(item, budget, depth + 1));
  if (!isMap(value.node)) return asText(value);
  return Object.fromEntries(entries(value).map(([key, inner]) => [key, toPlain(inner, budget, depth + 1)]));
}

/** Lines that are indented, quoted and bracketed as `style` has the same keys. */
export function writeLines(style: string, value: unknown, isInline = false): string[] {
  const findWritten = (key: unknown) =>
    /^\w+$/.test(String(key)) ? new RegExp(`\\b${key}: *(\\S?)`).exec(style)?.[1] : undefined;
  // dbt takes `no` and `on` for booleans, as YAML 1.1 does.
  const document = new Document(value, { version: '1.1', aliasDuplicateObjects: false });
  visit(document, {
    Map: (_, node) => void Object.assign(node, { flow: isInline }),
    Seq: (_, node) => void Object.assign(node, { flow: isInline || node.flow }),
    Scalar(_, node) {
      if (typeof node.value === 'string' && /[\p{Cc}\p{Cs}\u2028\u2029]/u.test(node.value)) node.type = 'QUOTE_DOUBLE';
    },
    Pair(_, { key, value: inner }) {
      const name = isScalar(key) ? key.value : key;
      const first = findWritten(name) ?? (name === 'values' || name === 'tags' ? '[' : '');
      if (isSeq(inner) && first === '[' && inner.items.every(isScalar)) inner.flow = true;
      if (isScalar(inner) && typeof inner.value === 'string' && /["']/.test(first))
        inner.type = first === '"' ? 'QUOTE_DOUBLE' : 'QUOTE_SINGLE';
    },
  });
  const [, , step = ''] = /^( *)\w+:[ \t]*\r?\n\1( +)[\w-]/m.exec(style) ?? [];
  const written = document.toString({
    indent: Math.max(2, step.length),
    indentSeq: !/^( *)\w+:[ \t]*\r?\n\1- /m.test(style),
    lineWidth: 0,
    doubleQuotedAsJSON: true,
    flowCollectionPadding: /[[{] \w/.test(style.replace(/\{\{|\{%/g, '')),
    directives: false,
  });
  return written
    .replace(UNSEEN, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .trimEnd()
    .split('\n');
}

const indentLines = ({ text }: TextFile, column: number, lines: string[]) =>
  lines.map((line) => detectLineBreak(text) + ' '.repeat(column) + line).join('');

function checkOwn(value: Value): void {
  if (value.shared) throw new Refusal('A YAML anchor shares this entry with others, which would all change.');
}

/** Adds to the end of a mapping or a list. */
function append(parent: Value, added: Settings | unknown[]): Edit[] {
  const { file, node } = parent;
  const { text } = file;
  if (!Object.keys(added).length || !(isMap(node) || isSeq(node))) return [];
  checkOwn(parent);
  const [before, last] = [node.items.at(-2), node.items.at(-1)];
  if (isFlow(node)) {
    const written = writeLines(text, added, true).join(' ').slice(1, -1).trim();
    return [
      makeInsertion(file, last ? findEnd(text, last) : (node.range?.[0] ?? 0) + 1, last ? `, ${written}` : written),
    ];
  }
  const column = measureIndent(text, node);
  const isSpaced = before && isNode(last) && /\n[ \t]*\r?\n/.test(text.slice(findEnd(text, before), last.range?.[0]));
  const gap = isSpaced || (isMap(node) && !column) ? detectLineBreak(text) : '';
  const parts = Array.isArray(added) ? added.map((item) => [item]) : [added];
  const written = parts.map((part) => gap + indentLines(file, column, writeLines(text, part)));
  return [makeInsertion(file, findLastLineEnd(text, last, column), written.join(''))];
}

/** Gives a key that has a scalar, or nothing, another value. */
function replace(map: Value, old: Value, value: unknown): Edit[] {
  const { file, node, key } = old;
  const { text } = file;
  const [start = 0] = node.range ?? [];
  const end = findEnd(text, node) || start;
  if (typeof value === 'object' && !isFlow(map.node) && start === end) {
    const [, ...lines] = writeLines(text, { [String(key)]: value });
    if (lines.length)
      return [
        makeInsertion(
          file,
          findLineEnd(text, findEnd(text, key)),
          indentLines(file, measureIndent(text, map.node), lines),
        ),
      ];
  }
  const written =
    typeof value === 'string'
      ? spellScalar({ text: value, like: node }, isFlow(map.node))
      : writeLines(text, value, true).join(' ');
  const at = start === end ? text.indexOf(':', findEnd(text, key)) + 1 : start;
  return [{ ...makePlace(file, at, start === end ? at : end), text: start === end ? ` ${written}` : written }];
}

function prepend(map: Value, old: Value, { text: lead }: Lead): Edit[] {
  const { file, node } = old;
  const own = isScalar(node) && asText(old)?.trim() ? node : undefined;
  if (!own) return replace(map, old, lead);
  const [start = 0] = own.range ?? [];
  if (own.type?.startsWith('BLOCK')) {
    const headerEnd = findLineEnd(file.text, start);
    const indent = /\n( *)\S/.exec(file.text.slice(headerEnd, own.range?.[1]))?.[1]?.length ?? 0;
    return [makeInsertion(file, headerEnd, indentLines(file, indent, [lead]))];
  }
  const spelled = spellScalar({ text: lead, like: own }, isFlow(map.node));
  if (own.type !== 'PLAIN' && spelled[0] === file.text[start])
    return [makeInsertion(file, start + 1, `${spelled.slice(1, -1)} `)];
  return spelled === lead ? [makeInsertion(file, start, `${lead} `)] : replace(map, old, `${lead} ${own.source}`);
}

const isEmpty = (node: Node) => isScalar(node) && node.value === null;

function mergeValue(map: Value, old: Value, value: unknown): Edit[] {
  checkOwn(old);
  if (value instanceof Lead) return prepend(map, old, value);
  if (isObject(value) && isMap(old.node)) return mergeYaml(old, value);
  if (Array.isArray(value) && isSeq(old.node)) {
    const known = items(old).map(asText);
    return append(
      old,
      value.filter((item) => !known.includes(item)),
    );
  }
  if (Array.isArray(value) && asText(old)) return replace(map, old, [...new Set([asText(old), ...value])]);
  if (isEmpty(old.node) || (isScalar(old.node) && typeof value !== 'object')) return replace(map, old, value);
  throw new Refusal(`Its ${old.key} has a shape that cannot be added to safely.`);
}

/** Mappings are merged, lists gain what they lack, and scalars are replaced. Inner edits come before outer ones. */
export function mergeYaml(map: Value, settings: Settings): Edit[] {
  if (!isMap(map.node)) throw new Refusal('Its entry is not a mapping.');
  checkOwn(map);
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  const merged = given.flatMap(([key, value]) => {
    const old = get(map, key);
    return old ? mergeValue(map, old, value) : [];
  });
  return [...merged, ...append(map, Object.fromEntries(given.filter(([key]) => !get(map, key))))];
}
