/** BigQuery table schemas: a JSON array of fields, or YAML with `fields:`. */
import { posix } from 'node:path';
import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { type FieldType, itemType, readType } from '../../../../contracts/field.js';
import { alterEntry } from '../../formats/entries.js';
import { annotateObjects, type FieldObject, openJsonObject, openYamlObject } from '../../formats/field-objects.js';
import { copyObject, findValue, insertAfter } from '../../formats/json-edit.js';
import { isSameName, refuseSqlType, refuseUnlisted } from '../../formats/spelling.js';
import { widenSqlType } from '../../formats/widening.js';
import { entries, get, getText, items, locate, openYaml, type Value } from '../../formats/yaml.js';
import { insertItems } from '../../formats/yaml-edit.js';
import type { Addition, Alteration, Extracted, Extractor, NewColumn } from '../../graph/extractor.js';
import { makePlace, type Place, type TextFile, type Unknown } from '../../source/place.js';
import { spellSqlType } from '../../sql/dialects.js';
import type { TableName } from '../../sql/syntax.js';

/** A new entry's values. A key that has none is left out. */
type Settings = Record<string, string | undefined>;

interface Field {
  name: string;
  place: Place;
  typePlace?: Place;
  read(key: string): string | undefined;
  object: Pick<FieldObject, 'read' | 'merge'>;
  nested?: Fields;
}

/** One list of fields, in either format. */
interface Fields {
  file: TextFile;
  fields: Field[];
  /** Where it holds something other than a field, such as a YAML tag that brings in another file. */
  gaps: Place[];
  /** Writes entries in the style of `like`, after it or at the end. */
  insert(added: Settings[], like: number, atEnd: boolean): Addition;
}

const CANDIDATE = /schema|bigquery|(^|[^a-z])(bq|tables?)[^a-z]/i;
const TYPES =
  /^(STRING|BYTES|INTEGER|INT64|FLOAT|FLOAT64|(BIG)?(NUMERIC|DECIMAL)|BOOL|BOOLEAN|TIMESTAMP|DATE|TIME|DATETIME|GEOGRAPHY|JSON|INTERVAL|RANGE|RECORD|STRUCT)$/;
/** Other formats have lists of names and types too, but no modes, and spell their types in lower case. */
const SIGN =
  /\b(NULLABLE|REQUIRED|REPEATED)\b|\btype["']?\s*:\s*["']?[A-Z]{4}|\bINT64\b|\bmode["']?\s*:\s*["']?(nullable|required|repeated)/;
const OLDER_SPELLINGS: Record<string, string> = { INT64: 'INTEGER', FLOAT64: 'FLOAT', BOOL: 'BOOLEAN' };
const TYPE_PARAMETERS = ['maxLength', 'precision', 'scale', 'roundingMode', 'collation'];
/** BigQuery's own limit is 15. */
const MAX_DEPTH = 16;
/** YAML aliases can make a small file hold any number of fields. A BigQuery table has at most 10,000. */
const MAX_FIELDS = 100_000;

function readJsonFields(file: TextFile, list: Node, depth = 0): Fields {
  const locateNode = (node: Node, inset = 0) => makePlace(file, node.offset + inset, node.offset + node.length - inset);
  const all = list.children ?? [];
  const nodes = all.filter((node) => depth < MAX_DEPTH && findValue(node, 'name')?.type === 'string');
  const named = new Set(nodes);
  const fields = nodes.map((node): Field => {
    const [name = node, type, nested] = ['name', 'type', 'fields'].map((key) => findValue(node, key));
    return {
      name: name.value,
      place: locateNode(name, 1),
      typePlace: type && locateNode(type, 1),
      read: (key) => findValue(node, key)?.value?.toString(),
      object: openJsonObject(file, node),
      nested: nested?.children?.length ? readJsonFields(file, nested, depth + 1) : undefined,
    };
  });
  const insert: Fields['insert'] = (added, like, atEnd) => {
    const precedent = nodes[like] ?? list;
    const dropped = Object.fromEntries(
      (precedent.children ?? []).map((member) => [member.children?.[0]?.value, undefined]),
    );
    const copies = added.map((settings) => {
      const changes = Object.entries({ ...dropped, ...settings });
      const differing = changes.filter(([key, value]) => value === undefined || value !== fields[like]?.read(key));
      return copyObject(file.text, precedent, Object.fromEntries(differing));
    });
    return { edits: insertAfter(file, (atEnd && all.at(-1)) || precedent, copies) };
  };
  return { file, fields, gaps: all.filter((node) => !named.has(node)).map((node) => locateNode(node)), insert };
}

function readYamlFields(list: Value, budget: { fields: number }, depth = 0): Fields {
  const all = depth < MAX_DEPTH && budget.fields > 0 ? items(list) : [];
  budget.fields -= all.length;
  const isField = (item: Value) => !item.node.tag && getText(item, 'name') !== undefined;
  const values = all.filter(isField);
  const fields = values.map((item): Field => {
    const [type, nested] = [get(item, 'type'), get(item, 'fields')];
    const isRecord = /^(record|struct)$/i.test(getText(item, 'type') ?? 'record');
    return {
      name: getText(item, 'name') ?? '',
      place: locate(get(item, 'name') ?? item),
      typePlace: type && locate(type),
      read: (key) => getText(item, key),
      object: openYamlObject(item),
      nested: nested && isRecord ? readYamlFields(nested, budget, depth + 1) : undefined,
    };
  });
  const insert: Fields['insert'] = (added, like, atEnd) => {
    const precedent = values[like] ?? list;
    const order = entries(precedent).map(([key]) => key);
    const copies = added.map((settings) =>
      [...new Set([...order, ...Object.keys(settings)])].flatMap((key) => {
        const text = settings[key];
        return text === undefined ? [] : [[key, { text, like: get(precedent, key)?.node }] as const];
      }),
    );
    return insertItems(list, (atEnd && all.at(-1)) || precedent, copies);
  };
  return {
    file: list.file,
    fields,
    gaps: (all.length ? all.filter((item) => !isField(item)) : [list]).map(locate),
    insert,
  };
}

/** Nothing for a file of another shape. */
function parseSchema(file: TextFile, unknowns: Unknown[]): Fields | undefined {
  const isJson = file.path.endsWith('.json');
  if (!(isJson ? /^\s*\[/ : /^["']?fields["']?\s*:/m).test(file.text) || !SIGN.test(file.text)) return undefined;
  let schema: Fields | undefined;
  if (isJson) {
    const errors: ParseError[] = [];
    const tree = parseTree(file.text, errors, { allowTrailingComma: true });
    schema = tree && readJsonFields(file, tree);
    if (errors[0] && schema && hasBigQueryTypes(schema))
      unknowns.push({ place: makePlace(file, errors[0].offset), cause: 'the JSON does not parse' });
    if (errors[0] || schema?.gaps.length) return undefined;
  } else {
    const top = openYaml(file, unknowns);
    const list = get(top, 'fields');
    schema = list && readYamlFields(list, { fields: MAX_FIELDS });
  }
  return schema && hasBigQueryTypes(schema) ? schema : undefined;
}

function hasBigQueryTypes({ fields }: Fields): boolean {
  const types = fields.flatMap((field) => field.read('type')?.toUpperCase() ?? []);
  return types.length > 0 && types.every((type) => TYPES.test(type));
}

const isRepeated = (field: Field) => field.read('mode')?.toUpperCase() === 'REPEATED';

function readFieldType(field: Field): FieldType | undefined {
  const type = readType(field.read('type') ?? '');
  // Every integer in BigQuery has 64 bits.
  const scalar = type === 'int32' ? 'int64' : type;
  return scalar && isRepeated(field) ? `list<${scalar}>` : scalar;
}

function spellType(type: FieldType, siblings: Field[]): string | undefined {
  const spelling = itemType(type) ? undefined : spellSqlType(type, 'bigquery');
  const isNewer = siblings.some((field) => (field.read('type')?.toUpperCase() ?? '') in OLDER_SPELLINGS);
  return spelling && !isNewer ? (OLDER_SPELLINGS[spelling] ?? spelling) : spelling;
}

/** The precedent's policy tags, default and description are its own. */
function composeEntry(column: NewColumn, precedent: Field, siblings: Field[]): Settings | undefined {
  const written = precedent.read('type');
  const isSame = !column.type || column.type === readFieldType(precedent);
  const wanted = isSame ? undefined : column.type;
  const spelled = wanted ? spellType(itemType(wanted) ?? wanted, siblings) : written;
  if (wanted && !spelled) return undefined;
  const isList = wanted ? itemType(wanted) : isRepeated(precedent);
  const mode = isList ? 'REPEATED' : column.nullable ? precedent.read('mode') && 'NULLABLE' : 'REQUIRED';
  const caseLike = (text: string | undefined, like = '') => (/[a-z]/.test(like) ? text?.toLowerCase() : text);
  return {
    name: column.name,
    type: wanted ? caseLike(spelled, written) : written,
    mode: caseLike(mode, precedent.read('mode')),
    description: column.description,
    ...Object.fromEntries(TYPE_PARAMETERS.map((key) => [key, isSame ? precedent.read(key) : undefined])),
  };
}

function addFields({ fields, insert }: Fields, columns: NewColumn[], like: string, atEnd: boolean): Addition {
  const index = fields.findIndex(({ name }) => isSameName(name, like));
  const precedent = fields[index];
  if (!precedent) return refuseUnlisted(like);
  const added: Settings[] = [];
  for (const column of columns.filter(({ name }) => !fields.some((field) => isSameName(field.name, name)))) {
    if (precedent.nested && !column.type)
      return { refusal: `${like} is a record, so ${column.name} needs a type or fields of its own.` };
    const entry = composeEntry(column, precedent, fields);
    if (!entry) return refuseSqlType(column, 'bigquery');
    added.push(entry);
  }
  return insert(added, index, atEnd);
}

const annotate = ({ fields }: Fields) =>
  annotateObjects(() => fields.map(({ name, place, object }) => ({ name, place, ...object })), {
    label: 'the BigQuery schema',
    descriptionKey: 'description',
  });

function alterField(schema: Fields, change: Alteration, atEnd: boolean): Addition {
  const field = schema.fields.find(({ name }) => name === change.name) as Field;
  if (change.does === 'copy') return addFields(schema, [{ name: change.to, nullable: true }], change.name, atEnd);
  if (change.does !== 'retype') return alterEntry(schema.file, field.place, change);
  // Its INTEGER has 64 bits.
  const type = field.read('type')?.replace(/^integer$/i, 'INT64') ?? '';
  return widenSqlType(change.name, type, field.typePlace ?? field.place, change.type, 'bigquery');
}

/** Lists a table's fields, and defines each record among them. */
function listFields(
  found: Extracted,
  relation: { id: string; name: string; place: Place },
  schema: Fields,
  declares: boolean,
  atEnd = declares,
): void {
  const { id, place } = relation;
  found.unknowns.push(
    ...schema.gaps.map((gap) => ({ place: gap, cause: 'the schema has fields that are not written out here' })),
  );
  found.lists.push({
    relation: id,
    describesAll: !schema.gaps.length,
    role: declares && !schema.gaps.length ? 'declares' : 'describes',
    label: 'the BigQuery schema',
    place,
    columns: schema.fields.map((field) => ({
      name: field.name,
      place: field.place,
      type: readFieldType(field),
      ...(field.nested && { record: `${id}#${field.name}` }),
    })),
    // A live table takes new columns at its end, and a CSV load goes by position. A query has its own order.
    add: (columns, like) => addFields(schema, columns, like, atEnd),
    alter: (change) => alterField(schema, change, atEnd),
  });
  for (const field of schema.fields) {
    if (!field.nested) continue;
    const record = { id: `${id}#${field.name}`, name: `${relation.name}.${field.name}`, place: field.place };
    found.definitions.push({ ...record, kind: 'record', annotator: annotate(field.nested) });
    listFields(found, record, field.nested, true, atEnd);
  }
}

const isNamedByFolder = (path: string) => posix.parse(path).name.toLowerCase() === 'schema';

function nameTable(path: string, repository: string): TableName {
  const { dir, name: stem } = posix.parse(path);
  const isBare = isNamedByFolder(path);
  const [name, schema, database] = (
    isBare ? dir.split('/').slice(-2) : stem.replace(/[._-]schema$/i, '').split('.')
  ).reverse();
  return { name: name || repository, ...(schema && { schema }), ...(database && { database }) };
}

export const bigquerySchemas: Extractor = {
  name: 'bigquery',
  reads: 'tables',
  async extract(repository, taken) {
    const found: Extracted = { paths: [], definitions: [], lists: [], unknowns: [] };
    const candidates = repository.paths.filter(
      (path) => /\.(json|ya?ml)$/.test(path) && CANDIDATE.test(path) && !taken.has(path),
    );
    if (!candidates.length) return found;
    const queries = new Set(repository.paths.filter((path) => path.endsWith('.sql')));
    const foldersWithSql = new Set([...queries].map((path) => posix.dirname(path)));
    const ownFolders = [...foldersWithSql, ...candidates.filter(isNamedByFolder).map((path) => posix.dirname(path))];
    const keptInFolders = new Set(ownFolders.map((folder) => folder.split('/').slice(-2).join('.')));

    for (const file of await repository.read(candidates)) {
      const schema = parseSchema(file, found.unknowns);
      if (!schema) continue;
      const table = nameTable(file.path, repository.name);
      const name = table.schema ? `${table.schema}.${table.name}` : table.name;
      const folder = posix.dirname(file.path);
      // A file named after a table that has a folder of its own is a copy, and often holds only the fields that a test needs.
      const isGivenElsewhere = isNamedByFolder(file.path)
        ? foldersWithSql.has(folder)
        : queries.has(posix.join(folder, `${table.name}.sql`)) ||
          (table.schema !== undefined && keptInFolders.has(name));
      const relation = { id: `bigquery:${file.repo}/${file.path}`, name, place: makePlace(file, 0) };
      found.paths.push(file.path);
      found.definitions.push({ ...relation, kind: 'table', table, annotator: annotate(schema) });
      listFields(found, relation, schema, !isGivenElsewhere);
    }
    return found;
  },
};
