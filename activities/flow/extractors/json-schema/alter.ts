/** Removes, renames, copies and widens a property of a JSON Schema. */
import type { Node } from 'jsonc-parser';
import type { FieldType } from '../../../../contracts/field.js';
import { alterEntry } from '../../formats/entries.js';
import { findValue } from '../../formats/json-edit.js';
import { listElements, locateName } from '../../formats/json-tree.js';
import { spellLike } from '../../formats/new-columns.js';
import { isWider, refuseNarrowing } from '../../formats/widening.js';
import { joinAdditions } from '../../formats/yaml-edit.js';
import type { Addition, Alteration, ListedColumn } from '../../graph/extractor.js';
import { makePlace, type TextFile } from '../../source/place.js';
import { listProperties, type SchemaRecord } from './records.js';

/** The new `type` and `format`, by the old ones and the type that is asked for. */
const WIDENS: Record<string, [type: string, format: string]> = {
  'integer int32 int64': ['integer', 'int64'],
  'integer int32 double': ['number', 'double'],
  'integer  double': ['number', ''],
  'integer  decimal': ['number', ''],
  'number float double': ['number', 'double'],
};

function widen(file: TextFile, schema: Node, { name, type: own }: ListedColumn, to: FieldType): Addition {
  const [written, format] = [findValue(schema, 'type'), findValue(schema, 'format')];
  const type = written?.type === 'array' ? listElements(written).find(({ value }) => value !== 'null') : written;
  const wider = own && WIDENS[`${type?.value} ${format?.value ?? ''} ${to}`];
  const bound = ['maximum', 'exclusiveMaximum', 'maxLength', 'enum'].find((key) => findValue(schema, key));
  if (bound) return { refusal: `${name} has "${bound}", which a wider type does not lift. Choose its new value.` };
  if (!wider)
    return own && (own === to || isWider(own, to)) ? { edits: [] } : refuseNarrowing(name, own ?? 'no plain type', to);
  const edits = [type, format].flatMap((node, index) =>
    node && node.value !== wider[index]
      ? { ...makePlace(file, ...locateName(file.text, node)), text: wider[index] as string }
      : [],
  );
  return { edits };
}

export function alterProperty(record: SchemaRecord, columns: ListedColumn[], change: Alteration): Addition {
  const column = columns.find(({ name }) => name === change.name) as ListedColumn;
  const places = listProperties(record.parts).filter(({ name }) => name === change.name);
  return joinAdditions(
    places.map(({ key, value, part: { file } }) => {
      if (change.does === 'retype') return widen(file, value, column, change.type);
      const spelled = change.does === 'drop' ? change : { ...change, to: spellLike(change.to, change.name, columns) };
      return alterEntry(file, makePlace(file, ...locateName(file.text, key)), spelled);
    }),
  );
}

/** A new name is not required, since older data lacks it. */
export function alterRequired(
  record: SchemaRecord,
  file: TextFile,
  required: ListedColumn[],
  change: Alteration,
): Addition {
  if (change.does === 'retype' || change.does === 'copy') return { edits: [] };
  const { place } = required.find(({ name }) => name === change.name) as ListedColumn;
  const to = change.does === 'rename' && spellLike(change.to, change.name, listProperties(record.parts));
  return alterEntry(file, place, to ? { ...change, does: 'rename', to } : change);
}
