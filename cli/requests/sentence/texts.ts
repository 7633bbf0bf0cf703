import { CUES, ENTITY_NOUNS, FIELD_NOUNS, SEPARATORS, TEXT_CUES } from './english.js';
import { parseType } from './fields.js';
import { filterInputs, findEntityInput, findSubjectInput, type Reading, typed } from './reading.js';
import { is, isName, makeTraitWord, matchPhrase, type Word } from './words.js';

const WITHIN = 'in|on|of|from|to|for';

/** Takes out the passages of free text, such as a reason or an expression, so that no grammar is applied to them. */
export function takeTexts(words: Word[], reading: Reading): Word[] {
  const computes = filterInputs(reading, ({ kind }) => kind === 'computed-fields').length > 0;
  const names = [...filterInputs(reading, ({ kind }) => kind === 'text'), ...(computes ? ['expression'] : [])];
  const rest: Word[] = [];
  for (let index = 0; index < words.length; ) {
    const cue = names
      .filter((name) => !(name in reading.values))
      .map((name) => ({ name, start: findTextStart(words, index, name) }))
      .find(({ start }) => start !== undefined);
    const end = cue?.start === undefined ? index : findTextEnd(words, cue.start, rest, reading);
    const passage = words.slice(cue?.start ?? index, end);
    if (!cue || !passage.length) {
      rest.push(...words.slice(index, ++index));
      continue;
    }
    const text = passage.length === 1 ? passage[0]?.text : typed(reading, passage);
    if (cue.name in reading.template.inputs) {
      reading.values[cue.name] = text;
      if (!rest.some((word) => isName(word) && !word.keyword && !is(word, `${WITHIN}|me|us|the|a|an`))) {
        rest.push(...findNames(passage, cue.name, reading));
      }
    } else rest.push(makeTraitWord(words.slice(index, end), cue.name, text));
    index = end;
  }
  return rest;
}

/** Where the text of that input starts, if the words at `index` lead to it. */
function findTextStart(words: Word[], index: number, name: string): number | undefined {
  const [word, next] = [words[index], words[index + 1]];
  if (is(word, name.toLowerCase()) && is(next, '=|:')) return index + 2;
  if (word?.keyword && name !== 'expression') return undefined;
  if (name === 'since' && is(word, 'from') && /^\d/.test(next?.text ?? '')) return index + 1;
  const { dropped = name.toLowerCase(), kept = '' } = TEXT_CUES[name] ?? {};
  const start = index + matchPhrase(words, index, dropped);
  if (start === index) return kept && matchPhrase(words, index, kept) ? index : undefined;
  if (name === 'expression') {
    // Neither "as a bool in orders" nor "type=bool" is an expression.
    const at = is(words[start], 'a|an') ? start + 1 : start;
    const isType = parseType(words[at]) && (!words[at + 1] || is(words[at + 1], `${WITHIN}|as|=|like|,`));
    const isPair =
      is(word, '=') && is(words[index - 1], 'type|entity|like|until|fields|description|default|sample|pii|nullable');
    return isType || isPair ? undefined : start;
  }
  // In "deprecate reason in refunds" the input's name is a field's.
  return is(word, name) && is(next, `${WITHIN}|${SEPARATORS}`) && name !== 'since' ? undefined : start;
}

/** A text is one quoted passage, or runs to the next `key=`, or to the end less a last "in orders" or "like total". */
function findTextEnd(words: Word[], start: number, before: Word[], reading: Reading): number {
  const { inputs } = reading.template;
  const startsClause = (word: Word | undefined) => !word || is(word, `${WITHIN}|${SEPARATORS}|like|until`);
  if (words[start]?.key === '' && startsClause(words[start + 1])) return start + 1;
  const startsOther = (index: number) =>
    (Object.hasOwn(inputs, words[index]?.text ?? '') && is(words[index + 1], '=')) ||
    (is(words[index], SEPARATORS) && isName(words[index + 1]) && is(words[index + 2], 'as'));
  const other = words.findIndex((_, index) => index > start && startsOther(index));
  let end = other < 0 ? words.length : other;
  const giveBack = (cues: string) => {
    const noun = is(words[end - 1], ENTITY_NOUNS) && !is(words[end - 2], cues) ? 1 : 0;
    const name = words[end - 1 - noun];
    const cue = end - 2 - noun - (is(words[end - 2 - noun], 'the') ? 1 : 0);
    const isString = /['"]/.test(reading.sentence[name?.start ?? 0] ?? '');
    if (cue > start && is(words[cue], cues) && isName(name) && !isString && !/^\d/.test(name.text)) end = cue;
  };
  for (const name of ['until', 'like']) if (name in inputs) giveBack(CUES[name] ?? name);
  const placed = before.some((word) => is(word, `${WITHIN}|entity`) || /\w\.\w/.test(word.text));
  const named = before.some((word) => isName(word) && !word.keyword);
  if (named && !placed) giveBack('in|on');
  return is(words[end - 1], ',|;') ? end - 1 : end;
}

/** In "alert when visits.referrer is null" and "what breaks if I drop referrer", only the text names the field. */
function findNames(passage: Word[], input: string, reading: Reading): Word[] {
  if (!findSubjectInput(reading) || !findEntityInput(reading)) return [];
  const words = passage.filter((word) => !is(word, `the|${FIELD_NOUNS}`));
  const verbFirst = input === 'change' && /^(?:drop|remov|delet|renam|chang|widen|deprecat)/.test(words[0]?.key ?? '');
  const [name, ...after] = words.slice(verbFirst ? (matchPhrase(words, 1, 'type of|name of') || 0) + 1 : 0);
  if (!isName(name)) return [];
  const at = after.findIndex((word) => is(word, 'in|from|on|of'));
  const place = (at === 0 || (verbFirst && at > 0)) && isName(after[at + 1]) ? after.slice(at, at + 2) : [];
  if (/\w\.\w/.test(name.text)) return [name];
  return verbFirst || /_/.test(name.text) || is(place[0], 'in') ? [name, ...place] : [];
}
