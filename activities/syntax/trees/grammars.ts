/**
 * What each kind of node means, and where its parts are. A path is steps joined by dots: a field's name, `@kind` for
 * the first child of that kind, a number for a child by position (negative from the end), `=` for what follows that
 * sign, or nothing for the node itself. `|` parts alternatives.
 */
export interface Shape {
  is: 'type' | 'function' | 'call' | 'record' | 'list' | 'block' | 'condition' | 'binding' | 'access' | 'wrapper';
  name?: string;
  type?: string;
  value?: string;
  receiver?: string;
  /** The nodes whose children are its entries. */
  entries?: string[];
}

export interface Grammar {
  name: string;
  paths: RegExp;
  strings: string[];
  /** The kinds of node that may join strings. */
  joins?: string[];
  shapes: Record<string, Shape>;
}

const each = (kinds: string, shape: Shape) => Object.fromEntries(kinds.split(' ').map((kind) => [kind, shape]));
const type = (name: string, ...entries: string[]): Shape => ({ is: 'type', name, entries });
const binding = (name: string, type?: string, value?: string): Shape => ({ is: 'binding', name, type, value });
const access = (receiver: string, name: string): Shape => ({ is: 'access', receiver, name });
const wrapper = (value: string, type?: string): Shape => ({ is: 'wrapper', value, type });
const call = (name: string, entries = 'arguments'): Shape => ({ is: 'call', name, entries: [entries] });
const record = (name?: string, entries = ''): Shape => ({ is: 'record', name, entries: [entries] });
const callable = (name: string, entries: string, type?: string, receiver?: string): Shape => ({
  is: 'function',
  name,
  type,
  receiver,
  entries: [entries],
});
const LIST: Shape = { is: 'list', entries: [''] };
const BLOCK: Shape = { is: 'block', entries: [''] };
const CONDITION: Shape = { is: 'condition' };
const ASSIGNMENT = binding('left', 'type', 'right');
const COMMON = each('expression_statement parenthesized_expression', wrapper('0'));

const ECMASCRIPT = {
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
};

export const GRAMMARS: Grammar[] = [
  {
    name: 'python',
    paths: /\.pyi?$/,
    strings: ['string'],
    joins: ['binary_operator', 'concatenated_string'],
    shapes: {
      ...COMMON,
      ...each('module block', BLOCK),
      class_definition: type('name', 'body'),
      ...each('function_definition lambda', callable('name', 'parameters', 'return_type')),
      call: call('function'),
      dictionary: record(),
      ...each('list tuple set expression_list pattern_list', LIST),
      ...each('if_statement while_statement match_statement conditional_expression if_clause', CONDITION),
      assignment: ASSIGNMENT,
      ...each('keyword_argument default_parameter typed_default_parameter', binding('name', 'type', 'value')),
      typed_parameter: binding('0', 'type'),
      pair: binding('key', undefined, 'value'),
      attribute: access('object', 'attribute'),
      subscript: access('value', 'subscript'),
      decorated_definition: wrapper('definition'),
      await: wrapper('0'),
    },
  },
  {
    name: 'go',
    paths: /\.go$/,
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
  { name: 'TypeScript', paths: /\.[cm]?ts$/, ...ECMASCRIPT },
  { name: 'Tsx', paths: /\.([cm]?js|[jt]sx)$/, ...ECMASCRIPT },
  {
    name: 'java',
    paths: /\.java$/,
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
  {
    name: 'kotlin',
    paths: /\.kts?$/,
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
  {
    name: 'scala',
    paths: /\.(scala|sc)$/,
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
  {
    name: 'rust',
    paths: /\.rs$/,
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
  {
    name: 'cpp',
    paths: /\.(cc|cpp|cxx|h|hh|hpp|hxx)$/,
    strings: ['string_literal', 'raw_string_literal'],
    joins: ['binary_expression', 'concatenated_string'],
    shapes: {
      ...COMMON,
      ...each('translation_unit compound_statement declaration_list', BLOCK),
      ...each('struct_specifier class_specifier enum_specifier', type('name', 'body')),
      function_definition: callable(
        'declarator.declarator.declarator|declarator.declarator|declarator.0.declarator',
        'declarator.parameters|declarator.@function_declarator.parameters',
        'type',
      ),
      call_expression: call('function'),
      compound_literal_expression: record('type', 'value'),
      initializer_list: record(),
      ...each('if_statement switch_statement while_statement conditional_expression', CONDITION),
      ...each(
        'field_declaration declaration parameter_declaration optional_parameter_declaration',
        binding('declarator.declarator|declarator', 'type', 'default_value|declarator.value'),
      ),
      enumerator: binding('name', undefined, 'value'),
      initializer_pair: binding('0.0', undefined, 'value'),
      assignment_expression: ASSIGNMENT,
      field_expression: access('argument', 'field'),
      subscript_expression: access('argument', 'indices.0'),
      ...each('reference_declarator pointer_declarator', wrapper('-1')),
    },
  },
];

const DATA = {
  strings: ['string'],
  shapes: { mapping: record(), sequence: LIST, pair: binding('0', undefined, '1') },
};

export const YAML: Grammar = { name: 'yaml', paths: /\.(ya?ml|cff)$/, ...DATA };
export const JSON_DATA: Grammar = { name: 'json', paths: /\.(json[cl]?|ndjson|avsc|avpr|ipynb)$/, ...DATA };

export const findGrammar = (path: string) =>
  [...GRAMMARS, YAML, JSON_DATA].find(({ paths }) => paths.test(path.toLowerCase()));
