/** Applies a script's or a series' statements in order, and gives the tables and queries that are left. */
import { posix } from 'node:path';
import { fileKey } from '../../../../contracts/site.js';
import { formatTableName } from '../../graph/catalog.js';
import type { Addition, ColumnList, Definition, Extracted, NewColumn } from '../../graph/extractor.js';
import { findOwnPlace } from '../../graph/own-place.js';
import { insertAfter } from '../../source/lists.js';
import { findWritten, type Sql } from '../../source/pieces.js';
import { detectLineBreak, findLineEnd, makeInsertion, makePlace, type Place, type Span } from '../../source/place.js';
import type { TableName } from '../../sql/syntax.js';
import { listOutermost, readKeyword } from '../../sql/tokens.js';
import { readSqlType, spellName, spellString } from '../../sql/words.js';
import { alterColumn, alterComment } from './alter.js';
import { annotateTable } from './annotate.js';
import { readDefinition, writeDefinition } from './columns.js';
import { addByMigration, changeByMigration, readCluster, redefineView, type SqlSeries } from './migrations.js';
import { replay, type Script, type Scripted, same, type Table } from './replay.js';
import type { ScriptStatement } from './split.js';
import { quoteColumn, quoteCreation } from './written.js';

function locateSpan({ sql }: ScriptStatement, { file }: Script, span: Span = { start: 0, end: 1 }): Place {
  return findOwnPlace({ sql, definition: { place: makePlace(file, 0) } as Definition }, span);
}

/** A table over files reads those that are there already, and delimited ones by position. */
const OVER_FILES =
  /^create\s+(or\s+replace\s+)?(external|foreign)\b|\b(row\s+format|stored\s+as\s+textfile|using\s+csv)\b/i;

function addColumns(table: Table, columns: NewColumn[], like: string, where?: 'last'): Addition {
  const precedent = table.columns.find(({ name }) => same(name, like)) as Table['columns'][number];
  const { file, dialect, isSure } = precedent.script;
  const written = columns.map((column) => writeDefinition(column, precedent, dialect, isSure));
  const made = written.filter((each) => 'definition' in each);
  const refused = written.find((each) => 'refusal' in each);
  if (refused) return refused;
  const after =
    where || precedent.isPartition || OVER_FILES.test(precedent.cut.sql.text)
      ? (table.columns.findLast(({ isPartition }) => !isPartition) ?? precedent)
      : precedent;
  const { sql, tokens } = after.cut;
  const cased = (words: string) => (/^[a-z]/.test(sql.text) ? words.toLowerCase() : words);
  const alter = `${cased('ALTER TABLE')} ${table.written}${readCluster(sql.text)}`;
  const adds = made.map(
    ({ definition }) =>
      `${alter} ${cased(dialect === 'tsql' ? 'ADD' : 'ADD COLUMN')} ${definition.replace(/^(\S+) +/, '$1 ')};`,
  );
  const isAltered = readKeyword(tokens[0]) === 'ALTER';
  const place = findWritten(sql, isAltered ? { start: 0, end: sql.text.length } : readDefinition(after).span);
  if (!place || (isAltered && after.script.inProgram))
    return { refusal: `${like} is declared by text that a program puts together.` };
  if (after.script.inProgram && made.some(({ definition }) => /["'`\\%{}$]/.test(definition)))
    return { refusal: "Its definition would need the program's own escapes." };
  if (!isAltered)
    return {
      edits: insertAfter(
        file.text,
        place,
        made.map(({ definition }) => definition),
      ),
    };
  return {
    edits: [
      makeInsertion(
        file,
        findLineEnd(file.text, place.end),
        adds.map((each) => detectLineBreak(file.text) + each).join(''),
      ),
    ],
  };
}

/** `COMMENT ON COLUMN`, to which a new column with a description adds a statement. */
function describe({ cut, script, written }: Scripted, relation: string, isHistory: boolean): ColumnList {
  const name = cut.tokens.find((_, index) => readKeyword(cut.tokens[index + 1]) === 'IS');
  const place = locateSpan(cut, script, name);
  const { file, dialect } = script;
  const add = (columns: NewColumn[]): Addition => {
    const lines = columns.flatMap((column) => {
      const own = spellName(column.name, cut.sql.text.slice(name?.start, name?.end), dialect);
      const text = column.description && spellString(column.description, dialect);
      return text
        ? `${detectLineBreak(file.text)}${cut.sql.text.slice(0, name?.start)}${own} ${cut.sql.text.startsWith('c') ? 'is' : 'IS'} ${text};`
        : [];
    });
    const end = locateSpan(cut, script, { start: cut.sql.text.length - 1, end: cut.sql.text.length }).start;
    return { edits: lines.length ? [makeInsertion(file, findLineEnd(file.text, end), lines.join(''))] : [] };
  };
  const columns = [{ name: name?.text ?? written, place }];
  return {
    relation,
    role: 'describes',
    label: 'a comment',
    place,
    columns,
    isHistory,
    alter: (change) => alterComment({ cut, script }, name, change),
    add: isHistory || script.inProgram ? undefined : add,
  };
}

/** The keys, indexes and checks of a statement: each of its parts, outside the columns' definitions, that names some. */
function* listKeys(
  { cut, script, ...change }: Scripted,
  table: Table,
  relation: string,
  isHistory: boolean,
): Generator<ColumnList> {
  const defined = new Set(change.does === 'create' ? change.columns.flatMap(({ tokens }) => tokens) : []);
  const list = (label: string, tokens: ScriptStatement['tokens'], isKey: boolean): ColumnList[] => {
    const named = tokens.filter(
      (token) =>
        !/STRING/.test(token.type) &&
        (!table.columns.length || table.columns.some(({ name }) => same(name, token.text))),
    );
    const columns = named.map((token) => ({ name: token.text, place: locateSpan(cut, script, token) }));
    return columns[0]
      ? [
          {
            relation,
            role: 'logic',
            label,
            place: columns[0].place,
            columns,
            isKey,
            isHistory,
            mustExist: table.columns.length > 0 && !isHistory,
          },
        ]
      : [];
  };
  const rest = cut.tokens.filter(
    (token, index) =>
      !defined.has(token) && cut.sql.text.indexOf(change.written) + change.written.length <= token.start && index > 0,
  );
  for (const [index, token] of rest.entries()) {
    if (!/^(PRIMARY|UNIQUE)$/.test(readKeyword(token))) continue;
    const opener = rest.findIndex((each, at) => at > index && each.type === 'L_PAREN');
    yield* list(
      'a key',
      [...listOutermost(rest, opener + 1)].flatMap((at) => rest[at] ?? []),
      true,
    );
  }
  for (const column of change.does === 'create' ? change.columns.filter((each) => readDefinition(each).isKey) : [])
    yield* list('a key', column.tokens.slice(0, 1), true);
  const computed =
    change.does === 'create'
      ? change.columns.filter((each) => readDefinition(each).isComputed).flatMap(({ tokens }) => tokens.slice(2))
      : [];
  yield* list('a key, an index or a check', [...rest, ...computed], readKeyword(cut.tokens[1]) === 'UNIQUE');
}

/** A file that holds one query gives the table that it, or for `query.sql` its folder, is named for. */
function nameTableByFile(path: string): TableName {
  const [stem = '', folder, parent] = path
    .replace(/\.[^/]*$/, '')
    .split('/')
    .reverse();
  return /^(query|view|model|select|script|init|main)$/i.test(stem) && folder
    ? { name: folder, schema: parent }
    : { name: stem };
}

/** What one file, or one series of migrations, leaves standing. */
export function defineTables(scripts: Script[], series?: SqlSeries): Pick<Extracted, 'definitions' | 'lists'> {
  const isHistory = series !== undefined;
  const { tables, queries } = replay(scripts, isHistory);
  const [{ file: home }] = scripts as [Script];
  const makeId = ({ table }: Table) =>
    `${fileKey({ ...home, path: series ? posix.dirname(home.path) : home.path })}:${formatTableName(table).toLowerCase()}`;
  const isTemporary = ({ origin }: Table) => 'isTemporary' in origin && origin.isTemporary;
  const relations = Object.fromEntries(
    tables.filter(isTemporary).map((each) => [each.table.name.toLowerCase(), makeId(each)]),
  );
  const definitions: Definition[] = [];
  const lists: ColumnList[] = [];
  const define = (
    { cut, script }: Scripted,
    own: Pick<Definition, 'id' | 'kind' | 'name' | 'table' | 'creation' | 'redefine' | 'annotator'>,
    sql?: Sql,
  ) => {
    const query = sql && { dialect: script.dialect, variants: [sql, ...(cut.variants ?? [])], relations, unknowns: [] };
    definitions.push({ ...own, place: locateSpan(cut, script), query, isHistory, inProgram: script.inProgram });
  };
  const isNamed = ({ table }: Table) => table.name !== '' && !table.name.includes('__unknown');
  for (const table of tables.filter(isNamed)) {
    const { origin } = table;
    const into = origin.does === 'define' ? origin.into : undefined;
    const id = makeId(table);
    const name = formatTableName({ ...(into ?? table.table), database: undefined });
    const own = {
      id,
      name,
      kind: origin.does === 'define' && !into ? origin.kind : 'table',
      table: isTemporary(table) ? undefined : (into ?? table.table),
    } as const;
    const isCreated = !isHistory && !isTemporary(table) && (origin.does === 'create' || origin.does === 'define');
    const created = {
      ...own,
      creation: isCreated ? quoteCreation(origin, origin.script) : undefined,
      annotator: annotateTable(table, series),
    };
    if (origin.does !== 'define' && origin.does !== 'write') define(origin, created);
    for (const change of table.queries) {
      const lead =
        into && change.does === 'redefine' ? `create materialized view v to ${formatTableName(into)} as ` : '';
      define(
        change,
        { ...(change === origin ? created : own), redefine: series && redefineView(table, change, series) },
        lead
          ? {
              text: lead + change.cut.sql.text,
              pieces: change.cut.sql.pieces.map((piece) => ({ ...piece, at: piece.at + lead.length })),
            }
          : change.cut.sql,
      );
    }
    if (origin.does === 'create' && origin.like && (origin.mirrors || !table.columns.length)) {
      const text = `${table.columns.length ? 'insert into t by name ' : ''}select * from ${formatTableName(origin.like)}`;
      const place = locateSpan(origin.cut, origin.script);
      const variants: Sql[] = [{ text, pieces: [{ at: 0, kind: 'computed', place }] }];
      // It follows the other table with no query to edit, and so is no history.
      definitions.push({ ...own, place, query: { dialect: origin.script.dialect, variants, relations, unknowns: [] } });
    }
    if (table.columns.length) {
      const columns = table.columns.map((column) => ({
        name: column.name,
        place: locateSpan(column.cut, column.script, column.tokens[0]),
        type: readSqlType(readDefinition(column).type),
        written: quoteColumn(column, column.script),
      }));
      const add: ColumnList['add'] = (added, like, where, purpose) =>
        series ? addByMigration(table, series, added, like, purpose) : addColumns(table, added, like, where);
      const role = origin.does === 'create' ? 'declares' : 'describes';
      lists.push({
        relation: id,
        role,
        label: 'its definition',
        place: locateSpan(origin.cut, origin.script),
        columns,
        isHistory,
        add,
        migrate: series && ((changes, purpose) => changeByMigration(table, series, changes, purpose, tables)),
        alter: (change) =>
          change.does === 'copy' ? add([{ name: change.to, nullable: true }], change.name) : alterColumn(table, change),
      });
    }
    for (const use of table.uses)
      lists.push(...(use.does === 'comment' ? [describe(use, id, isHistory)] : listKeys(use, table, id, isHistory)));
  }
  const outer = queries.filter(({ cut }) => !cut.isInner);
  // What fills a table that only a run can name reads its inputs all the same.
  const unnamed = tables.filter((each) => !isNamed(each) && !isHistory).flatMap((each) => each.queries);
  for (const [index, change] of [...queries, ...unnamed].entries()) {
    const { file, inProgram } = change.script;
    const table = outer.length === 1 && outer[0] === change && !inProgram ? nameTableByFile(file.path) : undefined;
    define(
      change,
      { id: `${fileKey(file)}:${index}`, kind: 'query', name: table?.name ?? posix.basename(file.path), table },
      change.cut.sql,
    );
  }
  return { definitions, lists };
}
