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
  const numbering = source?.scan.language.numbering;
  if (!source || !numbering) return [];
  const blocks: Block[] = [];
  for (const { 0: header, index, groups } of source.scan.masked.matchAll(numbering.block)) {
    const body = inside(source.scan, index + header.length - 1);
    const outer = blocks.findLast(({ end }) => end > index);
    const name = [outer?.name, groups?.name].filter(Boolean).join('.');
    blocks.push({ ...body, name, ...readBody(source, body, numbering, groups?.kind === 'enum') });
  }
  return blocks;
}

function readBody(source: Source, body: Range, numbering: Numbering, isEnum: boolean) {
  const own = ownText(source.scan, body);
  const members = Array.from(own.matchAll(isEnum ? numbering.value : numbering.field), ({ index, groups = {} }) => ({
    name: groups.name ?? '',
    number: Number(groups.number),
    required: groups.label === 'required',
    offset: body.start + index,
  }));
  const reserved = isEnum ? [] : [...numbering.forbidden];
  const reservedNames: string[] = [];
  for (const { 0: statement, index } of own.matchAll(/\b(?<=(?:^|[;{}])\s*)(?:reserved|extensions)\s[^;=]*;/g)) {
    for (const [, from, to = from] of statement.matchAll(/(-?\b\d\w*)(?:\s+to\s+(-?\w+))?/g)) {
      reserved.push({ from: Number(from), to: to === 'max' ? Number.POSITIVE_INFINITY : Number(to) });
    }
    const written = source.code.slice(body.start + index, body.start + index + statement.length);
    reservedNames.push(...Array.from(written.matchAll(/["'](\w+)["']/g), ([, name = '']) => name));
  }
  for (const { groups } of numbering.retired
    ? source.text.slice(body.start, body.end).matchAll(numbering.retired)
    : []) {
    reserved.push({ from: Number(groups?.number), to: Number(groups?.number) });
  }
  return { members, reserved, reservedNames, aliases: /\ballow_alias\s*=\s*true/.test(own) };
}

/** A body with spaces for what is nested in it. A `oneof` stays, since it shares its message's numbers. */
function ownText({ masked, partner }: Scan, { start, end }: Range): string {
  let own = '';
  for (let at = start; at < end; at++) {
    const close = partner.get(at) ?? at;
    if (close > at && !/\boneof\s+\w+\s*$/.test(masked.slice(Math.max(start, at - 200), at))) {
      own += masked.charAt(at) + ' '.repeat(close - at - 1);
      at = close - 1;
    } else own += masked.charAt(at);
  }
  return own;
}

export const isReserved = ({ reserved }: Block, number: number) =>
  reserved.some(({ from, to }) => from <= number && number <= to);
