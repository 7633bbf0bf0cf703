/** Adds properties to a JSON Schema, whether it is written in JSON or in YAML. */
import { capitalCase, sentenceCase } from 'change-case';
import { getNodeValue, type Node } from 'jsonc-parser';
import {
  copyObject,
  findMember,
  findValue,
  insertAfter,
  insertElements,
  Verbatim,
  writeMember,
  writeValue,
} from '../../formats/json-edit.js';
import { findString, isObject, listElements, locateNode } from '../../formats/json-tree.js';
import { findByName, findPrecedent, hasDefault, Refusal, spellLike } from '../../formats/new-columns.js';
import { insertYaml } from '../../formats/yaml-tree.js';
import type { Addition, NewColumn } from '../../graph/extractor.js';
import { type Edit, makePlace, type TextFile } from '../../source/place.js';
import { listProperties, type Part, type Property, type Schema, type SchemaRecord } from './records.js';
import { readSchemaType, writeSchemaType } from './types.js';

const isYaml = ({ path }: TextFile) => /\.ya?ml$/i.test(path);

/** What a YAML alias or merge brings in is written at its anchor, and belongs to all that use it. */
function checkOwn(node: Node, holder: Node | undefined, name: string): void {
  if (node.parent !== holder)
    throw new Refusal(`${name} comes from a YAML anchor that others may share. Add the field by hand.`);
}

function writeProperty(
  column: NewColumn,
  name: string,
  precedent: Property,
  properties: Property[],
  resolve: Resolver,
) {
  const value: unknown = getNodeValue(precedent.value);
  const old = isObject(value) ? value : {};
  const ownType = readSchemaType({ file: precedent.part.file, node: precedent.value }, resolve);
  const sizesNumbers = properties.some((other) => /^int(32|64)$/.test(findString(other.value, 'format') ?? ''));
  const isDescribed = properties.some((other) => findValue(other.value, 'description'));
  const title =
    old.title === precedent.name
      ? name
      : (old.title === sentenceCase(precedent.name) && /\s/.test(old.title) ? sentenceCase : capitalCase)(name);
  const keywords: Record<string, unknown> = {
    ...writeSchemaType(column, old, ownType, sizesNumbers),
    title: old.title ? title : undefined,
    description: (isDescribed && column.description) || undefined,
    default: hasDefault(column) ? column.default : column.nullable && old.default === null ? null : undefined,
  };
  // The keys keep the precedent's order, and those that it lacks come last.
  return Object.fromEntries(
    [...Object.keys(old), ...Object.keys(keywords)].map((key) => [
      key,
      Object.hasOwn(keywords, key) ? keywords[key] : undefined,
    ]),
  );
}

function insertProperties(
  { part: { file }, pair, value }: Property,
  added: [string, Record<string, unknown>][],
): Edit[] {
  if (isYaml(file)) return insertYaml(file, pair, Object.fromEntries(added));
  const members = added.map(([name, keywords]) => {
    const changes = Object.entries(keywords).filter(([key, keyword]) => {
      const old = findValue(value, key);
      return !old || JSON.stringify(getNodeValue(old)) !== JSON.stringify(keyword);
    });
    const copy =
      value.type === 'object' ? new Verbatim(copyObject(file.text, value, Object.fromEntries(changes))) : keywords;
    return writeMember(file.text, name, copy, pair);
  });
  return insertAfter(file, pair, members);
}

/** Lists names in a schema's `required`, after `like` or else last, and makes that list if there is none. */
function insertRequired({ file, node }: Schema, names: string[], like: string): Edit[] {
  const required = findValue(node, 'required');
  const elements = listElements(required);
  const missing = names.filter((name) => !elements.some(({ value }) => value === name));
  const sibling = elements.find(({ value }) => value === like) ?? elements.at(-1);
  if (!missing.length) return [];
  if (sibling) {
    checkOwn(sibling, required, 'The list of required fields');
    return isYaml(file) ? insertYaml(file, sibling, missing) : insertElements(file, sibling, missing);
  }
  if (required && required.type !== 'array')
    throw new Refusal('`required` is not a list here. Mark the field as required by hand.');
  if (required)
    return [{ ...makePlace(file, ...locateNode(required)), text: writeValue(file.text, missing, required) }];
  const properties = findMember(node, 'properties');
  if (!properties) return [];
  if (isYaml(file)) return insertYaml(file, properties, { required: missing });
  return insertAfter(file, properties, [
    writeMember(file.text, 'required', new Verbatim(JSON.stringify(missing).replaceAll('","', '", "')), properties),
  ]);
}

type Resolver = (schema: Schema) => Schema | undefined;

const requiresProperty = ({ node }: Part, name: string) =>
  listElements(findValue(node, 'required')).some(({ value }) => value === name);

/** Adds beside the precedent: in each branch of a choice that has it, and in the schema that it is inherited from. */
export function addProperties(record: SchemaRecord, resolve: Resolver, columns: NewColumn[], like: string): Addition {
  const properties = listProperties(record.parts);
  const { name: precedentName } = findPrecedent(properties, like, record.name);
  const declared = properties.filter(({ name }) => name === precedentName);
  const common = declared.find(({ part }) => !part.isAlternative);
  const edits = (common ? [common] : declared).flatMap((precedent) => {
    const { part } = precedent;
    checkOwn(precedent.pair, findValue(part.node, 'properties'), precedent.name);
    const siblings = properties.filter((other) => other.part === part);
    const present = properties.filter((other) => other.part === part || !other.part.isAlternative);
    const added = columns
      .filter(({ name }) => !findByName(present, name))
      .map((column) => ({ column, name: spellLike(column.name, precedent.name, siblings) }));
    const required = added.filter(({ column }) => !column.nullable).map(({ name }) => name);
    // A list that has the precedent is a site of its own.
    const isListed = record.parts.some(
      (other) => (other === part || !other.isAlternative) && requiresProperty(other, precedent.name),
    );
    return [
      ...insertProperties(
        precedent,
        added.map(({ column, name }) => [name, writeProperty(column, name, precedent, siblings, resolve)]),
      ),
      ...(isListed ? [] : insertRequired(part, required, precedent.name)),
    ];
  });
  return { edits };
}

export function addRequired(record: SchemaRecord, part: Part, columns: NewColumn[], like: string): Addition {
  const properties = listProperties(record.parts);
  const precedent = findByName(properties, like);
  const siblings = properties.filter((other) => other.part === precedent?.part);
  const names = columns
    .filter(({ nullable }) => !nullable)
    .map(({ name }) => findByName(properties, name)?.name ?? spellLike(name, precedent?.name ?? like, siblings));
  return { edits: insertRequired(part, names, precedent?.name ?? like) };
}
