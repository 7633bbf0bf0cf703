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
  type,
  wrapper,
} from './grammar.js';
import { C_KEYWORDS, type Language } from './language.js';
import { typeRow } from './type-row.js';

const PRIMITIVES: Record<string, string> = { Boolean: 'boolean', Integer: 'int', Long: 'long', Double: 'double' };

export const java: Language = {
  name: 'java',
  paths: /\.java$/,
  labels: { java: /\.java$/ },
  grammar: {
    parser: { package: '@ast-grep/lang-java' },
    strings: ['string_literal'],
    joins: ['binary_expression'],
    shapes: {
      ...COMMON,
      ...each('program block constructor_body', BLOCK),
      ...each('class_declaration interface_declaration', type('name', 'body')),
      record_declaration: type('name', 'parameters', 'body'),
      enum_declaration: type('name', 'body', 'body.@enum_body_declarations'),
      ...each('method_declaration constructor_declaration lambda_expression', callable('name', 'parameters', 'type')),
      method_invocation: { ...call('name'), receiver: 'object' },
      object_creation_expression: call('type'),
      annotation: call('name'),
      ...each('array_initializer element_value_array_initializer', LIST),
      array_creation_expression: wrapper('value'),
      ...each('if_statement while_statement switch_expression ternary_expression', CONDITION),
      ...each('field_declaration local_variable_declaration', binding('declarator.name', 'type', 'declarator.value')),
      ...each('formal_parameter enum_constant', binding('name', 'type', 'arguments')),
      element_value_pair: binding('key', undefined, 'value'),
      assignment_expression: ASSIGNMENT,
      field_access: access('object', 'field'),
    },
  },
  camelCase: true,
  reserved: `${C_KEYWORDS} abstract assert boolean byte catch char class double extends final finally float
    goto implements import instanceof int interface long native new null package private protected
    public short static strictfp super synchronized this throw throws transient try void volatile`,
  positional: 'parameters',
  initialisers: 'body',
  types: typeRow('String | Boolean | Integer | Long | Double | BigDecimal | Instant | LocalDate | byte[] | -', {
    list: 'List<%>',
    imported: /Big|Instant|Local|List/,
  }),
  adaptType: (spelling, precedent) => (/^[a-z]/.test(precedent) && PRIMITIVES[spelling]) || spelling,
  unwritten: 'throw new UnsupportedOperationException();',
  tests: { test: /^\s*@(Parameterized)?Test\b/, skip: /@(Disabled|Ignore)\b/ },
};
