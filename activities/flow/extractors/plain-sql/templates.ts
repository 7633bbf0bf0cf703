/** Fills in what a scheduler, a migration tool or a program would, before the database sees a script. */
import { findEmbeddedSql, PLACEHOLDER } from '../../../syntax/embedded-sql.js';
import { GLOBALS } from '../../jinja/filters.js';
import { tryTemplate } from '../../jinja/parse.js';
import { Opaque } from '../../jinja/values.js';
import { renderVariants } from '../../jinja/variants.js';
import { findPiece, makeSql, type Piece, type Sql, sliceSql, UNKNOWN_VALUE } from '../../source/pieces.js';
import { makePlace, type Place, type TextFile } from '../../source/place.js';
import { readJob } from './python-jobs.js';

/** Variables, the commands of psql and sqlcmd, and a driver's parameters. In a formatted string, Jinja's braces are doubled. */
const FILLED_IN = /\{{2,4}.*?\}{2,4}|\$\{[^{}\n]*\}|\$\(\w+\)|(^\\[a-z].*|^:(?:setvar|r|on) .*)|(%\(\w+\)s|%s\b)/gm;

/** What a program or a scheduler puts in where a whole table's name, or its last part, stands. */
const TABLE_SLOT = new RegExp(
  String.raw`(?:${PLACEHOLDER}|\{{2,4}[^{}\n]*\}{2,4})(?![\w.])(?<=\b(?:from|join|into|table|update|using)\s{1,80}(?:[^\s(),]{1,200}\.)?\x60?(?:${PLACEHOLDER}|\{{2,4}[^{}\n]*\}{2,4}))`,
  'gi',
);

/** Spark's `CACHE TABLE … AS` makes a temporary view. */
const CACHE = /\bcache\s+(?:lazy\s+)?table(?=\s+\S+\s+as\b)/gi;

function joinSql(parts: Sql[]): Sql {
  const joined: Sql = { text: '', pieces: [] };
  for (const { text, pieces } of parts) {
    for (const piece of text ? pieces : []) joined.pieces.push({ ...piece, at: piece.at + joined.text.length });
    joined.text += text;
  }
  return joined;
}

const standFor = (place: Place, text: string): Sql => ({ text, pieces: [{ at: 0, kind: 'computed', place }] });

/** A match for which `replace` gives nothing stays as it is. */
function replaceMatches(
  sql: Sql,
  pattern: RegExp,
  replace: (match: RegExpExecArray, place: Place) => string | undefined,
): Sql {
  const parts: Sql[] = [];
  let at = 0;
  for (const match of sql.text.matchAll(pattern)) {
    const span = { start: match.index, end: match.index + match[0].length };
    const [{ place }] = sliceSql(sql, span).pieces as [Piece];
    const text = replace(match, place);
    if (text === undefined) continue;
    parts.push(sliceSql(sql, { start: at, end: span.start }), standFor(place, text));
    at = span.end;
  }
  return joinSql([...parts, sliceSql(sql, { start: at, end: sql.text.length })]);
}

const fillIn = (sql: Sql) =>
  replaceMatches(sql, FILLED_IN, ([, command, parameter]) => (command ? ' ' : parameter ? '?' : UNKNOWN_VALUE));

/** A text's SQL, once for each way through its Jinja, or none if that gives none. Nothing is known of any variable. */
function renderJinja(file: TextFile, text: string): Sql[] {
  const place = makePlace(file, 0, text.length);
  const lookUp = (name: string) => GLOBALS.get(name) ?? new Opaque(name, { place, cause: `${name} is set by the run` });
  return renderVariants(tryTemplate(text, place, file).content, place, () => lookUp).variants;
}

/** A file's SQL, once for each way through its Jinja. */
export function renderScript(file: TextFile, end = file.text.length): Sql[] {
  const text = file.text.slice(0, end);
  const variants = /\{[{%#]/.test(text) ? renderJinja(file, text) : [];
  return (variants.length ? variants : [makeSql(text, makePlace(file, 0, end))]).map(fillIn);
}

/** The places of a rendering are offsets in the string, and are led back from there to the file. */
function renderString(file: TextFile, sql: Sql): Sql[] {
  const variants = /\{[%#]/.test(sql.text) ? renderJinja(file, sql.text) : [];
  const leadBack = ({ text, pieces }: Sql) =>
    pieces.map(({ at, kind, place: { start } }, index) => {
      const own = text.slice(at, pieces[index + 1]?.at);
      if (kind === 'text') return sliceSql(sql, { start, end: start + own.length });
      return standFor(findPiece(sql, start)?.place ?? makePlace(file, 0), own);
    });
  return variants.length ? variants.map((variant) => joinSql(leadBack(variant))) : [sql];
}

/** The SQL in a program's strings, or in a notebook's cells, each with its variants. */
export function readStrings(file: TextFile): Sql[][] {
  const job = readJob(file);
  const findTable = ([found]: RegExpExecArray, { start, end }: Place) =>
    job.findTable(found === PLACEHOLDER ? file.text.slice(start, end) : found, start);
  return findEmbeddedSql(file.path, file.text).map(({ text, pieces }) => {
    const written: Sql = {
      text,
      pieces: pieces.map(({ at, start, end, verbatim }) => ({
        at,
        kind: verbatim ? 'text' : 'computed',
        place: makePlace(file, start, end),
      })),
    };
    const [{ place }] = written.pieces as [Piece];
    const head = /^\s*(select|with)\b/i.test(text) ? job.findHead(place.start) : undefined;
    const named = replaceMatches(replaceMatches(written, TABLE_SLOT, findTable), CACHE, () => 'create temporary view');
    const sql = joinSql([standFor(place, head ?? ''), named]);
    sql.text = sql.text.replaceAll(PLACEHOLDER, UNKNOWN_VALUE.padEnd(PLACEHOLDER.length, '_'));
    return renderString(file, sql).map(fillIn);
  });
}
