/** Fills in what a scheduler, a migration tool or a program would, before the database sees a script. */
import { findEmbeddedSql, PLACEHOLDER } from '../../../syntax/embedded-sql.js';
import { GLOBALS } from '../../jinja/filters.js';
import { tryTemplate } from '../../jinja/parse.js';
import { Opaque } from '../../jinja/values.js';
import { renderVariants } from '../../jinja/variants.js';
import { makeSql, type Piece, type Sql, sliceSql, UNKNOWN_VALUE } from '../../source/pieces.js';
import { makePlace, type TextFile } from '../../source/place.js';

/** Variables, the commands of psql and sqlcmd, and a driver's parameters. */
const FILLED_IN = /\{\{.*?\}\}|\$\{[^{}\n]*\}|\$\(\w+\)|(^\\[a-z].*|^:(?:setvar|r|on) .*)|(%\(\w+\)s|%s\b)/gm;

function fillIn(sql: Sql): Sql {
  const filled: Sql = { text: '', pieces: [] };
  let at = 0;
  const append = ({ text, pieces }: Sql) => {
    for (const piece of text ? pieces : []) filled.pieces.push({ ...piece, at: piece.at + filled.text.length });
    filled.text += text;
  };
  for (const { 0: found, 1: command, 2: parameter, index } of sql.text.matchAll(FILLED_IN)) {
    append(sliceSql(sql, { start: at, end: index }));
    at = index + found.length;
    const [{ place }] = sliceSql(sql, { start: index, end: at }).pieces as [Piece];
    append({ text: command ? ' ' : parameter ? '?' : UNKNOWN_VALUE, pieces: [{ at: 0, kind: 'computed', place }] });
  }
  append(sliceSql(sql, { start: at, end: sql.text.length }));
  return filled;
}

/** A file's SQL, once for each way through its Jinja. Nothing is known of any variable. */
export function renderScript(file: TextFile, end = file.text.length): Sql[] {
  const [text, place] = [file.text.slice(0, end), makePlace(file, 0, end)];
  const lookUp = (name: string) => GLOBALS.get(name) ?? new Opaque(name, { place, cause: `${name} is set by the run` });
  const body = /\{[{%#]/.test(text) ? tryTemplate(text, place, file).content : undefined;
  const variants = body ? renderVariants(body, place, () => lookUp).variants : [];
  return (variants.length ? variants : [makeSql(text, place)]).map(fillIn);
}

/** The SQL in a program's strings, or in a notebook's cells. */
export const readStrings = (file: TextFile): Sql[] =>
  findEmbeddedSql(file.path, file.text).map(({ text, pieces }) =>
    fillIn({
      text: text.replaceAll(PLACEHOLDER, UNKNOWN_VALUE.padEnd(PLACEHOLDER.length, '_')),
      pieces: pieces.map(({ at, start, end, verbatim }) => ({
        at,
        kind: verbatim ? 'text' : 'computed',
        place: makePlace(file, start, end),
      })),
    }),
  );
