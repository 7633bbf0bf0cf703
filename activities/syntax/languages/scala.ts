import { ASSIGNMENT, access, BLOCK, binding, COMMON, CONDITION, call, callable, each, LIST, type } from './grammar.js';
import { JVM_KEYWORDS, type Language } from './language.js';
import { typeRow } from './type-row.js';

export const scala: Language = {
  name: 'scala',
  paths: /\.(scala|sc)$/,
  labels: { scala: /\.scala$/ },
  grammar: {
    parser: { package: '@ast-grep/lang-scala' },
    rawStrings: 'triple',
    strings: ['string', 'interpolated_string_expression'],
    joins: ['infix_expression'],
    shapes: {
      ...COMMON,
      ...each('compilation_unit block indented_block', BLOCK),
      ...each(
        'class_definition object_definition trait_definition enum_definition',
        type('name', '@class_parameters', 'body'),
      ),
      ...each('function_definition function_declaration', callable('name', 'parameters', 'return_type')),
      call_expression: call('function'),
      instance_expression: call('0'),
      ...each('tuple_expression enum_case_definitions', LIST),
      ...each('if_expression match_expression while_expression', CONDITION),
      ...each('class_parameter parameter simple_enum_case', binding('name', 'type', '=')),
      ...each('val_definition var_definition', binding('pattern', 'type', 'value')),
      ...each('assignment_expression infix_expression', ASSIGNMENT),
      field_expression: access('value', 'field'),
    },
  },
  camelCase: true,
  reserved: `${JVM_KEYWORDS} abstract case catch def enum export extends final finally given implicit import lazy
      macro match new override private protected sealed then trait type with yield`,
  positional: 'members',
  initialisers: 'members',
  types: typeRow('String | Boolean | Int | Long | Double | BigDecimal | Instant | LocalDate | Array[Byte] | -', {
    list: 'Seq[%]',
    imported: /Instant|Local/,
  }),
  constants: { null: 'None' },
  adaptValue: (value, precedent) => (precedent === 'None' ? `Some(${value})` : value),
  unwritten: '???',
  tests: { test: /^\s*(it|test)\s*\(?\s*"/ },
};
