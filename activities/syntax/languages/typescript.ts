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
import { C_KEYWORDS, type Language } from './language.js';
import { typeRow } from './type-row.js';

export const typescript: Language = {
  name: 'typescript',
  paths: /\.[cm]?[jt]sx?$/,
  labels: { typescript: /\.tsx?$/, javascript: /\.[cm]?jsx?$/ },
  grammar: {
    parser: { builtIn: (path) => (/\.[cm]?ts$/i.test(path) ? 'TypeScript' : 'Tsx') },
    needsSelf: true,
    strings: ['string', 'template_string'],
    joins: ['binary_expression'],
    shapes: {
      ...COMMON,
      ...each('program statement_block', BLOCK),
      ...each('class_declaration abstract_class_declaration class interface_declaration', type('name', 'body')),
      enum_declaration: type('name', 'body'),
      type_alias_declaration: binding('name', undefined, 'value'),
      object_type: type('name', ''),
      ...each(
        'function_declaration function_expression method_definition method_signature arrow_function',
        callable('name', 'parameters', 'return_type.0'),
      ),
      call_expression: call('function'),
      new_expression: call('constructor'),
      ...each('object object_pattern', record()),
      ...each('array array_pattern union_type', LIST),
      ...each('if_statement switch_statement while_statement ternary_expression', CONDITION),
      ...each(
        'property_signature public_field_definition variable_declarator enum_assignment',
        binding('name', 'type.0', 'value'),
      ),
      ...each('required_parameter optional_parameter', binding('pattern', 'type.0', 'value')),
      ...each('pair pair_pattern', binding('key', undefined, 'value')),
      assignment_expression: ASSIGNMENT,
      member_expression: access('object', 'property'),
      subscript_expression: access('object', 'index'),
      ...each('lexical_declaration variable_declaration literal_type await_expression', wrapper('0')),
      export_statement: wrapper('declaration|value'),
      ...each('as_expression satisfies_expression', wrapper('0', '1')),
    },
  },
  camelCase: true,
  reserved: `${C_KEYWORDS} arguments await catch class debugger delete eval export extends finally function
    implements import in instanceof interface let new null package private protected public static
    super this throw try typeof var void with yield`,
  reservedAsMembers: 'constructor',
  types: typeRow('string | boolean | number | number | number | number | Date | Date | Uint8Array | unknown', {
    list: '%[]',
  }),
  collections: true,
  singleQuotes: true,
  destructures: true,
  unwritten: 'throw new Error("Not implemented");',
  tests: {
    test: /^\s*(it|test)(\.each\b|\s*\(?\s*["'`])/,
    assertion: /(^|[\s.({])expect\s*[({]/,
    skip: /\b(it|test|describe)\.(skip|only|todo)\b|^\s*x(it|test|describe)\b/,
  },
};
