import type { Template } from '../../../contracts/template.js';
import { holdsFields } from '../inputs/values.js';
import { ARROWS, ASKING, CLOSINGS, CUES, MAKING, OPENINGS, SEPARATORS } from './english.js';
import { markTraits } from './fields.js';
import { fillInputs } from './inputs.js';
import { splitPhrases } from './phrases.js';
import { filterInputs, type Reading } from './reading.js';
import { takeTexts } from './texts.js';
import { is, isName, matchPhrase, type Word } from './words.js';

/** Reads a sentence as a request for one template. Every word ends in a value, as grammar, or in `unread`. */
export function readAs(template: Template, sentence: string, marked: Word[]): Reading {
  const reading: Reading = { sentence, template, values: {}, unread: [] };
  let words = withoutCourtesies(takeTicket(marked, reading), template.report ? `${OPENINGS}|${ASKING}` : OPENINGS);
  words = takeTexts(words, reading);
  words = takeChoices(words, reading);
  words = takeMapping(words, reading);
  if (filterInputs(reading, holdsFields).length) words = markTraits(words);
  fillInputs(splitPhrases(words, reading), reading);
  return reading;
}

/** "For ticket DATA-12", "(ticket #34)". In "add ticket int64 to orders" the word is a field's name. */
function takeTicket(words: Word[], reading: Reading): Word[] {
  const [name] = filterInputs(reading, ({ kind }) => kind === 'ticket');
  const found = /(?:, *|\( *)?(?:\b(?:for|under) )?\bticket[ :=]+(#?\d+|[a-z]\w*-\d+)\b(?: *\))?/i.exec(
    reading.sentence,
  );
  const isWithin = ({ start, end }: Word) => !!found && start >= found.index && end <= found.index + found[0].length;
  // In a quoted passage, it is part of one longer word.
  if (!name || !found || !words.some(isWithin)) return words;
  reading.values[name] = found[1];
  return words.filter((word) => !isWithin(word));
}

function withoutCourtesies(words: Word[], openings: string): Word[] {
  const rest = [...words];
  for (let length = 1; length && !rest[0]?.keyword; ) {
    const makes = is(rest[0], MAKING) && rest.slice(1).find((word) => !is(word, 'a|an|the|new'))?.keyword;
    length = makes ? 1 : is(rest[1], '=') ? 0 : matchPhrase(rest, 0, openings);
    rest.splice(0, length);
  }
  for (let length: number | undefined = 1; length; ) {
    length = [2, 1].find((count) => matchPhrase(rest, rest.length - count, CLOSINGS) === count);
    // "default now" is no courtesy.
    if (length && is(rest.at(-length - 1), '=|default|to|like')) break;
    rest.length -= length ?? 0;
  }
  return rest;
}

/** A choice is named outright: "as sensitive", "(contract)", "phase=contract". */
function takeChoices(words: Word[], reading: Reading): Word[] {
  let rest = words;
  for (const [name, { kind, choices = [] }] of Object.entries(reading.template.inputs)) {
    if (kind !== 'choice') continue;
    // In "rename contract to agreement" it is the verb's object.
    const isObject = (index: number) => !!rest[index - 1]?.keyword && is(rest[index + 1], 'to|in|of|from|on|and|,');
    const isNewName = (index: number) => 'to' in reading.template.inputs && is(rest[index - 1], 'to');
    const at = rest.findLastIndex(
      (word, index) => is(word, choices.join('|').toLowerCase()) && !isObject(index) && !isNewName(index),
    );
    if (at < 0) continue;
    reading.values[name] = rest[at]?.text;
    let start = at;
    while (is(rest[start - 1], `${name}|=|:|as|to|with|an|a|the`)) start--;
    const end = at + (is(rest[at + 1], name) ? 2 : 1);
    rest = rest.filter((word, index) => index < start || index >= end || word.keyword);
  }
  return rest;
}

/** A mapping is a list of pairs after its cue: "with n -> visit_count, legacy -> null". */
function takeMapping(words: Word[], reading: Reading): Word[] {
  const [name] = filterInputs(reading, ({ kind }) => kind === 'mapping');
  const isPair = (at: number) =>
    isName(words[at]) &&
    !is(words[at], `${name}`) &&
    is(words[at + 1], `${ARROWS}|=|:|to|as|becomes`) &&
    isName(words[at + 2]);
  const isCue = (word: Word | undefined) => is(word, `${CUES.mapping}|${name}|(|,|:|=`);
  const start = words.findIndex(
    (_, at) => isPair(at) && isCue(words[at - 1]) && !words[at]?.keyword && !is(words[at], 'from|to'),
  );
  if (!name || start < 0) return words;
  const mapping = new Map<string, string | null>();
  let end = start;
  while (isPair(end) && !mapping.has(words[end]?.text ?? '')) {
    const [old, , next] = words.slice(end, end + 3) as [Word, Word, Word];
    mapping.set(old.text, is(next, 'null|nothing') ? null : next.text);
    end += 3;
    while (is(words[end], SEPARATORS)) end++;
  }
  reading.values[name] = Object.fromEntries(mapping);
  return words.toSpliced(start, end - start);
}
