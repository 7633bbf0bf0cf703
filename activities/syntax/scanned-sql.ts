import { isSql } from './models.js';
import { scan, spanAt } from './scan.js';
import type { Source } from './sources.js';

/** Stands where a program joins something to a string, so that the statement is known to be incomplete. */
export const GAP = '…';

const STATEMENT =
  /\b(insert\s+(or\s+\w+\s+)?into|create\s+(\w+\s+){0,3}(table|view)|alter\s+table|union|group\s+by)\s/i;
const STARTS_AS_SQL = /^\s*(--.*\s+)*(select|with|insert|create|alter|drop|pragma|begin)\s/i;
const QUOTES = /^(\w*#*(?:"""|'''|["'`]))([\s\S]*?)("""|'''|["'`]#*)$/;

const blank = (text: string) => text.replace(/[^\r\n]/g, ' ');

/** A SQL file as it is, or the SQL in a program's strings as a file with the same offsets. */
export function sqlOf(source: Source | undefined): Source | undefined {
  if (!source || isSql(source.path)) return source;
  // SQL in a test is often a fragment, or wrong on purpose.
  if (source.nature === 'test') return undefined;
  if (!STATEMENT.test(source.text) || source.scan.language.kind !== 'program') return undefined;
  const strings = source.scan.spans.filter(({ kind }) => kind === 'string');
  let text = '';
  let statement = '';
  let start: number | undefined;
  for (const [index, string] of strings.entries()) {
    const [, open = '', body = '', close = ''] = QUOTES.exec(source.text.slice(string.start, string.end)) ?? [];
    const following = source.scan.masked.slice(string.end, strings[index + 1]?.start);
    start ??= string.start;
    statement += blank(open) + body.replace(/\\[ntr]/g, '  ').replace(/\\(?=["'\r\n])/g, ' ');
    if (index + 1 < strings.length && /^[\s+\\f]*$/.test(following)) {
      statement += blank(close + following);
      continue;
    }
    statement += /^\s*\+/.test(following) ? `${GAP};` : ';';
    if (STARTS_AS_SQL.test(statement)) text += blank(source.text.slice(text.length, start)) + statement;
    [statement, start] = ['', undefined];
  }
  const scanned = scan('embedded.sql', text);
  const code = text.replace(/\S/g, (character, at) => (spanAt(scanned, at)?.kind === 'comment' ? ' ' : character));
  return { repo: source.repo, path: source.path, nature: source.nature, text, scan: scanned, code };
}
