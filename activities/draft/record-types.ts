import { type FieldType, itemType } from '../../contracts/field.js';
import { AVRO } from '../syntax/languages/data.js';
import type { TypeRow } from '../syntax/languages/language.js';
import type { Range, Scan } from '../syntax/scan.js';
import {
  BIGQUERY_SCHEMA,
  fitsLoosely,
  JSON_SCHEMA,
  readWritten,
  rowAmong,
  scalarNamed,
  spellType,
  typeWordIn,
} from '../syntax/types.js';
import { codeOf, edited, textOf } from './edits.js';
import { type Entry, entryKey, isString, partsOf, unquoted } from './entries.js';
import type { Unit } from './levels.js';
import { literal } from './literals.js';
import { retype, retypeWords, unknownType } from './retype.js';
import type { Addition, Task } from './task.js';

export const TYPE_KEY = /^((data|field|column|col|sql|bson|d)_?)?type$|^(\$ref|anyOf|oneOf)$/i;

/** Keys that complete a type, and so go when it changes. */
export const FORMAT_KEY =
  /^(format|items|args|size|precision|scale|logicalType|fields|properties|additionalProperties)$/;

const FORMATS: Partial<Record<FieldType, string>> = { timestamp: 'date-time', date: 'date' };
const AVRO_LOGICAL: Partial<Record<FieldType, object>> = {
  timestamp: { type: 'long', logicalType: 'timestamp-millis' },
  date: { type: 'int', logicalType: 'date' },
};

const isAvro = ({ language, text }: Scan) => language.name === 'avro' || /"type"\s*:\s*"record"/.test(text);

function rowOf(scan: Scan, nearby: string[]): TypeRow {
  if (isAvro(scan)) return AVRO;
  if (/\bproperties["']?\s*:/.test(scan.text) && /\btype["']?\s*:\s*["']?object\b/.test(scan.text)) return JSON_SCHEMA;
  if (/\btype["']?\s*:\s*["']?(STRING|INTEGER|RECORD)\b/.test(scan.text)) return BIGQUERY_SCHEMA;
  return rowAmong(nearby);
}

/** The key that gives a record's type, else the first argument that names one. */
export function typePartOf(scan: Scan, record: Range): Entry | undefined {
  const parts = partsOf(scan, record);
  const namesType = (part: Entry, index: number) =>
    isString(scan, part)
      ? index > 0 && readWritten(unquoted(textOf(scan, part)))
      : codeOf(scan, part)
          .match(/\w+/g)
          ?.some((word) => (/^[A-Z]/.test(word) || index > 0 ? typeWordIn(word) : false));
  return (
    parts.find((part) => TYPE_KEY.test(entryKey(scan, part))) ??
    parts.find((part, index) => !part.target && namesType(part, index))
  );
}

export function recordType(scan: Scan, record: Range): FieldType | undefined {
  const part = typePartOf(scan, record);
  if (!part || entryKey(scan, part) === '$ref') return undefined;
  const others = partsOf(scan, record).filter((other) =>
    /^(format|items|args|logicalType|mode)$/.test(entryKey(scan, other)),
  );
  const written = textOf(scan, part.value);
  const all = [written, ...others.map((other) => textOf(scan, other.value))].join(' ');
  const logical = /date-time|timestamp-m/.test(all)
    ? 'timestamp'
    : /\bdate["']?\s*(\}|$)/.test(all)
      ? 'date'
      : undefined;
  const words = all.match(/\w+/g) ?? [];
  const first = words.map((word) => scalarNamed(word) ?? typeWordIn(word)?.type).find(Boolean);
  const type = logical ?? (isString(scan, part.value) ? readWritten(unquoted(written)) : undefined) ?? first;
  const isList = words.some((word) => /^(array|list|repeated)/i.test(word));
  const sized = type === 'int32' && /\bsize\W+64/.test(all) ? 'int64' : type;
  return sized && isList && !itemType(sized) ? `list<${sized}>` : sized;
}

export interface WrittenType {
  text: string;
  /** It is not the precedent's type. */
  isNew: boolean;
  /** The key to put in place of the precedent's. */
  key?: string;
  /** Further keys that the type needs. */
  extra?: Record<string, string>;
}

function avroSchema(type: FieldType): unknown {
  const item = itemType(type);
  const items = item && avroSchema(item);
  return item ? items && { type: 'array', items } : (AVRO_LOGICAL[type] ?? spellType(type, AVRO));
}

/** Old data lacks the field, so a reader needs a default, whose type must be the union's first branch. */
function avroType(task: Task, addition: Addition, part: Entry, isNew: boolean): WrittenType {
  const { scan } = task;
  const branches = codeOf(scan, part.value).startsWith('[') ? partsOf(scan, part) : [part.value];
  const own = branches.map((branch) => textOf(scan, branch)).filter((branch) => unquoted(branch) !== 'null');
  const schema = addition.declaredType ?? (isNew && addition.type ? avroSchema(addition.type) : undefined);
  // A named type may be defined only once, so the precedent's cannot be repeated.
  if (!schema && (isNew || own.some((branch) => /\bname\b/.test(branch)))) throw unknownType(addition);
  const types = schema ? [literal(task, schema, '"')] : own;
  const hasDefault = addition.default !== undefined && addition.default !== null;
  const union = !addition.nullable ? types : hasDefault ? [...types, '"null"'] : ['"null"', ...types];
  const extra = hasDefault || addition.nullable ? { default: literal(task, addition.default ?? null, '"') } : undefined;
  return { text: union.length > 1 ? `[${union.join(', ')}]` : union.join(''), isNew, extra };
}

function jsonSchemaType(task: Task, addition: Addition, type: FieldType, written: string): WrittenType {
  const item = itemType(type);
  const name = item ? 'array' : spellType(type, JSON_SCHEMA);
  const like = (value: unknown) => literal(task, value, written);
  const format = FORMATS[type];
  const extra = {
    ...(item && { items: like({ type: spellType(item, JSON_SCHEMA) ?? 'array' }) }),
    ...(format && { format: like(format) }),
  };
  return {
    text: like(addition.nullable && /\bnull\b/.test(written) ? [name, 'null'] : name),
    isNew: true,
    key: 'type',
    extra,
  };
}

/** How the addition's type is written in a record whose own type is at `part`. */
export function typeText(task: Task, addition: Addition, unit: Unit, part: Entry): WrittenType {
  const { scan } = task;
  const { type } = addition;
  const written = textOf(scan, part.value);
  const found = recordType(scan, unit);
  const nearby = unit.peers
    .flatMap((peer) => typePartOf(scan, peer)?.value ?? [])
    .map((value) => unquoted(textOf(scan, value)));
  const types = rowOf(scan, nearby);
  const word = written.match(/\w+/g)?.find((candidate) => scalarNamed(candidate)) ?? '';
  const isExact = types === AVRO || (types === JSON_SCHEMA && word === 'number');
  const isNew =
    type !== undefined &&
    (isExact
      ? found !== type && !(word === 'number' && type === 'double')
      : !(found && fitsLoosely(word, found, type)));
  if (types === AVRO) return avroType(task, addition, part, isNew);
  if (!isString(scan, part.value) && !['yaml', 'json'].includes(scan.language.name) && !written.startsWith('[')) {
    const edits = retypeWords(task, part.value, addition);
    if (isNew && !edits.length) throw unknownType(addition);
    return { text: edited(scan.text, edits, part.value), isNew };
  }
  if (!isNew && !addition.declaredType) return { text: written, isNew };
  if (types === JSON_SCHEMA && type) return jsonSchemaType(task, addition, type, written);
  const item = types === BIGQUERY_SCHEMA && type ? itemType(type) : undefined;
  const spelling = retype(task, { ...addition, type: item ?? type }, unquoted(written), nearby, types);
  const extra = item && { mode: literal(task, 'REPEATED', written) };
  return {
    text: /^\w+$/.test(written) && /^\w+$/.test(spelling) ? spelling : literal(task, spelling, written),
    isNew,
    extra,
  };
}
