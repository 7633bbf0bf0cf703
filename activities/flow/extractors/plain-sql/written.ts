/** Gives DDL back as its file has it, with what a tool fills in, for people to run. */
import type { Creation, ListedColumn } from '../../graph/extractor.js';
import { findPiece, UNKNOWN_VALUE } from '../../source/pieces.js';
import type { Span, TextFile } from '../../source/place.js';
import type { Change, ColumnDefinition } from './read-script.js';
import type { ScriptStatement } from './split.js';

interface Script {
  file: TextFile;
  dialect: Creation['dialect'];
  isSure: boolean;
  inProgram?: boolean;
}

function quote({ sql }: ScriptStatement, { file, inProgram }: Script, { start, end }: Span): string {
  const parsed = sql.text.slice(start, end);
  // A program's own escapes and quotes are no part of its SQL.
  if (inProgram && !parsed.includes(UNKNOWN_VALUE)) return parsed;
  const locate = (offset: number) => {
    const piece = findPiece(sql, offset);
    return piece ? piece.place.start + (piece.kind === 'text' ? offset - piece.at : 0) : offset;
  };
  const endsInValue = end === sql.text.length && sql.pieces.at(-1)?.kind !== 'text';
  return file.text.slice(locate(start), locate(end)) + (endsInValue ? UNKNOWN_VALUE : '');
}

export function quoteCreation({ cut, table, written }: Change, script: Script): Creation {
  const start = cut.sql.text.indexOf(written);
  return {
    name: table.name,
    written: written.includes(UNKNOWN_VALUE) ? quote(cut, script, { start, end: start + written.length }) : written,
    text: quote(cut, script, { start: 0, end: cut.sql.text.length }),
    dialect: script.dialect,
    isGuessed: !script.isSure,
  };
}

export function quoteColumn({ tokens, cut }: ColumnDefinition, script: Script): ListedColumn['written'] {
  const [name = '', ...rest] = tokens.map(
    (token, index) => (token.start > (tokens[index - 1]?.end ?? token.start) ? ' ' : '') + quote(cut, script, token),
  );
  return { name, definition: rest.join('').trim() };
}
