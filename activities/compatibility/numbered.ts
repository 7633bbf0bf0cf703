import { readProto } from '../flow/schemas/proto-file.js';
import type { Numbering } from '../syntax/languages/language.js';
import { inside, type Range, type Scan } from '../syntax/scan.js';
import type { Source } from '../syntax/sources.js';

/** A field or an enum value. */
export interface NumberedMember {
  name: string;
  number: number;
  required: boolean;
  offset: number;
}

/** A message, struct or enum: one space of wire numbers. */
export interface Block extends Range {
  /** With the names of the blocks around it, as in `Order.Item`. */
  name: string;
  members: NumberedMember[];
  reserved: { from: number; to: number }[];
  reservedNames: string[];
  /** Its values may share a number. */
  aliases: boolean;
}

/** None for a language that does not number its fields. */
export function blocksOf(source: Source | undefined): Block[] {
  if (source?.path.endsWith('.proto')) return readProtoBlocks(source.text);
  const numbering = source?.scan.language.numbering;
  return source && numbering ? readThriftBlocks(source, numbering) : [];
}

function readProtoBlocks(text: string): Block[] {
  try {
    const { messages, enums } = readProto(text);
    return [...messages, ...enums]
      .sort((a, b) => a.start - b.start)
      .map(({ name, body, members, reserved, reservedNames, allowsAliases }) => ({
        ...body,
        name,
        members: members.map(({ name, number, label, start }) => ({
          name,
          number,
          required: label === 'required',
          offset: start,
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

function readThriftBlocks({ scan, text }: Source, numbering: Numbering): Block[] {
  return Array.from(scan.masked.matchAll(numbering.block), ({ 0: header, index, groups }) => {
    const body = inside(scan, index + header.length - 1);
    const declarations = ownText(scan, body).matchAll(groups?.kind === 'enum' ? numbering.value : numbering.field);
    const members = Array.from(declarations, ({ index, groups = {} }) => ({
      name: groups.name ?? '',
      number: Number(groups.number),
      required: groups.label === 'required',
      offset: body.start + index,
    }));
    const retired = text.slice(body.start, body.end).matchAll(numbering.retired);
    const reserved = Array.from(retired, ({ groups }) => ({
      from: Number(groups?.number),
      to: Number(groups?.number),
    }));
    return { ...body, name: groups?.name ?? '', members, reserved, reservedNames: [], aliases: false };
  });
}

/** A body with spaces for what is in brackets. */
function ownText({ masked, partner }: Scan, { start, end }: Range): string {
  let own = '';
  for (let at = start; at < end; at++) {
    const close = partner.get(at) ?? at;
    own += masked.charAt(at) + ' '.repeat(Math.max(0, close - at - 1));
    at = Math.max(at, close - 1);
  }
  return own;
}

export const isReserved = ({ reserved }: Block, number: number) =>
  reserved.some(({ from, to }) => from <= number && number <= to);
