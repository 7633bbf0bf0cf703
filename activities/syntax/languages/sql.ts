import { type Language, wordSet } from './language.js';
import { BLOCK_COMMENT, DOUBLE } from './shared.js';

// Dialects disagree on whether a backslash escapes a quote, so a lone backslash is taken as a whole string.
const SQL_STRINGS = [
  /'\\'(?=[\s,)])/,
  /'''(?!')[^']*'''(?!')/,
  /"""[\s\S]*?"""/,
  /'(?=(?<sqlText>(?:\{\{[^{}\n]*\}\}|''|\\[\s\S]|[^'\\])*))\k<sqlText>'/,
  DOUBLE,
  /`[^`\n]*`/,
];

export const sql: Language = {
  name: 'sql',
  files: /\.(sql|sqlx|ddl|hql|cql|ksql|psql|bq)$/,
  comments: [/--.*/, BLOCK_COMMENT, /(?<!\S)# .*/],
  strings: SQL_STRINGS,
  quotes: /["']/g,
  jinja: true,
  // Those of PostgreSQL and SQLite, and those that several others share. A dialect may add more.
  reserved: wordSet(`add all alter analyse analyze and any array as asc asymmetric authorization autoincrement
    between binary both by case cast check collate collation column commit concurrently constraint
    create cross cube current current_catalog current_date current_role current_schema current_time
    current_timestamp current_user default deferrable delete desc distinct do drop else end escape
    except exists false fetch for foreign freeze from full grant group grouping groups having if
    ilike in index initially inner insert intersect interval into is isnull join key lateral leading
    left like limit localtime localtimestamp natural not nothing notnull null offset on only or
    order outer over overlaps partition placing primary qualify raise range references returning
    right rollup row rows select session_user set similar some struct symmetric system_user table
    tablesample then to trailing transaction true union unique unnest update user using values
    variadic verbose when where window with`),
  declarations: [
    {
      pattern:
        /^(?:(?:alter\s+table\s.*?\s)?add\s+(?:column\s+)?(?:if\s+not\s+exists\s+)?)?(?!(?:constraint|primary|unique|foreign|check|index|key|not|case|distinct|drop|create|alter|comment)\s)(?<name>\w+|"+|\[\w+\])\s+(?!(?:as|is|in|not|and|or|like|between|asc|desc)\b)(?<type>\w+(?:\s+(?:precision|varying))?(?:<.*>|\s?\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))?(?:\s+with(?:out)?\s+time\s+zone|\s+unsigned)?(?:\[\])?)(?<rest>.*)$/dis,
      within: /^;?$|^on$/,
    },
  ],
  // Dataform, Flyway, Hive and sqlcmd substitute even in strings, and `$$` ends the body of a function.
  literals: { null: 'NULL', interpolation: /\$(?=[{(]|\w*\$)/ },
};
