import { findLanguage } from './languages/index.js';
import { listParts, type Parsed, parseFile } from './trees/parse.js';
import type { Node, Span } from './trees/tree.js';

/**
 * A stretch of embedded SQL, which starts at offset `at` of that SQL and lasts until the next piece. It comes from
 * `start` to `end` of the file: letter for letter if `verbatim`, or else as an escape or an interpolation.
 */
export interface Piece extends Span {
  at: number;
  verbatim: boolean;
}

export interface EmbeddedSql {
  text: string;
  pieces: Piece[];
}

/** Stands for what a program puts into its SQL at run time. It may be a name, a value, a list or a whole clause. */
export const PLACEHOLDER = '__interpolated__';

const KEYWORDS =
  /%sql|select[\s\\]|(?:insert|replace|merge|delete)\s[\w\s]{0,30}?(?:into|overwrite|from)\b|update\s[\s\S]{1,200}?set\s|(?:create|alter|drop)\s[\w\s]{0,60}?(?:table|view|index)\b/i;
const LEADING = /^(?:\s|\(|--.*|\{%.*?%\}|\{#.*?#\}|\/\*[\s\S]*?\*\/)*/;
// Prose starts with these verbs too, so a statement must go on as SQL does.
const STATEMENT =
  /^(?:select\s[\s\S]*?\bfrom\s|with\s+(?:recursive\s+)?\S+\s*(?:\([^()]*\)\s*)?as\s*(?:not\s+)?(?:materialized\s*)?\(|(?:insert|replace|merge)\s+(?:\w+\s+){0,2}(?:into|overwrite)\s|update\s+\S+\s+(?:\w+\s+){0,2}set\s+(?:[^\s=]+\s*=|__)|delete\s+from\s|(?:create|alter|drop|cache)\s+(?:(?:lazy|or|replace|alter|temp|temporary|external|materialized|transient|unlogged|virtual|streaming|live|refresh|unique)\s+)*(?:table|view|index)\s)/i;
const PREAMBLE = /^(?:begin|pragma|set|use|create|truncate)\b[^;]*;/i;
const SENTENCE = /^[A-Z][a-z]+ (?:[^\n*=(_]*[.?!:]\s*(?:\n|$)|(?:an?|the|all|one|your|which) )/;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|\r\n|[\s\S])/;
const ESCAPED: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '', '\r\n': '' };
const INTERPOLATION = /^(interpolat(ion|ed_expression|ed_identifier)|template_substitution)$/;
// Two braces are Jinja's, which a scheduler fills in later.
const FORMAT_MARK = /\$?(?<!\{)\{[\w.]*\}|%(?:\(\w+\)|\[\d\])?[sdv](?!\w)/;
const MAGIC_LINE = /^(?:#|\/\/) MAGIC ?(.*\r?\n?)/gm;

/** False only where `findEmbeddedSql` would find nothing. It loads no parser. */
export function mayHoldSql(path: string, text: string): boolean {
  const { grammar, isData } = findLanguage(path);
  const isProgram = grammar && !isData;
  return Boolean(isProgram || isNotebook(path)) && KEYWORDS.test(text);
}

/** Each statement or script in a program's strings, in a notebook's cells, or in a notebook exported as a program. */
export function findEmbeddedSql(path: string, text: string): EmbeddedSql[] {
  const parsed = mayHoldSql(path, text) ? parseFile(path, text) : undefined;
  if (!parsed) return [];
  return isNotebook(path) ? readNotebook(parsed) : [...readStrings(parsed), ...readMagicComments(text)];
}

const isNotebook = (path: string) => /\.ipynb$/i.test(path);
const startSql = (): EmbeddedSql => ({ text: '', pieces: [] });

function append(sql: EmbeddedSql, text: string, { start, end }: Span, verbatim: boolean): void {
  if (!text) return;
  sql.pieces.push({ at: sql.text.length, start, end, verbatim });
  sql.text += text;
}

/** Appends a span of a file, in which `marks` stand for something else. */
function appendDecoded(sql: EmbeddedSql, file: string, span: Span, marks: RegExp[]): void {
  let from = span.start;
  const copyUpTo = (end: number) => append(sql, file.slice(from, end), { start: from, end }, true);
  const pattern = new RegExp(marks.map(({ source }) => source).join('|'), 'g');
  for (const { 0: mark, index } of file.slice(span.start, span.end).matchAll(pattern)) {
    const start = span.start + index;
    copyUpTo(start);
    from = start + mark.length;
    append(sql, mark.startsWith('\\') ? decodeEscape(mark.slice(1)) : PLACEHOLDER, { start, end: from }, false);
  }
  copyUpTo(span.end);
}

const decodeEscape = (code: string) =>
  code.length === 5 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code);

function isSql(text: string): boolean {
  const start = text.replace(LEADING, '');
  if (SENTENCE.test(start)) return false;
  return (
    STATEMENT.test(start) ||
    (PREAMBLE.test(start) && start.split(';').some((part) => STATEMENT.test(part.replace(LEADING, ''))))
  );
}

function appendString(sql: EmbeddedSql, { text, grammar }: Parsed, node: Node): void {
  const written = text.slice(node.start, node.end);
  const [open = '', prefix = '', hashes = '', quote = ''] = /^(\w*)(#*)("""(?!$)|'''(?!$)|["'`])/.exec(written) ?? [];
  const fence = grammar.rawStrings === 'fenced' && prefix.endsWith('R') ? written.indexOf('(') + 1 - open.length : 0;
  const isRaw =
    /r/i.test(prefix) || node.kind.startsWith('raw') || (quote === '"""' && grammar.rawStrings === 'triple');
  // `stripMargin` and `trimMargin` take the bars away at run time.
  const hasMargin = /^\s*\.(strip|trim)Margin/.test(text.slice(node.end, node.end + 80));
  const holes = node.children().flatMap((child) => (child.kind === 'interpolated_string' ? child.children() : [child]));
  const marks = isRaw ? [FORMAT_MARK] : [ESCAPE, FORMAT_MARK];
  let from = node.start + open.length + fence;
  const copyUpTo = (end: number) => {
    const start = from;
    for (const bar of hasMargin ? text.slice(start, end).matchAll(/(?<=\n)[ \t]*\|/g) : []) {
      appendDecoded(sql, text, { start: from, end: start + bar.index }, marks);
      from = start + bar.index + bar[0].length;
    }
    appendDecoded(sql, text, { start: from, end }, marks);
  };
  for (const hole of holes.filter(({ kind }) => INTERPOLATION.test(kind))) {
    const before = grammar.bareInterpolations ? (hole.kind.endsWith('identifier') ? 1 : 2) : 0;
    const span = { start: hole.start - before, end: hole.end + (before === 2 ? 1 : 0) };
    copyUpTo(span.start);
    append(sql, PLACEHOLDER, span, false);
    from = span.end;
  }
  copyUpTo(node.end - quote.length - hashes.length - fence);
}

/** The operands of `a + b + c` and of `"a" "b"`, or else the node itself. */
function listOperands({ text }: Parsed, node: Node): Node[] {
  const operands: Node[] = [];
  for (const pending = [node]; pending.length; ) {
    const next = pending.pop() as Node;
    const parts = /^(binary|additive|infix|concatenated|parenthesized)_/.test(next.kind)
      ? listParts(next).filter(({ kind }) => !/^(operator_identifier|line_continuation)$/.test(kind))
      : [];
    const between = parts.length === 2 ? text.slice(parts[0]?.end, parts[1]?.start) : '';
    const isJoined = /^(concatenated|parenthesized)/.test(next.kind) || /^[\s\\]*\+|\+[\s\\]*$/.test(between);
    if (isJoined) pending.push(...parts.reverse());
    else operands.push(next);
  }
  return operands;
}

function readStrings(parsed: Parsed): EmbeddedSql[] {
  const { strings, joins = [] } = parsed.grammar;
  const found: EmbeddedSql[] = [];
  const taken = new Set<Node>();
  let joinedUntil = 0;
  for (const node of parsed.find([...strings, ...joins])) {
    const isString = strings.includes(node.kind);
    if (taken.has(node) || (!isString && node.end <= joinedUntil)) continue;
    const operands = listOperands(parsed, node);
    if (!isString && operands.length > 1) joinedUntil = node.end;
    const sql = startSql();
    for (const operand of operands) {
      taken.add(operand);
      if (strings.includes(operand.kind)) appendString(sql, parsed, operand);
      else if (sql.text) append(sql, PLACEHOLDER, operand, false);
    }
    if (isSql(sql.text)) found.push(sql);
  }
  return found;
}

function readMagicComments(text: string): EmbeddedSql[] {
  const cells: EmbeddedSql[] = [];
  let cell: EmbeddedSql | undefined;
  let previousEnd = -1;
  for (const { 0: line, 1: body = '', index } of text.matchAll(MAGIC_LINE)) {
    const end = index + line.length;
    const magic = /^\s*%(\w+)/.exec(body);
    if (magic || text.slice(previousEnd, index).trim()) cell = magic?.[1] === 'sql' ? startSql() : undefined;
    if (cell && magic) cells.push(cell);
    if (cell) appendDecoded(cell, text, { start: end - body.length + (magic?.[0].length ?? 0), end }, [FORMAT_MARK]);
    previousEnd = end;
  }
  return cells.filter((sql) => sql.text.trim());
}

/** Gives SQL that was found in a cell's text the offsets of the file that holds the cell. */
function placeInFile(sql: EmbeddedSql, cell: EmbeddedSql): EmbeddedSql {
  const pieces: Piece[] = [];
  let index = 0;
  const findPieceEnd = (at: number) => cell.pieces[at + 1]?.at ?? cell.text.length;
  for (const inner of sql.pieces) {
    while (findPieceEnd(index) <= inner.start) index++;
    const overlaps: Piece[] = [];
    for (let next = index, outer = cell.pieces[next]; outer && outer.at < inner.end; outer = cell.pieces[++next]) {
      const [from, to] = [Math.max(inner.start, outer.at), Math.min(inner.end, findPieceEnd(next))];
      const span = outer.verbatim ? { start: outer.start + from - outer.at, end: outer.start + to - outer.at } : outer;
      overlaps.push({ ...span, at: inner.at + from - inner.start, verbatim: outer.verbatim });
    }
    if (inner.verbatim) for (const piece of overlaps) pieces.push(piece);
    else pieces.push({ ...inner, start: overlaps[0]?.start ?? 0, end: overlaps.at(-1)?.end ?? 0 });
  }
  return { text: sql.text, pieces };
}

function readNotebook({ root, text }: Parsed): EmbeddedSql[] {
  const written = (node?: Span) => (node ? text.slice(node.start, node.end) : '');
  const get = (node: Node | undefined, ...keys: string[]) =>
    keys.reduce(
      (parent, key) =>
        parent
          ?.children()
          .find((pair) => written(pair.children()[0]) === `"${key}"`)
          ?.children()[1],
      node,
    );
  const [notebook] = root.children();
  const metadata = get(notebook, 'metadata');
  const kernel =
    get(metadata, 'kernelspec', 'language') ??
    get(metadata, 'language_info', 'name') ??
    get(metadata, 'application/vnd.databricks.v1+notebook', 'language');
  return (get(notebook, 'cells')?.children() ?? []).flatMap((node) => {
    const source = get(node, 'source');
    if (!source || written(get(node, 'cell_type')) !== '"code"') return [];
    const cell = startSql();
    for (const { start, end } of source.kind === 'string' ? [source] : source.children()) {
      appendDecoded(cell, text, { start: start + 1, end: end - 1 }, [ESCAPE]);
    }
    return readCell(cell.text, written(kernel)).map((sql) => placeInFile(sql, cell));
  });
}

function readCell(text: string, kernel: string): EmbeddedSql[] {
  const take = (start: number, end: number) => {
    const sql = startSql();
    appendDecoded(sql, text, { start, end }, [FORMAT_MARK]);
    return sql.text.trim() ? [sql] : [];
  };
  // After `%%sql` come its options, unless the statement starts on that line.
  const magic =
    /^\s*(?:%%(?:sql|sparksql|bigquery)\b(?:(?![ \t]+(?:select|with|insert|create)\b).*)?|%sql[ \t]*(?=\r?\n))/i.exec(
      text,
    );
  if (magic) return take(magic[0].length, text.length);
  if (/sql/i.test(kernel) && !/^\s*%/.test(text)) return take(0, text.length);
  const lines = [...text.matchAll(/^([ \t]*(?:\w+ *= *)?%sql[ \t]+).*/gm)]
    .flatMap(({ 0: line, 1: head = '', index }) => take(index + head.length, index + line.length))
    .filter((sql) => isSql(sql.text));
  const program = text.replace(/^[ \t]*(?:\w+ *= *)?[%!].*/gm, (line) => ' '.repeat(line.length));
  const isScala = /^\s*%%?scala/.test(text) || (/scala/i.test(kernel) && !/^\s*%%?py/.test(text));
  return [...lines, ...findEmbeddedSql(isScala ? 'cell.scala' : 'cell.py', program)];
}
