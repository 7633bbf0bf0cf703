import { type Language, wordSet } from './language.js';
import { C_KEYWORDS, DOUBLE, HTML_COMMENT, NAME_FIRST, TRIPLE, TYPE_FIRST } from './shared.js';

/** What most languages share, for an extension that has no row. */
export const generic: Language = {
  name: 'generic',
  files: /./,
  comments: [/(?<!\S)\/\/.*/, /(?<!\S)\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/, /(?<!\S)#(?!\S).*/, HTML_COMMENT],
  strings: [...TRIPLE, DOUBLE, /(?<!\w)'[^'\\\n]*(?:\\.[^'\\\n]*)*'/],
  indented: true,
  reserved: wordSet(`${C_KEYWORDS} class def fun in is new null this try val var when`),
  reservedAsMembers: new Set(),
  declarations: [{ pattern: NAME_FIRST, within: /\b(class|struct|type|input|interface)\s/ }, TYPE_FIRST],
  literals: { interpolation: /[$#](?=[{(@$])|\$(?=[A-Za-z_])/ },
};
