import type { Grammar } from './grammar.js';
import type { TypeRow } from './type-row.js';

/** How a language's tests are written. Each pattern is tried on one line. */
export interface TestForms {
  test?: RegExp;
  assertion?: RegExp;
  skip?: RegExp;
  /** Opens the tests that stand in a file of source code. */
  inline?: string;
}

/** All that is known of a language: how to read it, and how to write in it. */
export interface Language {
  name: string;
  /** Tried on a path in lower case. */
  paths: RegExp;
  /** What a specialist is told that a repository is, by the files that it has. */
  labels?: Record<string, RegExp>;
  grammar?: Grammar;
  /** Finds its comments where there is no grammar, or a file may be a template. See `matchComments`. */
  comments?: RegExp;
  /** With no grammar, an edit is checked for brackets that do not pair. */
  pairsBrackets?: boolean;
  /** Its whole grammar is `keyword Name { members }`, so its braces show what holds a name. */
  isInterface?: boolean;
  tests?: TestForms;
  /** A statement that compiles in any function, and fails when it is run. */
  unwritten?: string;
  /** It has only keys and values, and no variables. */
  isData?: boolean;
  /** Its names are in camel case, unless a file shows otherwise. */
  camelCase?: boolean;
  /** The words that cannot stand as a bare name. */
  reserved?: string;
  /** Those that cannot be a key or follow a dot either, if not all of them. */
  reservedAsMembers?: string;
  /** A type's members can be given by position, so a new one goes last: any of them, or its constructor's. */
  positional?: 'members' | 'parameters';
  /** A member with no default cannot follow one that has one. */
  requiredFirst?: boolean;
  /** A member may have an initial value: any of them, or only those in the type's body. */
  initialisers?: 'members' | 'body';
  /** Commas part a type's members. */
  commaMembers?: boolean;
  /** Only what is assigned in an enum's body is one of its values. */
  assignsEnumValues?: boolean;
  /** A record on the left of `=` declares variables. */
  destructures?: boolean;
  /** Words such as ID and URL are in capitals, unless a file shows otherwise. */
  initialisms?: boolean;
  /** Its formatter lines up neighbouring members, as gofmt does. */
  alignsMembers?: boolean;
  /** A type as it is written in place of the precedent's, in a file with this text. */
  adaptType?(spelling: string, precedent: string, text: string): string;
  /** A value as it is written where the precedent starts as `precedent`. */
  adaptValue?(value: string, precedent: string): string;
  types?: TypeRow;
  /** Where values are not written as in JSON. */
  constants?: Partial<Record<'null' | 'true' | 'false', string>>;
  /** Lists and objects can be written as in JSON. */
  collections?: boolean;
  singleQuotes?: boolean;
  /** Matches the first character of what a string would read as code, whatever its escapes. */
  interpolation?: RegExp;
}

export const C_KEYWORDS = 'break case const continue default do else enum false for if return switch true while';
export const JVM_KEYWORDS =
  'class do else false for if null object package return super this throw true try val var while';

const QUOTED = /"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'/.source;
export const BLOCK_COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;

/** Matches comments, in a group of that name, and the strings that hide them. */
export const matchComments = (comment: string, strings = QUOTED) =>
  new RegExp(`(?<comment>${comment})|${strings}`, 'g');

export const SLASH_COMMENTS = matchComments(`//.*|${BLOCK_COMMENT}`);
export const HASH_COMMENTS = matchComments(String.raw`(?<!\S)#.*`);
