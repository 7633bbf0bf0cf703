import { type Language, typeRow, wordSet } from './language.js';
import { DOUBLE, HASH, SINGLE, SLASHES } from './shared.js';

export const thrift: Language = {
  name: 'thrift',
  files: /\.thrift$/,
  comments: [...SLASHES, HASH],
  strings: [DOUBLE, SINGLE],
  braces: 'blocks',
  reserved: wordSet(`async binary bool byte const cpp_include cpp_type double enum exception extends false i16 i32
    i64 i8 include list map namespace oneway optional required service set string struct throws true
    typedef union uuid void xsd_all xsd_attrs xsd_nillable xsd_optional`),
  declarations: [
    {
      pattern:
        /^(?<number>\d+)\s*:\s*(?<type>(?:(?:optional|required)\s+)?[\w.]+(?:<.*>)?)\s+(?<name>\w+)(?<rest>.*?)[,;]?$/ds,
    },
  ],
  initialisers: true,
  types: typeRow('string | bool | i32 | i64 | double | - | - | - | binary | -', { list: 'list<%>' }),
  exactTypes: true,
  numbering: {
    block: /\b(?<kind>struct|union|exception|enum)\s+(?<name>\w+)\s*\{/g,
    field:
      /(?<![\w.])(?<number>-?\d+)\s*:\s*(?:(?<label>required|optional)\s+)?[a-z_][\w.]*(?:\s*<[^:=]*>\s*|\s+)(?<name>\w+)/gi,
    value: /\b(?<name>\w+)\s*=\s*(?<number>-?\d\w*)/g,
    used: /(\d+)\s*:|^\s*\w+\s*=\s*(\d+)/gm,
    retired: /(?:\/\/|#|\/\*)\s*(?<number>\d+)\s*:\s*(?:optional|required)\b/g,
  },
  literals: { singleQuotes: true },
};
