import type { Span } from '../flow/source/place.js';
import { blank, readCode } from '../syntax/comments.js';
import { readProto } from '../syntax/proto-file.js';
import type { Source } from '../syntax/sources.js';

/** A field or an enum value. */
export interface NumberedMember {
  name: string;
  number: number;
  required: boolean;
  /** Of a field, as it is written. */
  type?: string;
  offset: number;
  numberSpan: Span;
}

/** A message, struct or enum: one space of wire numbers. */
export interface Block extends Span {
  /** With the names of the blocks around it, as in `Order.Item`. */
  name: string;
  members: NumberedMember[];
  reserved: { from: number; to: number }[];
  reservedNames: string[];
  /** Its values may share a number. */
  aliases: boolean;
}

export const isThrift = ({ path }: Source) => path.endsWith('.thrift');

/** None for a language that does not number its fields. */
export function readNumberedBlocks(source: Source | undefined): Block[] {
  if (source?.path.endsWith('.proto')) return readProtoBlocks(source.text);
  return source && isThrift(source) ? readThriftBlocks(source) : [];
}

function readProtoBlocks(text: string): Block[] {
  try {
    const { messages, enums } = readProto(text);
    return [...messages, ...enums]
      .sort((a, b) => a.start - b.start)
      .map(({ name, body, members, reserved, reservedNames, allowsAliases }) => ({
        ...body,
        name,
        members: members.map(({ name, number, type, label, start, numberSpan }) => ({
          name,
          number,
          type: label === 'repeated' ? `repeated ${type}` : type,
          required: label === 'required',
          offset: start,
          numberSpan,
        })),
        reserved,
        reservedNames: reservedNames.map(({ name }) => name),
        aliases: allowsAliases,
      }));
  } catch {
    // The file is broken, which another rule reports.
    return [];
  }
}

const THRIFT = {
  block: /\b(?<kind>struct|union|exception|enum)\s+(?<name>\w+)\s*\{/g,
  field:
    /(?<![\w.])(?<number>-?\d+)\s*:\s*(?:(?<label>required|optional)\s+)?(?<type>[a-z_][\w.]*(?:\s*<[^:=]*>\s*|\s+))(?<name>\w+)/dgi,
  value: /\b(?<name>\w+)\s*=\s*(?<number>-?\d\w*)/dg,
  /** A field that is commented out, which is how a number is retired. */
  retired: /(?:\/\/|#|\/\*)\s*(?<number>\d+)\s*:\s*(?:optional|required)\b/g,
};

function readThriftBlocks(source: Source): Block[] {
  const code = readCode(source).replace(/"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g, blank);
  return Array.from(code.matchAll(THRIFT.block), ({ 0: header, index, groups }) => {
    const start = index + header.length;
    const body = readBody(code, start);
    const declarations = body.matchAll(groups?.kind === 'enum' ? THRIFT.value : THRIFT.field);
    const members = Array.from(declarations, ({ index, groups = {}, indices }) => {
      const [from = 0, to = 0] = indices?.groups?.number ?? [];
      return {
        name: groups.name ?? '',
        number: Number(groups.number),
        required: groups.label === 'required',
        type: groups.type?.trim(),
        offset: start + index,
        numberSpan: { start: start + from, end: start + to },
      };
    });
    const end = start + body.length;
    const reserved = Array.from(source.text.slice(start, end).matchAll(THRIFT.retired), ({ groups }) => ({
      from: Number(groups?.number),
      to: Number(groups?.number),
    }));
    return { start, end, name: groups?.name ?? '', members, reserved, reservedNames: [], aliases: false };
  });
}

/** Up to the brace that closes it, with spaces for defaults and annotations, which stand in brackets. */
function readBody(code: string, start: number): string {
  let body = '';
  for (let [at, depth] = [start, 0]; at < code.length; at++) {
    const character = code.charAt(at);
    if (')]}'.includes(character) && depth-- === 0) break;
    body += depth ? ' ' : character;
    if ('([{'.includes(character)) depth++;
  }
  return body;
}

export const isReserved = ({ reserved }: Block, number: number) =>
  reserved.some(({ from, to }) => from <= number && number <= to);
