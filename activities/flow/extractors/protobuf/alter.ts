/** Removes, renames and widens a field of a Protobuf message. */
import type { FieldType } from '../../../../contracts/field.js';
import type { ProtoBlock, ProtoFile, ProtoMember } from '../../../syntax/proto-file.js';
import { spellLike } from '../../formats/new-columns.js';
import { isWider } from '../../formats/widening.js';
import type { Addition, Alteration } from '../../graph/extractor.js';
import { detectLineBreak, findLineStart, makeInsertion, makePlace, type TextFile } from '../../source/place.js';
import { removeLines } from '../../source/removal.js';
import { readFieldType } from './types.js';

/** Only these are read alike on the wire. */
const WIDENS: Record<string, [FieldType, string]> = {
  int32: ['int64', 'int64'],
  uint32: ['int64', 'uint64'],
  sint32: ['int64', 'sint64'],
};

function widen(file: TextFile, member: ProtoMember, to: FieldType): Addition {
  const [type, written] = WIDENS[member.type] ?? [];
  const own = readFieldType(member);
  if (written && own === 'int32' && type === to) {
    const start = file.text.lastIndexOf(member.type, member.nameSpan.start - member.type.length);
    return { edits: [{ ...makePlace(file, start, start + member.type.length), text: written }] };
  }
  if (own && member.type !== 'float' && (own === to || isWider(own, to))) return { edits: [] };
  const fact = `${member.name} is ${member.type}, and data that is already written could not be read as ${to}.`;
  return { refusal: `${fact} Add a field of the new type instead.` };
}

export function alterField(
  file: TextFile,
  { proto, message }: { proto: ProtoFile; message: ProtoBlock },
  change: Exclude<Alteration, { does: 'copy' }>,
): Addition {
  const { text } = file;
  const member = message.members.find(({ name }) => name === change.name) as ProtoMember;
  if (change.does === 'retype') return widen(file, member, change.type);
  // Nothing can be reserved inside a oneof.
  const { start } = member.oneof ?? member;
  const indent = text.slice(findLineStart(text, start), start);
  const gap = indent.trim() ? ' ' : detectLineBreak(text) + indent;
  const name = `reserved ${/^\d/.test(proto.syntax ?? '') ? member.name : `"${member.name}"`};`;
  if (change.does === 'rename') {
    const to = spellLike(change.to, member.name, message.members);
    const renamed = { ...makePlace(file, member.nameSpan.start, member.nameSpan.end), text: to };
    const after = member.oneof?.end ?? member.trailing?.end ?? member.end;
    return { edits: [renamed, makeInsertion(file, after, gap + name)] };
  }
  if (member.label === 'required')
    return { refusal: `${member.name} is required, so older readers would refuse a message without it.` };
  const whole = makePlace(file, (member.leading ?? member).start, (member.trailing ?? member).end);
  const reserved = `reserved ${member.number};${gap}${name}`;
  if (!member.oneof) return { edits: [{ ...whole, text: reserved }] };
  if (member.oneof.members.length < 2) return { refusal: `${member.name} is the only field of its oneof.` };
  return {
    edits: [removeLines(text, whole) ?? { ...whole, text: '' }, makeInsertion(file, member.oneof.end, gap + reserved)],
  };
}
