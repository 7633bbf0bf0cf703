import { codeIn, itemsOf } from '../syntax/lists.js';
import { inside, type Range } from '../syntax/scan.js';
import { tableNameOf } from '../syntax/selects.js';
import type { Source } from '../syntax/sources.js';

export interface Column {
  /** Without quotes. */
  name: string;
  /** The name as it is written. */
  written: string;
  /** All that follows the name. */
  definition: string;
}

/** A `CREATE TABLE` or a `CREATE VIEW`. */
export interface Created extends Range {
  kind: 'table' | 'view' | 'materialized view';
  /** Its last part, without quotes, in lower case. */
  name: string;
  /** The name as `ALTER TABLE` needs it, with any `ON CLUSTER`. */
  target: string;
  columns: Column[];
  /** The whole statement, on one line. */
  text: string;
}

const NAME = /(?:\{\{[^{}]*\}\}|\$?\{\w+\}|`[^`]*`|"[^"]*"|[\w.$[\]-])+/.source;
const CREATE = new RegExp(
  `\\bcreate\\s+(?<manner>(?:\\w+\\s+){0,4}?)(?<kind>table|(?:materialized\\s+)?view)\\s+(?:if\\s+not\\s+exists\\s+)?(?<target>(?<name>${NAME})(?:\\s+on\\s+cluster\\s+[^\\s(]+)?)\\s*`,
  'gi',
);
const NO_COLUMN =
  /^(constraint|like|projection|period\s+for)\s|^(primary|foreign)\s+key\b|^(unique|check|exclude|fulltext|spatial)\b|^(key|index)\s*(\S+\s*)?\((?!\d)|^index\s.*\btype\b/i;

function columnOf(text: string): Column[] {
  const [, written, definition = ''] = /^("[^"]+"|`[^`]+`|\[[^\]]+\]|[\w.]+) ?(.*)$/s.exec(text) ?? [];
  return written && !NO_COLUMN.test(text) ? [{ written, name: written.replace(/["`[\]]/g, ''), definition }] : [];
}

/** What a SQL file creates, temporary tables aside. */
export function createdIn(source: Source | undefined): Created[] {
  if (!source) return [];
  const { masked } = source.scan;
  const heads = Array.from(source.code.matchAll(CREATE)).filter(({ index }) => /c/i.test(masked.charAt(index)));
  return heads.flatMap(({ 0: head, index: start, groups = {} }, at) => {
    if (/\btemp(orary)?\b/i.test(groups.manner ?? '')) return [];
    const semicolon = masked.indexOf(';', start);
    const end = Math.min(semicolon < 0 ? masked.length : semicolon, heads[at + 1]?.index ?? masked.length);
    const opener = start + head.length;
    const items = masked[opener] === '(' ? itemsOf(source.scan, inside(source.scan, opener)) : [];
    return {
      start,
      end,
      kind: groups.kind?.toLowerCase().replace(/\s+/, ' ') as Created['kind'],
      name: tableNameOf(groups.name ?? '').toLowerCase(),
      target: groups.target?.replace(/\s+/g, ' ') ?? '',
      columns: items.flatMap((item) => columnOf(codeIn(source, item))),
      text: codeIn(source, { start, end }),
    };
  });
}

/** The columns that a file's `ALTER TABLE` statements add. */
export function columnsAddedIn(source: Source): Column[] {
  return Array.from(source.scan.masked.matchAll(/\balter\s+table\b[^;]*/gi)).flatMap(({ 0: statement, index }) =>
    itemsOf(source.scan, { start: index, end: index + statement.length }).flatMap((item) =>
      columnOf(/\badd (?:column )?(?:if not exists )?(.*)/is.exec(codeIn(source, item))?.[1] ?? ''),
    ),
  );
}

const DEFAULT = /\bdefault\s+('(?:''|[^'])*'|\((?:[^()]|\([^()]*\))*\)|[^\s(]+(?:\((?:[^()]|\([^()]*\))*\))?)/i;
const CLICKHOUSE_TYPE =
  /^(U?Int\d|Float\d|(Fixed)?String\b|Bool\b|Date(Time)?|UUID\b(?=.*CODEC)|IPv[46]|Enum\d|LowCardinality\(|Array\(|Map\()/;

/** What a new column reads as in the rows that were there before it. */
function oldValueOf({ definition }: Column, isClickHouse: boolean): string {
  const bare = definition.replace(/\b(comment|description)\s*=?\s*('(?:''|\\.|[^'])*'|"[^"]*")/gi, '');
  const fallback = DEFAULT.exec(bare)?.[1];
  if (/\b(generated|materialized|alias)\b/i.test(bare)) return 'computed from the other columns';
  if (fallback && !/^null$/i.test(fallback)) return `its default, ${fallback}`;
  if (/^(LowCardinality\()?Nullable\(/.test(bare)) return 'null';
  if (isClickHouse || CLICKHOUSE_TYPE.test(bare)) return 'zero or empty, not null';
  if (/\bnot null\b/i.test(bare)) return 'NOT NULL with no default, which most databases refuse for a table with rows';
  return /^array</i.test(bare) ? 'null or an empty array' : 'null';
}

export function oldRowsOf(columns: Column[], isClickHouse = false): string | undefined {
  const values = new Set(columns.map((column) => `${column.name} is ${oldValueOf(column, isClickHouse)}`));
  return values.size ? `${[...values].join('; ')}.` : undefined;
}
