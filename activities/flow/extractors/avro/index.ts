/** Avro: each record is a definition with one list of fields. */
import { posix } from 'node:path';
import { annotateObjects, openJsonObject } from '../../formats/field-objects.js';
import { createReader, listPaths, nameByPath, otherNames, type Parsed } from '../../formats/files.js';
import { findValue } from '../../formats/json-edit.js';
import { listElements, locateName, locateNode } from '../../formats/json-tree.js';
import { addOrRefuse } from '../../formats/new-columns.js';
import type { Extracted, Extractor, ListedColumn } from '../../graph/extractor.js';
import { makePlace, type TextFile } from '../../source/place.js';
import { addFields } from './add.js';
import { alterField } from './alter.js';
import { type AvroFile, listNamedTypes, readAvro, readAvroType, readBranches } from './file.js';

const hasOwnExtension = (path: string) => /\.(avsc|avpr)$/i.test(path);
const hasRecord = (text: string) => /"type"\s*:\s*"record"/.test(text) && text.includes('"fields"');

const read = createReader<AvroFile>({
  name: 'Avro',
  mayBe: ({ path, text }) => hasOwnExtension(path) || hasRecord(text),
  mustBe: (path, text) =>
    hasOwnExtension(path) || (hasRecord(text) && (/avro/i.test(path) || text.includes('"namespace"'))),
  parse: ({ text }) => readAvro(text),
});

/** Other formats have records with fields too: BigQuery's are a table's columns, each with a mode. */
const isAvro = ({ file, tree: { records } }: Parsed<AvroFile>) =>
  hasOwnExtension(file.path) ||
  (records.length > 0 &&
    records.every(({ name }) => name) &&
    !/"mode"\s*:\s*"(nullable|required|repeated)"/i.test(file.text));

const identify = ({ repo, path }: TextFile, fullName: string) => `avro:${repo}:${path}#${fullName}`;

/** A record that several files define, as its versions do, is this file's own, or else the one beside it. */
function findDefinition(files: TextFile[], from: TextFile): TextFile | undefined {
  if (files.includes(from)) return from;
  const near = files.length > 1 ? files.filter(({ path }) => posix.dirname(path) === posix.dirname(from.path)) : files;
  return near.length === 1 ? near[0] : undefined;
}

export const avro: Extractor = {
  name: 'avro',
  reads: 'records',
  async extract(repository, taken) {
    const { parsed: all, unknowns } = await read(repository, listPaths(repository, taken, /\.(avsc|avpr|json)$/i));
    const parsed = all.filter(isAvro);
    const extracted: Extracted = { paths: parsed.map(({ file }) => file.path), definitions: [], lists: [], unknowns };
    if (!parsed.length) return extracted;
    const homes = new Map<string, TextFile[]>();
    for (const { file, tree } of parsed) {
      for (const { fullName } of tree.records)
        homes
          .set(fullName, homes.get(fullName) ?? [])
          .get(fullName)
          ?.push(file);
    }
    const defined = new Set(parsed.flatMap(({ tree }) => [...tree.names.keys()]));
    for (const { file, tree } of parsed) {
      const isDefined = (name: string, before: number) => defined.has(name) && (tree.names.get(name) ?? 0) < before;
      const repeats = new Map<string, number>();
      for (const record of tree.records) {
        const stem = record.node === tree.root ? nameByPath(file.path) : undefined;
        const name = record.name || nameByPath(file.path);
        // Some generators define a record again at each use.
        const repeat = repeats.get(record.fullName) ?? 0;
        repeats.set(record.fullName, repeat + 1);
        const id = identify(file, record.fullName) + (repeat ? `~${repeat}` : '');
        const place = makePlace(file, ...locateNode(record.node));
        const columns = record.fields.map((field): ListedColumn => {
          const [target] = listNamedTypes(field.type, record.namespace).flatMap((fullName) => {
            const home = findDefinition(homes.get(fullName) ?? [], file);
            return home ? identify(home, fullName) : [];
          });
          const at = makePlace(file, ...locateName(file.text, field.nameNode));
          return { name: field.name, place: at, type: readAvroType(readBranches(field.type)), record: target };
        });
        const listFields = () =>
          record.fields.map(({ name, node, nameNode }) => ({
            name,
            place: makePlace(file, ...locateName(file.text, nameNode)),
            ...openJsonObject(file, node),
          }));
        extracted.definitions.push({
          id,
          kind: 'record',
          name,
          aliases: otherNames(name, [record.fullName, stem]),
          place,
          annotator: annotateObjects(listFields, { label: `the record ${name}`, descriptionKey: 'doc' }),
        });
        extracted.lists.push({
          relation: id,
          role: 'declares',
          label: `the record ${name}`,
          place,
          columns,
          reserved: record.fields
            .flatMap(({ node }) => listElements(findValue(node, 'aliases')))
            .map((alias) => ({ name: String(alias.value), place: makePlace(file, ...locateName(file.text, alias)) })),
          alter: (change) =>
            change.does === 'copy'
              ? addOrRefuse(() =>
                  addFields(file, { record, isDefined }, [{ name: change.to, nullable: true }], change.name),
                )
              : alterField(file, { tree, record }, change),
          add: (added, like) => addOrRefuse(() => addFields(file, { record, isDefined }, added, like)),
        });
      }
    }
    return extracted;
  },
};
