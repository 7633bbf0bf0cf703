import { camelCase, snakeCase } from 'change-case';
import type { Scalar } from '../../../contracts/field.js';
import { typeRow } from '../../syntax/languages/type-row.js';
import { detectLineBreak, getLatest, matchOwnFolder, raiseVersion } from './files.js';
import { writeFiles, writeScript } from './sql.js';
import {
  type ColumnChange,
  type MigrationEdit,
  type MigrationTool,
  Refusal,
  type Series,
  type SqlScript,
  type StoredColumn,
  type TextFile,
} from './tool.js';

const FIELD_TYPES = typeRow(
  'String | Boolean | Int | BigInt | Float | Decimal | DateTime | DateTime @db.Date | Bytes | Json',
).scalars;

/** What Prisma makes of each of those types. Any other in the migration would be drift. */
const SQL_TYPES: Record<string, string> = {
  postgresql:
    'TEXT | BOOLEAN | INTEGER | BIGINT | DOUBLE PRECISION | DECIMAL(65,30) | TIMESTAMP(3) | DATE | BYTEA | JSONB',
  mysql: 'VARCHAR(191) | BOOLEAN | INTEGER | BIGINT | DOUBLE | DECIMAL(65, 30) | DATETIME(3) | DATE | LONGBLOB | JSON',
  sqlite: 'TEXT | BOOLEAN | INTEGER | BIGINT | REAL | DECIMAL | DATETIME | - | BLOB | JSONB',
};

const MODEL = /^model[ \t]+(\w+)[ \t]*\{([\s\S]*?)^\}/gm;
const FIELD = /^([ \t]+)(\w+)([ \t]+)(\w+)(\?|\[\])?([^\r\n]*)/gm;
const NATIVE_TYPE = / *@db\.\w+(\([^)]*\))?/;
const MAPPED = / *@map\((?:name: *)?"([^"]*)"\)/;
const SCALAR = new RegExp(`^(${Object.values(FIELD_TYPES).join('|')})$`);

const findProvider = ({ companions }: Series) =>
  companions.map(({ text }) => /^datasource\b[^}]*\bprovider\s*=\s*"(\w+)"/m.exec(text)?.[1]).find(Boolean) ?? '';

const listSqlTypes = (series: Series) => typeRow(SQL_TYPES[findProvider(series)] ?? '-').scalars;

const unquote = (name: string) =>
  name
    .split('.')
    .at(-1)
    ?.replace(/["`[\]]/g, '') ?? name;

function readModels({ path, text }: TextFile) {
  return Array.from(text.matchAll(MODEL), ({ 0: whole, 1: model = '', 2: body = '', index: offset }) => {
    const from = offset + whole.indexOf('{') + 1;
    const fields = Array.from(body.matchAll(FIELD), (found) => {
      const [line, margin = '', field = '', gap = '', type = '', mark = '', rest = ''] = found;
      const start = from + found.index;
      const name = MAPPED.exec(rest)?.[1] ?? field;
      const parts = { margin, field, gap, mark, rest, start, end: start + line.length };
      return { ...parts, name, type, nullable: mark === '?', path, offset: start + margin.length };
    });
    return { name: /@@map\((?:name: *)?"([^"]*)"/.exec(body)?.[1] ?? model, path, offset, body, fields };
  });
}

type Field = ReturnType<typeof readModels>[number]['fields'][number];

/** The field's type and its native type, for a column whose SQL is that of `like`, or else one of Prisma's own. */
function findFieldType(series: Series, column: StoredColumn, like: StoredColumn | undefined, field: Field): string[] {
  if (column.type === like?.type)
    return [field.type + field.mark.replace('?', ''), NATIVE_TYPE.exec(field.rest)?.[0] ?? ''];
  const [scalar] = Object.entries(listSqlTypes(series)).find(([, sql]) => sql === column.type.toUpperCase()) ?? [];
  if (!scalar) throw new Refusal(`it is not known how Prisma's schema writes the type ${column.type}`);
  return FIELD_TYPES[scalar as Scalar]?.split(/(?= )/) ?? [];
}

/** A field that is called otherwise than its column has a counterpart that is too. */
function nameField(column: StoredColumn, like: Field) {
  const name = unquote(column.name);
  const field = like.field === like.name ? name : like.field.includes('_') ? snakeCase(name) : camelCase(name);
  const head = like.margin + field.padEnd(like.gap.length > 1 ? like.field.length + like.gap.length - 1 : 0);
  return { head, mapped: field === name ? '' : ` @map("${name}")` };
}

function editSchema(series: Series, change: ColumnChange): MigrationEdit {
  const models = series.companions.flatMap((file) => readModels(file).map((model) => ({ ...model, file })));
  const model = models.find(({ name }) => name === unquote(change.table));
  const known = change.does === 'add' ? change.like : change.column;
  const field = known ? model?.fields.find(({ name }) => name === unquote(known.name)) : model?.fields.at(-1);
  if (!model || !field)
    throw new Refusal(`Prisma's schema has no field for ${known?.name ?? 'a column'} of ${change.table}`);
  const { path, start, end, rest } = field;
  const lineBreak = detectLineBreak(model.file);
  if (change.does === 'add') {
    const { column } = change;
    const [type = '', native = ''] = findFieldType(series, column, known, field);
    const { head, mapped } = nameField(column, field);
    const value =
      column.default === undefined || column.default === null ? '' : ` @default(${JSON.stringify(column.default)})`;
    const mark = column.nullable && !type.endsWith(']') ? '?' : '';
    return { path, start: end, end, text: `${lineBreak}${head} ${type}${mark}${value}${mapped}${native}` };
  }
  if (change.does === 'retype') {
    const [type, native = ''] = findFieldType(series, change.to, known, field);
    const others = rest.replace(NATIVE_TYPE, '').replace(/(?=\s+\/\/|$)/, native);
    return { path, start, end, text: field.margin + field.field + field.gap + type + field.mark + others };
  }
  if (new RegExp(`\\[[^\\]\\n]*\\b${field.field}\\b`).test(model.body))
    throw new Refusal(`an index or a relation in Prisma's schema names ${field.field}`);
  if (!('to' in change)) return { path, start: start - lineBreak.length, end, text: '' };
  const { head, mapped } = nameField(change.to, field);
  const others = rest.replace(MAPPED, '').replace(/(?=\s+\/\/|$)/, mapped);
  return { path, start, end, text: `${head} ${field.type}${field.mark}${others}` };
}

function writeSql(series: Series, title: string, script: SqlScript) {
  const { folder, version } = getLatest(series).migration;
  return writeFiles(series, script, `${folder}${raiseVersion(version)}_${title}/migration.sql`);
}

export const prisma: MigrationTool = {
  name: 'Prisma',
  path: matchOwnFolder('migration'),
  checksums: true,
  command: () => 'npx prisma migrate deploy',
  companions: /\.prisma$/,
  models: {
    paths: /\.prisma$/,
    read: (file) =>
      readModels(file).map(({ fields, ...model }) => ({
        ...model,
        columns: fields.filter(({ type }) => SCALAR.test(type)),
      })),
  },
  spellType: (type, series) => listSqlTypes(series)[type as Scalar],
  writeSql,
  write(series, title, changes) {
    const provider = findProvider(series);
    const dialect = (['postgresql', 'mysql', 'sqlite'] as const).find((name) => name === provider) ?? series.dialect;
    return [
      ...writeSql(series, title, writeScript({ ...series, dialect }, changes)),
      ...changes.map((change) => editSchema(series, change)),
    ];
  },
};
