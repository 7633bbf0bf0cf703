/** Reads the tables of SQLAlchemy, Flask-SQLAlchemy and SQLModel, with their columns as Alembic writes them. */
import { snakeCase } from 'change-case';
import { type Entry, type Expression, parseOutline, type Scope } from '../../syntax/outline.js';
import { unwrap } from '../../syntax/types.js';
import { getCall, getKeyword, getString, isLiteral, listClasses, listPositional } from './python.js';
import type { StoredTable, TextFile } from './tool.js';

const TYPES = new Set(
  `ARRAY BIGINT BINARY BLOB BOOLEAN BigInteger Boolean CHAR CLOB DATE DATETIME DECIMAL DOUBLE DOUBLE_PRECISION Date DateTime
  Double FLOAT Float INT INTEGER Integer Interval JSON LargeBinary NCHAR NUMERIC NVARCHAR Numeric PickleType REAL SMALLINT
  SmallInteger String TEXT TIME TIMESTAMP Text Time UUID Unicode UnicodeText Uuid VARBINARY VARCHAR`.split(/\s+/),
);

/** What `Mapped[…]` gives a column that names no type. */
const ANNOTATED: Record<string, string> = {
  str: 'String',
  int: 'Integer',
  bool: 'Boolean',
  float: 'Float',
  bytes: 'LargeBinary',
  Decimal: 'Numeric',
  datetime: 'DateTime',
  date: 'Date',
  time: 'Time',
  timedelta: 'Interval',
  UUID: 'Uuid',
};

/** These say nothing to the database, or are read apart. */
const IN_PYTHON =
  /^(name|type_|nullable|default|default_factory|insert_default|onupdate|doc|info|key|init|repr|compare|kw_only|deferred|sort_order|description|title|max_length|sa_type)$/;
const DIALECT = /^(postgresql|mysql|sqlite|mssql|oracle)$/;

function spellType(value: Expression, { text }: TextFile): string | undefined {
  const call = getCall(value);
  const name = call?.name ?? value.name ?? '';
  const receiver = call?.receiver ?? value.receiver?.text;
  const imports = text.matchAll(/^from ([\w.]+) import (\([^)]*\)|.*)/gm);
  const module = receiver ?? [...imports].find(([, , names = '']) => names.split(/\W+/).includes(name))?.[1] ?? '';
  const dialect = module.split('.').find((part) => DIALECT.test(part));
  const isGeneric = TYPES.has(name) && /^(sa|db|sqla|sqlalchemy|sqlmodel|types)\b/.test(module);
  if (name === 'ENUM' || !(dialect || isGeneric)) return undefined;
  const parts = (call?.entries ?? []).map(({ text: whole, key, value: inner }) =>
    isLiteral(inner) ? whole : !key && inner && spellType(inner, { text, path: '' }),
  );
  return parts.every(Boolean) ? `${dialect ?? 'sa'}.${name}(${parts.join(', ')})` : undefined;
}

function spellOption({ name = '', text, value }: Entry): string | undefined {
  if (name === 'comment') return isLiteral(value) ? text : undefined;
  if (name !== 'server_default') return undefined;
  if (isLiteral(value)) return text;
  const call = getCall(value);
  const isPlain = call?.entries.every((entry) => isLiteral(entry.value));
  const own = /^(?:\w+\.)??((?:func\.\w+|text|true|false)\(.*)$/s.exec(value?.text ?? '')?.[1];
  return isPlain && own ? `server_default=sa.${own}` : undefined;
}

function readColumn(file: TextFile, entry: Entry, call: Scope | undefined): StoredTable['columns'][number] {
  const [first, ...others] = listPositional(call);
  const name = getString(first) ?? getString(getKeyword(call, 'name')) ?? entry.name ?? '';
  const given = [...(first && first.kind !== 'string' ? [first] : []), ...others].filter(() => call?.name !== 'Field');
  const typed = getKeyword(call, 'type_') ?? getKeyword(call, 'sa_type') ?? given.shift();
  const annotation =
    call?.name === 'Column' ? undefined : entry.type?.text.replace(/["']/g, '').replace(/^\w+\.(?=Mapped)/, '');
  const { before, core, after } = unwrap(annotation ?? '');
  const annotated = ANNOTATED[core.split('.').at(-1) ?? ''];
  const length = annotated === 'String' ? (getKeyword(call, 'max_length')?.text ?? '') : '';
  const type = typed ? spellType(typed, file) : annotated && /^\d*$/.test(length) && `sa.${annotated}(${length})`;
  const stated = getKeyword(call, 'nullable')?.text;
  const nullable = stated ? stated !== 'False' : !annotation || /Optional|None/.test(before + after);
  const options =
    call?.entries.filter(({ key, name: own = '', value }) => key && !IN_PYTHON.test(own) && value?.text !== 'False') ??
    [];
  const particular = given[0]?.text ?? options.find((option) => !spellOption(option))?.text;
  const unwritable = type
    ? particular && `it has ${particular.slice(0, 40)}`
    : "its type is not one of SQLAlchemy's own, plainly written";
  const definition = [
    type,
    ...options.flatMap((option) => spellOption(option) ?? []),
    `nullable=${nullable ? 'True' : 'False'}`,
  ].join(', ');
  return {
    name,
    type: type || (typed?.text ?? core),
    nullable,
    definition,
    unwritable,
    path: file.path,
    offset: entry.start,
  };
}

function readClass(file: TextFile, model: Scope): StoredTable[] {
  const isSqlModel = /\btable\s*=\s*True\b/.test(model.head ?? '');
  const implied = isSqlModel
    ? model.name?.toLowerCase()
    : /\bdb\.Model\b/.test(model.head ?? '') && snakeCase(model.name ?? '');
  const name = getString(getKeyword(model, '__tablename__')) ?? implied;
  if (!name) return [];
  const columns = model.entries.flatMap((entry) => {
    const outer = getCall(entry.value);
    const call = getCall(getKeyword(outer, 'sa_column')) ?? outer;
    const isAnnotated = isSqlModel
      ? entry.type && (!call || call.name === 'Field')
      : !entry.value && /\bMapped\[/.test(entry.type?.text ?? '');
    const isColumn = /^(Column|mapped_column)$/.test(call?.name ?? '') || isAnnotated;
    return entry.key && !entry.name?.startsWith('__') && isColumn ? readColumn(file, entry, call) : [];
  });
  const schema = /["']?schema["']?\s*[:=]\s*["'](\w+)/.exec(getKeyword(model, '__table_args__')?.text ?? '')?.[1];
  return [{ name, schema, path: file.path, offset: model.start, columns }];
}

function readTableCalls(file: TextFile): StoredTable[] {
  return [...file.text.matchAll(/\bTable\(\s*/g)].flatMap(({ 0: opening, index }) => {
    const call = parseOutline(file.path, file.text)
      ?.at(index + opening.length)
      .scopes.at(-1);
    const name = call?.name === 'Table' && getString(call.entries[0]?.value);
    if (!call || !name) return [];
    const columns = call.entries.flatMap((entry) =>
      getCall(entry.value)?.name === 'Column' ? readColumn(file, entry, getCall(entry.value)) : [],
    );
    return { name, schema: getString(getKeyword(call, 'schema')), path: file.path, offset: index, columns };
  });
}

export const readSqlAlchemyTables = (file: TextFile): StoredTable[] =>
  /\b(Column\(|Mapped\[|mapped_column\(|table\s*=\s*True)/.test(file.text)
    ? [...listClasses(file).flatMap((model) => readClass(file, model)), ...readTableCalls(file)]
    : [];
