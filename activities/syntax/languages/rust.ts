import {
  ASSIGNMENT,
  access,
  BLOCK,
  binding,
  COMMON,
  CONDITION,
  call,
  callable,
  each,
  LIST,
  record,
  type,
  wrapper,
} from './grammar.js';
import type { Language } from './language.js';
import { typeRow } from './type-row.js';

export const rust: Language = {
  name: 'rust',
  paths: /\.rs$/,
  labels: { rust: /\.rs$/ },
  grammar: {
    parser: { package: '@ast-grep/lang-rust' },
    // The parser sees only tokens inside a macro, but what `vec!` holds is written as an array is.
    prepare: (text) => text.replace(/(?<![\w:])vec!(?=\[)/g, '    '),
    strings: ['string_literal', 'raw_string_literal'],
    shapes: {
      ...COMMON,
      ...each('source_file block declaration_list', BLOCK),
      ...each('struct_item enum_item trait_item', type('name', 'body')),
      impl_item: type('type', 'body'),
      ...each('function_item closure_expression', callable('name', 'parameters', 'return_type')),
      call_expression: call('function'),
      macro_invocation: call('0', '@token_tree'),
      struct_expression: record('name', 'body'),
      struct_pattern: record('type'),
      ...each('array_expression tuple_expression', LIST),
      ...each('if_expression match_expression while_expression', CONDITION),
      ...each('field_declaration enum_variant const_item static_item', binding('name', 'type', 'value')),
      ...each('parameter let_declaration', binding('pattern', 'type', 'value')),
      field_initializer: binding('field', undefined, 'value'),
      assignment_expression: ASSIGNMENT,
      field_expression: access('value', 'field'),
      index_expression: access('0', '1'),
      reference_expression: wrapper('value'),
      shorthand_field_initializer: wrapper('0'),
    },
  },
  reserved: `Self abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self
    static struct super trait true try type typeof unsafe unsized use virtual where while yield`,
  types: typeRow(
    'String | bool | i32 | i64 | f64 | Decimal | DateTime<Utc> | NaiveDate | Vec<u8> | serde_json::Value',
    { list: 'Vec<%>', imported: /Decimal|Date|::/ },
  ),
  constants: { null: 'None' },
  commaMembers: true,
  unwritten: 'todo!()',
  tests: { test: /^\s*#\[(\w+::)?test\b/, skip: /#\[ignore\b/, inline: '#[cfg(test)]' },
};
