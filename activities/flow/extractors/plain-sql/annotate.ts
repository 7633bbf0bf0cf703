/** The comments on a table's or a view's columns, in each dialect's own form. */
import { writeStatements } from '../../../migrations/index.js';
import { findLineComment } from '../../formats/line-comments.js';
import { refuseToEdit, toAddition } from '../../formats/migrations.js';
import { Refusal } from '../../formats/new-columns.js';
import type { Amendment, Annotator } from '../../graph/annotations.js';
import { findWritten } from '../../source/pieces.js';
import { detectLineBreak, type Edit, findLineEnd, makeInsertion, makePlace, type Span } from '../../source/place.js';
import type { DialectName } from '../../sql/dialects.js';
import type { Token } from '../../sql/parser.js';
import { listOutermost, measureTokens, readKeyword } from '../../sql/tokens.js';
import { spellName, spellString } from '../../sql/words.js';
import type { SqlSeries } from './migrations.js';
import { type Scripted, same, type Table } from './replay.js';

const BY_STATEMENT: DialectName[] = ['postgresql', 'redshift', 'duckdb', 'snowflake', 'trino'];
const IN_DEFINITION: DialectName[] = [
  'mysql',
  'clickhouse',
  'spark',
  'databricks',
  'hive',
  'athena',
  'snowflake',
  'trino',
];

type Written = Pick<Scripted, 'cut' | 'script'>;
type Column = Table['columns'][number];

const isString = (token: Token | undefined) => /STRING/.test(token?.type ?? '');

/** The string of `COMMENT '…'`, or of `OPTIONS(description = '…')`. */
const findInline = ({ tokens }: Column) =>
  tokens.find((token, index) => {
    const isOutermost = (at: number) => [...listOutermost(tokens, 1)].includes(at);
    if (!isString(token)) return false;
    if (readKeyword(tokens[index - 1]) === 'COMMENT') return isOutermost(index);
    const options = tokens.findLastIndex((each, at) => at < index && readKeyword(each) === 'OPTIONS');
    return readKeyword(tokens[index - 2]) === 'DESCRIPTION' && isOutermost(options);
  });

/** The comment that the database keeps: that of the last `COMMENT ON COLUMN`, or else of the definition. */
function findStored(
  { uses }: Table,
  name: string,
  column: Column | undefined,
): (Written & { token: Token }) | undefined {
  for (const use of uses.filter(({ does }) => does === 'comment').reverse()) {
    const is = use.cut.tokens.findIndex((token) => readKeyword(token) === 'IS');
    const token = use.cut.tokens[is + 1];
    if (token && same(use.cut.tokens[is - 1]?.text ?? '', name)) return { ...use, token };
  }
  const token = column && findInline(column);
  return token && { ...column, token };
}

function locateWritten({ cut, script }: Written, span: Span) {
  const place = script.inProgram ? undefined : findWritten(cut.sql, span);
  if (!place) throw new Refusal('It is declared by text that a program puts together.');
  return place;
}

function spell(text: string, dialect: DialectName, quote?: string): string {
  const string = spellString(text, dialect, quote);
  if (!string) throw new Refusal(`The text cannot be written safely in ${dialect}.`);
  return string;
}

/** Statements on the lines after another. */
function insertStatements(after: Written, statements: string[]): Edit {
  const { file } = after.script;
  const { length } = after.cut.sql.text.trimEnd();
  const { end } = locateWritten(after, { start: length - 1, end: length });
  const lines = statements.map((each) => detectLineBreak(file.text) + each).join('');
  const closing = /^\s*;/.exec(file.text.slice(end, end + 200))?.[0];
  if (after.cut.isInner || (!closing && file.text.slice(end).trim()))
    throw new Refusal('No statement can safely follow its definition.');
  return closing
    ? makeInsertion(file, findLineEnd(file.text, end + closing.length), lines)
    : makeInsertion(file, end, `;${lines}`);
}

/** Nothing for a query that makes nothing which a database could keep a comment on. */
export function annotateTable(table: Table, series: SqlSeries | undefined): Annotator | undefined {
  const { origin, columns, uses } = table;
  const { file, dialect, isSure } = origin.script;
  const statements = uses.filter(({ does }) => does === 'comment');
  const takesStatements = statements.length > 0 || (BY_STATEMENT.includes(dialect) && (isSure || series !== undefined));
  const isMade = origin.does === 'define' && !origin.isTemporary && takesStatements;
  if (origin.script.inProgram || !(columns.length || statements.length || isMade)) return undefined;
  const cased = (words: string) => (/^[a-z]/.test(origin.cut.sql.text) ? words.toLowerCase() : words);
  const findColumn = (name: string) => columns.find((column) => same(column.name, name));

  function findRemark(column: Column | undefined) {
    const place = column && findWritten(column.cut.sql, measureTokens(column.tokens));
    return place && findLineComment(column.script.file.text, place);
  }

  function read(name: string) {
    const column = findColumn(name);
    const stored = findStored(table, name, column);
    if (!column && !stored && !isMade) return undefined;
    const named = column
      ? findWritten(column.cut.sql, column.tokens[0] as Token)
      : stored && findWritten(stored.cut.sql, stored.token);
    const place = named ?? findWritten(origin.cut.sql, { start: 0, end: 1 }) ?? makePlace(file, 0);
    const description = stored ? (isString(stored.token) ? stored.token.text : '') : (findRemark(column)?.words ?? '');
    return { place, isWritten: Boolean(column ?? stored), description, labels: [] };
  }

  /** The way that the table's other columns are described decides, and then the dialect. */
  function describe(name: string, words: string, replaces: boolean): Edit | string {
    const column = findColumn(name);
    const [stored, remark] = [findStored(table, name, column), findRemark(column)];
    const whole = replaces ? words : `${words} ${read(name)?.description ?? ''}`.trim();
    const writeStatement = () => {
      const written =
        column && same(column.tokens[0]?.text ?? '', name)
          ? column.cut.sql.text.slice(column.tokens[0]?.start, column.tokens[0]?.end)
          : spellName(name, '', dialect);
      return `${cased('COMMENT ON COLUMN')} ${table.written}.${written} ${cased('IS')} ${spell(whole, dialect)};`;
    };
    if (series) {
      if (takesStatements && !table.written.includes('__')) return writeStatement();
      throw new Refusal(refuseToEdit(`a comment takes a statement of ${dialect}'s own`).refusal);
    }
    if (stored) {
      const place = locateWritten(stored, stored.token);
      const quote = /^(["'])(?!\1\1)/.exec(stored.script.file.text.slice(place.start, place.end))?.[1];
      if (replaces || !quote) return { ...place, text: spell(whole, dialect, quote) };
      return makeInsertion(
        place,
        place.start + 1,
        spell(words, dialect, quote).slice(1, -1) + (stored.token.text ? ' ' : ''),
      );
    }
    const hasInline = columns.some(findInline);
    const isRemarked = !hasInline && !statements.length && (!isSure || columns.some((each) => findRemark(each)?.words));
    if (remark && (remark.words || isRemarked)) return remark.write(words, replaces);
    const last = column && makePlace(column.script.file, locateWritten(column, measureTokens(column.tokens)).end);
    if (last && dialect === 'bigquery' && !column.tokens.some((token) => readKeyword(token) === 'OPTIONS'))
      return { ...last, text: ` ${cased('OPTIONS')}(description=${spell(words, dialect, '"')})` };
    if (
      column &&
      last &&
      !statements.length &&
      (hasInline || IN_DEFINITION.includes(dialect)) &&
      dialect !== 'bigquery'
    ) {
      // ClickHouse takes a comment before a codec and a TTL, and MySQL before a position.
      const later = [...listOutermost(column.tokens, 2)]
        .map((at) => column.tokens[at])
        .find((token) => /^(CODEC|TTL|AFTER|FIRST)$/.test(readKeyword(token)));
      const comment = `${cased('COMMENT')} ${spell(words, dialect)}`;
      return later
        ? makeInsertion(last, locateWritten(column, later).start, `${comment} `)
        : { ...last, text: ` ${comment}` };
    }
    if (takesStatements) return writeStatement();
    if (remark) return remark.write(words, replaces);
    throw new Refusal(`It has no line of its own for a comment.${isSure ? '' : ' Give the repository its "dialect".'}`);
  }

  function write(amendments: Amendment[]): Edit[] {
    const made = amendments.map(({ column, description, lead, personal }) =>
      describe(column, description ?? personal?.lead ?? lead ?? '', description !== undefined),
    );
    const [edits, added] = [
      made.filter((each) => typeof each !== 'string'),
      made.filter((each) => typeof each === 'string'),
    ];
    if (!added.length) return edits;
    const names = amendments.map(({ column }) => column);
    if (!series) {
      const altered = columns.findLast(({ cut }) => cut !== origin.cut);
      const last = [altered ?? origin, ...statements]
        .sort((a, b) => (a.cut.sql.pieces[0]?.place.start ?? 0) - (b.cut.sql.pieces[0]?.place.start ?? 0))
        .at(-1);
      return [...edits, insertStatements(last ?? origin, added)];
    }
    const undone = added.map((statement, index) => {
      const stored = findStored(table, names[index] ?? '', findColumn(names[index] ?? ''));
      const old = stored ? stored.cut.sql.text.slice(stored.token.start, stored.token.end) : cased('NULL');
      return `${statement.slice(0, statement.search(/ is '/i) + 4)}${old};`;
    });
    const migration = toAddition(
      file.repo,
      writeStatements(series, { up: added, down: undone, order: 1 }, { does: 'comment on', names }),
    );
    if ('refusal' in migration) throw new Refusal(migration.refusal);
    return migration.edits;
  }

  return { label: 'its SQL', read, write };
}
