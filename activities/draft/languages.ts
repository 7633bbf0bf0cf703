import { type TypeRow, typeRow } from '../syntax/types.js';

/** What the draft must know to write a language. How to read it is in the outline's grammars. */
export interface Language {
  name: string;
  paths: RegExp;
  /** It has only keys and values, and no variables. */
  isData?: boolean;
  /** Its names are in camel case, unless a file shows otherwise. */
  camelCase?: boolean;
  /** The words that cannot stand as a bare name. */
  reserved?: string;
  /** Those that cannot be a key or follow a dot either, if not all of them. */
  reservedAsMembers?: string;
  /** A type's members can be given by position, so a new one goes last. */
  positional?: boolean;
  /** A member may have an initial value. */
  initialisers?: boolean;
  types?: TypeRow;
  /** Where values are not written as in JSON. */
  constants?: Partial<Record<'null' | 'true' | 'false', string>>;
  /** Lists and objects can be written as in JSON. */
  collections?: boolean;
  singleQuotes?: boolean;
  /** Matches the first character of what a string would read as code, whatever its escapes. */
  interpolation?: RegExp;
}

const C_KEYWORDS = 'break case const continue default do else enum false for if return switch true while';
const JVM_KEYWORDS = 'class do else false for if null object package return super this throw true try val var while';

const LANGUAGES: Language[] = [
  { name: 'yaml', paths: /\.ya?ml$/, isData: true, collections: true, singleQuotes: true },
  { name: 'json', paths: /\.(json[cl]?|ndjson|avsc|avpr|ipynb)$/, isData: true, collections: true },
  { name: 'markdown', paths: /\.(mdx?|markdown)$/, isData: true },
  { name: 'csv', paths: /\.[ct]sv$/, isData: true },
  { name: 'protobuf', paths: /\.proto$/ },
  {
    name: 'thrift',
    paths: /\.thrift$/,
    reserved: `async binary bool byte const cpp_include cpp_type double enum exception extends false i16 i32
    i64 i8 include list map namespace oneway optional required service set string struct throws true
    typedef union uuid void xsd_all xsd_attrs xsd_nillable xsd_optional`,
    singleQuotes: true,
    types: typeRow('string | bool | i32 | i64 | double | - | - | - | binary | -', { list: 'list<%>' }),
  },
  {
    name: 'python',
    paths: /\.pyi?$/,
    reserved: `False None True and as assert async await break class continue def del elif else except finally
    for from global if import in is lambda nonlocal not or pass raise return try while with yield`,
    positional: true,
    initialisers: true,
    types: typeRow('str | bool | int | int | float | Decimal | datetime | date | bytes | dict', {
      list: 'list[%]',
      imported: /Decimal|date/,
    }),
    constants: { null: 'None', true: 'True', false: 'False' },
    collections: true,
    singleQuotes: true,
  },
  {
    name: 'go',
    paths: /\.go$/,
    camelCase: true,
    reserved: `break case chan const continue default defer else fallthrough for func go goto if import
    interface map package range return select struct switch type var`,
    types: typeRow('string | bool | int32 | int64 | float64 | - | time.Time | time.Time | []byte | json.RawMessage', {
      list: '[]%',
      listIsNeverNull: true,
      imported: /\./,
    }),
    constants: { null: 'nil' },
  },
  {
    name: 'typescript',
    paths: /\.[cm]?[jt]sx?$/,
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
  },
  {
    name: 'java',
    paths: /\.java$/,
    camelCase: true,
    reserved: `${C_KEYWORDS} abstract assert boolean byte catch char class double extends final finally float
    goto implements import instanceof int interface long native new null package private protected
    public short static strictfp super synchronized this throw throws transient try void volatile`,
    positional: true,
    initialisers: true,
    types: typeRow('String | Boolean | Integer | Long | Double | BigDecimal | Instant | LocalDate | byte[] | -', {
      list: 'List<%>',
      imported: /Big|Instant|Local|List/,
    }),
  },
  {
    name: 'kotlin',
    paths: /\.kts?$/,
    camelCase: true,
    reserved: `${JVM_KEYWORDS} as break continue fun in interface is typealias typeof when`,
    positional: true,
    initialisers: true,
    types: typeRow('String | Boolean | Int | Long | Double | BigDecimal | Instant | LocalDate | ByteArray | -', {
      list: 'List<%>',
      imported: /Big|Instant|Local/,
    }),
    interpolation: /\$(?=[{\p{L}_`])/u,
  },
  {
    name: 'scala',
    paths: /\.(scala|sc)$/,
    camelCase: true,
    reserved: `${JVM_KEYWORDS} abstract case catch def enum export extends final finally given implicit import lazy
      macro match new override private protected sealed then trait type with yield`,
    positional: true,
    initialisers: true,
    types: typeRow('String | Boolean | Int | Long | Double | BigDecimal | Instant | LocalDate | Array[Byte] | -', {
      list: 'Seq[%]',
      imported: /Instant|Local/,
    }),
    constants: { null: 'None' },
  },
  {
    name: 'rust',
    paths: /\.rs$/,
    reserved: `Self abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self
    static struct super trait true try type typeof unsafe unsized use virtual where while yield`,
    types: typeRow(
      'String | bool | i32 | i64 | f64 | Decimal | DateTime<Utc> | NaiveDate | Vec<u8> | serde_json::Value',
      { list: 'Vec<%>', imported: /Decimal|Date|::/ },
    ),
    constants: { null: 'None' },
  },
  {
    name: 'cpp',
    paths: /\.(cc|cpp|cxx|h|hh|hpp|hxx)$/,
    reserved: `${C_KEYWORDS} alignas alignof and and_eq asm auto bitand bitor bool catch char char16_t char32_t
    char8_t class co_await co_return co_yield compl concept const_cast consteval constexpr constinit
    decltype delete double dynamic_cast errno explicit export extern float friend goto inline int
    linux long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected
    public register reinterpret_cast requires restrict short signed sizeof static static_assert
    static_cast struct template this thread_local throw try typedef typeid typename typeof union
    unix unsigned using virtual void volatile wchar_t xor xor_eq`,
    positional: true,
    initialisers: true,
    types: typeRow('std::string | bool | int32_t | int64_t | double | - | - | - | std::string | -', {
      list: 'std::vector<%>',
      imported: /std::/,
    }),
    constants: { null: '{}' },
    // A trigraph.
    interpolation: /\?(?=\?[=/'()!<>-])/,
  },
];

const OTHER: Language = { name: 'other', paths: /./ };

export const findLanguage = (path: string) => LANGUAGES.find(({ paths }) => paths.test(path.toLowerCase())) ?? OTHER;
