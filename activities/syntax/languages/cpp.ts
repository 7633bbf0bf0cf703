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
import { C_KEYWORDS, type Language } from './language.js';
import { typeRow } from './type-row.js';

export const cpp: Language = {
  name: 'cpp',
  paths: /\.(cc|cpp|cxx|h|hh|hpp|hxx)$/,
  labels: { cpp: /\.(cc|cpp|cxx|hpp)$/ },
  grammar: {
    parser: { package: '@ast-grep/lang-cpp' },
    positionalRecords: true,
    mentionsLookDeclared: true,
    rawStrings: 'fenced',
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
  reserved: `${C_KEYWORDS} alignas alignof and and_eq asm auto bitand bitor bool catch char char16_t char32_t
    char8_t class co_await co_return co_yield compl concept const_cast consteval constexpr constinit
    decltype delete double dynamic_cast errno explicit export extern float friend goto inline int
    linux long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected
    public register reinterpret_cast requires restrict short signed sizeof static static_assert
    static_cast struct template this thread_local throw try typedef typeid typename typeof union
    unix unsigned using virtual void volatile wchar_t xor xor_eq`,
  positional: 'members',
  initialisers: 'members',
  types: typeRow('std::string | bool | int32_t | int64_t | double | - | - | - | std::string | -', {
    list: 'std::vector<%>',
    imported: /std::/,
  }),
  constants: { null: '{}' },
  // A trigraph.
  interpolation: /\?(?=\?[=/'()!<>-])/,
  adaptType: (spelling, _precedent, text) =>
    /std::u?int\d/.test(text) ? spelling.replace(/\bint\d/, 'std::$&') : spelling,
  unwritten: 'throw "not implemented";',
  tests: {
    test: /^\s*TEST(_[FP])?\(/,
    assertion: /(^|[\s.({])(EXPECT|ASSERT)_\w+\(/,
    skip: /\bGTEST_SKIP\(|\bDISABLED_/,
  },
};
