/** Additions to JSON, laid out as what is there already. Nodes are those of jsonc-parser's `parseTree`. */
import type { Node } from 'jsonc-parser';
import { detectLineBreak, type Edit, findLineEnd, makeInsertion, readIndent, type TextFile } from '../source/place.js';

/** JSON that is put in as it stands, such as a type that is copied from a neighbour. */
export class Verbatim {
  constructor(readonly text: string) {}
}

/** How one object or array is laid out. */
interface Layout {
  colon: string;
  /** What stands between two items on one line. */
  comma: string;
  /** What stands inside the braces of an object on one line. */
  padding: string;
  /** For many lines: the line break with the closing bracket's indentation, and what each level adds to it. */
  lines?: { margin: string; step: string };
  /** It is taken over from the object around it. */
  isNested?: boolean;
}

const findEnd = (node: Node) => node.offset + node.length;

export const sliceSource = (text: string, node: Node) => text.slice(node.offset, findEnd(node));

/** The `"key": value` pair of an object. */
export const findMember = (object: Node | undefined, key: string) =>
  object?.type === 'object' ? object.children?.findLast((member) => member.children?.[0]?.value === key) : undefined;

export const findValue = (object: Node | undefined, key: string) => findMember(object, key)?.children?.[1];

/** Inserts elements after an element, or members after a member (given as its pair or its value). */
export function insertAfter(file: TextFile, node: Node, items: string[]): Edit[] {
  const { text } = file;
  const sibling = node.parent?.type === 'property' ? node.parent : node;
  const separator = readSeparator(text, sibling);
  const end = findEnd(sibling);
  const lineEnd = findLineEnd(text, end);
  const remark = separator.includes('\n') && /^\s*(,?)\s*\/[/*]/.exec(text.slice(end, lineEnd));
  if (!items.length) return [];
  if (!remark) return [makeInsertion(file, end, items.map((item) => separator + item).join(''))];
  // A comment at the end of the line stays with what it speaks of.
  const lines = separator.replace(',', '') + items.join(separator);
  return remark[1]
    ? [makeInsertion(file, lineEnd, `${lines},`)]
    : [makeInsertion(file, end, ','), makeInsertion(file, lineEnd, lines)];
}

/** Inserts plain values after an element of an array, each laid out as that element is. */
export const insertElements = (file: TextFile, element: Node, values: unknown[]) =>
  insertAfter(
    file,
    element,
    values.map((value) => writeValue(file.text, value, element)),
  );

/** Inserts members with plain values after a member of an object, each laid out as that member is. */
export const insertMembers = (file: TextFile, member: Node, members: Record<string, unknown>) =>
  insertAfter(
    file,
    member,
    Object.entries(members).map(([key, value]) => writeMember(file.text, key, value, member)),
  );

/** The text of a value that is to stand beside `like`, or in its place. */
export const writeValue = (text: string, value: unknown, like: Node) => write(value, readLayout(text, like));

/** The text of a member that is to stand beside `like`. */
export function writeMember(text: string, key: string, value: unknown, like: Node): string {
  const member = like.type === 'property' ? like : (like.parent ?? like);
  const { colon } = readLayout(text, member.parent ?? member);
  return JSON.stringify(key) + colon + writeValue(text, value, member.children?.[1] ?? member);
}

/**
 * The text of a copy of an object, for `insertAfter`. A key of `changes` replaces that member's value, is appended if
 * the object lacks it, and drops the member if it is `undefined`. Every other member stays as it is written.
 */
export function copyObject(text: string, object: Node, changes: Record<string, unknown>): string {
  const layout = readLayout(text, object);
  const members = object.children ?? [];
  const pending = new Map(Object.entries(changes));
  const inner = (value: unknown) => write(value, nest(layout));
  const kept = members.flatMap((member) => {
    const [key, old] = member.children ?? [];
    if (!old || !Object.hasOwn(changes, key?.value)) return [sliceSource(text, member)];
    const value = pending.get(key?.value);
    pending.delete(key?.value);
    if (value === undefined) return [];
    const isAlike = old.type === (Array.isArray(value) ? 'array' : 'object');
    return [text.slice(member.offset, old.offset) + (isAlike ? writeValue(text, value, old) : inner(value))];
  });
  for (const [key, value] of pending)
    if (value !== undefined) kept.push(JSON.stringify(key) + layout.colon + inner(value));
  const [first, last] = [members[0], members.at(-1)];
  if (!first || !last || !kept.length) return enclose('{', kept, '}', layout);
  const [opening, closing] = [text.slice(object.offset, first.offset), text.slice(findEnd(last), findEnd(object))];
  if (/\//.test(opening + closing)) return enclose('{', kept, '}', layout);
  return opening + kept.join(readSeparator(text, last)) + closing;
}

/** What stands between an item and the one before it, or would. */
function readSeparator(text: string, item: Node): string {
  const items = item.parent?.children ?? [item];
  const at = Math.max(1, items.indexOf(item));
  const [before, after] = [items[at - 1], items[at]];
  const gap = before && after ? text.slice(findEnd(before), after.offset) : '';
  if (/^\s*,\s*$/.test(gap)) return gap;
  const lead = text.slice(item.parent?.offset ?? 0, item.offset);
  const startsLine = lead.slice(lead.trimEnd().length).includes('\n');
  if (startsLine) return `,${detectLineBreak(text)}${readIndent(text, item.offset)}`;
  return readLayout(text, item).comma;
}

function readLayout(text: string, node: Node): Layout {
  let object: Node | undefined = node;
  while (object && !(object.type === 'object' && object.children?.length)) object = object.parent;
  const [key, value] = object?.children?.[0]?.children ?? [];
  const written = key && value ? text.slice(findEnd(key), value.offset) : '';
  const colon = /^[ \t]*:[ \t]*$/.test(written) ? written : ': ';
  const padding = object && text[object.offset + 1] === ' ' ? ' ' : '';
  const layout = { colon, comma: colon === ':' ? ',' : ', ', padding };
  const first = node.type === 'property' ? undefined : node.children?.[0];
  if (!first || !text.slice(node.offset, first.offset).includes('\n')) return layout;
  const indent = readIndent(text, node.offset);
  const step = readIndent(text, first.offset).slice(indent.length);
  return { ...layout, lines: { margin: detectLineBreak(text) + indent, step } };
}

const nest = ({ lines, ...layout }: Layout): Layout =>
  lines ? { ...layout, lines: { ...lines, margin: lines.margin + lines.step }, isNested: true } : layout;

function enclose(open: string, items: string[], close: string, { lines, comma, padding }: Layout): string {
  if (!items.length) return open + close;
  if (lines) return open + items.map((item) => lines.margin + lines.step + item).join(',') + lines.margin + close;
  const space = open === '{' ? padding : '';
  return open + space + items.join(comma) + space + close;
}

function write(value: unknown, layout: Layout): string {
  if (value instanceof Verbatim) return value.text;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) {
    // With no array to go by, a list of words such as ["null", "long"] reads best on one line.
    const isFlat = layout.isNested && value.every((item) => typeof item !== 'object' || item === null);
    const own = isFlat ? { ...layout, lines: undefined } : layout;
    return enclose(
      '[',
      value.map((item) => write(item, nest(own))),
      ']',
      own,
    );
  }
  const members = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => JSON.stringify(key) + layout.colon + write(item, nest(layout)));
  return enclose('{', members, '}', layout);
}
