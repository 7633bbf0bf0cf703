/** The entries of a schema in which each field is an object of JSON or YAML. */
import { getNodeValue, type Node } from 'jsonc-parser';
import type { Amendment, Annotator } from '../graph/annotations.js';
import { type Edit, makeInsertion, makePlace, type Place, type TextFile } from '../source/place.js';
import { findValue, insertElements, insertMembers, writeValue } from './json-edit.js';
import { isObject, listElements, locateNode } from './json-tree.js';
import { copyPersonalTag, listClaims, type Settings } from './labels.js';
import { Lead, mergeYaml, toPlain } from './merge-yaml.js';
import { findByName, Refusal } from './new-columns.js';
import type { Value } from './yaml.js';

export interface FieldObject {
  name: string;
  place: Place;
  read(): Settings;
  merge(settings: Settings): Edit[];
}

/** Does for JSON what `mergeYaml` does. */
function mergeJson(file: TextFile, object: Node, settings: Settings): Edit[] {
  if (object.type !== 'object') throw new Refusal('Its entry is not an object.');
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  const merged = given.flatMap(([key, value]): Edit[] => {
    const old = findValue(object, key);
    const last = listElements(old).at(-1);
    if (!old) return [];
    if (value instanceof Lead && old.type === 'string' && old.value)
      return [makeInsertion(file, old.offset + 1, `${JSON.stringify(value).slice(1, -1)} `)];
    if (Array.isArray(value) && last) {
      const lacking = value.filter((item) => !listElements(old).some((each) => each.value === item));
      return insertElements(file, last, lacking);
    }
    if (isObject(value) && old.type === 'object') return mergeJson(file, old, value);
    return [{ ...makePlace(file, ...locateNode(old)), text: writeValue(file.text, unwrap(value), old) }];
  });
  const added = Object.fromEntries(
    given.flatMap(([key, value]) => (findValue(object, key) ? [] : [[key, unwrap(value)]])),
  );
  const last = object.children?.at(-1);
  if (last) return [...merged, ...insertMembers(file, last, added)];
  return [{ ...makePlace(file, ...locateNode(object)), text: writeValue(file.text, added, object) }];
}

const unwrap = (value: unknown) => (value instanceof Lead ? value.text : value);

const asSettings = (value: unknown) => (isObject(value) ? value : {});

export const openJsonObject = (file: TextFile, node: Node): Pick<FieldObject, 'read' | 'merge'> => ({
  read: () => asSettings(getNodeValue(node)),
  merge: (settings) => mergeJson(file, node, settings),
});

export const openYamlObject = (value: Value): Pick<FieldObject, 'read' | 'merge'> => ({
  read: () => asSettings(toPlain(value)),
  merge: (settings) => mergeYaml(value, settings),
});

/** The keys that say what a field's values are, whose words are no tags. */
const STRUCTURE =
  /^(name|aliases|title|doc|description|\$?comment|type|format|default|const|enum|examples?|pattern|required|fields|items|\$\w+|\w*[pP]roperties|(all|any|one)Of)$/;

export interface FieldFormat {
  label: string;
  descriptionKey: string;
  /** Whether a field may have `deprecated: true`. */
  hasFlag?(): boolean;
}

export function annotateObjects(listFields: () => FieldObject[], format: FieldFormat): Annotator {
  const { label, descriptionKey, hasFlag } = format;
  const readTags = (field: FieldObject) =>
    Object.fromEntries(Object.entries(field.read()).filter(([key]) => !STRUCTURE.test(key)));
  function amend(fields: FieldObject[], { column, description, lead, deprecates, personal }: Amendment): Edit[] {
    const tag = personal && copyPersonalTag(fields.map(readTags), personal.class);
    const first = tag ? lead : (personal?.lead ?? lead);
    const settings = {
      [descriptionKey]: description ?? (first && new Lead(first)),
      deprecated: (deprecates && hasFlag?.()) || undefined,
      ...tag,
    };
    return findByName(fields, column)?.merge(settings) ?? [];
  }
  return {
    label,
    read(column) {
      const field = findByName(listFields(), column);
      if (!field) return undefined;
      const { [descriptionKey]: description, deprecated } = field.read();
      return {
        place: field.place,
        isWritten: true,
        description: typeof description === 'string' ? description : '',
        isDeprecated: listClaims(deprecated).length > 0 || (hasFlag?.() ? false : undefined),
        labels: listClaims(readTags(field)),
      };
    },
    write: (amendments) => amendments.flatMap((amendment) => amend(listFields(), amendment)),
  };
}
