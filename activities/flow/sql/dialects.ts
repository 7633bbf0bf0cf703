import { type FieldType, itemType, type Scalar } from '../../../contracts/field.js';
import type { SqlDialect } from '../../../contracts/workspace.js';

export type DialectName = SqlDialect;

interface Dialect {
  /** Words that few other dialects have. They only choose where the workspace and the project name no dialect. */
  sign?: RegExp;
  /** In the order of `SCALARS`, with `-` for a type that it lacks. */
  types: string;
  /** `%` stands for the type of the items. */
  list?: string;
  quotes: string;
  /** A backslash in a string escapes what follows it. */
  backslash?: boolean;
}

const SCALARS: Scalar[] = [
  'string',
  'bool',
  'int32',
  'int64',
  'double',
  'decimal',
  'timestamp',
  'date',
  'bytes',
  'json',
];

const POSTGRES: Dialect = {
  types: 'TEXT|BOOLEAN|INTEGER|BIGINT|DOUBLE PRECISION|NUMERIC|TIMESTAMP|DATE|BYTEA|JSON',
  list: '%[]',
  quotes: '""',
};

const SPARK: Dialect = {
  types: 'STRING|BOOLEAN|INT|BIGINT|DOUBLE|DECIMAL(38, 9)|TIMESTAMP|DATE|BINARY|-',
  list: 'ARRAY<%>',
  quotes: '``',
  backslash: true,
};

const TRINO: Dialect = {
  types: 'VARCHAR|BOOLEAN|INTEGER|BIGINT|DOUBLE|DECIMAL(38, 9)|TIMESTAMP|DATE|VARBINARY|JSON',
  list: 'ARRAY(%)',
  quotes: '""',
};

/** Of those whose sign shows, the first wins. */
export const DIALECTS: Record<DialectName, Dialect> = {
  clickhouse: {
    sign: /\b(Nullable\(|LowCardinality\(|UInt(8|16|32|64)\b|\w*MergeTree\b)/,
    types: 'String|Bool|Int32|Int64|Float64|Decimal(38, 9)|DateTime|Date|String|-',
    list: 'Array(%)',
    quotes: '``',
    backslash: true,
  },
  tsql: {
    sign: /\b(nvarchar|datetime2|uniqueidentifier)\b|\bdbo\]?\.|^go\s*$/im,
    types: 'NVARCHAR(MAX)|BIT|INT|BIGINT|FLOAT|DECIMAL(38, 9)|DATETIME2|DATE|VARBINARY(MAX)|-',
    quotes: '[]',
  },
  bigquery: {
    sign: /\b(int64|float64|safe_cast|options\s*\()|`[\w-]+\.[\w.-]+`/i,
    types: 'STRING|BOOL|INT64|INT64|FLOAT64|NUMERIC|TIMESTAMP|DATE|BYTES|JSON',
    list: 'ARRAY<%>',
    quotes: '``',
    backslash: true,
  },
  snowflake: {
    sign: /\b(timestamp_[nl]?tz|lateral\s+flatten|dynamic\s+table)\b|\biff\(/i,
    types: 'VARCHAR|BOOLEAN|INTEGER|BIGINT|DOUBLE|NUMBER(38, 9)|TIMESTAMP|DATE|BINARY|VARIANT',
    quotes: '""',
    backslash: true,
  },
  mysql: {
    sign: /\b(auto_increment|innodb)\b/i,
    types: 'TEXT|BOOLEAN|INT|BIGINT|DOUBLE|DECIMAL(38, 9)|DATETIME|DATE|BLOB|JSON',
    quotes: '``',
    backslash: true,
  },
  spark: { ...SPARK, sign: /\b(using\s+(delta|parquet|iceberg)|lateral\s+view|stored\s+as)\b|\w`? +string\s*[,)]/i },
  sqlite: {
    sign: /\b(autoincrement|pragma|without rowid)\b|\)\s*strict\b/i,
    types: 'TEXT|INTEGER|INTEGER|INTEGER|REAL|REAL|TEXT|TEXT|BLOB|TEXT',
    quotes: '""',
  },
  postgresql: POSTGRES,
  redshift: { ...POSTGRES, types: POSTGRES.types.replace('BYTEA|JSON', 'VARBYTE|SUPER'), list: undefined },
  duckdb: {
    types: 'VARCHAR|BOOLEAN|INTEGER|BIGINT|DOUBLE|DECIMAL(38, 9)|TIMESTAMP|DATE|BLOB|JSON',
    list: '%[]',
    quotes: '""',
  },
  trino: TRINO,
  athena: TRINO,
  databricks: SPARK,
  hive: SPARK,
};

/** The dialect that some SQL shows signs of, if any. */
export const detectDialect = (sql: string) =>
  (Object.keys(DIALECTS) as DialectName[]).find((name) => DIALECTS[name].sign?.test(sql));

/** In capitals, where the dialect lets case go. Nothing for a type that it lacks. */
export function spellSqlType(type: FieldType, dialect: DialectName): string | undefined {
  const { types, list } = DIALECTS[dialect];
  const item = itemType(type);
  const spelling = item ? spellSqlType(item, dialect) : types.split('|')[SCALARS.indexOf(type as Scalar)];
  if (!spelling || spelling === '-') return undefined;
  return item ? list?.replace('%', spelling) : spelling;
}
