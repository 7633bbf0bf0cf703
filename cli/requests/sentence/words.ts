/** A word, a quoted passage or a mark of punctuation. */
export interface Word {
  /** As typed, less its quotes. */
  text: string;
  /** What the grammar goes by: the text in lower case, or nothing where it is quoted or follows "called". */
  key: string;
  start: number;
  end: number;
  /** It is the word of that number, from 1, in the keyword that led to the template. */
  keyword?: number;
  /** It stands for words that say something of a field, such as "not null". */
  trait?: { key: string; value: unknown };
}

const WORD = new RegExp(
  [
    /"(?<a>[^"]*)"|[“„](?<b>[^”“]*)[”“]|`(?<c>[^`]*)`|['‘](?<d>.*?)['’](?!\p{L})/u,
    // Types of several words, or with brackets.
    /timestamp with(?:out)? time zone|double precision|(?:list|array) ?<[\w<>(), ]*?>+|(?:list|array) of \w+/u,
    /(?:character varying|\w+) ?\((?:[\d, ]*|max)\)|character varying|\w+\[\]/u,
    /->|=>/u,
    /-?[\p{L}\d_]+(?:(?:[./'’-]|(?<=\d):(?=\d))[\p{L}\d_]+)*/u,
    /\S/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'giu',
);

export function splitWords(sentence: string): Word[] {
  const words = [...sentence.matchAll(WORD)].map(({ 0: typed, index, groups = {} }): Word => {
    const quoted = Object.values(groups).find((passage) => passage !== undefined);
    const key = quoted === undefined ? typed.toLowerCase().replace('’', "'") : '';
    return { text: quoted ?? typed, key, start: index, end: index + typed.length };
  });
  const isNamed = (word: Word, before: Word | undefined) => is(before, 'called|named') && isName(word);
  return words
    .filter((word, index) => !(is(word, 'following') && is(words[index - 1], 'the')))
    .map((word, index, kept) => (isNamed(word, kept[index - 1]) ? { ...word, key: '' } : word));
}

/** Whether the word is one of `keys`, which are set apart by "|". */
export const is = (word: Word | undefined, keys: string) => !!word?.key && `|${keys}|`.includes(`|${word.key}|`);

export const isName = (word: Word | undefined): word is Word =>
  !!word && !word.trait && /^-?[\p{L}\d_]/u.test(word.text);

/** How many words from `index` on spell one of the phrases, which are set apart by "|". The first that fits counts. */
export function matchPhrase(words: Word[], index: number, phrases: string): number {
  const fits = (parts: string[]) => parts.every((part, offset) => words[index + offset]?.key === part);
  return (
    phrases
      .split('|')
      .map((phrase) => phrase.split(' '))
      .find(fits)?.length ?? 0
  );
}

/** One word in place of several, that says one thing of a field. */
export function makeTraitWord(words: Word[], key: string, value: unknown): Word {
  return { text: '', key: '', start: words[0]?.start ?? 0, end: words.at(-1)?.end ?? 0, trait: { key, value } };
}
