/** What each statement of a script does to the tables. */
import { type Sql, sliceSql } from '../../source/pieces.js';
import type { DialectName } from '../../sql/dialects.js';
import { child, listNodes, type Node, parseSql, type Token, unwrap } from '../../sql/parser.js';
import { readName } from '../../sql/read-expression.js';
import { keepKnown, readTable } from '../../sql/read-query.js';
import type { TableName } from '../../sql/syntax.js';
import { listOutermost, readKeyword, splitList } from '../../sql/tokens.js';
import { findObjectKind, type ScriptStatement, splitScript } from './split.js';

/** A column's definition, from its name on. */
export interface ColumnDefinition {
  name: string;
  tokens: Token[];
  cut: ScriptStatement;
  isPartition?: boolean;
}

export type Change = { cut: ScriptStatement; table: TableName; written: string } & (
  | { does: 'create'; columns: ColumnDefinition[]; like?: TableName; mirrors?: boolean; isTemporary: boolean }
  | { does: 'define'; kind: 'view' | 'table'; isTemporary: boolean; into?: TableName }
  | { does: 'add'; column: ColumnDefinition }
  | { does: 'retype'; column: ColumnDefinition }
  | { does: 'drop column'; name: string }
  | { does: 'rename column'; name: string; to: string }
  | { does: 'rename' | 'exchange'; to: TableName }
  /** `use`: an index or a constraint names columns. */
  | { does: 'drop' | 'write' | 'use' | 'comment' | 'query' | 'redefine' }
);

const toTableName = ({ name, schema, database }: TableName): TableName => ({
  name,
  schema: keepKnown(schema),
  database: keepKnown(database),
});

const NOISE = /^(IF|NOT|EXISTS|ONLY|INTO|TABLES?|OVERWRITE|FROM|OR|REPLACE|IGNORE|COLUMN)$/;

/** The dotted name at or after a token, and the index that follows it. */
function readTableName({ tokens, sql }: ScriptStatement, from: number) {
  let first = from;
  while (NOISE.test(readKeyword(tokens[first]))) first++;
  let last = first;
  while (
    tokens[last + 1] &&
    (tokens[last + 1]?.type === 'DOT' || tokens[last]?.type === 'DOT' || readKeyword(tokens[last]) === '#')
  )
    last++;
  const [name = '', schema, database] = tokens
    .slice(first, last + 1)
    .map(({ text }) => text)
    .join('')
    .split('.')
    .reverse();
  return {
    table: toTableName({ name, schema, database }),
    written: sql.text.slice(tokens[first]?.start, tokens[last]?.end),
    next: last + 1,
  };
}

const findToken = ({ tokens }: ScriptStatement, pattern: RegExp, from = 0) =>
  [...listOutermost(tokens, from)].find((index) => pattern.test(readKeyword(tokens[index]))) ?? -1;

/** The parser says which entries of a list are columns, and the tokens where each of them ends. */
function readColumns(cut: ScriptStatement, body: Node, after: number): ColumnDefinition[] {
  const opener = findToken(cut, /^\($/, after);
  const starts = new Set(listNodes(body.columns).map((column) => readName(column.name)?.start));
  const listed = splitList(cut.tokens, opener + 1).filter(([first]) => starts.has(first?.start));
  const partitioned = findToken(cut, /^PARTITIONED$/, after);
  const partitions =
    partitioned < 0 ? [] : splitList(cut.tokens, partitioned + 3).filter(([, type]) => type && type.type !== 'L_PAREN');
  return [...listed, ...partitions].map((tokens) => ({
    name: tokens[0]?.text ?? '',
    tokens,
    cut,
    isPartition: partitions.includes(tokens),
  }));
}

function readCreate(cut: ScriptStatement, dialect: DialectName): Change[] {
  const object = findObjectKind(cut.tokens);
  const at = findToken(cut, object === 'INDEX' ? /^ON$/ : /^(TABLE|VIEW)$/);
  const { next, ...named } = readTableName(cut, at + 1);
  if (object === 'INDEX') return [{ cut, ...named, does: 'use' }];
  const isTemporary =
    /^#/.test(named.table.name) || cut.tokens.slice(0, at).some((token) => /^TEMP/.test(readKeyword(token)));
  const define = { cut, ...named, does: 'define', kind: object === 'VIEW' ? 'view' : 'table', isTemporary } as const;
  if (object === 'VIEW')
    return [
      {
        ...define,
        into: findToken(cut, /^TO$/, next) < 0 ? undefined : readTableName(cut, findToken(cut, /^TO$/, next) + 1).table,
      },
    ];
  const parsed = parseSql(cut.sql.text, dialect);
  const [type, body] = unwrap('nodes' in parsed && parsed.nodes.length === 1 ? parsed.nodes[0] : undefined);
  if (type !== 'create_table' || (body.as_select && !listNodes(body.columns).length)) return [define];
  const like =
    child(body, 'clone_source') ??
    listNodes(body.constraints)
      .map((each) => child(each, 'Like', 'source'))
      .find(Boolean);
  const mirrors = cut.tokens.some((token) => /^(DISTRIBUTED|BUFFER)$/.test(readKeyword(token)));
  const columns = readColumns(cut, body, next);
  const create: Change = {
    cut,
    ...named,
    does: 'create',
    columns,
    like: like && toTableName(readTable(like)),
    mirrors,
    isTemporary,
  };
  return body.as_select ? [create, { cut, ...named, does: 'write' }] : [create];
}

const NO_COLUMN =
  /^(CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|CHECK|INDEX|KEY|PARTITION|PROJECTION|DEFAULT|TTL|SETTING|ORDER|COMMENT|FULLTEXT)$/;

/** The parser keeps many actions of `ALTER TABLE` as raw text, so all are read from their tokens. */
function readAlter(cut: ScriptStatement): Change[] {
  const { next, ...named } = readTableName(cut, findToken(cut, /^(TABLE|VIEW)$/) + 1);
  const own = { cut, ...named };
  const start = findToken(cut, /^(ADD|DROP|RENAME|MODIFY|ALTER|CHANGE|AS|SWAP)$/, next);
  if (start < 0) return [];
  const [verb, object] = [start, start + 1].map((index) => readKeyword(cut.tokens[index]));
  if (verb === 'AS' || object === 'QUERY') {
    const query = { start: cut.tokens[start + (verb === 'AS' ? 1 : 2)]?.start ?? 0, end: cut.sql.text.length };
    return [{ ...own, cut: { sql: sliceSql(cut.sql, query), tokens: [] }, does: 'redefine' }];
  }
  if (verb === 'SWAP') return [{ ...own, does: 'exchange', to: readTableName(cut, start + 2).table }];
  if (verb === 'RENAME' && object === 'TO')
    return [{ ...own, does: 'rename', to: { ...own.table, name: readTableName(cut, start + 2).table.name } }];
  let does = verb;
  return splitList(cut.tokens, start).flatMap((action): Change[] => {
    const hasVerb = /^(ADD|DROP|RENAME|MODIFY|ALTER|CHANGE|COMMENT|MATERIALIZE|SET|CLEAR)$/.test(
      readKeyword(action[0]),
    );
    if (hasVerb) does = readKeyword(action[0]);
    if (NO_COLUMN.test(readKeyword(action[Number(hasVerb)]))) return does === 'ADD' ? [{ ...own, does: 'use' }] : [];
    const rest = action.slice(
      action.findIndex(
        (token, index) => index >= Number(hasVerb) && !/^(COLUMNS?|IF|NOT|EXISTS)$/.test(readKeyword(token)),
      ),
    );
    const entries = rest[0]?.type === 'L_PAREN' ? splitList(rest, 1) : [rest];
    return entries.flatMap((tokens): Change[] => {
      const name = tokens[0]?.text ?? '';
      const to = (does === 'CHANGE' ? tokens[1] : tokens[2])?.text ?? name;
      const type = tokens.findIndex((token) => readKeyword(token) === 'TYPE');
      if (does === 'ADD') return [{ ...own, does: 'add', column: { name, tokens, cut } }];
      if (does === 'DROP') return [{ ...own, does: 'drop column', name }];
      if (does === 'RENAME' || does === 'CHANGE') return [{ ...own, does: 'rename column', name, to }];
      if (does !== 'MODIFY' && (does !== 'ALTER' || type < 1)) return [];
      return [{ ...own, does: 'retype', column: { name, tokens: tokens.toSpliced(1, Math.max(0, type)), cut } }];
    });
  });
}

/** Rows of constants, if all of one width, say no more than their first does, and a dump may have a million. */
function cutRows(cut: ScriptStatement): { cut: ScriptStatement; head?: string } {
  const values = cut.tokens.slice(0, 2000).findIndex((token) => readKeyword(token) === 'VALUES');
  const between = values > 0 ? [...listOutermost(cut.tokens, values + 1)] : [];
  const isPlain = between.length > 0 && between.every((index) => /^[(),]$/.test(readKeyword(cut.tokens[index])));
  if (!isPlain || cut.tokens.slice(0, values).some(({ type }) => type === 'SELECT')) return { cut };
  const row = splitList(cut.tokens, values + 2);
  const isRagged = (index: number) =>
    readKeyword(cut.tokens[index]) === '(' && splitList(cut.tokens, index + 1).length !== row.length;
  if (between.some(isRagged)) return { cut };
  const last = cut.tokens.indexOf(row.at(-1)?.at(-1) as Token, values) + 1;
  const sql = sliceSql(cut.sql, { start: 0, end: cut.tokens[last]?.end ?? cut.sql.text.length });
  return {
    cut: { sql, tokens: cut.tokens.slice(0, last + 1) },
    head: `${sql.text.slice(0, cut.tokens[values]?.start)} ${row.length}`,
  };
}

function readChanges(cut: ScriptStatement, dialect: DialectName): Change[] {
  const first = readKeyword(cut.tokens[0]);
  if (first === 'CREATE') return readCreate(cut, dialect);
  if (first === 'ALTER') return findObjectKind(cut.tokens) === 'INDEX' ? [] : readAlter(cut);
  if (first === 'COMMENT') {
    const { table, written } = readTableName(cut, 2);
    const owner = { name: table.schema ?? '', schema: table.database };
    return findObjectKind(cut.tokens) === 'COLUMN' ? [{ cut, table: owner, written, does: 'comment' }] : [];
  }
  if (first === 'DROP' || first === 'RENAME' || first === 'EXCHANGE') {
    const from = findToken(cut, /^(TABLES?|VIEW)$/) + 1;
    return (from ? splitList(cut.tokens, from) : []).map((tokens) => {
      const { next, ...named } = readTableName({ ...cut, tokens }, 0);
      const to = readTableName({ ...cut, tokens }, next + 1).table;
      return first === 'DROP'
        ? { cut, ...named, does: 'drop' }
        : { cut, ...named, does: first === 'RENAME' ? 'rename' : 'exchange', to };
    });
  }
  const verb = first === 'SELECT' ? -1 : findToken(cut, /^(INSERT|MERGE|UPDATE|DELETE|COPY|SELECT)$/);
  const into = verb < 0 || readKeyword(cut.tokens[verb]) === 'SELECT' ? findToken(cut, /^INTO$/) : -1;
  const { table, written } = readTableName(cut, (into < 0 ? verb : into) + 1);
  if (into >= 0) return [{ cut, table, written, does: 'define', kind: 'table', isTemporary: /^#/.test(table.name) }];
  return [{ cut, table, written, does: verb < 0 || readKeyword(cut.tokens[verb]) === 'SELECT' ? 'query' : 'write' }];
}

export function readScript(script: Sql, dialect: DialectName): Change[] {
  const heads = new Set<string>();
  const changes: Change[] = [];
  for (const whole of splitScript(script, dialect)) {
    const { cut, head } = readKeyword(whole.tokens[0]) === 'INSERT' ? cutRows(whole) : { cut: whole, head: undefined };
    if (head && heads.has(head)) continue;
    if (head) heads.add(head);
    for (const change of readChanges(cut, dialect)) {
      // Only what declares columns is ever looked at again by its tokens.
      changes.push(
        ['write', 'query', 'define'].includes(change.does) ? { ...change, cut: { ...cut, tokens: [] } } : change,
      );
    }
  }
  return changes;
}
