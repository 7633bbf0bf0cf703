import { type FieldType, itemType, readType, type Scalar } from '../../contracts/field.js';
import { SCALARS, type TypeRow, typeRow } from './languages/type-row.js';
import { splitWords } from './spellings.js';

export type { TypeRow };

// Vocabularies that a data file or a program may speak, whatever its own language.
const REQUEST = typeRow(SCALARS.join(' | '), { list: 'list<%>' });
export const BIGQUERY_SCHEMA = typeRow(
  'STRING | BOOLEAN | INTEGER | INTEGER | FLOAT | NUMERIC | TIMESTAMP | DATE | BYTES | JSON',
);
export const JSON_SCHEMA = typeRow(
  'string | boolean | integer | integer | number | number | string | string | string | object',
);

const STANDARD_SQL = typeRow(
  'TEXT | BOOLEAN | INTEGER | BIGINT | DOUBLE PRECISION | NUMERIC | TIMESTAMP | DATE | BYTEA | JSON',
  { list: '%[]' },
);

/** Docs and registries quote a warehouse's types, and some of those show which. The first that matches wins. */
const DIALECTS: [RegExp, TypeRow][] = [
  [
    /\b(Nullable\(|LowCardinality\(|U?Int(8|16|32|64)\b|String\b)/,
    typeRow('String | Bool | Int32 | Int64 | Float64 | Decimal(38, 9) | DateTime | Date | String | -', {
      list: 'Array(%)',
      listIsNeverNull: true,
    }),
  ],
  [
    /\b(int64|float64)/i,
    typeRow('STRING | BOOL | INT64 | INT64 | FLOAT64 | NUMERIC | TIMESTAMP | DATE | BYTES | JSON', {
      list: 'ARRAY<%>',
    }),
  ],
  [
    /\bstring\b/i,
    typeRow('STRING | BOOLEAN | INT | BIGINT | DOUBLE | DECIMAL(38, 9) | TIMESTAMP | DATE | BINARY | -', {
      list: 'ARRAY<%>',
    }),
  ],
];

/** The vocabulary that some names of types belong to, where no language settles it, as in a registry. */
export function guessTypeRow(spellings: string[]): TypeRow {
  const hasAll = ({ scalars }: TypeRow) => spellings.every((spelling) => Object.values(scalars).includes(spelling));
  if (spellings.includes('STRING') && hasAll(BIGQUERY_SCHEMA)) return BIGQUERY_SCHEMA;
  if (spellings.length && hasAll(REQUEST)) return REQUEST;
  return DIALECTS.find(([sign]) => sign.test(spellings.join(' ')))?.[1] ?? STANDARD_SQL;
}

/** Names for types besides those that a request may use. */
const OTHER_NAMES: [RegExp, Scalar][] = [
  [/^(utf8|fixedstring|character|citext|keyword)$/, 'string'],
  [/^([us]?int|[iu]|s?fixed)(64|128|256)$|^(usize|bigserial|biginteger)$/, 'int64'],
  [/^([us]?int|[iu]|s?fixed)(8|16|32)$|^(uint|short|unsigned|serial)$/, 'int32'],
  [/^f(32|64)$/, 'double'],
  [/^(bigdecimal|decimal\d+)$/, 'decimal'],
  [/^(instant|datetime64|(local|offset|zoned|naive)datetime)$/, 'timestamp'],
];

export const lookUpScalar = (word: string) =>
  (readType(word) as Scalar | undefined) ?? OTHER_NAMES.find(([names]) => names.test(word.toLowerCase()))?.[1];

/** The type that an identifier names, and the words around it: `getString` is `get`, a string, and nothing. */
export function findTypeInName(identifier: string): { type: Scalar; word: string; frame: string } | undefined {
  const words = splitWords(identifier);
  for (const length of [2, 1]) {
    for (let at = 0; at + length <= words.length; at++) {
      const word = words.slice(at, at + length).join('');
      const type = lookUpScalar(word);
      if (type) return { type, word, frame: words.toSpliced(at, length, '%').join(' ') };
    }
  }
  return undefined;
}

const WRAPPERS = [
  /^((?:\w+(?:::|\.))?(?:option|optional|nullable|lowcardinality|mapped|notrequired)\s*[<[(]\s*)(.+?)(\s*[>\])])$/is,
  /^()(.+?)((?:\s*\|\s*(?:None|null|undefined))+|\?)$/s,
  /^(\*|(?:optional|required)\s+)(.+)()$/s,
];
const LISTS =
  /^(?:\w+(?:::|\.))?(?:list|array|vec|vector|seq|sequence)\s*[<[(](.+)[>\])]$|^(.+)\[\]$|^(?:\[\]|repeated\s+)(.+)$/is;

/** A type less what only says that it may be absent: `Option<`, `String` and `>`. */
export function unwrap(written: string): { before: string; core: string; after: string } {
  const [, before = '', core, after = ''] = WRAPPERS.map((wrapper) => wrapper.exec(written)).find(Boolean) ?? [];
  if (!core) return { before: '', core: written, after: '' };
  const inner = unwrap(core);
  return { before: before + inner.before, core: inner.core, after: inner.after + after };
}

export function readWritten(written: string, types?: TypeRow): FieldType | undefined {
  const { core } = unwrap(written.trim());
  const own = SCALARS.filter((scalar) => types?.scalars[scalar]?.toLowerCase() === core.toLowerCase());
  if (own.length) return own.includes('double') ? 'double' : own.includes('int64') ? 'int64' : own[0];
  const item = LISTS.exec(core)?.slice(1).find(Boolean);
  if (item) {
    const type = readWritten(item, types);
    return type && `list<${type}>`;
  }
  const name = /^[&'\w\s:.]*?(\w+)\s*(?:\(.*\))?$/s.exec(core)?.[1] ?? '';
  const named = findTypeInName(name);
  return readType(core) ?? (named && /^(\w+ )?%( (t|type|value|field))?$/.test(named.frame) ? named.type : undefined);
}

export function spellType(type: FieldType, types: TypeRow | undefined): string | undefined {
  const item = itemType(type);
  if (!item) return types?.scalars[type as Scalar];
  const spelling = spellType(item, types);
  return spelling && types?.list?.replace('%', spelling);
}

/** Outside DDL and typed code, a bare `int` or `number` says nothing of its width. */
export function fitsLoosely(word: string, found: FieldType, wanted: FieldType): boolean {
  if (found === wanted) return true;
  if (/^number$/i.test(word)) return ['int32', 'int64', 'double'].includes(wanted);
  return (found === 'int64' && wanted === 'int32') || (/^u?int(eger)?$/i.test(word) && wanted === 'int64');
}
