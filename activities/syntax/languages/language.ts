import type { Scalar } from '../../../contracts/field.js';

export type LanguageName =
  | 'sql'
  | 'yaml'
  | 'json'
  | 'avro'
  | 'markdown'
  | 'protobuf'
  | 'thrift'
  | 'python'
  | 'go'
  | 'typescript'
  | 'java'
  | 'rust'
  | 'cpp'
  | 'generic';

/** What the scanner and the draft know of a language. Only the first four keys are required. */
export interface Language {
  name: LanguageName;
  files: RegExp;
  /** Each pattern matches one whole token, and the first to match wins. */
  comments: RegExp[];
  strings: RegExp[];
  jinja?: boolean;
  /** Brackets and quotes may stand unpaired in its plain text, so their balance proves nothing. */
  prose?: boolean;
  /** A program has variables, and may hold SQL in its strings. Data has only keys and values. */
  kind?: 'program' | 'data';
  /** Indentation makes its blocks. */
  indented?: boolean;
  /** A statement ends at a semicolon, not with its line. */
  semicolons?: boolean;
  /** Its names are in camel case, unless a file shows otherwise. */
  camelCase?: boolean;
  /** The words that cannot stand as a bare name. */
  reserved?: Set<string>;
  /** Those that cannot be a key or follow a dot either, if not all of them. */
  reservedAsMembers?: Set<string>;
  declarations?: Declaration[];
  /** A declaration may end in `= value`, whether or not its neighbours do. */
  initialisers?: boolean;
  types?: TypeRow;
  literals?: Literals;
}

/** How a typed field is declared. */
export interface Declaration {
  /** Matches masked text. It has the `d` flag, and the groups `name`, `type`, `rest` and perhaps `number`. */
  pattern: RegExp;
  /** What must introduce the block, where the same shape is also a statement or a literal's entry. */
  within?: RegExp;
}

/** Where values are not written as in JSON. */
interface Literals {
  null?: string;
  true?: string;
  false?: string;
  /** Lists and objects can be written as in JSON. */
  collections?: boolean;
  /** Single quotes make a string too. */
  singleQuotes?: boolean;
  /** Matches the first character of what a string would read as code, whatever its escapes. */
  interpolation?: RegExp;
}

/** How a language or dialect writes each type. */
export interface TypeRow {
  scalars: Partial<Record<Scalar, string>>;
  /** `%` stands for the type of the items. */
  list?: string;
  /** A list is empty, never absent. */
  listIsNeverNull?: boolean;
  /** Types that a file can use only if it imports them. */
  imported?: RegExp;
  /** Another spelling of a type, for a place where the precedent's is `written`. */
  inPlaceOf?(spelling: string, written: string, code: string): string;
}

export const SCALARS: Scalar[] = [
  'string',
  'bool',
  'int32',
  'int64',
  'double',
  'decimal',
  'timestamp',
  'date',
  'bytes',
  'json',
];

/** Spellings in the order of `SCALARS`, with `-` for a type that has none. */
export function typeRow(spellings: string, more: Omit<TypeRow, 'scalars'> = {}): TypeRow {
  const cells = spellings.split(' | ').map((spelling, index) => [SCALARS[index], spelling]);
  return { scalars: Object.fromEntries(cells.filter(([, spelling]) => spelling !== '-')), ...more };
}

export const wordSet = (words: string) => new Set(words.split(/\s+/));
