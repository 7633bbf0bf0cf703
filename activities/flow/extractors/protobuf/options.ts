/** The options of a new Protobuf field. */

import type { ProtoMember, ProtoOption } from '../../../syntax/proto-file.js';
import { CASES, hasDefault, Refusal } from '../../formats/new-columns.js';
import type { NewColumn } from '../../graph/extractor.js';
import { isPrimitive, type TypeContext, type WrittenType } from './types.js';

/** Options that are a part of the type. The others, such as rules and `deprecated`, are the precedent's own. */
const OF_THE_TYPE = /^(packed|jstype|ctype|features\..+)$/;

const wholeWord = (word: string) => new RegExp(`(?<![\\w-])${word}(?![\\w-])`);

/** The ways of spelling a field's name that an option's string could be. */
function findSpellings({ name }: ProtoMember, { value }: ProtoOption) {
  const spellings = [(own: string) => own, ...CASES.map(({ spell }) => spell)];
  return /^(["'])\S+\1$/.test(value) ? spellings.filter((spell) => wholeWord(spell(name)).test(value)) : [];
}

/** The value of an option that spells the precedent's name, such as `json_name`, for the new name. */
function renameOption(option: ProtoOption, name: string, { message, precedent }: TypeContext): string | undefined {
  let spellings = findSpellings(precedent, option);
  // One word reads the same in several letter cases, so the neighbours decide.
  for (const member of message.members) {
    const theirs = member.options.find((other) => other.name === option.name);
    const shared = theirs ? findSpellings(member, theirs).filter((spell) => spellings.includes(spell)) : [];
    if (shared.length) spellings = shared;
  }
  const spell = spellings.find((each) => each(precedent.name) === precedent.name) ?? spellings[0];
  return spell && option.value.replace(new RegExp(wholeWord(spell(precedent.name)), 'g'), spell(name));
}

function writeDefault({ name, default: value }: NewColumn, type: string): string {
  const isText = type === 'string' || type === 'bytes';
  if (isText && typeof value === 'string' && !/\p{Cs}/u.test(value)) {
    const octal = (byte: number) => `\\${byte.toString(8).padStart(3, '0')}`;
    return `"${value.replace(/["\\]|[\p{C}\p{Zl}\p{Zp}]/gu, (mark) => (/["\\]/.test(mark) ? `\\${mark}` : Array.from(Buffer.from(mark), octal).join('')))}"`;
  }
  const isNumber = /^(double|float)$/.test(type) ? typeof value === 'number' : Number.isSafeInteger(value);
  if (type === 'bool' ? typeof value === 'boolean' : !isText && isNumber) return String(value);
  throw new Refusal(`The default of ${name} is not a ${type}. Write it by hand.`);
}

/** With the brackets and the space before them; empty if there are none. */
export function writeOptions(text: string, column: NewColumn, written: WrittenType, context: TypeContext): string {
  const { proto, precedent } = context;
  const isList = written.label === 'repeated';
  const isSameType = written.type === precedent.type && isList === (precedent.label === 'repeated');
  const options = precedent.options.flatMap((option) => {
    const head = text.slice(option.start, option.end - option.value.length);
    if (OF_THE_TYPE.test(option.name))
      return isSameType && option.value !== 'LEGACY_REQUIRED' ? head + option.value : [];
    const value = option.name === 'default' ? undefined : renameOption(option, column.name, context);
    return value ? head + value : [];
  });
  // In proto3 a default is always the type's zero.
  if (hasDefault(column) && proto.syntax !== 'proto3' && !isList && isPrimitive(written.type)) {
    options.push(`default = ${writeDefault(column, written.type)}`);
  }
  const [first] = precedent.options;
  const padding = first && text.slice(first.start - 2, first.start) === '[ ' ? ' ' : '';
  return options.length ? ` [${padding}${options.join(', ')}${padding}]` : '';
}
