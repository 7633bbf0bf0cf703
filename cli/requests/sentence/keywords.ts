import type { Template } from '../../../contracts/template.js';
import { ENTITY_NOUNS, PLACES } from './english.js';
import { is, splitWords, type Word } from './words.js';

const spells = (word: Word, part: string) => word.key === part || word.key === `${part}s`;

/** In "to the orders table" the noun only says what `orders` is. */
function namesPlace(words: Word[], index: number): boolean {
  if (!is(words[index], `${ENTITY_NOUNS}|event|events`)) return false;
  const before = words.slice(Math.max(0, index - 4), index);
  const place = before.findLastIndex((word) => is(word, PLACES));
  return place >= 0 && !before.slice(place).some((word) => is(word, 'a|an|new|add|,|:'));
}

/** The places of the keyword's words, which stand in order but need not stand together; none if one is lacking. */
function find(keyword: string, words: Word[]): number[] {
  const found: number[] = [];
  for (const { key } of splitWords(keyword)) {
    const after = found.at(-1) ?? -1;
    const at = words.findIndex((word, index) => index > after && spells(word, key) && !namesPlace(words, index));
    if (at < 0) return [];
    found.push(at);
  }
  return found;
}

/** Marks the template's longest keyword in the sentence, and of two such the earlier. Its name is a keyword too. */
export function markKeyword(words: Word[], template: Template): Word[] {
  const [best = []] = [template.name, ...template.keywords]
    .map((keyword) => find(keyword, words))
    .sort((a, b) => b.length - a.length || (a[0] ?? 0) - (b[0] ?? 0));
  return words.map((word, index) => (best.includes(index) ? { ...word, keyword: best.indexOf(index) + 1 } : word));
}

/** Whether the word is a part of any of the template's keywords. */
export const echoes = (word: Word, template: Template) =>
  template.keywords.some((keyword) =>
    keyword
      .toLowerCase()
      .split(' ')
      .some((part) => spells(word, part)),
  );
