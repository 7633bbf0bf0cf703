import { type Language, typeRow, wordSet } from './language.js';
import { C_KEYWORDS, DOUBLE, SLASHES, TYPE_FIRST } from './shared.js';

/** C and Objective-C too. */
export const cpp: Language = {
  name: 'cpp',
  files: /\.(c|cc|cpp|cxx|h|hh|hpp|hxx|mm?)$/,
  comments: SLASHES,
  strings: [/\bR"(?<tag>\w*)\([\s\S]*?\)\k<tag>"/, DOUBLE, /(?<!\b\d\w*)'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,4})'/],
  kind: 'program',
  semicolons: true,
  typedFunctions: true,
  reserved: wordSet(`${C_KEYWORDS} alignas alignof and and_eq asm auto bitand bitor bool catch char char16_t char32_t
    char8_t class co_await co_return co_yield compl concept const_cast consteval constexpr constinit
    decltype delete double dynamic_cast errno explicit export extern float friend goto inline int
    linux long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected
    public register reinterpret_cast requires restrict short signed sizeof static static_assert
    static_cast struct template this thread_local throw try typedef typeid typename typeof union
    unix unsigned using virtual void volatile wchar_t xor xor_eq`),
  declarations: [TYPE_FIRST],
  initialisers: true,
  types: typeRow('std::string | bool | int32_t | int64_t | double | - | - | - | std::string | -', {
    list: 'std::vector<%>',
    imported: /std::/,
    inPlaceOf: (spelling, _, code) => (/std::u?int\d/.test(code) ? spelling.replace(/\bint\d/, 'std::$&') : spelling),
  }),
  // A trigraph.
  literals: { null: '{}', interpolation: /\?(?=\?[=/'()!<>-])/ },
};
