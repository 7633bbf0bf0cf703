const DEFAULT = /\bdefault\s+('(?:''|[^'])*'|\((?:[^()]|\([^()]*\))*\)|[^\s(]+(?:\((?:[^()]|\([^()]*\))*\))?)/i;
const CLICKHOUSE_TYPE =
  /^(U?Int\d|Float\d|(Fixed)?String\b|Bool\b|Date(Time)?|UUID\b(?=.*CODEC)|IPv[46]|Enum\d|LowCardinality\(|Array\(|Map\()/;

/** What a new column reads as in the rows that were there before it. */
export function describeOldValue(definition: string): string {
  const bare = definition.replace(/\b(comment|description)\s*=?\s*('(?:''|\\.|[^'])*'|"[^"]*")/gi, '');
  const fallback = DEFAULT.exec(bare)?.[1];
  if (/\b(generated|materialized|alias)\b/i.test(bare)) return 'computed from the other columns';
  if (fallback && !/^null$/i.test(fallback)) return `its default, ${fallback}`;
  if (/^(LowCardinality\()?Nullable\(/.test(bare)) return 'null';
  if (CLICKHOUSE_TYPE.test(bare)) return 'zero or empty, not null';
  if (/\bnot null\b/i.test(bare)) return 'NOT NULL with no default, which most databases refuse for a table with rows';
  return /^array</i.test(bare) ? 'null or an empty array' : 'null';
}
