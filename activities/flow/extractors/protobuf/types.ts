/** Protobuf's types, read and written. */
import { type FieldType, itemType, readType, type Scalar } from '../../../../contracts/field.js';
import type { ProtoBlock, ProtoFile, ProtoMember } from '../../../syntax/proto-file.js';
import { Refusal, refuseType } from '../../formats/new-columns.js';
import type { NewColumn } from '../../graph/extractor.js';

/** The first spelling is the one that a new field gets. */
const SPELLINGS: Record<Scalar, string[]> = {
  string: ['string'],
  bool: ['bool'],
  int32: ['int32', 'uint32', 'sint32', 'fixed32', 'sfixed32'],
  int64: ['int64', 'uint64', 'sint64', 'fixed64', 'sfixed64'],
  double: ['double', 'float'],
  bytes: ['bytes'],
  timestamp: ['google.protobuf.Timestamp'],
  json: ['google.protobuf.Struct', 'google.protobuf.Value'],
  date: ['google.type.Date'],
  decimal: ['google.type.Decimal'],
};

const WRAPPER = /^\.?google\.protobuf\.(String|Bool|U?Int32|U?Int64|Double|Float|Bytes)Value$/;

/** The files that come with `protoc`, by the types in them. */
const WELL_KNOWN: Record<string, string> = {
  Any: 'any',
  Duration: 'duration',
  Empty: 'empty',
  FieldMask: 'field_mask',
  ListValue: 'struct',
  Struct: 'struct',
  Timestamp: 'timestamp',
  Value: 'struct',
};

function findWellKnown(type: string): string | undefined {
  const name = /^\.?google\.protobuf\.([A-Z]\w+)$/.exec(type)?.[1] ?? '';
  const stem = WRAPPER.test(type) ? 'wrappers' : WELL_KNOWN[name];
  return stem && `google/protobuf/${stem}.proto`;
}

function readScalar(type: string): Scalar | undefined {
  const bare = WRAPPER.exec(type)?.[1]?.toLowerCase() ?? type.replace(/^\./, '');
  return (Object.keys(SPELLINGS) as Scalar[]).find((scalar) => SPELLINGS[scalar].includes(bare));
}

export const isPrimitive = (type: string) => !type.includes('.') && readScalar(type) !== undefined;

/** A map's values, or the type itself. */
export const valueType = (type: string) => /^map<\w+,(.+)>$/.exec(type)?.[1] ?? type;

/** Nothing for a message, an enum or a map. */
export function readFieldType({ type, label }: ProtoMember): FieldType | undefined {
  const scalar = readScalar(type);
  return scalar && label === 'repeated' ? `list<${scalar}>` : scalar;
}

/** Where a field is added. */
export interface TypeContext {
  proto: ProtoFile;
  message: ProtoBlock;
  precedent: ProtoMember;
  /** Finds a message or an enum of the repository, and says what must be imported for it. */
  findType(name: string): { missingImport?: string } | undefined;
}

export interface WrittenType {
  label?: string;
  type: string;
  missingImport?: string;
}

function readDeclared(declared: string, { findType }: TypeContext): WrittenType | undefined {
  const [, label, rest] =
    /^(?:(optional|required|repeated)\s+)?([\w.]+|map\s*<\s*\w+\s*,\s*[\w.]+\s*>)$/.exec(declared) ?? [];
  const type = rest?.replace(/\s/g, '') ?? '';
  const value = valueType(type);
  if (isPrimitive(value) || findWellKnown(value)) return { label, type };
  const found = findType(value);
  return found && { label, type, ...found };
}

function mapType(column: NewColumn, wanted: FieldType, { proto, precedent }: TypeContext): WrittenType {
  const item = itemType(wanted);
  const [type] = SPELLINGS[(item ?? wanted) as Scalar] ?? [];
  // Google's common types do not come with `protoc`, so only a file that has them can be sure of them.
  const isAtHand =
    !type?.startsWith('google.type.') ||
    proto.imports.some(({ path }) => path === `google/type/${item ?? wanted}.proto`);
  if (!type || !isAtHand) throw refuseType(column, 'Protobuf');
  if (item) return { label: 'repeated', type };
  const isWrapped = column.nullable && WRAPPER.test(precedent.type) && isPrimitive(type);
  return { type: isWrapped ? `google.protobuf.${type.charAt(0).toUpperCase()}${type.slice(1)}Value` : type };
}

function chooseType(column: NewColumn, context: TypeContext): WrittenType {
  const { precedent, message } = context;
  const { declaredType } = column;
  const named = declaredType && message.members.find(({ type }) => type === declaredType);
  const declared = named ? { type: named.type } : declaredType && readDeclared(declaredType.trim(), context);
  if (declared) return { ...declared, label: declared.label ?? (column.type && itemType(column.type) && 'repeated') };
  // A declared type of another language, such as VARCHAR(20), is not for this file.
  const wanted = column.type ?? (declaredType ? readType(declaredType) : undefined);
  if (declaredType && (!wanted || /^[\w.]+\.\w+$/.test(declaredType))) throw refuseType(column, 'Protobuf');
  if (wanted && wanted !== readFieldType(precedent)) return mapType(column, wanted, context);
  return { type: precedent.type, label: precedent.label === 'repeated' ? 'repeated' : undefined };
}

function chooseLabel(column: NewColumn, { type, label }: WrittenType, { proto, precedent }: TypeContext) {
  const isMap = type.startsWith('map<');
  if (precedent.oneof && (isMap || label === 'repeated')) {
    throw new Refusal(
      `${precedent.name} is in a oneof, which cannot hold a list or a map. Place ${column.name} by hand.`,
    );
  }
  if (precedent.oneof || isMap) return undefined;
  if (label === 'repeated') return label;
  // Older data lacks the field, so it is never `required`.
  if (proto.syntax === 'proto2') return 'optional';
  return proto.syntax === 'proto3' && (label || (precedent.label === 'optional' && column.nullable))
    ? 'optional'
    : undefined;
}

export function writeType(column: NewColumn, context: TypeContext): WrittenType {
  const chosen = chooseType(column, context);
  const needed = chosen.type === context.precedent.type ? undefined : findWellKnown(valueType(chosen.type));
  const isImported = context.proto.imports.some(({ path }) => path === needed);
  const missingImport = chosen.missingImport ?? (isImported ? undefined : needed);
  return { type: chosen.type, label: chooseLabel(column, chosen, context), missingImport };
}
