/** Tables that SQLAlchemy declares. Its `create_all` makes a table that is missing, and alters none. */
import type { FieldType } from '../../../contracts/field.js';
import type { SqlDialect } from '../../../contracts/workspace.js';
import { spellSqlType } from '../../flow/sql/dialects.js';
import { spellName } from '../../flow/sql/words.js';
import { recogniseMigration } from '../../migrations/index.js';
import { readCode } from '../../syntax/comments.js';
import type { Diff } from '../../syntax/diff.js';
import type { Source } from '../../syntax/sources.js';
import { listParts, parseFile } from '../../syntax/trees/parse.js';
import type { Node } from '../../syntax/trees/tree.js';
import { WAREHOUSES } from '../../warehouses/dialects/index.js';
import { isSame } from '../../warehouses/standard.js';
import type { Column, Table } from '../../warehouses/warehouse.js';
import { type Change, findLacking, isLive, joinNames, type PlannedStep } from '../plan/step.js';
import { isMigrated, type Redefined } from './definitions.js';
import { planCopy, planTable } from './tables.js';
import { writeStep } from './wording.js';

const TYPES: [RegExp, FieldType][] = [
  [/^(str|string|unicode|(unicode)?text|varchar)$/, 'string'],
  [/^bool(ean)?$/, 'bool'],
  [/^int(eger)?$/, 'int32'],
  [/^bigint(eger)?$/, 'int64'],
  [/^(float|double)$/, 'double'],
  [/^(numeric|decimal)$/, 'decimal'],
  [/^(datetime|timestamp)$/, 'timestamp'],
  [/^date$/, 'date'],
  [/^(bytes|largebinary)$/, 'bytes'],
  [/^json$/, 'json'],
];

/** The schemes of SQLAlchemy's URLs, where they are not the dialect's name. */
const SCHEMES: Record<string, SqlDialect> = { postgres: 'postgresql', mssql: 'tsql', mariadb: 'mysql' };

/** A type that has no plain spelling stays as Python has it, in braces, for a person to put in. */
function spellType(written: string, dialect: SqlDialect): string {
  const [, name = '', sizes = ''] = /^(?:\w+\.)*(\w+)(?:\((.*)\))?$/s.exec(written) ?? [];
  const type = TYPES.find(([names]) => names.test(name.toLowerCase()))?.[1];
  const numbers = sizes.replace(/\b(length|precision|scale)=/g, '');
  if (/^\d[\d\s,]*$/.test(numbers) && (type === 'string' || type === 'decimal'))
    return `${type === 'string' ? 'VARCHAR' : 'NUMERIC'}(${numbers})`;
  if (dialect === 'postgresql' && type === 'timestamp' && sizes === 'timezone=True') return 'TIMESTAMP WITH TIME ZONE';
  if (/^small(int|integer)$/i.test(name)) return 'SMALLINT';
  return (
    (type && !sizes && spellSqlType(type, dialect)) || (/^[A-Z]+$/.test(written) ? written : `{${name || 'type'}}`)
  );
}

function readTables(source: Source | undefined, dialect: SqlDialect): Map<string, Table> {
  const tables = new Map<string, Table>();
  const parsed = source && parseFile(source.path, source.text);
  if (!parsed) return tables;
  const slice = (node: Node | undefined) => (node ? parsed.text.slice(node.start, node.end) : '');
  const readString = (node: Node | undefined) =>
    node?.kind === 'string' ? slice(node).replace(/^["']|["']$/g, '') : undefined;
  const quote = (name: string) =>
    (/^[a-z_][a-z\d_]*$/.test(name) && spellName(name, name, dialect)) ||
    WAREHOUSES[dialect].quotes.split('').join(name);

  function readCall(node: Node | undefined, names: RegExp) {
    const list =
      node?.kind === 'call' && names.test(slice(node.field('function'))) ? node.field('arguments') : undefined;
    const parts = list ? listParts(list) : [];
    const keywords = new Map(parts.map((part) => [slice(part.field('name')), part.field('value')]));
    return list && { values: parts.filter(({ kind }) => kind !== 'keyword_argument'), keywords };
  }

  function readColumn(node: Node | undefined, attribute = '', annotation = ''): Column[] {
    const mapped = /^(?:\w+\.)?Mapped\[(.*)\]$/s.exec(annotation)?.[1];
    const call = node ? readCall(node, /(^|\.)(Column|mapped_column)$/) : mapped && { values: [], keywords: new Map() };
    if (!call) return [];
    const { values, keywords } = call;
    const name = readString(values[0]) ?? readString(keywords.get('name')) ?? attribute;
    const own = values.find((each) => each.kind !== 'string' && !/ForeignKey|Constraint/.test(slice(each)));
    const type = spellType(
      slice(own ?? keywords.get('type_')) || (mapped ?? '').replace(/Optional\[|\]|\s|\|\s*None/g, ''),
      dialect,
    );
    const nullable = slice(keywords.get('nullable'));
    const isRequired = nullable ? nullable === 'False' : mapped !== undefined && !/Optional|None/.test(mapped);
    const given = keywords.get('server_default');
    const [literal, sql] = [readString(given), readString(readCall(given, /(^|\.)text$/)?.values[0])];
    const value = given && (literal === undefined ? (sql ?? '{server_default}') : `'${literal.replaceAll("'", "''")}'`);
    const target = values.map((each) => readString(readCall(each, /ForeignKey$/)?.values[0])).find(Boolean);
    const others = [
      slice(keywords.get('unique')) === 'True' ? 'UNIQUE' : [],
      target ? `REFERENCES ${target.replace(/\.(\w+)$/, ' ($1)')}` : [],
    ].flat();
    const [required, fallback] = [isRequired ? ['NOT NULL'] : [], value ? [`DEFAULT ${value}`] : []];
    const write = (...clauses: string[]) => [type, ...clauses, ...others].join(' ');
    const column = { name: name.toLowerCase(), written: quote(name), type, default: value, isRequired };
    const without = { default: write(...required), notNull: write(...fallback) };
    return [{ ...column, definition: write(...fallback, ...required), others: others.join(' '), without }];
  }

  function addTable(name: string | undefined, schema: string | undefined, columns: Column[]): void {
    if (!name || !columns.length) return;
    const written = [schema ?? [], name].flat().map(quote).join('.');
    tables.set(name, {
      written,
      target: written,
      head: 'CREATE TABLE',
      columns,
      constraints: [],
      tail: '',
      indexes: [],
    });
  }

  for (const node of parsed.find(['call'])) {
    const { values = [], keywords } = readCall(node, /(^|\.)Table$/) ?? {};
    addTable(
      readString(values[0]),
      readString(keywords?.get('schema')),
      values.flatMap((each) => readColumn(each)),
    );
  }
  for (const node of parsed.find(['class_definition'])) {
    const assignments = (node.field('body')?.children() ?? [])
      .map((each) => (each.kind === 'expression_statement' ? each.children()[0] : each))
      .flatMap((each) => (each?.kind === 'assignment' ? each : []));
    const findValue = (name: string) => assignments.find((each) => slice(each.field('left')) === name)?.field('right');
    const schema = /["']schema["']\s*:\s*["']([^"']+)/.exec(slice(findValue('__table_args__')))?.[1];
    const columns = assignments.flatMap((each) =>
      readColumn(each.field('right'), slice(each.field('left')), slice(each.field('type'))),
    );
    // A mixin, or a base class, names its table elsewhere.
    addTable(readString(findValue('__tablename__')) ?? `{${slice(node.field('name'))}}`, schema, columns);
  }
  for (const [name, table] of tables) if (name.startsWith('{')) Object.assign(table, { written: name, target: name });
  return tables;
}

/** The one warehouse that the repository's own connection URLs name, if they agree. */
async function findDialect({ after }: Diff): Promise<SqlDialect | undefined> {
  const files = await after.read(
    (await after.quoting(['create_engine', 'create_async_engine', 'sqlalchemy.url', 'DATABASE_UR'], [])).slice(0, 50),
  );
  const schemes = files
    .filter(isLive)
    .flatMap((file) => Array.from(readCode(file).matchAll(/\b([a-z]+)(?:\+\w+)?:\/\//g), ([, name = '']) => name));
  const named = new Set(schemes.map((name) => SCHEMES[name] ?? name).filter((name) => Object.hasOwn(WAREHOUSES, name)));
  return named.size === 1 ? ([...named][0] as SqlDialect) : undefined;
}

/** `defined` are the tables that SQL defines too, which have their steps from that. */
export async function planSqlAlchemy(diff: Diff, change: Change, defined: Redefined[]): Promise<PlannedStep[]> {
  const { repo } = diff;
  const edits = diff.edits.filter(
    ({ path, after }) =>
      after &&
      path.endsWith('.py') &&
      /\b(Column|mapped_column)\(/.test(after.text) &&
      /sqlalchemy|\bdb\.Column/.test(after.text) &&
      isLive(after) &&
      !recogniseMigration(after),
  );
  if (!edits.length) return [];
  const shown = change.dialects?.[repo] ?? (await findDialect(diff));
  const dialect = shown ?? 'postgresql';
  const hasAlembic = (await diff.after.quoting(['down_revision'], ['*.py'])).length > 0;
  return edits.flatMap(({ path, before, after }) => {
    const database = { repo, path, ddl: WAREHOUSES[dialect].ddl, isGuessed: !shown };
    const olds = readTables(before, dialect);
    return [...readTables(after, dialect)].flatMap(([name, table]): PlannedStep[] => {
      const old = olds.get(name);
      if (defined.some(({ created }) => created?.repo === repo && isSame(created.name, name))) return [];
      const print = ({ columns }: Table) =>
        columns.map((column) => ({ ...column, own: column.name, name: column.name + column.definition }));
      const differing = [
        ...findLacking(print(table), old ? print(old) : []),
        ...findLacking(old ? print(old) : [], print(table)),
      ];
      const pending = [...new Set(differing.map(({ own }) => own))].filter((each) => !isMigrated(change, name, each));
      const altered = old && { ...database, old, table, isPartial: true };
      const copy = altered ? planCopy(altered, change.renamed) : [];
      if (!pending.length) return copy;
      const phase = old && !findLacking(print(table), print(old)).length ? 'clean up' : 'prepare';
      if (hasAlembic) {
        const task = `${table.written} has no migration for ${joinNames(pending)}: generate one, read it, commit it, and apply it with alembic upgrade head`;
        return [
          { ...writeStep(database, phase, task), command: 'alembic revision --autogenerate', needsFiles: true },
          ...copy,
        ];
      }
      if (!altered)
        return [writeStep(database, phase, `create the table ${table.written}, unless the program calls create_all`)];
      return [...Object.values(planTable(altered, change.renamed)).flatMap(({ steps }) => steps), ...copy];
    });
  });
}
