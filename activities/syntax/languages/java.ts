import { type Language, typeRow, wordSet } from './language.js';
import { C_KEYWORDS, CHARACTER, DOUBLE, SLASHES, TRIPLE, TYPE_FIRST } from './shared.js';

const PRIMITIVES: Record<string, string> = { Boolean: 'boolean', Integer: 'int', Long: 'long', Double: 'double' };

export const java: Language = {
  name: 'java',
  files: /\.java$/,
  comments: SLASHES,
  strings: [...TRIPLE, DOUBLE, CHARACTER],
  kind: 'program',
  semicolons: true,
  enumBodies: true,
  typedFunctions: true,
  camelCase: true,
  reserved: wordSet(`${C_KEYWORDS} abstract assert boolean byte catch char class double extends final finally float
    goto implements import instanceof int interface long native new null package private protected
    public short static strictfp super synchronized this throw throws transient try void volatile`),
  declarations: [TYPE_FIRST],
  initialisers: true,
  types: typeRow('String | Boolean | Integer | Long | Double | BigDecimal | Instant | LocalDate | byte[] | -', {
    list: 'List<%>',
    imported: /Big|Instant|Local|List/,
    inPlaceOf: (spelling, written) => (/^[a-z]/.test(written) && PRIMITIVES[spelling]) || spelling,
  }),
};
