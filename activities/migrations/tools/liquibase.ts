import { posix } from 'node:path';
import type { Scalar } from '../../../contracts/field.js';
import { typeRow } from '../../syntax/languages/type-row.js';
import { getBaseName, getFolder } from '../../syntax/sources.js';
import { type Element, type PlacedElement, readChangelog, writeXml, writeYaml } from './changelog.js';
import { addLines, detectLineBreak, getLatest, indent, nameNext, ORDER } from './files.js';
import { writeScript } from './sql.js';
import {
  type ColumnChange,
  invert,
  type MigrationEdit,
  type MigrationTool,
  type PastChange,
  Refusal,
  type Series,
  type SqlScript,
  type StoredColumn,
  type TextFile,
} from './tool.js';

const AUTHOR = 'fieldwork';
const TYPES = typeRow(
  'varchar(255) | boolean | int | bigint | double | decimal(38, 9) | timestamp | date | blob | -',
).scalars;
const NEAR = String.raw`(?=(?:.*[/._-])?(?:change-?(?:log|set)s?|liquibase|migrations?|db)\b)`;

const isSql = ({ path }: TextFile) => path.endsWith('.sql');
const getText = ({ attributes }: Element, name: string) => attributes[name]?.toString();

function readColumn(element: PlacedElement): StoredColumn {
  const constraints = element.children.find(({ name }) => name === 'constraints')?.attributes ?? {};
  const others = Object.keys({ ...element.attributes, ...constraints }).filter(
    (key) => !/^(name|type|nullable|remarks|defaultValue(Numeric|Boolean)?)$/.test(key),
  );
  const value = getText(element, 'defaultValueNumeric') ?? getText(element, 'defaultValueBoolean');
  return {
    name: getText(element, 'name') ?? '',
    type: getText(element, 'type') ?? '',
    nullable: constraints.nullable !== 'false' && constraints.primaryKey !== 'true',
    default:
      value === undefined
        ? getText(element, 'defaultValue')
        : /^(true|false)$/.test(value)
          ? value === 'true'
          : Number(value),
    unwritable: others[0] && `it has ${others[0]}`,
  };
}

function readChange(change: PlacedElement): PastChange[] {
  const get = (name: string) => getText(change, name) ?? '';
  const at = {
    table: get('tableName') || get('oldTableName'),
    schema: getText(change, 'schemaName'),
    offset: change.start,
  };
  const columns = change.children.filter(({ name }) => name === 'column');
  const adds = columns.map(
    (column): PastChange => ({ ...at, offset: column.start, does: 'add', column: readColumn(column) }),
  );
  const name = get('columnName');
  const readings: Record<string, PastChange[]> = {
    createTable: [{ ...at, does: 'create table' }, ...adds],
    addColumn: adds,
    dropTable: [{ ...at, does: 'drop table' }],
    renameTable: [{ ...at, does: 'rename table', to: get('newTableName') }],
    dropColumn: (name ? [name] : columns.map((column) => readColumn(column).name)).map((each) => ({
      ...at,
      does: 'drop',
      name: each,
    })),
    renameColumn: [{ ...at, does: 'rename', name: get('oldColumnName'), to: get('newColumnName') }],
    modifyDataType: [{ ...at, does: 'retype', name, to: { type: get('newDataType') } }],
    addNotNullConstraint: [{ ...at, does: 'retype', name, to: { nullable: false } }],
    dropNotNullConstraint: [{ ...at, does: 'retype', name, to: { nullable: true } }],
  };
  return Object.hasOwn(readings, change.name) ? (readings[change.name] ?? []) : [];
}

const listChangeSets = (file: TextFile) =>
  isSql(file) ? [] : readChangelog(file).filter(({ name }) => name === 'changeSet');

/** Each `include` and `includeAll`, with a test for the files that it takes. A path may be one on the class path. */
const listIncludes = ({ companions }: Series) =>
  companions.flatMap((master) =>
    readChangelog(master).flatMap((element) => {
      const target = posix
        .normalize((getText(element, 'file') ?? getText(element, 'path') ?? '').replace(/^classpath\*?:/, ''))
        .replace(/^(\.\.?\/|\/)+|\/$/g, '');
      const takes = ({ path }: TextFile) =>
        element.name === 'include' ? `/${path}`.endsWith(`/${target}`) : `/${path}`.includes(`/${target}/`);
      return /^include(All)?$/.test(element.name) ? { master, element, takes } : [];
    }),
  );

function insertAfter(file: TextFile, { start, end }: PlacedElement, element: Element): MigrationEdit {
  const { path, text } = file;
  const isXml = path.endsWith('.xml');
  const lineStart = text.lastIndexOf('\n', start) + 1;
  if (!isXml && !/^\s*- +$/.test(text.slice(lineStart, start)))
    throw new Refusal(`${path} is neither XML nor plain YAML`);
  const lines = indent(
    isXml ? writeXml(element) : writeYaml(element),
    /^[ \t]*/.exec(text.slice(lineStart, start))?.[0] ?? '',
  );
  const at = isXml ? end : end + text.slice(end).search(/\r?\n|$/);
  return { path, start: at, end: at, text: ['', ...lines].join(detectLineBreak(file)) };
}

/** Where the next change sets go: in a new file if the latest is one of several that are included, with what includes it. */
function placeNext(series: Series, title: string): { path?: string; edits: MigrationEdit[] } {
  const { file, migration } = getLatest(series);
  const includes = listIncludes(series);
  const including = includes.find(({ takes }) => takes(file));
  if (!including || (!migration.version && including.element.name !== 'include')) return { edits: [] };
  const stem = migration.version
    ? nameNext(series, title, getFolder(file.path))
    : getFolder(file.path) + title.replaceAll('_', '-');
  const path = stem + posix.extname(file.path);
  if (series.ups.some((each) => each.file.path === path)) return { edits: [] };
  const { master, element } = including;
  if (element.name !== 'include') return { path, edits: [] };
  const named = getText(element, 'file')?.replace(/[^/:]*$/, () => getBaseName(path));
  const relativeToChangelogFile = element.attributes.relativeToChangelogFile === 'true' || undefined;
  const last = includes.findLast((each) => each.master === master)?.element ?? element;
  return {
    path,
    edits: [insertAfter(master, last, { name: 'include', attributes: { file: named, relativeToChangelogFile } })],
  };
}

function describeChange(change: ColumnChange): Element {
  const { column } = change;
  const table = { tableName: change.table, schemaName: change.schema };
  if ('to' in change) {
    return change.does === 'rename'
      ? {
          name: 'renameColumn',
          attributes: {
            ...table,
            oldColumnName: column.name,
            newColumnName: change.to.name,
            columnDataType: column.type,
          },
        }
      : { name: 'modifyDataType', attributes: { ...table, columnName: column.name, newDataType: change.to.type } };
  }
  if (change.does === 'drop') return { name: 'dropColumn', attributes: { ...table, columnName: column.name } };
  const value = column.default ?? undefined;
  // Liquibase fills in its properties even there.
  if (typeof value === 'object' || String(value).includes('${'))
    throw new Refusal(`the default of ${column.name} is no plain value`);
  const key =
    { number: 'defaultValueNumeric', boolean: 'defaultValueBoolean' }[typeof value as string] ?? 'defaultValue';
  const attributes = { name: column.name, type: column.type, [key]: value as string | undefined };
  const children = column.nullable ? [] : [{ name: 'constraints', attributes: { nullable: false } }];
  return { name: 'addColumn', attributes: table, children: [{ name: 'column', attributes, children }] };
}

/** An id is unique within its file. */
function nameChangeSet(file: TextFile | undefined, words: string): string {
  const id = words.replace(/\W+/g, '-').replace(/^-|-$/g, '').slice(0, 200);
  const taken = (file?.text.split(id).length ?? 1) - 1;
  return taken ? `${id}-${taken + 1}` : id;
}

function writeSql(series: Series, title: string, { up, down, order = 0 }: SqlScript): MigrationEdit[] {
  const { file } = getLatest(series);
  if (!isSql(file)) throw new Refusal('its changelog is not in SQL');
  const { path, edits } = placeNext(series, title);
  const table = /^\w+ \w+ (\S+)/.exec(up[0] ?? '')?.[1];
  const id = nameChangeSet(path ? undefined : file, `${title} ${table}`);
  const lines = [
    '',
    `--changeset ${AUTHOR}:${id}`,
    ...up,
    ...down
      .join('\n')
      .split('\n')
      .map((line) => `--rollback ${line}`),
  ];
  if (path)
    return [
      addLines(series, path, ORDER.head, ['--liquibase formatted sql']),
      addLines(series, path, order, lines),
      ...edits,
    ];
  const { length } = file.text;
  return [
    {
      ...addLines(series, file.path, order, file.text.endsWith('\n') ? lines : ['', ...lines]),
      start: length,
      end: length,
    },
  ];
}

function write(series: Series, title: string, changes: ColumnChange[]): MigrationEdit[] {
  const { file } = getLatest(series);
  if (isSql(file)) return writeSql(series, title, writeScript(series, changes));
  const { path, edits } = placeNext(series, title);
  const changeSets = changes.map((change): Element => {
    // Liquibase undoes an addition and a renaming by itself. A column that cannot be brought back has no way down.
    const isUndone = /add|rename/.test(change.does) || change.column.unwritable;
    const rollback = isUndone ? [] : [{ name: 'rollback', attributes: {}, children: [describeChange(invert(change))] }];
    const id = nameChangeSet(path ? undefined : file, `${change.does} ${change.table} ${change.column.name}`);
    return { name: 'changeSet', attributes: { id, author: AUTHOR }, children: [describeChange(change), ...rollback] };
  });
  if (!path)
    return changeSets.map((changeSet) => insertAfter(file, readChangelog(file).at(-1) as PlacedElement, changeSet));
  if (path.endsWith('.json')) throw new Refusal(`${file.path} is neither XML nor plain YAML`);
  const isXml = path.endsWith('.xml');
  // The logical path is part of the identity of the old file's change sets.
  const root = /<databaseChangeLog\b[^>]*>/.exec(file.text)?.[0].replace(/\s+logicalFilePath="[^"]*"/, '') ?? '';
  return [
    addLines(
      series,
      path,
      ORDER.head,
      isXml ? ['<?xml version="1.0" encoding="UTF-8"?>', root] : ['databaseChangeLog:'],
    ),
    addLines(series, path, ORDER.up, indent(changeSets.flatMap(isXml ? writeXml : writeYaml), isXml ? '    ' : '  ')),
    ...(isXml ? [addLines(series, path, ORDER.foot, ['</databaseChangeLog>'])] : []),
    ...edits,
  ];
}

export const liquibase: MigrationTool = {
  name: 'Liquibase',
  path: new RegExp(
    String.raw`^${NEAR}(?<folder>(?:.*/)?)(?:v?(?<version>\d+(?:[._-]\d+)*)[_-]+)?(?<words>[^/]*)\.(?:xml|ya?ml|json|sql)$`,
    'i',
  ),
  content: /^--\s*liquibase formatted sql|<changeSet\b|^[\s"-]*changeSet"?:/im,
  listApplied: (file) =>
    isSql(file)
      ? file.text
          .split(/^(?=--\s*changeset\b)/im)
          .slice(1)
          .map((part) => part.trim())
      : listChangeSets(file).map(({ start, end }) => file.text.slice(start, end)),
  findRoot: (folder) => /^(.*?\/)??(change-?logs?|liquibase|db)\//i.exec(folder)?.[0] ?? folder,
  sort(series) {
    const includes = listIncludes(series);
    const rank = ({ file }: { file: TextFile }) => includes.findIndex(({ takes }) => takes(file));
    return series.ups.toSorted(
      (a, b) => rank(a) - rank(b) || a.file.path.localeCompare(b.file.path, 'en', { numeric: true }),
    );
  },
  command: () => 'liquibase update',
  onSecondMerge:
    'Liquibase runs the change sets that a database lacks, so they can be merged in any order. Where git sees a conflict in a changelog, keep the entries of both.',
  companions: new RegExp(String.raw`^${NEAR}.*(change-?log|master|root)[^/]*\.(xml|ya?ml|json)$`, 'i'),
  readHistory: (file) => listChangeSets(file).flatMap(({ children }) => children.flatMap(readChange)),
  spellType: (type, series) => (isSql(getLatest(series).file) ? undefined : TYPES[type as Scalar]),
  writeSql,
  write,
};
