import pluralize from 'pluralize';
import { stemOf } from '../syntax/sources.js';
import { wordsOf } from '../syntax/spellings.js';

/** How well a name, such as a file's or a struct's, stands for the entity. */
export interface Fit {
  /** The part of the entity's words that the name has, from 0 to 1. */
  share: number;
  /** How many of its other words could make it another thing: one in `order_refunds`, none in `order_mapper`. */
  extra: number;
}

export interface Entity {
  names: string[];
  fit(name: string): Fit;
  /** By the file's name, or else by the nearest folder that has all the words. */
  fitOfPath(path: string): Fit & { label: string };
  /** A cheap test that every text passes which has one of the entity's words. */
  mayOccurIn(text: string): boolean;
  /** Strings to search for, of which a file that names the entity has at least one. */
  needles: string[];
}

const listed = (words: string) => new Set(words.split(/\s+/).map((word) => pluralize.singular(word)));

/** The layers of a warehouse, which hold the same entity. */
const LAYERS = listed('stg staging src source raw base int dim fct fact mart tmp the a an of');

/** Words that say what a file or a declaration does with an entity, and not which entity that is. */
const STRUCTURAL = listed(`adapter add all api avro builder by class client column common config consumer convert
  converter create csv dao data ddl decode decoder def definition describe deserialize dict dist distributed doc domain
  down dto encode encoder entity event example expect expected export exporter field fill fixture for from gen generate
  get go handle handler impl in index info init input insert job json lib list load loader local main make map mapper
  mapping message metadata mod model msg new output parquet parse parser payload pb populate process processor producer
  property proto query read reader readme record repository request row schema seed serialize serializer service sink
  spec sql storage store stream struct table template test to topic transform type up util value view write writer`);

const isVersion = (word: string) => /^v\d+$/.test(word);

/** A name without its case and separators, so that all its spellings are equal. */
export const nameKey = (name: string) => name.toLowerCase().replace(/[^\p{L}\d]/gu, '');

export const isExact = ({ share, extra }: Fit) => share === 1 && extra === 0;
export const byFit = (a: Fit, b: Fit) => b.share - a.share || a.extra - b.extra;
export const bestFit = (fits: Fit[]): Fit => fits.toSorted(byFit)[0] ?? { share: 0, extra: 0 };

export const isStructural = (word: string) =>
  STRUCTURAL.has(pluralize.singular(word)) || LAYERS.has(word) || /^(v?\d+|.)$/.test(word);

/** What is left of a word in both numbers: `categor` of `category`. */
function rootOf(word: string): string {
  const plural = pluralize.plural(word);
  let length = word.length;
  while (length > 1 && !plural.startsWith(word.slice(0, length))) length--;
  return word.slice(0, length);
}

function remembered<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}

export function entityOf(names: string[]): Entity {
  const singular = remembered((word) => pluralize.singular(word));
  const structural = remembered(isStructural);
  const wanted = names.map((name) => {
    const words = wordsOf(name).map(singular);
    const telling = words.filter((word) => !LAYERS.has(word) && !isVersion(word));
    return { words: telling.length ? telling : words, version: words.findLast(isVersion) };
  });

  const fit = remembered((name) => {
    const own = wordsOf(name).map(singular);
    const fits = wanted.map(({ words, version }) => {
      const joined = words.slice(1).map((word, index) => `${words[index]}${word}`);
      const has = (word: string, index: number) =>
        [word, joined[index - 1], joined[index]].some((form) => form && own.includes(form));
      const others = own.filter((word) => !words.includes(word) && !joined.includes(word) && !structural(word));
      const isOtherVersion = version !== undefined && own.some(isVersion) && !own.includes(version);
      return { share: words.filter(has).length / (words.length || 1), extra: others.length + Number(isOtherVersion) };
    });
    return bestFit(fits);
  });

  const fitOfPath = (path: string) => {
    const stem = stemOf(path);
    const own = fit(stem);
    if (own.share === 1) return { ...own, label: stem };
    const folders = path.split('/').slice(0, -1);
    const folder = folders.findLast((name) => fit(name).share === 1);
    if (folder) return { share: 1, extra: fit(folder).extra + own.extra, label: folder };
    const spread = fit([...folders.filter((name) => fit(name).share > 0), stem].join(' '));
    return { ...spread, extra: Math.max(spread.extra, 1), label: stem };
  };

  const roots = wanted.flatMap(({ words }) => words.map(rootOf));
  return {
    names,
    fit,
    fitOfPath,
    mayOccurIn: (text) => {
      const lower = text.toLowerCase();
      return roots.some((root) => lower.includes(root));
    },
    needles: names.flatMap((name, index) => {
      const words = wanted[index]?.words ?? [];
      return [name, [...words.slice(0, -1), ...words.slice(-1).map(rootOf)].join('_')];
    }),
  };
}

/** The identifiers in a text that have all of the entity's words. */
export function identifiersFor(text: string, entity: Entity): string[] {
  if (!entity.mayOccurIn(text)) return [];
  const identifiers = new Set(text.match(/[A-Za-z][\w-]{0,120}/g));
  return [...identifiers].filter((name) => entity.mayOccurIn(name) && entity.fit(name).share === 1);
}

/** Whether a text names the entity itself. A foreign key such as `order_id` does not. */
export const namesEntity = (text: string, entity: Entity) =>
  identifiersFor(text, entity).some((name) => isExact(entity.fit(name)));
