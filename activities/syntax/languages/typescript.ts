import { type Language, typeRow, wordSet } from './language.js';
import { C_KEYWORDS, DOUBLE, NAME_FIRST, SINGLE, SLASHES } from './shared.js';

const TEMPLATE = /`(?:\\[\s\S]|\$\{(?:[^{}`]|`[^`]*`|\{[^{}]*\})*\}|[^`\\])*`/;
const REGEX_LITERAL = /\/(?<=(?:[(,=:[!&|?]|return|=>) ?\/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//;

/** JavaScript too. */
export const typescript: Language = {
  name: 'typescript',
  files: /\.[cm]?[jt]sx?$/,
  comments: SLASHES,
  strings: [DOUBLE, SINGLE, TEMPLATE, REGEX_LITERAL],
  kind: 'program',
  camelCase: true,
  reserved: wordSet(`${C_KEYWORDS} arguments await catch class debugger delete eval export extends finally function
    implements import in instanceof interface let new null package private protected public static
    super this throw try typeof var void with yield`),
  reservedAsMembers: wordSet('constructor'),
  declarations: [
    { pattern: NAME_FIRST, within: /\b(interface|class)\s|\btype\s.*=|\w\??:\s*$/, inDoubtWithin: /:\s*$/ },
  ],
  types: typeRow('string | boolean | number | number | number | number | Date | Date | Uint8Array | unknown', {
    list: '%[]',
  }),
  literals: { collections: true, singleQuotes: true },
};
