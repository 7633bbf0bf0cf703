/** Cuts a script into the statements that can touch a column, so that one which does not parse spoils no other. */
import { type Sql, sliceSql, UNKNOWN_VALUE } from '../../source/pieces.js';
import type { DialectName } from '../../sql/dialects.js';
import { type Token, tokenizeSql } from '../../sql/parser.js';
import { listOutermost, measureTokens, readKeyword } from '../../sql/tokens.js';

export interface ScriptStatement {
  sql: Sql;
  /** With offsets in `sql`. None if the script could not be cut at all. */
  tokens: Token[];
  /** It stands within another statement, as a function's body does. */
  isInner?: boolean;
  /** The same statement on the other ways through its template. */
  variants?: Sql[];
}

const DATA = new Set(['SELECT', 'WITH', 'INSERT', 'MERGE', 'UPDATE', 'DELETE']);
const ABOUT_TABLES = new Set(['CREATE', 'ALTER', 'DROP', 'RENAME', 'EXCHANGE', 'COMMENT', 'COPY']);
const OBJECTS = /^(TABLES?|VIEW|INDEX|COLUMN|FUNCTION|PROC(EDURE)?|TRIGGER|TASK|PIPE|POLICY|RULE|MACRO)$/;
const RELATIONS = /^(TABLES?|VIEW|INDEX|COLUMN)$/;

/** What a `CREATE`, `ALTER` or `DROP` is about. */
export const findObjectKind = (tokens: Token[]) =>
  tokens
    .slice(1, 12)
    .map(readKeyword)
    .find((word) => OBJECTS.test(word)) ?? '';

/** The statement itself or, for a procedure's head, an `IF` and the like, the statements that it holds. */
function* within(tokens: Token[]): Generator<Token[]> {
  const first = readKeyword(tokens[0]);
  const isPlain = DATA.has(first) || first === '(' || first === 'FROM' || first === 'COPY';
  if (isPlain || (ABOUT_TABLES.has(first) && RELATIONS.test(findObjectKind(tokens)))) return yield tokens;
  if (first === 'GRANT' || first === 'REVOKE') return;
  for (let index = 1; index < tokens.length; index++) {
    const [word, before, next] = [0, -1, 1].map((step) => readKeyword(tokens[index + step])) as [
      string,
      string,
      string,
    ];
    const isEvent = ['AFTER', 'BEFORE', 'OF', 'OR', 'FOR', 'ON', ','].includes(before);
    const starts =
      word === 'WITH' ? ['AS', '('].includes(readKeyword(tokens[index + 2])) || next === 'RECURSIVE' : DATA.has(word);
    if (
      isEvent ||
      !(
        starts ||
        (['CREATE', 'ALTER'].includes(word) && RELATIONS.test(findObjectKind(tokens.slice(index, index + 12))))
      )
    )
      continue;
    const last = [...listOutermost(tokens, index)].at(-1) as number;
    yield tokens.slice(index, last + 1);
    index = last;
  }
}

export function* splitScript(script: Sql, dialect: DialectName, isInner = false): Generator<ScriptStatement> {
  const tokens = tokenizeSql(script.text, dialect);
  if (!tokens) return yield { sql: script, tokens: [] };
  const startsLine = (index: number) => script.text.slice(tokens[index - 1]?.end, tokens[index]?.start).includes('\n');
  let start = 0;
  for (let index = 0; index <= tokens.length; index++) {
    const word = readKeyword(tokens[index]);
    const isEnd = index === tokens.length || word === ';' || (word === 'GO' && startsLine(index));
    // T-SQL needs nothing between two statements.
    const isStart =
      dialect === 'tsql' &&
      /^(CREATE|INSERT INTO|(ALTER|DROP|TRUNCATE) TABLE|END$)/.test(`${word} ${readKeyword(tokens[index + 1])}`.trim());
    if (!isEnd && !(isStart && readKeyword(tokens[start]) !== 'WITH')) continue;
    // What a template puts before a statement, such as its settings, is no part of it.
    while (start < index && tokens[start]?.text === UNKNOWN_VALUE) start++;
    const statement = tokens.slice(start, index);
    start = index + Number(isEnd);
    for (const own of within(statement)) {
      const span = measureTokens(own);
      yield {
        sql: sliceSql(script, span),
        isInner: isInner || own !== statement,
        tokens: own.map((token) => ({ ...token, start: token.start - span.start, end: token.end - span.start })),
      };
    }
    for (const body of statement.filter(({ type }) => type === 'DOLLAR_STRING')) {
      const mark = script.text.indexOf('$', body.start + 1) + 1 - body.start;
      if (/^(CREATE|DO)$/.test(readKeyword(statement[0])))
        yield* splitScript(sliceSql(script, { start: body.start + mark, end: body.end - mark }), dialect, true);
    }
  }
}
