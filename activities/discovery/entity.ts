import pluralize from 'pluralize';
import { splitWords } from '../syntax/spellings.js';

/** How well a name, such as a file's or a function's, stands for the entity. */
export interface NameMatch {
  /** The part of the entity's words that the name has, from 0 to 1. */
  share: number;
  /** How many other words could make it another thing: one in `order_refunds`, none in `order_mapper`. */
  extra: number;
}

export interface Entity {
  names: string[];
  fit(name: string): NameMatch;
  /** Whether a function, variable or key is named for it and for nothing else. */
  isNamed(name: string): boolean;
  /** The same for a type, where fewer words are harmless: `OrderRow` is an order, and `OrderConfig` is not. */
  isType(name: string): boolean;
  /** Strings to search for, of which a file that names the entity has at least one. */
  needles: string[];
}

const singulars = new Map<string, string>();
function toSingular(word: string): string {
  if (singulars.size > 100_000) singulars.clear();
  const singular = singulars.get(word) ?? pluralize.singular(word);
  singulars.set(word, singular);
  return singular;
}

const listWords = (words: string) => new Set(words.split(/\s+/).map(toSingular));

/** The layers of a warehouse, which hold the same entity. */
const LAYERS = listWords('stg staging src raw base int dim fct fact mart tmp the a an of');

/** Words for a form that the entity takes. */
const FORMS = listWords(`avro builder create csv data dist distributed dto entity in json local message model msg out
  parquet payload pb proto read record row schema struct table update`);

/** Words that say what code does with an entity, and not which entity that is. */
const ACTIONS =
  listWords(`add all args as build column constructor consume consumer convert converter dao decode decoder
  def definition deserialize dict encode encoder enum event export exporter field fill for from get handle handler impl
  init insert list load loader make map mapper mapping new obj object parse parser populate process processor produce
  producer property reader res result select self serialize serializer set sink store this to transform value write
  writer`);

const isVersion = (word: string) => /^v\d+$/.test(word);
const isForm = (word: string) => FORMS.has(word) || LAYERS.has(word) || /^(v?\d+|.)$/.test(word);
const isNeutral = (word: string) => isForm(word) || ACTIONS.has(word);

/** Whether a name says nothing of whose data it holds, as `fields` or `to_dict`. */
export const isGeneric = (name: string) => splitWords(name).map(toSingular).every(isNeutral);

/** A name without its case and separators, so that all its spellings are equal. */
export const nameKey = (name: string) => name.toLowerCase().replace(/[^\p{L}\d]/gu, '');

/** What is left of a word in both numbers: `categor` of `category`. */
function cutToRoot(word: string): string {
  const plural = pluralize.plural(word);
  let length = word.length;
  while (length > 1 && !plural.startsWith(word.slice(0, length))) length--;
  return word.slice(0, length);
}

/** `relations` are the tables on the entity's route, which stand for it under their exact names. */
export function buildEntityMatcher(names: string[], relations: string[] = []): Entity {
  const wanted = names.map((name) => {
    const words = splitWords(name.split('.').at(-1) ?? name).map(toSingular);
    const telling = words.filter((word) => !LAYERS.has(word) && !isVersion(word));
    return { words: telling.length ? telling : words, version: words.findLast(isVersion) };
  });
  const tables = new Set(relations.map((name) => nameKey(name.split('.').at(-1) ?? name)));

  function measure(name: string, isHarmless: (word: string) => boolean): NameMatch {
    if (tables.has(nameKey(name))) return { share: 1, extra: 0 };
    const own = splitWords(name.slice(0, 200)).map(toSingular);
    const fits = wanted.map(({ words, version }) => {
      const joined = words.slice(1).map((word, index) => `${words[index]}${word}`);
      const has = (word: string, index: number) =>
        [word, joined[index - 1], joined[index]].some((form) => form && own.includes(form));
      const others = own.filter((word) => !words.includes(word) && !joined.includes(word) && !isHarmless(word));
      const isOtherVersion = version !== undefined && own.some(isVersion) && !own.includes(version);
      return { share: words.filter(has).length / (words.length || 1), extra: others.length + Number(isOtherVersion) };
    });
    return fits.sort((a, b) => b.share - a.share || a.extra - b.extra)[0] ?? { share: 0, extra: 0 };
  }

  const isExact = ({ share, extra }: NameMatch) => share === 1 && extra === 0;
  return {
    names,
    fit: (name) => measure(name, isNeutral),
    isNamed: (name) => isExact(measure(name, isNeutral)),
    isType: (name) => isExact(measure(name, isForm)),
    needles: wanted.map(({ words }) => [...words.slice(0, -1), ...words.slice(-1).map(cutToRoot)].join('_')),
  };
}
