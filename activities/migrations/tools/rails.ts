import { pascalCase } from 'change-case';
import type { Scalar } from '../../../contracts/field.js';
import { readCode } from '../../syntax/comments.js';
import { typeRow } from '../../syntax/languages/type-row.js';
import { addLines, detectLineBreak, getLatest, indent, matchNumbered, nameNext, ORDER, raiseVersion } from './files.js';
import {
  type ColumnChange,
  type Migration,
  type MigrationEdit,
  type MigrationTool,
  type PastChange,
  Refusal,
  type Series,
  type Stamp,
  type StoredColumn,
  type StoredTable,
  type TextFile,
} from './tool.js';

const TYPES = typeRow(
  ':string | :boolean | :integer | :bigint | :float | :decimal | :datetime | :date | :binary | :json',
).scalars;
const SCHEMA = /(^|\/)db\/(\w+_)?schema\.rb$/;
/** A call of the schema's language: its receiver, its method, its names and its options. */
const CALL = /^([ \t]*)(?:(\w+)\.)?(\w+)[ (]*((?:(?::\w+|"[\w.]+"|'[\w.]+')(?!\w| *=>)(?:, *)?)*)([^\r\n]*)/gm;
const NOT_COLUMNS = /^(index|foreign_key|\w*_constraint|remove_\w+|change_\w+)$/;
const OF_TYPE = /\b(limit|precision|scale|array): *\w+/g;

function* readCalls(code: string) {
  for (const {
    0: line,
    1: margin = '',
    2: receiver,
    3: method = '',
    4: names = '',
    5: rest = '',
    index,
  } of code.matchAll(CALL)) {
    const options = rest.trim().replace(/^([^(]*)\)$/, '$1');
    const span = { start: index, end: index + line.length, offset: index + margin.length };
    yield { ...span, margin, receiver, method, names: names.match(/[\w.]+/g) ?? [], options };
  }
}

const readColumn = (name: string, type: string, options: string): StoredColumn => ({
  name,
  type: [`:${type}`, ...(options.match(OF_TYPE) ?? [])].join(', '),
  nullable: !/\bnull: *false/.test(options),
  definition: [`:${type}`, options].filter(Boolean).join(', '),
});

function readOperation(table: string, offset: number, does: string, names: string[], options: string): PastChange[] {
  const [name = '', second = ''] = names;
  const at = { table, offset };
  const add = (own: string, type: string): PastChange => ({
    ...at,
    does: 'add',
    column: readColumn(own, type, options),
  });
  if (/^(add_)?column$/.test(does)) return [add(name, second)];
  if (/^(add_)?(references?|belongs_to)$/.test(does)) return names.map((each) => add(`${each}_id`, 'bigint'));
  if (/^(add_)?timestamps$/.test(does)) return [add('created_at', 'datetime'), add('updated_at', 'datetime')];
  if (/^remove(_columns?)?$/.test(does))
    return (does === 'remove_column' ? [name] : names).map((each) => ({ ...at, does: 'drop', name: each }));
  if (/^rename(_column)?$/.test(does)) return [{ ...at, does: 'rename', name, to: second }];
  if (/^change(_column)?$/.test(does)) return [{ ...at, does: 'retype', name, to: readColumn(name, second, options) }];
  if (does === 'rename_table') return [{ ...at, does: 'rename table', to: name }];
  return does === 'drop_table' ? [{ ...at, does: 'drop table' }] : [];
}

function readHistory(file: TextFile): PastChange[] {
  const blank = (text: string) => text.replace(/[^\r\n]/g, ' ');
  const code = readCode(file).replace(
    /^([ \t]*)(def (self\.)?down\b|\w+\.down do)[\s\S]*?^\1end\b|\.down *\{.*/gm,
    blank,
  );
  let block: { table: string; variable?: string } | undefined;
  return [...readCalls(code)].flatMap(({ receiver, method, names, options, offset }): PastChange[] => {
    const [table = '', ...rest] = names;
    if (!receiver && /^(create|change)_table$/.test(method)) {
      block = { table, variable: /\|(\w+)\|/.exec(options)?.[1] };
      const hasId = method === 'create_table' && !/\bid: *false|primary_key:/.test(options);
      const id = hasId ? readOperation(table, offset, 'column', ['id', 'bigint'], 'null: false') : [];
      return method === 'create_table' ? [{ table, offset, does: 'create table' }, ...id] : [];
    }
    if (!receiver) return table ? readOperation(table, offset, method, rest, options) : [];
    if (receiver !== block?.variable || NOT_COLUMNS.test(method)) return [];
    const own = block.table;
    const named = readOperation(own, offset, method, names, options);
    return named.length
      ? named
      : names.flatMap((name) => readOperation(own, offset, 'column', [name, method], options));
  });
}

function readSchema(file: TextFile): StoredTable[] {
  const tables: StoredTable[] = [];
  for (const past of readHistory(file)) {
    const at = { path: file.path, offset: past.offset };
    if (past.does === 'create table') tables.push({ ...at, name: past.table, columns: [] });
    if (past.does === 'add') tables.at(-1)?.columns.push({ ...past.column, ...at });
  }
  return tables;
}

function define({ name, type, nullable, definition, default: value }: StoredColumn): string {
  if (typeof value === 'object' && value !== null) throw new Refusal(`the default of ${name} is no plain value`);
  const given =
    value === undefined || value === null ? [] : [`default: ${JSON.stringify(value).replace(/#(?=[{$@])/g, '\\#')}`];
  return definition ?? [type, ...given, ...(nullable ? [] : ['null: false'])].join(', ');
}

const toSymbol = (name: string) => (/^[A-Za-z_]\w*$/.test(name) ? `:${name}` : `"${name}"`);

function writeOperation(change: ColumnChange): string[] {
  const named = `${toSymbol(change.table)}, ${toSymbol(change.column.name)}`;
  if (!('to' in change))
    return [`${change.does === 'add' ? 'add' : 'remove'}_column ${named}, ${define(change.column)}`];
  if (change.does === 'rename') return [`rename_column ${named}, ${toSymbol(change.to.name)}`];
  return [
    'reversible do |direction|',
    `  direction.up { change_column ${named}, ${change.to.type} }`,
    `  direction.down { change_column ${named}, ${change.column.type} }`,
    'end',
  ];
}

const locateSchema = ({ folder }: Migration) => folder.replace(/migrate\/$/, 'schema.rb');

function findStamp(migration: Migration, { path, text }: TextFile): Stamp | undefined {
  const found = path === locateSchema(migration) && /(?<=\bversion: *)\d[\d_]*/.exec(text);
  if (!found) return undefined;
  const spell = (version: string) =>
    found[0].includes('_') ? version.replace(/^(\d{4})(\d\d)(\d\d)/, '$1_$2_$3_') : version.replace(/^0+/, '');
  return { start: found.index, end: found.index + found[0].length, text: found[0], spell };
}

/** The file as Rails would dump it after the migration: a new column is last, and the version is the migration's. */
function editSchema(series: Series, change: ColumnChange): MigrationEdit[] {
  const { migration } = getLatest(series);
  const file = series.companions.find(({ path }) => path === locateSchema(migration));
  if (!file) return [];
  const { path, text } = file;
  const columns = readSchema(file).find(({ name }) => name === change.table)?.columns;
  const column = change.does === 'add' ? columns?.at(-1) : columns?.find(({ name }) => name === change.column.name);
  const calls = [...readCalls(text)];
  const line = calls.find(({ offset }) => offset === column?.offset);
  if (!line?.receiver) throw new Refusal(`${path} does not have ${change.table} as the migrations do`);
  const { start, end, margin, receiver } = line;
  const tableEnd = end + text.slice(end).search(/^\s*end\b/m);
  const { name } = change.column;
  const isKeyed =
    text.slice(end, tableEnd).includes(`"${name}"`) ||
    calls.some(
      ({ method, names, options }) =>
        method === 'add_foreign_key' &&
        names[0] === change.table &&
        (options.includes(`"${name}"`) || name.endsWith('_id')),
    );
  if (/drop|rename/.test(change.does) && isKeyed) throw new Refusal(`an index or a key in ${path} may name ${name}`);
  const own = 'to' in change ? change.to : change.column;
  const written = define(own).replace(/^:(\w+)/, `${margin}${receiver}.$1 "${own.name}"`);
  const lineBreak = detectLineBreak(file);
  const edit =
    change.does === 'add'
      ? { start: end, end, text: lineBreak + written }
      : change.does === 'drop'
        ? { start: start - lineBreak.length, end, text: '' }
        : { start, end, text: written };
  const stamp = findStamp(migration, file);
  const stamped = stamp && {
    path,
    start: stamp.start,
    end: stamp.end,
    text: stamp.spell(raiseVersion(migration.version)),
  };
  return [{ path, ...edit }, ...(stamped ? [stamped] : [])];
}

export const rails: MigrationTool = {
  name: 'Rails',
  path: matchNumbered('rb'),
  content: /\bActiveRecord::Migration\b/,
  command: () => 'bin/rails db:migrate',
  onSecondMerge:
    'Rails runs the migrations that a database lacks, so they can be merged in any order. Where git sees a conflict in schema.rb, keep the columns of both and the higher version.',
  findStamp,
  companions: SCHEMA,
  models: { paths: SCHEMA, read: readSchema },
  readHistory,
  spellType: (type) => TYPES[type as Scalar],
  write(series, title, changes) {
    // Rails refuses two migrations of one name.
    const taken = series.ups.filter(({ migration }) => migration.words.startsWith(title)).length;
    const name = taken ? `${title}_again${taken > 1 ? taken : ''}` : title;
    const path = `${nameNext(series, name)}.rb`;
    const base = /ActiveRecord::Migration(\[[\d.]+\])?/.exec(getLatest(series).file.text)?.[0];
    return [
      addLines(series, path, ORDER.head, [
        `class ${pascalCase(name, { mergeAmbiguousCharacters: true })} < ${base}`,
        '  def change',
      ]),
      addLines(series, path, ORDER.up, indent(changes.flatMap(writeOperation), '    ')),
      addLines(series, path, ORDER.foot, ['  end', 'end']),
      ...changes.flatMap((change) => editSchema(series, change)),
    ];
  },
};
