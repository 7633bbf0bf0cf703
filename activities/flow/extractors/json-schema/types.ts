/** The types of JSON Schema's properties, read and written. */
import { getNodeValue, type Node } from 'jsonc-parser';
import { type FieldType, itemType, readType, type Scalar } from '../../../../contracts/field.js';
import { findValue } from '../../formats/json-edit.js';
import { findString, isObject, listElements } from '../../formats/json-tree.js';
import { refuseType } from '../../formats/new-columns.js';
import type { NewColumn } from '../../graph/extractor.js';
import type { Schema } from './records.js';

type Keywords = Record<string, unknown>;

const SPELLINGS: Record<Scalar, Keywords> = {
  string: { type: 'string' },
  bool: { type: 'boolean' },
  int64: { type: 'integer' },
  int32: { type: 'integer' },
  double: { type: 'number' },
  decimal: { type: 'number' },
  json: { type: 'object' },
  timestamp: { type: 'string', format: 'date-time' },
  date: { type: 'string', format: 'date' },
  bytes: { type: 'string' },
};

/** Formats that make a type. Others, such as `email`, are constraints. */
const FORMATS = new Map<unknown, Scalar>([
  ['date-time', 'timestamp'],
  ['date', 'date'],
  ['int32', 'int32'],
  ['int64', 'int64'],
  ['float', 'double'],
  ['double', 'double'],
  ['byte', 'bytes'],
  ['binary', 'bytes'],
]);

const STRUCTURAL =
  /^(type|\$ref|items|prefixItems|properties|additionalProperties|patternProperties|allOf|anyOf|oneOf)$/;
const CHOICES = ['anyOf', 'oneOf'];
const NULL_FLAGS = ['nullable', 'x-nullable'];

/** Nothing for a record, or for a choice of several types. */
export function readSchemaType(
  schema: Schema,
  resolve: (schema: Schema) => Schema | undefined,
  depth = 0,
): FieldType | undefined {
  const { file, node } = schema;
  const readInner = (inner: Node | undefined) => inner && readSchemaType({ file, node: inner }, resolve, depth + 1);
  if (depth > 20 || findValue(node, 'properties')) return undefined;
  const written = findValue(node, 'type');
  const types = (written ? [getNodeValue(written)].flat() : []).filter((type) => type !== 'null');
  if (!types.length) {
    const target = resolve(schema);
    if (target) return readSchemaType(target, resolve, depth + 1);
    const branches = [...CHOICES, 'allOf']
      .flatMap((key) => listElements(findValue(node, key)))
      .filter((branch) => findString(branch, 'type') !== 'null');
    return branches.length === 1 ? readInner(branches[0]) : undefined;
  }
  if (types.length > 1) return undefined;
  if (types[0] !== 'array') {
    return (
      FORMATS.get(findString(node, 'format')) ??
      (Object.keys(SPELLINGS) as Scalar[]).find((scalar) => SPELLINGS[scalar].type === types[0])
    );
  }
  const item = readInner(findValue(node, 'items'));
  return item && `list<${item}>`;
}

const isNull = (branch: unknown) => isObject(branch) && branch.type === 'null';

function typeOfValue(value: unknown): string {
  if (value === null || Array.isArray(value)) return value ? 'array' : 'null';
  return Number.isInteger(value) ? 'integer' : typeof value;
}

/** A schema less all that is said of this one property: its constraints, examples and description. */
function keepStructure(schema: unknown): unknown {
  if (!isObject(schema)) return Array.isArray(schema) ? schema.map(keepStructure) : schema;
  const kept: Keywords = {};
  for (const [key, value] of Object.entries(schema)) {
    if (/^(items|allOf|anyOf|oneOf)$/.test(key)) {
      const inner = keepStructure(value);
      const branches = Array.isArray(inner)
        ? [...new Map(inner.map((each) => [JSON.stringify(each), each]))].filter(([text]) => text !== '{}')
        : undefined;
      if (branches?.length !== 0) kept[key] = branches?.map(([, each]) => each) ?? inner;
    } else if (
      STRUCTURAL.test(key) ||
      (key === 'format' && FORMATS.has(value)) ||
      (key === 'required' && schema.properties)
    )
      kept[key] = value;
  }
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (Object.keys(kept).length || !Array.isArray(values)) return kept;
  const types = [...new Set(values.map(typeOfValue))];
  return { type: types.length > 1 ? types : types[0] };
}

function dropNull(schema: Keywords): Keywords {
  if (Array.isArray(schema.type)) {
    const types = schema.type.filter((type) => type !== 'null');
    return { ...schema, type: types.length === 1 ? types[0] : types };
  }
  const key = CHOICES.find((choice) => [schema[choice]].flat().some(isNull));
  if (!key) return schema;
  const { [key]: branches, ...rest } = schema;
  const others = [branches].flat().filter((branch) => !isNull(branch));
  return others.length === 1 && isObject(others[0]) ? { ...rest, ...others[0] } : { ...rest, [key]: others };
}

/** Allows null in the way that the precedent does. Where that has none, a value may be absent instead. */
function allowNull(schema: Keywords, precedent: Keywords): Keywords {
  const flag = NULL_FLAGS.find((key) => precedent[key] === true);
  if (flag) return { ...schema, [flag]: true };
  const join = (others: unknown[], nothing: unknown, isFirst: boolean) =>
    isFirst ? [nothing, ...others] : [...others, nothing];
  const types = [precedent.type].flat();
  if (types.includes('null') && schema.type)
    return { ...schema, type: join([schema.type].flat(), 'null', types[0] === 'null') };
  const key = CHOICES.find((choice) => [precedent[choice]].flat().some(isNull)) ?? (types.includes('null') && 'anyOf');
  if (!key) return schema;
  const isFirst = isNull([precedent[key]].flat()[0]);
  return schema[key]
    ? { ...schema, [key]: join([schema[key]].flat(), { type: 'null' }, isFirst) }
    : { [key]: join([schema], { type: 'null' }, isFirst) };
}

function mapType(type: FieldType, sizesNumbers: boolean): Keywords {
  const item = itemType(type);
  if (item) return { type: 'array', items: mapType(item, sizesNumbers) };
  return { ...SPELLINGS[type as Scalar], ...(sizesNumbers && /^(int32|int64|double)$/.test(type) && { format: type }) };
}

function chooseType(
  column: NewColumn,
  precedent: Keywords,
  ownType: FieldType | undefined,
  sizesNumbers: boolean,
): Keywords {
  const { declaredType = '', type } = column;
  if (/^(string|integer|number|boolean|object)$/.test(declaredType)) {
    const mapped = type && mapType(type, sizesNumbers);
    if (mapped?.type === 'array') return { type: 'array', items: { type: declaredType } };
    return mapped?.type === declaredType ? mapped : { type: declaredType };
  }
  if (/^[\w./-]*#\/\S+$/.test(declaredType)) return { $ref: declaredType };
  const wanted = type ?? readType(declaredType);
  if (declaredType && !wanted) throw refuseType(column, 'JSON Schema');
  const own = dropNull(keepStructure(precedent) as Keywords);
  // What a reference leads to may be an enum or have a pattern, which another string need not keep to.
  const isOwn = !wanted || (wanted === ownType && !JSON.stringify(own).includes('"$ref"'));
  return isOwn ? own : mapType(wanted, sizesNumbers);
}

/** The keywords that give a new property its type. `sizesNumbers` is for files whose integers have a `format`. */
export function writeSchemaType(
  column: NewColumn,
  precedent: Keywords,
  ownType: FieldType | undefined,
  sizesNumbers: boolean,
) {
  const schema = chooseType(column, precedent, ownType, sizesNumbers);
  return column.nullable ? allowNull(schema, precedent) : schema;
}
