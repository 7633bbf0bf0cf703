/** How a name, a value and a type are written in SQL. */
import { type FieldType, readType } from '../../../contracts/field.js';
import { DIALECTS, type DialectName, spellSqlType } from './dialects.js';

/** What PostgreSQL, SQLite, BigQuery, MySQL or several others refuse as a bare name. */
const RESERVED = new Set(
  `add all alter analyse analyze and any array as asc at authorization autoincrement before between binary both by call
  cascade case cast change check collate collation column commit condition constraint contains create cross cube current
  current_date current_role current_schema current_time current_timestamp current_user cursor database declare default
  deferrable define delete desc describe distinct div do drop each else end enum escape except exclude exists explain
  extract false fetch following for force foreign freeze from full function grant group grouping groups hash having if
  ignore ilike in index initially inner insert intersect interval into is isnull join key keys lag lateral lead leading
  left like limit lines load localtime localtimestamp lock lookup match merge mod natural new no not nothing notnull null
  nulls of offset on only option or order out outer over overlaps partition placing preceding primary proto qualify raise
  range rank read recursive references release rename repeat replace respect returning right rollup row rows schema select
  separator session_user set show signal similar some sql struct symmetric system table tablesample then to trailing
  transaction treat trigger true unbounded union unique unnest update usage use user using values variadic verbose when
  where window with within write`.split(/\s+/),
);

/** A name, quoted as its neighbour `like` is. Nothing for a reserved word whose quotes are not known. */
export function spellName(name: string, like: string, dialect: DialectName | undefined): string | undefined {
  const isQuoted = /^["`[]/.test(like);
  const cased =
    /[A-Z]/.test(like) && like === like.toUpperCase() && name === name.toLowerCase() ? name.toUpperCase() : name;
  if (isQuoted) return `${like[0]}${cased}${like.at(-1)}`;
  if (!RESERVED.has(name.toLowerCase())) return cased;
  const quotes = dialect && DIALECTS[dialect].quotes;
  return quotes && `${quotes[0]}${dialect === 'snowflake' ? name.toUpperCase() : cased}${quotes[1]}`;
}

/**
 * Nothing for text that cannot be written safely. The dialect may be a guess, so an escape must be harmless in every
 * other, and tools that substitute `${…}`, `$$` or Jinja do so even in a string.
 */
export function spellString(text: string, dialect: DialectName, quote = "'"): string | undefined {
  const { backslash } = DIALECTS[dialect];
  const line = text.replace(/\s*[\p{Cc}\u2028\u2029]+\s*/gu, ' ');
  if (/\$(?=[{(]|\w*\$)|\{[{%#]/.test(line) || (line.includes('\\') && !backslash)) return undefined;
  const escaped = dialect === 'bigquery' ? `\\x${quote.charCodeAt(0).toString(16)}` : quote + quote;
  if (line.includes(quote) && ['spark', 'databricks', 'hive'].includes(dialect)) return undefined;
  return `${quote}${line.replaceAll('\\', '\\\\').replaceAll(quote, escaped)}${quote}`;
}

export function spellValue(value: unknown, dialect: DialectName): string | undefined {
  if (typeof value === 'string') return spellString(value, dialect);
  if (typeof value === 'boolean' && dialect === 'tsql') return String(Number(value));
  return value === null || typeof value !== 'object' ? String(value) : undefined;
}

const WRAPPED = /^((?:(?:Nullable|LowCardinality)\()*)(.*?)$/s;

/** A type less ClickHouse's wrappers, which say nothing of its values. */
export function unwrapType(written: string): string {
  const [, wrappers = '', rest = ''] = WRAPPED.exec(written) ?? [];
  return rest.slice(0, rest.length - wrappers.split('(').length + 1);
}

export function readSqlType(written: string): FieldType | undefined {
  const core = unwrapType(written.replace(/[[\]](?=\w)|(?<=\w)\]/g, '').trim());
  const width = /^u?int(\d+)$/i.exec(core)?.[1];
  if (width && /^U|^Int/.test(core)) return Number(width) > 32 ? 'int64' : 'int32';
  return readType(
    core
      .replace(/^(datetime)\d+|^fixed(string)/i, '$1$2')
      .replace(/\(.*\)$/, (inner) => (/['"]/.test(inner) ? '' : inner)),
  );
}

/** The type of a new column that stands beside one of the type `like`: that very text, unless it has another. */
export function spellTypeBeside(
  { type, declaredType }: { type?: FieldType; declaredType?: string },
  like: string,
  dialect: DialectName,
): string | undefined {
  if (declaredType) return /^[\w\s(),<>[\]]+$/.test(declaredType) ? declaredType : undefined;
  const isCounter = /serial/i.test(like);
  if (!isCounter && (!type || readSqlType(like) === type)) return unwrapType(like);
  const spelling = spellSqlType(type ?? 'int64', dialect);
  return dialect !== 'clickhouse' && like === like.toLowerCase() ? spelling?.toLowerCase() : spelling;
}
