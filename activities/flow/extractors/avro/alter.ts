/** Removes, renames and widens a field of an Avro record, so that data which is already written can still be read. */
import type { FieldType } from '../../../../contracts/field.js';
import { alterEntry } from '../../formats/entries.js';
import { findValue, insertElements, insertMembers } from '../../formats/json-edit.js';
import { listElements, locateName, locateNode } from '../../formats/json-tree.js';
import { spellLike } from '../../formats/new-columns.js';
import { isWider } from '../../formats/widening.js';
import type { Addition, Alteration } from '../../graph/extractor.js';
import { makePlace, type TextFile } from '../../source/place.js';
import { type AvroField, type AvroFile, type AvroRecord, readAvroType, readBranches } from './file.js';

/** The promotions of Avro's schema resolution that lose nothing. */
const PROMOTIONS: Record<string, string> = { 'int int64': 'long', 'int double': 'double', 'float double': 'double' };

function widen(file: TextFile, { name, type }: AvroField, to: FieldType): Addition {
  const branches = (type.type === 'array' ? listElements(type) : [type]).filter(({ value }) => value !== 'null');
  const [only] = branches.length === 1 && !findValue(branches[0], 'logicalType') ? branches : [];
  const word = findValue(only, 'type') ?? only;
  const promoted = PROMOTIONS[`${word?.value} ${to}`];
  if (word && promoted) return { edits: [{ ...makePlace(file, ...locateName(file.text, word)), text: promoted }] };
  const own = readAvroType(readBranches(type));
  if (own && own !== 'decimal' && (own === to || isWider(own, to))) return { edits: [] };
  return {
    refusal: `Avro cannot read the data that ${name} already has as ${to}. Add a field of the new type instead.`,
  };
}

export function alterField(
  file: TextFile,
  { tree, record }: { tree: AvroFile; record: AvroRecord },
  change: Exclude<Alteration, { does: 'copy' }>,
): Addition {
  const field = record.fields.find(({ name }) => name === change.name) as AvroField;
  if (change.does === 'retype') return widen(file, field, change.type);
  const name = makePlace(file, ...locateName(file.text, field.nameNode));
  if (change.does === 'drop') {
    const [start, end] = locateNode(field.node);
    const defined = [...tree.names].find(([, offset]) => start <= offset && offset < end)?.[0];
    return defined
      ? { refusal: `${field.name} defines the type ${defined}, which other fields may use.` }
      : alterEntry(file, name, change);
  }
  const aliases = findValue(field.node, 'aliases');
  const last = listElements(aliases).at(-1);
  const alias = last
    ? insertElements(file, last, [field.name])
    : aliases
      ? [{ ...makePlace(file, ...locateNode(aliases)), text: JSON.stringify([field.name]) }]
      : insertMembers(file, field.nameNode, { aliases: [field.name] });
  return { edits: [{ ...name, text: spellLike(change.to, field.name, record.fields) }, ...alias] };
}
