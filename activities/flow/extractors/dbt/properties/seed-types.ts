/** The type that dbt takes a seed's column for, and its declaration where that would be the wrong one. */
import type { FieldType } from '../../../../../contracts/field.js';
import { mergeYaml, writeLines } from '../../../formats/merge-yaml.js';
import { Refusal } from '../../../formats/new-columns.js';
import { get, type Value } from '../../../formats/yaml.js';
import { findLastLineEnd, isFlow, measureIndent } from '../../../formats/yaml-edit.js';
import type { NewColumn } from '../../../graph/extractor.js';
import { detectLineBreak, type Edit, makeInsertion } from '../../../source/place.js';
import { type DialectName, spellSqlType } from '../../../sql/dialects.js';

/** In the order in which dbt tries them. */
const CELL_TYPES: [FieldType, RegExp][] = [
  ['int32', /^[+-]?\d+$/],
  ['double', /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i],
  ['date', /^\d{4}-\d\d-\d\d$/],
  ['timestamp', /^\d{4}-\d\d-\d\d([ T]\d\d:\d\d[\d:.+Z-]*)?$/],
  ['bool', /^(true|false)$/i],
];

/** Nothing for cells with no value, which dbt takes for integers. */
export function inferSeedType(cells: string[]): FieldType | undefined {
  const values = cells.map((cell) => cell.trim().replace(/^"(.*)"$/s, '$1')).filter((cell) => !/^(null)?$/i.test(cell));
  if (!values.length) return undefined;
  return CELL_TYPES.find(([, pattern]) => values.every((value) => pattern.test(value)))?.[0] ?? 'string';
}

/** Only where all of the project's warehouses spell it alike, and load it from a cell. */
function spellType({ declaredType }: NewColumn, type: FieldType, dialects: DialectName[]): string | undefined {
  if (declaredType || /^(json|bytes|list)/.test(type)) return declaredType;
  const spellings = dialects.map((dialect) =>
    dialect === 'clickhouse' ? spellSqlType(type, dialect) : spellSqlType(type, dialect)?.toLowerCase(),
  );
  return new Set(spellings).size === 1 ? spellings[0] : undefined;
}

/** The types of the new columns that their cells would not give them, by name. */
export function chooseTypes(added: NewColumn[], precedentCells: string[], dialects: DialectName[]) {
  const chosen = added.flatMap((column) => {
    const type = column.type ?? inferSeedType(precedentCells);
    const inferred = inferSeedType(precedentCells.length ? [String(column.default ?? '')] : []) ?? 'int32';
    const spelling = type && type !== inferred && spellType(column, type, dialects);
    return spelling ? [[column.name, spelling] as const] : [];
  });
  return Object.fromEntries(chosen);
}

function declareInEntry(entry: Value, types: Record<string, string>): Edit[] {
  const [settings, name] = [{ config: { column_types: types } }, get(entry, 'name')];
  if (!name || get(entry, 'config') || isFlow(entry.node) || entry.shared) return mergeYaml(entry, settings);
  // After the name, since the entry's columns may gain an item at its end.
  const { text } = entry.file;
  const indent = measureIndent(text, entry.node);
  const lines = writeLines(text, settings).map((line) => detectLineBreak(text) + ' '.repeat(indent) + line);
  return [makeInsertion(entry.file, findLastLineEnd(text, name.written, indent), lines.join(''))];
}

/**
 * `entry` is the seed's in a properties file, and `settings` its own in dbt_project.yml. With no sure place there is no
 * edit, and the rollout asks for the type.
 */
export function declareTypes(types: Record<string, string>, entry?: Value, settings?: Value): Edit[] {
  if (!Object.keys(types).length) return [];
  const own = get(entry, 'config', 'column_types') ?? get(settings, '+column_types') ?? get(settings, 'column_types');
  try {
    if (own) return mergeYaml(own, types);
    if (entry) return declareInEntry(entry, types);
    return settings ? mergeYaml(settings, { '+column_types': types }) : [];
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}
