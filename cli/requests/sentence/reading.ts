import type { Input, Template } from '../../../contracts/template.js';
import type { Word } from './words.js';

/** A sentence as one template would understand it. Each step of reading adds to it. */
export interface Reading {
  sentence: string;
  template: Template;
  values: Record<string, unknown>;
  /** The words that found no place. */
  unread: Word[];
  /** A name that could be the value of either input. */
  either?: { name: string; inputs: [string, string] };
}

export const filterInputs = ({ template }: Reading, test: (input: Input) => boolean) =>
  Object.entries(template.inputs)
    .filter(([, input]) => test(input))
    .map(([name]) => name);

export const findEntityInput = (reading: Reading) => filterInputs(reading, ({ kind }) => kind === 'entity')[0];

/** The input that the verb acts on: the first required one that holds names, the entity aside. */
export const findSubjectInput = (reading: Reading) =>
  filterInputs(
    reading,
    ({ kind, optional }) => !optional && !['entity', 'text', 'choice', 'mapping', 'type'].includes(kind),
  )[0];

/** The words as they were typed, with all that stands between them. */
export const typed = ({ sentence }: Reading, words: Word[]) => sentence.slice(words[0]?.start, words.at(-1)?.end ?? 0);
