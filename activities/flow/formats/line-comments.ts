/** The `--` comment at the end of a column's line of SQL. */
import { type Edit, findLineEnd, makeInsertion, makePlace, type Place } from '../source/place.js';
import { Refusal } from './new-columns.js';

const REST_OF_LINE = /^((?:[ \t]*[,;])?)[ \t]*(?:(--+ ?)(.*))?$/;

/** The comment after a column, which is empty if it has none yet. Nothing if more SQL follows on its line. */
export function findLineComment(text: string, column: Place) {
  const lineEnd = findLineEnd(text, column.end);
  const [, code, opener, words = ''] = REST_OF_LINE.exec(text.slice(column.end, lineEnd)) ?? [];
  if (code === undefined || /^(noqa|sqlfluff)\b/.test(words)) return undefined;
  return {
    words: words.trim(),
    write(added: string, replaces: boolean): Edit {
      const line = added.replace(/\s*[\p{Cc}\u2028\u2029]+\s*/gu, ' ');
      // Tools fill these in before the database sees that they stand in a comment.
      if (/\$(?=[{(]|\w*\$)|\{[{%#]|\\$/.test(line)) throw new Refusal('The text cannot be written safely in SQL.');
      if (!opener) return makeInsertion(column, column.end + code.length, ` -- ${line}`);
      const start = lineEnd - words.length;
      return { ...makePlace(column, start, replaces ? lineEnd : start), text: replaces || !words ? line : `${line} ` };
    },
  };
}
