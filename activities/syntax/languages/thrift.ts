import { type Language, typeRow, wordSet } from './language.js';
import { DOUBLE, HASH, SINGLE, SLASHES } from './shared.js';

export const thrift: Language = {
  name: 'thrift',
  files: /\.thrift$/,
  comments: [...SLASHES, HASH],
  strings: [DOUBLE, SINGLE],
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
  literals: { singleQuotes: true },
};
