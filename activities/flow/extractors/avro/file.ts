/** The records of an Avro schema or protocol, and the types of their fields. */
import { getNodeValue, type Node } from 'jsonc-parser';
import type { FieldType, Scalar } from '../../../../contracts/field.js';
import { findValue } from '../../formats/json-edit.js';
import { findString, isObject, listElements, listMembers, parseJson } from '../../formats/json-tree.js';

export interface AvroField {
  name: string;
  node: Node;
  nameNode: Node;
  type: Node;
}

export interface AvroRecord {
  name: string;
  namespace: string;
  fullName: string;
  node: Node;
  fields: AvroField[];
}

export interface AvroFile {
  root: Node;
  records: AvroRecord[];
  /** Where each record, enum and fixed type is defined, by its full name. */
  names: Map<string, number>;
}

export const PRIMITIVES = new Map<unknown, Scalar>([
  ['string', 'string'],
  ['boolean', 'bool'],
  ['int', 'int32'],
  ['long', 'int64'],
  ['double', 'double'],
  ['float', 'double'],
  ['bytes', 'bytes'],
]);

export const isNamedKind = (kind: unknown) => typeof kind === 'string' && /^(record|error|enum|fixed)$/.test(kind);

export const qualify = (name: string, namespace: string) =>
  namespace && !name.includes('.') ? `${namespace}.${name}` : name;

export const isNull = (type: unknown) => type === 'null' || (isObject(type) && type.type === 'null');

function readSchema(file: AvroFile, node: Node | undefined, around: string): void {
  for (const branch of listElements(node)) readSchema(file, branch, around);
  if (node?.type !== 'object') return;
  const kind = findString(node, 'type');
  if (!isNamedKind(kind)) {
    for (const key of ['type', 'items', 'values']) readSchema(file, findValue(node, key), around);
    return;
  }
  const fullName = qualify(findString(node, 'name') ?? '', findString(node, 'namespace') ?? around);
  file.names.set(fullName, node.offset);
  if (kind !== 'record' && kind !== 'error') return;
  const dot = fullName.lastIndexOf('.');
  const [name, namespace] = [fullName.slice(dot + 1), fullName.slice(0, Math.max(0, dot))];
  if (findValue(node, 'fields')?.type !== 'array') throw new Error(`the record ${name} has no list of fields`);
  const fields = listElements(findValue(node, 'fields')).map((field) => {
    const [nameNode, type] = [findValue(field, 'name'), findValue(field, 'type')];
    if (nameNode?.type !== 'string' || !type) throw new Error(`a field of ${name} lacks its name or its type`);
    return { name: nameNode.value, node: field, nameNode, type };
  });
  file.records.push({ name, namespace, fullName, node, fields });
  for (const { type } of fields) readSchema(file, type, namespace);
}

/** Throws if the text is not JSON, or a record is malformed. */
export function readAvro(text: string): AvroFile {
  const root = parseJson(text);
  const file: AvroFile = { root, records: [], names: new Map() };
  if (!findString(root, 'protocol')) readSchema(file, root, '');
  else {
    const namespace = findString(root, 'namespace') ?? '';
    readSchema(file, findValue(root, 'types'), namespace);
    for (const { value } of listMembers(findValue(root, 'messages'))) {
      for (const key of ['request', 'response']) readSchema(file, findValue(value, key), namespace);
    }
  }
  return file;
}

/** A type's branches other than null, as plain values. */
export const readBranches = (type: Node): unknown[] => [getNodeValue(type)].flat().filter((branch) => !isNull(branch));

/** Nothing for a record, an enum, a map or a union of several types. */
export function readAvroType(type: unknown): FieldType | undefined {
  if (Array.isArray(type)) {
    const branches = type.filter((branch) => !isNull(branch));
    return branches.length === 1 ? readAvroType(branches[0]) : undefined;
  }
  if (!isObject(type)) return PRIMITIVES.get(type);
  const { logicalType } = type;
  if (logicalType === 'date' || logicalType === 'decimal') return logicalType;
  if (typeof logicalType === 'string' && logicalType.includes('timestamp-')) return 'timestamp';
  if (type.type !== 'array') return readAvroType(type.type);
  const item = readAvroType(type.items);
  return item && `list<${item}>`;
}

/** The full names of the types that a type defines or refers to, through unions, arrays and maps. */
export function listNamedTypes(type: Node | undefined, namespace: string): string[] {
  if (type?.type === 'string') {
    return PRIMITIVES.has(type.value) || /^(null|array|map)$/.test(type.value) ? [] : [qualify(type.value, namespace)];
  }
  if (isNamedKind(findString(type, 'type'))) {
    return [qualify(findString(type, 'name') ?? '', findString(type, 'namespace') ?? namespace)];
  }
  const inner =
    type?.type === 'object' ? ['type', 'items', 'values'].map((key) => findValue(type, key)) : listElements(type);
  return inner.flatMap((node) => listNamedTypes(node, namespace));
}
