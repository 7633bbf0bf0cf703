/** Adds fields to a Protobuf message. */

import { findFreeNumber } from '../../../syntax/free-number.js';
import { findTrailingComment, type ProtoBlock, type ProtoFile, type ProtoMember } from '../../../syntax/proto-file.js';
import { findByName, findPrecedent, Refusal, spellLike, UNSEEN } from '../../formats/new-columns.js';
import type { Addition, NewColumn } from '../../graph/extractor.js';
import {
  detectLineBreak,
  type Edit,
  findLineStart,
  makeInsertion,
  readIndent,
  type Span,
  type TextFile,
} from '../../source/place.js';
import { writeOptions } from './options.js';
import { type TypeContext, writeType } from './types.js';

const HIGHEST_NUMBER = 2 ** 29 - 1;

const isReserved = ({ reserved }: ProtoBlock, number: number) =>
  reserved.some(({ from, to }) => from <= number && number <= to);

function chooseNumber({ message, precedent }: TypeContext, used: Iterable<number>): number {
  const next = findFreeNumber(used, message.reserved, precedent.number);
  if (next > HIGHEST_NUMBER) throw new Refusal(`${message.name} has no free number after its last. Choose one.`);
  return next;
}

function numberColumns(path: string, context: TypeContext, columns: NewColumn[]): [NewColumn, number][] {
  const { message } = context;
  const holders = new Map(message.members.map(({ number, name }) => [number, name]));
  for (const { name, numbers } of columns) {
    const decided = numbers?.[path];
    if (decided === undefined) continue;
    const isValid = Number.isInteger(decided) && decided > 0 && decided <= HIGHEST_NUMBER;
    const holder = holders.get(decided);
    const fault = holder
      ? `belongs to ${holder}`
      : isReserved(message, decided)
        ? 'is reserved'
        : !isValid && 'is out of range';
    if (fault) throw new Refusal(`Number ${decided} of ${message.name} ${fault}. Give ${name} another.`);
    holders.set(decided, name);
  }
  return columns.map((column) => {
    const number = column.numbers?.[path] ?? chooseNumber(context, holders.keys());
    holders.set(number, column.name);
    return [column, number];
  });
}

/** What the new field follows: the last lower number where fields stand in the order of their numbers. */
function findAnchor({ message, precedent }: TypeContext, number: number): Span {
  const peers = message.members.filter(({ oneof }) => oneof === precedent.oneof);
  if (peers.some((peer, at) => peer.number < (peers[at - 1]?.number ?? 0))) return precedent;
  const last = peers.findLast((peer) => peer.number < number) ?? precedent;
  const isBetween = (member: ProtoMember) => last.number < member.number && member.number < number;
  const oneof = message.oneofs.findLast(({ start, members }) => start > last.start && members.every(isBetween));
  return (!precedent.oneof && oneof) || last;
}

/** A description as lines that cannot end a comment early, here or in the code that is generated from it. */
export function wrapComment(description: string, isWrapped: boolean): string[] {
  const text = description
    .replace(UNSEEN, ' ')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\\(?=u| |$)/g, '/')
    .replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)|\{(?=[{%#])|\$(?=\{)/g, '$& ');
  const lines = text.match(isWrapped ? /[^ ].{0,95}(?= |$)|[^ ]+/gu : /.+/g) ?? [];
  // Tools obey a comment that starts like `@exclude`, `+optional` or `buf:lint:ignore`.
  return lines.map((line) => (/^([@+`~-]|[a-z][\w-]*:|Deprecated:)/.test(line) ? `"${line}"` : line));
}

/** The lines of a field with its description, placed as the comments around it are. */
function describe(text: string, field: string, description: string, { message, precedent }: TypeContext): string[] {
  const model = [precedent, ...message.members].find(({ leading, trailing }) => leading ?? trailing);
  const comment = model?.leading ?? model?.trailing;
  const written = comment ? text.slice(comment.start, comment.end) : '';
  const opener = /^\/(\/\/?|\*\*?)/.exec(written)?.[0] ?? '//';
  const isBlock = opener.includes('*');
  const isTrailing = model && !model.leading;
  const lines = wrapComment(description, !isTrailing);
  if (isBlock && !isTrailing && lines.length && (lines.length > 1 || written.includes('\n'))) {
    return [opener, ...lines.map((line) => ` * ${line}`), ' */', field];
  }
  const comments = lines.map((line) => `${opener} ${line}${isBlock ? ' */' : ''}`);
  return isTrailing ? [[field, ...comments].join(' ')] : [...comments, field];
}

function insertField(file: TextFile, field: string, description: string, anchor: Span, context: TypeContext): Edit {
  const { text } = file;
  const end = findTrailingComment(text, anchor.end)?.end ?? anchor.end;
  const startsLine = (offset: number) => !text.slice(findLineStart(text, offset), offset).trim();
  if (!/^[ \t]*[\r\n]/.test(text.slice(end, end + 200))) {
    const comment = wrapComment(description, false).map((line) => ` /* ${line} */`);
    return makeInsertion(file, end, ` ${field}${comment.join('')}`);
  }
  const peers = context.message.members.filter(({ oneof }) => oneof === context.precedent.oneof).slice(1);
  const spaced = peers.filter(({ start, leading = { start } }) =>
    /\n[ \t\r]*\n[ \t]*$/.test(text.slice(Math.max(0, leading.start - 200), leading.start)),
  );
  const lineBreak = detectLineBreak(text.slice(end));
  const indent =
    readIndent(text, anchor.start) + (startsLine(anchor.start) || readIndent(text, anchor.start) ? '' : '  ');
  const lines = describe(text, field, description, context).map((line) => lineBreak + indent + line);
  return makeInsertion(file, end, (spaced.length > peers.length / 2 ? lineBreak : '') + lines.join(''));
}

function insertImport(file: TextFile, { imports, headerEnd }: ProtoFile, path: string): Edit {
  const { text } = file;
  const [statement, lineBreak] = [`import "${path}";`, detectLineBreak(text)];
  const before = imports.findLast((other) => other.path < path);
  if (!before && imports[0]) return makeInsertion(file, imports[0].start, statement + lineBreak);
  const end = before?.end ?? headerEnd;
  if (!end) return makeInsertion(file, 0, statement + lineBreak + lineBreak);
  return makeInsertion(file, findTrailingComment(text, end)?.end ?? end, lineBreak.repeat(before ? 1 : 2) + statement);
}

export function addFields(
  file: TextFile,
  given: Omit<TypeContext, 'precedent'>,
  columns: NewColumn[],
  like: string,
): Addition {
  const { proto, message } = given;
  const context = { ...given, precedent: findPrecedent(message.members, like, message.name) };
  const numbers = new Map<string, number>();
  for (const { name } of columns) {
    const present = findByName(message.members, name);
    if (present) numbers.set(name, present.number);
    else if (findByName(message.reservedNames, name)) {
      throw new Refusal(`The name ${name} is reserved in ${message.name}: a removed field had it. Choose another.`);
    }
  }
  const [edits, imports]: [Edit[], Set<string>] = [[], new Set()];
  const missing = columns.filter(({ name }) => !numbers.has(name));
  for (const [column, number] of numberColumns(file.path, context, missing)) {
    const name = spellLike(column.name, context.precedent.name, message.members);
    if (!/^[A-Za-z_]\w*$/.test(name)) throw new Refusal(`${name} is not a name that Protobuf allows. Choose another.`);
    const written = writeType(column, context);
    const type = [written.label, written.type.replace(',', ', ')].filter(Boolean).join(' ');
    const field = `${type} ${name} = ${number}${writeOptions(file.text, { ...column, name }, written, context)};`;
    edits.push(insertField(file, field, column.description ?? '', findAnchor(context, number), context));
    if (written.missingImport) imports.add(written.missingImport);
    numbers.set(column.name, number);
  }
  const imported = [...imports].sort().map((path) => insertImport(file, proto, path));
  return { edits: [...imported, ...edits], numbers: Object.fromEntries(numbers) };
}
