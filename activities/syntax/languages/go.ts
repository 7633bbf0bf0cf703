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
  record,
  type,
  wrapper,
} from './grammar.js';
import type { Language } from './language.js';
import { typeRow } from './type-row.js';

export const go: Language = {
  name: 'go',
  paths: /\.go$/,
  labels: { go: /\.go$/ },
  grammar: {
    parser: { package: '@ast-grep/lang-go' },
    positionalRecords: true,
    capitalsExport: true,
    strings: ['interpreted_string_literal', 'raw_string_literal'],
    joins: ['binary_expression'],
    shapes: {
      ...COMMON,
      ...each('source_file statement_list', BLOCK),
      type_spec: type('name', 'type.@field_declaration_list'),
      ...each(
        'function_declaration method_declaration func_literal',
        callable('name', 'parameters', 'result', 'receiver.0'),
      ),
      call_expression: call('function'),
      composite_literal: record('type', 'body'),
      literal_value: record(),
      ...each('const_declaration var_spec_list', BLOCK),
      ...each('if_statement expression_switch_statement type_switch_statement', CONDITION),
      ...each('field_declaration parameter_declaration const_spec var_spec', binding('name', 'type', 'value')),
      ...each('short_var_declaration assignment_statement', ASSIGNMENT),
      keyed_element: binding('key', undefined, 'value'),
      selector_expression: access('operand', 'field'),
      index_expression: access('operand', 'index'),
      ...each('literal_element expression_list type_declaration var_declaration unary_expression', wrapper('0')),
    },
  },
  camelCase: true,
  reserved: `break case chan const continue default defer else fallthrough for func go goto if import
    interface map package range return select struct switch type var`,
  types: typeRow('string | bool | int32 | int64 | float64 | - | time.Time | time.Time | []byte | json.RawMessage', {
    list: '[]%',
    listIsNeverNull: true,
    imported: /\./,
  }),
  constants: { null: 'nil' },
  initialisms: true,
  alignsMembers: true,
  unwritten: 'panic("not implemented")',
  tests: {
    test: /^\s*func (Test|test)/,
    assertion: /(^|[\s.({])(require\.[A-Z]|t\.(Error|Fatal)f?\()/,
    skip: /\bt\.Skip\w*\(/,
  },
};
