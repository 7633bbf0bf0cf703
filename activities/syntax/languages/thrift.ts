import { BLOCK_COMMENT, type Language, matchComments } from './language.js';
import { typeRow } from './type-row.js';

export const thrift: Language = {
  name: 'thrift',
  paths: /\.thrift$/,
  reserved: `async binary bool byte const cpp_include cpp_type double enum exception extends false i16 i32
    i64 i8 include list map namespace oneway optional required service set string struct throws true
    typedef union uuid void xsd_all xsd_attrs xsd_nillable xsd_optional`,
  singleQuotes: true,
  types: typeRow('string | bool | i32 | i64 | double | - | - | - | binary | -', { list: 'list<%>' }),
  labels: { thrift: /\.thrift$/ },
  comments: matchComments(`//.*|#.*|${BLOCK_COMMENT}`),
  pairsBrackets: true,
  isInterface: true,
};
