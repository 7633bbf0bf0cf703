import { readType } from '../../../contracts/field.js';
import { FIELD_KEYS, parseTypedValue } from '../inputs/values.js';
import { PLACES, SEPARATORS, TRAIT_CUES, TRAITS, TYPES_AS_NAMES } from './english.js';
import type { Reading } from './reading.js';
import { is, isName, makeTraitWord, matchPhrase, type Word } from './words.js';

/** A field's keys, each with the word that gave it. */
export type Traits = Map<string, Word>;

/** The type that a word names, also as "strings" or "list of strings". */
export function parseType(word: Word | undefined): string | undefined {
  const written = word?.text.replace(/^(?:list|array) of (\w+?)s?$/i, 'list<$1>') ?? '';
  return readType(written) ?? readType(written.replace(/s$/i, ''));
}

/** Puts one word in the place of each run of words that says something of a field. */
export function markTraits(words: Word[]): Word[] {
  const marked: Word[] = [];
  for (let index = 0; index < words.length; ) {
    const lead = matchPhrase(words, index, 'with a|with the|with|as an|as a|as|which is|that is|is');
    const found = matchTrait(words, index + lead, lead ? words[index] : marked.at(-1), marked.at(-2));
    const end = index + (found ? lead + found.length : 1);
    marked.push(
      ...(found ? [makeTraitWord(words.slice(index, end), found.key, found.value)] : words.slice(index, end)),
    );
    index = end;
  }
  return marked;
}

function matchTrait(words: Word[], index: number, before: Word | undefined, beforeThat: Word | undefined) {
  const [word, next, third] = words.slice(index, index + 3);
  if (!word || word.trait) return undefined;
  const readValue = (key: string, value: Word) => (key === 'type' ? (parseType(value) ?? value.text) : value);
  // "source: string" is a field and its type.
  const isPair = is(next, '=') || (is(next, ':') && (word.key === 'type' || !parseType(third)));
  if (isPair && third && word.key !== 'name' && FIELD_KEYS.includes(word.key)) {
    return { length: 3, key: word.key, value: readValue(word.key, third) };
  }
  for (const [phrases, key, value] of TRAITS) {
    const length = matchPhrase(words, index, phrases);
    if (length) return { length, key, value };
  }
  for (const [key, cues] of Object.entries(TRAIT_CUES)) {
    const length = matchPhrase(words, index, cues);
    const value = words[index + length];
    if (length && value && isValue(key, value, length))
      return { length: length + 1, key, value: readValue(key, value) };
  }
  if (word.key === '' && /\s/.test(word.text) && (before?.trait || is(before, '(|)|:|-|,'))) {
    return { length: 1, key: 'description', value: word };
  }
  const introduced = is(before, 'as|is|which|that|(|:') || (is(before, ',') && beforeThat?.trait && is(next, ',|)'));
  return introduced && parseType(word) ? { length: 1, key: 'type', value: parseType(word) } : undefined;
}

/** "type", "default", "sample" and "description" are also names of fields. What follows tells the two apart. */
function isValue(key: string, value: Word, cueLength: number): boolean {
  if (key === 'type') return cueLength > 1 || !!parseType(value);
  if (value.key === '') return true;
  if (key === 'default') return isName(value) && !is(value, `${PLACES}|${SEPARATORS}`) && !parseType(value);
  return key === 'sample' && /^-?\d/.test(value.text);
}

/** Gives a field the traits among the words. One that contradicts another is not understood. */
export function addTraits(field: Traits, words: Word[], reading: Reading): void {
  for (const word of words) {
    if (!word.trait) continue;
    const held = field.get(word.trait.key);
    if (!held) field.set(word.trait.key, word);
    else if (held.trait?.value !== word.trait.value) reading.unread.push(word);
  }
}

/** The fields in a list's items: each a name, with perhaps a type on either side of it, and traits. */
export function parseFields(items: Word[][], sharesTraits: boolean, reading: Reading): Traits[] {
  const fields: Traits[] = [];
  let shared: Word[] = [];
  for (const item of items) {
    const words = withBareType(item);
    const names = words.filter((word) => !word.trait);
    const [name] = names;
    const last = fields.at(-1);
    if (
      name &&
      names.length === 1 &&
      (!parseType(name) || name.key === '' || words.length > 1 || is(name, TYPES_AS_NAMES))
    ) {
      const field: Traits = new Map([['name', makeTraitWord([name], 'name', name.text)]]);
      // In "string columns a and b" the type is that of both.
      if (sharesTraits && !last) shared = words.slice(0, words.indexOf(name));
      addTraits(field, [...words, ...shared], reading);
      fields.push(field);
    } else if (!name && last) addTraits(last, words, reading);
    else reading.unread.push(...item);
  }
  return fields;
}

/** Of two words, one may be the type of the other. Where both could be, the name comes first, as in SQL. */
function withBareType(item: Word[]): Word[] {
  const names = item.filter((word) => !word.trait);
  const type = names.length === 2 ? names.findLast(parseType) : undefined;
  return item.map((word) => (word === type ? makeTraitWord([word], 'type', parseType(word)) : word));
}

/** The field as a request writes it. */
export function written(field: Traits, reading: Reading): Record<string, unknown> {
  const type = field.get('type')?.trait?.value;
  const entries = [...field].map(([key, word]) => {
    const value = word.trait?.value;
    if (typeof value !== 'object') return [key, value];
    const { text, key: unquoted } = value as Word;
    const isLiteral = (key === 'default' || key === 'sample') && (unquoted || (type && type !== 'string'));
    const read = isLiteral ? parseTypedValue(text, type) : text;
    if (read === undefined) reading.unread.push(word);
    return [key, read];
  });
  return Object.fromEntries(entries);
}
