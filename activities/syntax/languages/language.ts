import type { Scalar } from '../../../contracts/field.js';

/**
 * What the scanner and the draft know of a language. Only the first four keys are required. SQL, YAML, JSON, Avro and
 * Markdown have shapes of their own, and code knows them by name; it knows every other language by its row alone.
 */
export interface Language {
  name: string;
  files: RegExp;
  /** Each pattern matches one whole token, and the first to match wins. */
  comments: RegExp[];
  strings: RegExp[];
  /** The quotes that cannot stand outside a string, if not only the double one. */
  quotes?: RegExp;
  /** A string in triple quotes that opens a block is its documentation. */
  docstrings?: boolean;
  jinja?: boolean;
  /** Brackets and quotes may stand unpaired in its plain text, so their balance proves nothing. */
  prose?: boolean;
  /** A program has variables, and may hold SQL in its strings. Data has only keys and values. */
  kind?: 'program' | 'data';
  /** Indentation makes its blocks. */
  indented?: boolean;
  /** A statement ends at a semicolon, not with its line. */
  semicolons?: boolean;
  /** All that braces make, where they cannot make both. Either way a member or statement ends with its line. */
  braces?: 'values' | 'blocks';
  /** What introduces round brackets that hold statements, and not a list. */
  statementGroups?: RegExp;
  /** A bare name at the end of a block is its result. */
  tailExpressions?: boolean;
  /** An enum's values are the first statement of a body that may hold more. */
  enumBodies?: boolean;
  /** A function is declared by its result's type, with no keyword. */
  typedFunctions?: boolean;
  /** Neighbouring fields and entries stand in columns, as gofmt sets them. */
  tabulated?: boolean;
  /** It writes `userID` for `userId`, unless a file shows otherwise. */
  initialisms?: boolean;
  /** Its names are in camel case, unless a file shows otherwise. */
  camelCase?: boolean;
  /** The words that cannot stand as a bare name. */
  reserved?: Set<string>;
  /** Those that cannot be a key or follow a dot either, if not all of them. */
  reservedAsMembers?: Set<string>;
  declarations?: Declaration[];
  /** A declaration may end in `= value`, whether or not its neighbours do. */
  initialisers?: boolean;
  /** Matches each option or tag after a declaration that a new field may share. It has the `g` flag. */
  options?: RegExp;
  types?: TypeRow;
  /** Its types are those of the wire, so a number may neither be text nor lose its width. */
  exactTypes?: boolean;
  numbering?: Numbering;
  literals?: Literals;
}

/** How a format that knows its fields by number writes them. Each pattern has the `g` flag. */
export interface Numbering {
  /** The head of a space of numbers, with the groups `kind` and `name`. */
  block: RegExp;
  /** A field, with the groups `name`, `number` and perhaps `label`. */
  field: RegExp;
  /** An enum's value, with the groups `name` and `number`. */
  value: RegExp;
  /** A number in use, in the first group that matches, if it does not always follow `=`. */
  used?: RegExp;
  /** A field in a comment, which is the only way to keep a number taken. */
  retired: RegExp;
}

/** How a typed field is declared. */
export interface Declaration {
  /** Matches masked text. It has the `d` flag, and the groups `name`, `type`, `rest` and perhaps `number`. */
  pattern: RegExp;
  /** What must introduce the block, where the same shape is also a statement or a literal's entry. */
  within?: RegExp;
  /** What introduces a block that may be a type or a value, which only a known type's name tells apart. */
  inDoubtWithin?: RegExp;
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
