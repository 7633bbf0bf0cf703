/** Adds fields to an Avro record, so that data written without them can still be read. */
import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type ParseError, parse } from 'jsonc-parser';
import { type FieldType, itemType, readType } from '../../../../contracts/field.js';
import { copyObject, findValue, insertAfter, sliceSource, Verbatim } from '../../formats/json-edit.js';
import { isObject, listElements, listMembers } from '../../formats/json-tree.js';
import { findByName, findPrecedent, hasDefault, Refusal, refuseType, spellLike } from '../../formats/new-columns.js';
import type { Addition, NewColumn } from '../../graph/extractor.js';
import type { TextFile } from '../../source/place.js';
import {
  type AvroField,
  type AvroRecord,
  isNamedKind,
  isNull,
  PRIMITIVES,
  qualify,
  readAvroType,
  readBranches,
} from './file.js';

interface Context {
  record: AvroRecord;
  precedent: AvroField;
  /** Whether a type of this full name is defined in another file, or before an offset of this one. */
  isDefined(fullName: string, before: number): boolean;
}

const LOGICAL = new Map<unknown, object>([
  ['date', { type: 'int', logicalType: 'date' }],
  ['uuid', { type: 'string', logicalType: 'uuid' }],
  ['time-millis', { type: 'int', logicalType: 'time-millis' }],
  ...['time-micros', 'timestamp-millis', 'timestamp-micros', 'local-timestamp-millis', 'local-timestamp-micros'].map(
    (logicalType): [string, object] => [logicalType, { type: 'long', logicalType }],
  ),
]);

/** A named type may be defined only once, so a copy refers to it. */
function referTo(type: unknown, namespace: string): unknown {
  if (Array.isArray(type)) return type.map((branch) => referTo(branch, namespace));
  if (!isObject(type)) return type;
  if (isNamedKind(type.type)) return qualify(String(type.name), String(type.namespace ?? namespace));
  const isType = (key: string) => /^(type|items|values)$/.test(key);
  return Object.fromEntries(
    Object.entries(type).map(([key, value]) => [key, isType(key) ? referTo(value, namespace) : value]),
  );
}

/** A UUID or a time of day is read as a string or a number, but not every such value is one. */
const isNarrower = (branches: unknown[]) => /"logicalType":"(uuid|time-)/.test(JSON.stringify(branches));

function mapType(type: FieldType, record: AvroRecord): unknown {
  const item = itemType(type);
  const items = item && mapType(item, record);
  if (item) return items && { type: 'array', items };
  // A neighbour shows the precision that is usual here.
  const neighbour = record.fields
    .map((field) => readBranches(field.type))
    .find(
      (branches) =>
        readAvroType(branches) === type && isObject(branches[0]) && !branches[0].name && !isNarrower(branches),
    );
  const primitive = [...PRIMITIVES].find(([, scalar]) => scalar === type)?.[0];
  return neighbour?.[0] ?? primitive ?? LOGICAL.get(type === 'timestamp' ? 'timestamp-millis' : type);
}

function readDeclared(declared: string, { record, precedent, isDefined }: Context): unknown[] | undefined {
  if (/^[[{]/.test(declared)) {
    const errors: ParseError[] = [];
    const type: unknown = parse(declared, errors);
    return errors.length ? undefined : [type].flat().filter((branch) => !isNull(branch));
  }
  const end = precedent.node.offset + precedent.node.length;
  if (PRIMITIVES.has(declared) || isDefined(qualify(declared, record.namespace), end)) return [declared];
  return LOGICAL.has(declared) ? [LOGICAL.get(declared)] : undefined;
}

/** The new field's types, other than null. */
function chooseBranches(column: NewColumn, text: string, context: Context): { values: unknown[]; written: unknown[] } {
  const { declaredType } = column;
  const { precedent, record } = context;
  const declared = declaredType ? readDeclared(declaredType.trim(), context) : undefined;
  if (declaredType && declared?.length) {
    const isItem = column.type && itemType(column.type) && !/"array"/.test(declaredType);
    const values = isItem ? [{ type: 'array', items: declared.length > 1 ? declared : declared[0] }] : declared;
    return { values, written: values };
  }
  const wanted = column.type ?? (declaredType ? readType(declaredType) : undefined);
  if (declaredType && !wanted) throw refuseType(column, 'Avro');
  const own = readBranches(precedent.type);
  if (wanted && (wanted !== readAvroType(own) || isNarrower(own))) {
    const mapped = mapType(wanted, record);
    if (!mapped) throw refuseType(column, 'Avro');
    return { values: [mapped], written: [mapped] };
  }
  const nodes = precedent.type.type === 'array' ? listElements(precedent.type) : [precedent.type];
  const written = nodes
    .filter((node) => !isNull(getNodeValue(node)))
    .map((node) => {
      const [source, value] = [sliceSource(text, node), getNodeValue(node)];
      const copy = referTo(value, record.namespace);
      if (JSON.stringify(copy) !== JSON.stringify(value) || source.includes('\n')) return copy;
      return node.type === 'string' ? value : new Verbatim(source);
    });
  return { values: own, written };
}

/** Whether a value can be the default of a type. One that is only referred to by name gets the benefit of the doubt. */
function canHold(type: unknown, value: unknown): boolean {
  if (Array.isArray(type)) return canHold(type[0], value);
  const kind = isObject(type) ? type.type : type;
  if (isObject(type) && kind === 'array')
    return Array.isArray(value) && value.every((item) => canHold(type.items, item));
  if (isObject(type) && kind === 'enum') return [type.symbols].flat().includes(value);
  // A decimal's default is the bytes of its digits, which "1.50" is not.
  if (isObject(type) && type.logicalType === 'decimal') return false;
  if (kind === 'record' || kind === 'map') return isObject(value);
  if (kind === 'int' || kind === 'long')
    return Number.isInteger(value) && (kind === 'long' || value === (Number(value) | 0));
  if (kind === 'float' || kind === 'double') return typeof value === 'number';
  if (kind === 'boolean') return typeof value === 'boolean';
  return kind === 'string' || kind === 'bytes' ? typeof value === 'string' : kind !== 'null';
}

function writeField(text: string, column: NewColumn, context: Context): string {
  const { record, precedent } = context;
  const name = spellLike(column.name, precedent.name, record.fields);
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new Refusal(`${name} is not a name that Avro allows. Choose another.`);
  if (!column.nullable && !hasDefault(column)) {
    throw new Refusal(
      `${name} is required and has no default, so older data could not be read. Give it a default, or let it be null.`,
    );
  }
  const { values, written } = chooseBranches(column, text, context);
  if (hasDefault(column) && !canHold(values, column.default)) {
    throw new Refusal(`The default of ${name} does not fit its type in Avro. Write it by hand.`);
  }
  // A default must be of the union's first branch.
  const union = !column.nullable ? written : hasDefault(column) ? [...written, 'null'] : ['null', ...written];
  const type = union.length > 1 ? union : union[0];
  const isUnchanged = isDeepStrictEqual(type, getNodeValue(precedent.type));
  const isDocumented = record.fields.some(({ node }) => findValue(node, 'doc'));
  return copyObject(text, precedent.node, {
    ...Object.fromEntries(listMembers(precedent.node).map((member) => [member.name, undefined])),
    name,
    type: isUnchanged ? new Verbatim(sliceSource(text, precedent.type)) : type,
    doc: (isDocumented && column.description) || undefined,
    default: column.default ?? null,
  });
}

export function addFields(
  file: TextFile,
  given: Omit<Context, 'precedent'>,
  columns: NewColumn[],
  like: string,
): Addition {
  const { record } = given;
  const precedent = findPrecedent(record.fields, like, record.name);
  const fields = columns
    .filter(({ name }) => !findByName(record.fields, name))
    .map((column) => writeField(file.text, column, { ...given, precedent }));
  return { edits: insertAfter(file, precedent.node, fields) };
}
