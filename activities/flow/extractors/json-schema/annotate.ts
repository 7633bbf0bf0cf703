/** What a JSON Schema says of its properties. */
import { getNodePath, type Node } from 'jsonc-parser';
import { annotateObjects, type FieldObject, openJsonObject, openYamlObject } from '../../formats/field-objects.js';
import { findString, locateName } from '../../formats/json-tree.js';
import { get, items, openYaml } from '../../formats/yaml.js';
import type { Annotator } from '../../graph/annotations.js';
import { makePlace, type TextFile } from '../../source/place.js';
import { listProperties, type SchemaRecord } from './records.js';

function openProperty(file: TextFile, node: Node) {
  if (!/\.ya?ml$/i.test(file.path)) return openJsonObject(file, node);
  const value = getNodePath(node).reduce(
    (from, step) => (typeof step === 'number' ? items(from)[step] : get(from, step)),
    openYaml(file, []),
  );
  return value && openYamlObject(value);
}

/** `deprecated` came with draft 2019-09 and OpenAPI 3, and a strict validator of an older draft refuses it. */
function knowsDeprecated({ file, node }: SchemaRecord): boolean {
  let root = node;
  while (root.parent) root = root.parent;
  const isOlder =
    /draft-0\d|\/jsonschema\//.test(findString(root, '$schema') ?? '') || /\bswagger["']?\s*:/.test(file.text);
  return !isOlder || /\bdeprecated["']?\s*:\s*true/.test(file.text);
}

export function annotateRecord(record: SchemaRecord): Annotator {
  const listFields = () =>
    listProperties(record.parts).flatMap(({ name, key, value, part: { file } }): FieldObject[] => {
      const object = openProperty(file, value);
      return object ? [{ name, place: makePlace(file, ...locateName(file.text, key)), ...object }] : [];
    });
  return annotateObjects(listFields, {
    label: `the schema ${record.name}`,
    descriptionKey: 'description',
    hasFlag: () => knowsDeprecated(record),
  });
}
