/** Drops, renames and copies an entry of a JSON or YAML file, and keeps every other byte. */
import type { Node } from 'jsonc-parser';
import { LRUCache } from 'lru-cache';
import type { Addition, Alteration } from '../graph/extractor.js';
import { insertAfter } from '../source/lists.js';
import {
  applyEdits,
  detectLineBreak,
  type Edit,
  findLineEnd,
  findLineStart,
  makeInsertion,
  makePlace,
  type Span,
  type TextFile,
} from '../source/place.js';
import { removeItem, removeLines } from '../source/removal.js';
import { parseJson } from './json-tree.js';
import { addOrRefuse, Refusal } from './new-columns.js';
import { parseYaml } from './yaml-tree.js';

export type Naming = Exclude<Alteration, { does: 'retype' }>;

const trees = new LRUCache<string, Node>({ max: 20 });

const isYaml = ({ path }: TextFile) => /\.ya?ml$/i.test(path);
const locate = (file: TextFile, node: Node) => makePlace(file, node.offset, node.offset + node.length);
const isBracketed = ({ text }: TextFile, node: Node) => /^[[{]/.test(text.charAt(node.offset));

function readTree(file: TextFile): Node {
  try {
    const tree = trees.get(file.id) ?? (isYaml(file) ? parseYaml(file.text) : parseJson(file.text));
    trees.set(file.id, tree);
    return tree;
  } catch (error) {
    throw new Refusal(`${file.path} cannot be edited safely: ${(error as Error).message}.`);
  }
}

/** The entry that a name stands for: the member that it is the key of, the object that it names, or itself. */
export function findEntry(file: TextFile, { start }: Span): Node {
  let node = readTree(file);
  const holds = ({ offset, length }: Node) => offset <= start && start < offset + length;
  for (let inner = node.children?.find(holds); inner; inner = node.children?.find(holds)) node = inner;
  const { parent } = node;
  if (!parent || node.children) throw new Refusal('Its entry is an alias of one that is written elsewhere.');
  if (parent.type !== 'property') return node;
  return parent.children?.[0] === node ? parent : (parent.parent as Node);
}

/** From the dash, for an item of a YAML list. */
function locateBlock(file: TextFile, entry: Node) {
  const place = locate(file, entry);
  return entry.parent?.type === 'array' ? { ...place, start: file.text.lastIndexOf('-', place.start - 1) } : place;
}

export function removeEntry(file: TextFile, entry: Node): Edit[] {
  const { text } = file;
  const list = entry.parent as Node;
  const siblings = list.children ?? [];
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(entry) + step]);
  const whole = locate(file, list);
  const empty = list.type === 'array' ? '[]' : '{}';
  if (isYaml(file) && /(^|\s)&\w/.test(text.slice(locateBlock(file, entry).start, entry.offset + entry.length)))
    throw new Refusal('Its entry has a YAML anchor, which other entries may use.');
  if (!before && !after) {
    const owner = list.parent?.type === 'property' ? list.parent.children?.[0] : undefined;
    const start = owner && !isBracketed(file, list) ? text.indexOf(':', owner.offset + owner.length) + 1 : undefined;
    return [start ? { ...whole, start, text: ` ${empty}` } : { ...whole, text: empty }];
  }
  const edits = isBracketed(file, list)
    ? removeItem(text, locate(file, entry), before && before.offset + before.length)
    : [
        removeLines(text, locateBlock(file, entry)) ??
          (after ? { ...locate(file, entry), end: after.offset, text: '' } : []),
      ].flat();
  if (!edits?.length) throw new Refusal('Its entry has a shape in which it cannot be removed safely.');
  // Entries that blank lines set apart leave one between their neighbours, and not two.
  return edits.map((edit) => {
    const blank = /\r?\n[ \t]*$/.exec(text.slice(Math.max(0, edit.start - 200), edit.start))?.[0] ?? '';
    const isApart = before && /^\r?\n/.test(text.slice(edit.start, edit.start + 2));
    return isApart ? { ...edit, start: edit.start - blank.length } : edit;
  });
}

/** YAML 1.1 would take some names for booleans. */
const spellName = ({ text }: TextFile, { start }: Span, name: string) =>
  /^(y|n|yes|no|on|off|true|false|null)$/i.test(name) && !/["']/.test(text.charAt(start - 1)) ? `"${name}"` : name;

function copyEntry(file: TextFile, entry: Node, name: Span, to: string): Edit[] {
  const { text } = file;
  const renamed = applyEdits(text.slice(0, entry.offset + entry.length), [
    { ...name, text: spellName(file, name, to) },
  ]);
  const copy = renamed.slice(entry.offset);
  if (isYaml(file) && /(^|\s)&\w/.test(copy)) throw new Refusal('Its entry has a YAML anchor, which cannot be copied.');
  if (isBracketed(file, entry.parent as Node)) return insertAfter(text, locate(file, entry), [copy]);
  const { start } = locateBlock(file, entry);
  const lead = ' '.repeat(start - findLineStart(text, start)) + text.slice(start, entry.offset);
  return [makeInsertion(file, findLineEnd(text, entry.offset + entry.length), detectLineBreak(text) + lead + copy)];
}

/** `name` is where the entry's name stands, less its quotes. */
export const alterEntry = (file: TextFile, name: Span, change: Naming): Addition =>
  addOrRefuse(() => {
    const entry = findEntry(file, name);
    if (change.does === 'drop') return { edits: removeEntry(file, entry) };
    if (change.does === 'copy') return { edits: copyEntry(file, entry, name, change.to) };
    return { edits: [{ ...makePlace(file, name.start, name.end), text: spellName(file, name, change.to) }] };
  });
