import { type Language, typeRow, wordSet } from './language.js';
import { DOUBLE, HASH, NAME_FIRST, SINGLE, TRIPLE } from './shared.js';

export const python: Language = {
  name: 'python',
  files: /\.(pyi?|bzl)$/,
  comments: [HASH],
  strings: [...TRIPLE, DOUBLE, SINGLE],
  quotes: /["']/g,
  docstrings: true,
  kind: 'program',
  indented: true,
  braces: 'values',
  reserved: wordSet(`False None True and as assert async await break class continue def del elif else except finally
    for from global if import in is lambda nonlocal not or pass raise return try while with yield`),
  declarations: [{ pattern: NAME_FIRST, within: /^class\b/m }],
  types: typeRow('str | bool | int | int | float | Decimal | datetime | date | bytes | dict', {
    list: 'list[%]',
    imported: /Decimal|date/,
  }),
  literals: { null: 'None', true: 'True', false: 'False', collections: true, singleQuotes: true },
};
