import { type TypeRow, typeRow, wordSet } from './language.js';

export interface Dialect extends TypeRow {
  /** A SQL file seldom says its dialect, but the words that it uses do. */
  sign: RegExp;
  /**
   * How a string holds a quote and a backslash, where that is known. The dialect is only a guess, so an escape must
   * be harmless in every other, which `\'` is not.
   */
  escapes: { "'"?: string; '\\'?: string };
  reserved?: Set<string>;
}

export const CLICKHOUSE: Dialect = {
  sign: /\b(Nullable\(|LowCardinality\(|U?Int(8|16|32|64)\b|MergeTree|String\b)/,
  escapes: { "'": "''", '\\': '\\\\' },
  ...typeRow('String | Bool | Int32 | Int64 | Float64 | Decimal(38, 9) | DateTime | Date | String | -'),
  list: 'Array(%)',
  listIsNeverNull: true,
};

const BIGQUERY: Dialect = {
  sign: /\b(int64|float64|safe_cast|options\s*\()/i,
  escapes: { "'": '\\x27', '\\': '\\\\' },
  reserved: wordSet(`assert_rows_modified at contains define enum exclude extract following hash ignore lookup merge
    new no nulls of preceding proto recursive respect treat unbounded within`),
  ...typeRow('STRING | BOOL | INT64 | INT64 | FLOAT64 | NUMERIC | TIMESTAMP | DATE | BYTES | JSON'),
  list: 'ARRAY<%>',
};

const HIVE: Dialect = {
  sign: /\bstring\b/i,
  escapes: {},
  ...typeRow('STRING | BOOLEAN | INT | BIGINT | DOUBLE | DECIMAL(38, 9) | TIMESTAMP | DATE | BINARY | -'),
  list: 'ARRAY<%>',
};

const SQLITE: Dialect = {
  sign: /\b(autoincrement|pragma|without rowid)\b|\)\s*strict\b/i,
  escapes: { "'": "''" },
  ...typeRow('TEXT | INTEGER | INTEGER | INTEGER | REAL | REAL | TEXT | TEXT | BLOB | TEXT'),
};

const MYSQL: Dialect = {
  sign: /\b(auto_increment|innodb)\b/i,
  escapes: { "'": "''", '\\': '\\\\' },
  reserved: wordSet(`accessible before bigint blob call cascade change char character condition continue convert
    cume_dist cursor database databases dec decimal declare delayed dense_rank describe
    deterministic div double dual each elseif empty enclosed escaped exit explain first_value float
    force fulltext function generated get high_priority ignore infile inout int integer iterate keys
    kill lag last_value lead leave linear lines load lock long loop low_priority match maxvalue mod
    nth_value ntile numeric of optimize option optionally out outfile percent_rank precision
    procedure purge rank read reads real recursive regexp release rename repeat replace require
    resignal restrict revoke rlike row_number schema schemas sensitive separator show signal
    smallint spatial specific sql sqlstate ssl starting stored system terminated tinyint trigger
    undo unlock unsigned usage use utc_date utc_time utc_timestamp varchar varying virtual while
    write xor year_month zerofill`),
  ...typeRow('TEXT | BOOLEAN | INT | BIGINT | DOUBLE | DECIMAL(38, 9) | DATETIME | DATE | BLOB | JSON'),
};

export const STANDARD: Dialect = {
  sign: /^/,
  escapes: { "'": "''" },
  ...typeRow('TEXT | BOOLEAN | INTEGER | BIGINT | DOUBLE PRECISION | NUMERIC | TIMESTAMP | DATE | BYTEA | JSON'),
  list: '%[]',
};

/** The first that matches wins. */
export const dialectOf = (code: string) =>
  [CLICKHOUSE, BIGQUERY, HIVE, SQLITE, MYSQL].find(({ sign }) => sign.test(code)) ?? STANDARD;
