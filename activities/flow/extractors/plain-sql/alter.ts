/** Removes, renames and widens a column in DDL that is no migration. */
import { widenSqlType } from '../../formats/widening.js';
import type { Addition, Alteration } from '../../graph/extractor.js';
import { findWritten } from '../../source/pieces.js';
import type { Span } from '../../source/place.js';
import { removeItem, removeLines } from '../../source/removal.js';
import { measureTokens, readKeyword } from '../../sql/tokens.js';
import { spellName } from '../../sql/words.js';
import { readDefinition } from './columns.js';
import { type Scripted, same, type Table } from './replay.js';

type Statement = Pick<Scripted, 'cut' | 'script'>;

const UNWRITTEN = { refusal: 'It is declared by text that a program puts together.' };

function removeStatement({ cut, script: { file, inProgram } }: Statement): Addition {
  const place = inProgram ? undefined : findWritten(cut.sql, measureTokens(cut.tokens));
  const ending = place && /^\s*;/.exec(file.text.slice(place.end, place.end + 200))?.[0];
  if (!place) return UNWRITTEN;
  const whole = { ...place, end: place.end + (ending?.length ?? 0) };
  return { edits: [removeLines(file.text, whole) ?? { ...whole, text: '' }] };
}

function rename({ cut, script }: Statement, names: Span[], to: string): Addition {
  const edits = names.flatMap((name) => {
    const place = findWritten(cut.sql, name);
    const text = spellName(to, cut.sql.text.slice(name.start, name.end), script.isSure ? script.dialect : undefined);
    return place && text && (!script.inProgram || text === to) ? { ...place, text } : [];
  });
  return edits.length === names.length ? { edits } : { refusal: `It is not known how ${to} is to be quoted here.` };
}

export function alterColumn(table: Table, change: Exclude<Alteration, { does: 'copy' }>): Addition {
  const column = table.columns.find(({ name }) => same(name, change.name)) as Table['columns'][number];
  const { cut, script, tokens } = column;
  const { span, type } = readDefinition(column);
  if (change.does === 'rename') {
    // Its own check names it again, and what it references is another table's.
    const end = tokens.findIndex((token) => readKeyword(token) === 'REFERENCES');
    const checked = tokens.slice(2, end < 0 ? undefined : end).filter(({ type: kind }) => !/STRING/.test(kind));
    return rename(column, [...tokens.slice(0, 1), ...checked.filter(({ text }) => same(text, change.name))], change.to);
  }
  if (change.does === 'retype') {
    const start = tokens[1]?.start ?? 0;
    const place = findWritten(cut.sql, { start, end: start + type.length });
    return place && type ? widenSqlType(change.name, type, place, change.type, script.dialect) : UNWRITTEN;
  }
  if (table.columns.length < 2) return { refusal: `${change.name} is the table's only column.` };
  if (readKeyword(cut.tokens[0]) === 'ALTER')
    return table.columns.filter((each) => each.cut === cut).length > 1
      ? { refusal: `${change.name} is added by a statement that does more.` }
      : removeStatement(column);
  const place = findWritten(cut.sql, span);
  const comma = cut.tokens.findLast(({ end }) => end <= span.start);
  const edits = place && removeItem(script.file.text, place, comma && findWritten(cut.sql, comma)?.start);
  return edits ? { edits } : UNWRITTEN;
}

/** `COMMENT ON COLUMN`. */
export function alterComment(comment: Statement, name: Span | undefined, change: Alteration): Addition {
  if (change.does === 'drop') return removeStatement(comment);
  return change.does === 'rename' && name ? rename(comment, [name], change.to) : { edits: [] };
}
