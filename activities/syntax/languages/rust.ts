import { type Language, typeRow, wordSet } from './language.js';
import { NAME_FIRST, SLASHES } from './shared.js';

export const rust: Language = {
  name: 'rust',
  files: /\.rs$/,
  comments: SLASHES,
  strings: [
    /\bb?r(?<hashes>#*)"[\s\S]*?"\k<hashes>/,
    /"[^"\\]*(?:\\[\s\S][^"\\]*)*"/,
    /'(?:\\.[^'\n]{0,8}|[^'\\\n][^\0-\x7f]*)'/,
  ],
  kind: 'program',
  semicolons: true,
  tailExpressions: true,
  reserved: wordSet(`Self abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self
    static struct super trait true try type typeof unsafe unsized use virtual where while yield`),
  declarations: [{ pattern: NAME_FIRST, within: /\bstruct\b/ }],
  types: typeRow(
    'String | bool | i32 | i64 | f64 | Decimal | DateTime<Utc> | NaiveDate | Vec<u8> | serde_json::Value',
    {
      list: 'Vec<%>',
      imported: /Decimal|Date|::/,
    },
  ),
  literals: { null: 'None' },
};
