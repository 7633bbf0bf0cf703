import { holdsFields } from '../inputs/values.js';
import { CUES, ENTITY_NOUNS, FIELD_NOUNS, FILLERS, MODIFIERS, PLACES, SEPARATORS, WARNINGS } from './english.js';
import { parseType } from './fields.js';
import { echoes } from './keywords.js';
import { filterInputs, findEntityInput, findSubjectInput, type Reading } from './reading.js';
import { is, isName, matchPhrase, type Word } from './words.js';

/** A stretch of the sentence that gives one input its value. */
export interface Phrase {
  /** The words that open it, such as "in" or "similar to". The verb's object has none. */
  cue: Word[];
  /** The input that the cue leads to. A mere place, like "in", leaves that open. */
  input?: string;
  words: Word[];
}

/** A phrase's list, with the words that only dress it taken off. */
export interface List {
  items: Word[][];
  /** The input that a noun beside the names points to, as in "the orders table". */
  label?: string;
}

export function splitPhrases(words: Word[], reading: Reading): Phrase[] {
  let phrase: Phrase = { cue: [], words: [] };
  const phrases = [phrase];
  for (let index = 0; index < words.length; ) {
    const cue = matchCue(words, index, phrase, reading);
    // In "orders needs a column", the entity comes first.
    const needs = is(words[index], 'needs') && phrases.length === 1;
    if (needs) phrase.input = findEntityInput(reading);
    if (cue || needs || endsPhrase(words[index], phrase, reading)) {
      phrase = { cue: words.slice(index, index + (cue?.length ?? 0)), input: cue?.input, words: [] };
      phrases.push(phrase);
    }
    if (cue) index += cue.length;
    else phrase.words.push(...words.slice(index, ++index));
  }
  return phrases;
}

/** The inputs whose bare name leads to their value. A ticket is told by its key's form, so a field may be called that. */
const listNouns = (reading: Reading) => filterInputs(reading, ({ kind }) => kind !== 'ticket');

function matchCue(
  words: Word[],
  index: number,
  phrase: Phrase,
  reading: Reading,
): { length: number; input?: string } | undefined {
  const [word, next] = words.slice(index, index + 2);
  if (!word || word.keyword) return undefined;
  const { inputs, search } = reading.template;
  const named = Object.keys(inputs).find((name) => name.toLowerCase() === word.key);
  if (named && is(next, '=|:')) return { length: 2, input: named };
  for (const input of Object.keys(inputs)) {
    // Fields follow "with" only where they are not the verb's object.
    const length =
      input === 'fields' && findSubjectInput(reading) === input ? 0 : matchPhrase(words, index, CUES[input] ?? '-');
    if (length && input in CUES) return { length, input };
  }
  // What exists already is carried from the entity to somewhere else.
  if (search?.existing && 'until' in inputs && is(word, 'to|into')) return { length: 1, input: 'until' };
  if (is(word, PLACES)) return { length: 1 };
  const follows = phrase.words.some((each) => isName(each) && !each.keyword && !is(each, `${FILLERS}|${MODIFIERS}`));
  const leads = isName(next) && !is(next, `${PLACES}|${SEPARATORS}|${FILLERS}|like|with|until`);
  const isNoun = named && listNouns(reading).includes(named) && named !== findSubjectInput(reading);
  return isNoun && follows && leads ? { length: 1, input: named } : undefined;
}

/** A phrase that a cue opened ends at the verb, or at a comma unless it is a list. */
function endsPhrase(word: Word | undefined, { cue, input, words }: Phrase, reading: Reading): boolean {
  if (!cue.length || !words.some((each) => isName(each) && !is(each, FILLERS))) return false;
  const target = reading.template.inputs[input ?? (is(cue[0], 'for|of|on') ? (findSubjectInput(reading) ?? '') : '')];
  const isList = target?.kind === 'names' || target?.kind === 'mapping' || (!!input && holdsFields(target));
  return word?.keyword === 1 || is(word, isList ? ';|.' : ',|;|:|.');
}

/** The input that a noun stands for. */
function findLabel(word: Word, phrase: Phrase, reading: Reading): string | undefined {
  const names = listNouns(reading);
  const named = names.find((name) => is(word, `${name}|${name}s`.toLowerCase()));
  if (named) return named;
  if (is(word, FIELD_NOUNS)) {
    return names.find((name) => FIELD_NOUNS.split('|').includes(name)) ?? filterInputs(reading, holdsFields)[0];
  }
  const isPlace = is(word, ENTITY_NOUNS) || (phrase.cue.length > 0 && is(word, 'event|events'));
  return isPlace ? (phrase.input ?? findEntityInput(reading) ?? findSubjectInput(reading)) : undefined;
}

export function parseList(phrase: Phrase, reading: Reading): List {
  const parts: Word[][] = [[]];
  for (const word of phrase.words) {
    if (is(word, SEPARATORS)) parts.push([]);
    else parts.at(-1)?.push(word);
  }
  const list: List = { items: [] };
  const keywordsAlone: Word[] = [];
  for (const part of parts) {
    const item = stripFillers(part, phrase, reading);
    for (const word of part) if (!item.includes(word)) list.label ??= findLabel(word, phrase, reading);
    const strange = item.filter((word) => isStrange(word, part));
    reading.unread.push(...strange);
    if (item.length > strange.length) list.items.push(item.filter((word) => !strange.includes(word)));
    else keywordsAlone.push(...part.filter((word) => (word.keyword ?? 0) > 1));
  }
  // In "add amount and value", "value" is one of the list and no keyword.
  if (list.items.length) reading.unread.push(...keywordsAlone);
  return list;
}

/** One item of a list, less its articles, nouns and keywords. */
function stripFillers(part: Word[], phrase: Phrase, reading: Reading): Word[] {
  const words = part.filter((word) => !word.keyword && !is(word, FILLERS));
  const isFiller = (word: Word) => !!findLabel(word, phrase, reading) || is(word, MODIFIERS);
  const names = words.filter((word) => isName(word) && !isFiller(word));
  // With no other name beside it, a word such as "model" is the name itself.
  const alone = names.length ? undefined : words.find((word) => canStandAlone(word, part, reading));
  // A second verb only repeats the first: "monitor a in b and alert", "classify a as personal data".
  const isEcho = (word: Word) => {
    const before = phrase.words[phrase.words.indexOf(word) - 1];
    const followsPlace = is(before, 'and|,') && is(phrase.cue[0], 'in|from');
    const precedesKeyword = part.slice(part.indexOf(word)).some((each) => each.keyword === 1);
    return echoes(word, reading.template) && (followsPlace || precedesKeyword || is(before, 'as'));
  };
  return words.filter((word) => word === alone || !(isFiller(word) || isEcho(word)));
}

function canStandAlone(word: Word, part: Word[], reading: Reading): boolean {
  if (!isName(word) || is(word, `${FIELD_NOUNS}|table|${findSubjectInput(reading)}`)) return false;
  return !is(word, MODIFIERS) || (word.key === 'a' && !part.slice(part.indexOf(word) + 1).some(isName));
}

function isStrange(word: Word, part: Word[]): boolean {
  if (word.trait) return false;
  const [before, after] = [part[part.indexOf(word) - 1], part[part.indexOf(word) + 1]];
  // "A timestamp column" may give the type and lack the name.
  const isTypeOrName = is(before, 'a|an') && parseType(word) && is(after, FIELD_NOUNS) && after === part.at(-1);
  return !isName(word) || is(word, `${WARNINGS}|${FIELD_NOUNS}`) || is(before, '=') || is(after, '=') || !!isTypeOrName;
}
