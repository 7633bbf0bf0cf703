import { access, BLOCK, binding, COMMON, CONDITION, call, callable, each, LIST, type } from './grammar.js';
import { JVM_KEYWORDS, type Language } from './language.js';
import { typeRow } from './type-row.js';

export const kotlin: Language = {
  name: 'kotlin',
  paths: /\.kts?$/,
  labels: { kotlin: /\.kt$/ },
  grammar: {
    parser: { package: '@ast-grep/lang-kotlin' },
    rawStrings: 'triple',
    bareInterpolations: true,
    strings: ['string_literal'],
    joins: ['additive_expression'],
    shapes: {
      ...COMMON,
      ...each('source_file statements', BLOCK),
      ...each(
        'class_declaration object_declaration',
        type('@type_identifier', '@primary_constructor', '@class_body|@enum_class_body'),
      ),
      function_declaration: callable('@simple_identifier', '@function_value_parameters', '@user_type|@nullable_type'),
      call_expression: call('0', '@call_suffix.@value_arguments'),
      constructor_invocation: call('0', '@value_arguments'),
      collection_literal: LIST,
      ...each('if_expression when_expression while_statement', CONDITION),
      ...each(
        'class_parameter parameter enum_entry',
        binding('@simple_identifier', '@user_type|@nullable_type', '=|@value_arguments'),
      ),
      property_declaration: binding('@variable_declaration.0', '@variable_declaration.1', '='),
      ...each('assignment value_argument', binding('0', undefined, '=')),
      infix_expression: binding('0', undefined, '2'),
      ...each('navigation_expression directly_assignable_expression', access('0', '@navigation_suffix.0')),
    },
  },
  camelCase: true,
  reserved: `${JVM_KEYWORDS} as break continue fun in interface is typealias typeof when`,
  positional: 'members',
  initialisers: 'members',
  types: typeRow('String | Boolean | Int | Long | Double | BigDecimal | Instant | LocalDate | ByteArray | -', {
    list: 'List<%>',
    imported: /Big|Instant|Local/,
  }),
  interpolation: /\$(?=[{\p{L}_`])/u,
  unwritten: 'TODO()',
  tests: { test: /^\s*@Test\b/ },
};
