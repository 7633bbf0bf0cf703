/** The definitions and lists that JSON Schemas give. */
import type { Node } from 'jsonc-parser';
import { otherNames, type Parsed } from '../../formats/files.js';
import { findValue } from '../../formats/json-edit.js';
import { listElements, locateName, locateNode } from '../../formats/json-tree.js';
import { addOrRefuse } from '../../formats/new-columns.js';
import type { ColumnList, Extracted, ListedColumn } from '../../graph/extractor.js';
import { makePlace } from '../../source/place.js';
import { addProperties, addRequired } from './add.js';
import { alterProperty, alterRequired } from './alter.js';
import { annotateRecord } from './annotate.js';
import { createResolver, findRecords, holdsSchemas, listProperties, type SchemaRecord } from './records.js';
import { readSchemaType } from './types.js';

const identify = ({ file, pointer }: SchemaRecord) => `json-schema:${file.repo}:${file.path}#${pointer}`;

function listRequired(record: SchemaRecord): ColumnList[] {
  return record.parts.flatMap((part): ColumnList[] => {
    const { file, node } = part;
    const required = findValue(node, 'required');
    if (required?.type !== 'array') return [];
    const columns = listElements(required).map((element) => ({
      name: String(element.value),
      place: makePlace(file, ...locateName(file.text, element)),
    }));
    // A branch that only says which of some fields must be there is a rule about those.
    const isRule = part.isAlternative && !findValue(node, 'properties');
    const add: ColumnList['add'] = (added, like) => addOrRefuse(() => addRequired(record, part, added, like));
    const place = makePlace(file, ...locateNode(required));
    const label = `the required fields of ${record.name}`;
    const alter: ColumnList['alter'] = (change) => alterRequired(record, file, columns, change);
    return [
      {
        relation: identify(record),
        role: 'logic',
        label,
        place,
        columns,
        mustExist: true,
        ...(!isRule && { add, alter }),
      },
    ];
  });
}

export function extractSchemas(documents: Parsed<Node>[]): Extracted {
  const resolve = createResolver(documents);
  const { records, unknowns, findRecord } = findRecords(documents, resolve);
  const paths = documents.filter(({ tree }) => holdsSchemas(tree)).map(({ file }) => file.path);
  const extracted: Extracted = { paths, definitions: [], lists: [], unknowns };
  // In YAML a nested record may end where its parent does, so its edits must be listed before the parent's.
  for (const record of records.toReversed()) {
    const { name, aliases } = record;
    const [id, place] = [identify(record), makePlace(record.file, ...locateNode(record.node))];
    const columns = new Map<string, ListedColumn>();
    for (const { name: column, key, value, part } of listProperties(record.parts)) {
      if (columns.has(column)) continue;
      const schema = { file: part.file, node: value };
      const inner = findRecord(schema);
      const at = makePlace(part.file, ...locateName(part.file.text, key));
      columns.set(column, {
        name: column,
        place: at,
        type: readSchemaType(schema, resolve),
        record: inner && identify(inner),
      });
    }
    extracted.definitions.push({
      id,
      kind: 'record',
      name,
      aliases: otherNames(name, aliases),
      place,
      annotator: annotateRecord(record),
    });
    extracted.lists.push(
      {
        relation: id,
        role: 'declares',
        label: `the schema ${name}`,
        place,
        columns: [...columns.values()],
        alter: (change) => alterProperty(record, [...columns.values()], change),
        add: (added, like) => addOrRefuse(() => addProperties(record, resolve, added, like)),
      },
      ...listRequired(record),
    );
  }
  extracted.definitions.reverse();
  return extracted;
}
