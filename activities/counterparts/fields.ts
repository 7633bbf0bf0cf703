/** Finds the fields that a declaration lists, and takes some of them out. */
import { findNamePart, readDescribedType } from '../draft/descriptors.js';
import { findAll, slice, splitLines, unquote } from '../draft/edits.js';
import { type Token, tokenizeSql } from '../flow/sql/parser.js';
import { layOutSelects, measureTokens, readKeyword, splitList } from '../flow/sql/tokens.js';
import { blank, readCode } from '../syntax/comments.js';
import { findLanguage } from '../syntax/languages/index.js';
import { type Entry, parseOutline, type Scope, type Span } from '../syntax/outline.js';
import { findName, sameName } from '../syntax/spellings.js';

/** A stretch of a file. */
export interface Region extends Span {
  path: string;
  text: string;
}

export type Listed = Span & { name: string };

const LIST_KEY = /(fields?|columns|cols|properties|attributes|required|schema)$/i;
/** A mapping under one of these has a type for each field. */
const TYPES_KEY = /(fields|columns|column_types)$/i;
const LIST_CALL = /^(object|strictObject|Struct|StructType|Schema|schema|Table)$/;
const NO_COLUMN = /^(CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|CHECK|INDEX|KEY|PROJECTION|LIKE)$/;
const MEMBER =
  /(?<=^[ \t]*|[{;][ \t]*)(?:\d+[ \t]*:[ \t]*(?:\w+ +)?[\w.]+(?:<.*>)? +(\w+).*|(?:\w+ +)?[\w.]+(?:<.*?>)? +(\w+) *= *\d+[^;]*;|(\w+) *:.*)/gm;
const ROW = /^[ \t]*(?:\|\s*[`*]*(\w+)[`*]*\s*\|(?!.*\n[\s|:]*-{3})|[-*+] +[`*]+(\w+)[`*]+)/;

export const isWithin =
  (outer: Span) =>
  ({ start, end }: Span) =>
    outer.start <= start && end <= outer.end;

/** A template's tags are blanked, or stand as one name where they give a value. */
export function tokenize({ text, start, end }: Region): Token[] {
  const plain = text
    .slice(start, end)
    .replace(/\{[%#][\s\S]*?[%#]\}/g, blank)
    .replace(/\{\{[\s\S]*?\}\}|\$\{.*?\}/g, (tag) => '_'.repeat(tag.length));
  return (tokenizeSql(plain, 'clickhouse') ?? []).map((token) => ({
    ...token,
    start: token.start + start,
    end: token.end + start,
  }));
}

export const listSelects = (region: Region) => layOutSelects(tokenize(region)).map(({ items }) => items);

/** The columns and constraints of each `CREATE TABLE`. */
function listTableItems(region: Region): Token[][] {
  const tokens = tokenize(region);
  return tokens.flatMap((token, index) => {
    const opener =
      readKeyword(token) === 'TABLE' ? tokens.slice(index, index + 16).findIndex(({ type }) => type === 'L_PAREN') : -1;
    const isQuery = tokens.slice(index, index + opener).some((each) => /^(SELECT|ENGINE|AS)$/.test(readKeyword(each)));
    return opener < 0 || isQuery ? [] : splitList(tokens, index + opener + 1);
  });
}

function nameField(entry: Entry, scope: Scope, holder: Scope | undefined): string | undefined {
  const made = entry.value?.scope;
  if (/function|type/.test(made?.kind ?? '')) return undefined;
  if (scope.kind === 'type') {
    const isConstant =
      entry.value?.kind === 'string' || /^__|\b(static|const|ClassVar)\b/.test(entry.text.slice(0, 60));
    return entry.key &&
      !isConstant &&
      (entry.type || made?.kind === 'call') &&
      !/\)\s*(const)?;$/.test(entry.value ? '' : entry.text)
      ? entry.name
      : undefined;
  }
  if (scope.kind === 'record' && TYPES_KEY.test(scope.key ?? '') && entry.value?.kind === 'string') return entry.name;
  const isList =
    LIST_KEY.test(scope.key ?? '') ||
    [scope, holder].some((each) => each?.kind === 'call' && LIST_CALL.test(each.name ?? ''));
  const described =
    made && (isList || (!entry.key && readDescribedType(entry))) ? findNamePart(entry)?.text : undefined;
  if (described && !(entry.key && (LIST_KEY.test(entry.name ?? '') || scope.kind === 'call')))
    return unquote(described);
  return isList && scope.kind === 'list' && entry.value?.kind === 'string' ? entry.name : undefined;
}

/** Every entry of the region, with its scope. `visit` says whether to look inside it. */
export function walkEntries(region: Region, visit: (entry: Entry, scope: Scope, holder?: Scope) => boolean): void {
  const outline = parseOutline(region.path, region.text);
  const isOwn = isWithin(region);
  const seen = new Set<Scope>();
  function walk(scope: Scope, holder?: Scope): void {
    if (seen.has(scope)) return;
    seen.add(scope);
    for (const entry of scope.entries) {
      if (entry.end <= region.start || entry.start >= region.end || (isOwn(entry) && !visit(entry, scope, holder)))
        continue;
      const inner = entry.value?.scope;
      if (inner) walk(inner, scope);
      const body = inner?.kind === 'function' ? findBody(region, inner) : undefined;
      if (body) walk(body, inner);
    }
  }
  const first =
    region.start +
    Math.max(
      0,
      readCode(region)
        .slice(region.start, region.end)
        .search(/[^\s-]|-\s/),
    );
  const [root] = outline?.at(first).scopes ?? [];
  if (root) walk(root);
  for (const scope of outline?.declarations() ?? []) if (scope.kind === 'type' && isOwn(scope)) walk(scope);
}

export function findBody({ path, text }: Region, callable: Scope): Scope | undefined {
  const last = callable.start + text.slice(callable.start, callable.end).replace(/[\s}]+$/, '').length - 1;
  return parseOutline(path, text)
    ?.at(last)
    .scopes.find(({ kind, start }) => kind === 'block' && start > callable.start);
}

export function listFields(region: Region): Listed[] {
  const { path, text, start, end } = region;
  const language = findLanguage(path);
  if (language.name === 'sql') {
    const columns = listTableItems(region).filter(([first]) => !NO_COLUMN.test(readKeyword(first)));
    const items = listSelects(region)
      .flat()
      .filter((item) => /^\w+$/.test(item.at(-1)?.text ?? '') && !/^_+$/.test(item.at(-1)?.text ?? ''));
    return [
      ...columns.map((item) => ({ ...measureTokens(item), name: item[0]?.text ?? '' })),
      ...items.map((item) => ({ ...measureTokens(item), name: item.at(-1)?.text ?? '' })),
    ];
  }
  if (language.name === 'markdown') {
    const lines = splitLines(text).filter(isWithin(region));
    return lines.flatMap((line, index) => {
      const name = ROW.exec(`${line.text}\n${lines[index + 1]?.text}`)
        ?.slice(1)
        .find(Boolean);
      return name ? { ...line, name } : [];
    });
  }
  if (language.isInterface) {
    const members = [...readCode(region).slice(start, end).matchAll(MEMBER)];
    return members.map(({ 0: whole, index, ...groups }) => ({
      start: start + index,
      end: start + index + whole.trimEnd().length,
      name: groups[1] ?? groups[2] ?? groups[3] ?? '',
    }));
  }
  const found: Listed[] = [];
  walkEntries(region, (entry, scope, holder) => {
    const name = nameField(entry, scope, holder);
    if (name) found.push({ start: entry.start, end: entry.end, name });
    return !name && entry.value?.scope?.kind !== 'function';
  });
  return found;
}

/** The places of some fields: their own entries, and the constraints, statements, pairs and accessors that are about them. */
export function findUses(region: Region, names: string[]): Span[] {
  const has = (text: string) => names.some((name) => findName(text, name).length > 0);
  const isNamed = (text = '') =>
    names.some((name) => sameName(name, text.replace(/^(get|set|is|has|with)(?=[A-Z_])/, '')));
  const spans: Span[] = listFields(region).filter(({ name }) => isNamed(name));
  if (findLanguage(region.path).name === 'sql') {
    const constraints = listTableItems(region).filter(
      (item) => NO_COLUMN.test(readKeyword(item[0])) && item.some(({ text }) => isNamed(text)),
    );
    const statements = findAll(
      /\b(create\s+(unique\s+)?index|comment\s+on\s+column)\b[^;]*;/gi,
      slice(readCode(region), region.start, region.end),
    );
    spans.push(
      ...constraints.map(measureTokens),
      ...statements.filter(({ text }) => text.split(/\W+/).some((word) => isNamed(word))),
    );
  }
  const isData = findLanguage(region.path).isData;
  walkEntries(region, (entry, scope, holder) => {
    const inner = entry.value?.scope?.kind;
    const isStatement =
      scope.kind === 'block' &&
      holder?.kind === 'function' &&
      !entry.text.includes('\n') &&
      !/^return\b/.test(entry.text);
    const isUse =
      !isData &&
      ((isStatement && has(entry.text) && inner !== 'record') ||
        ((entry.key || inner === 'function') &&
          (scope.kind !== 'type') === (inner !== 'function') &&
          isNamed(entry.name) &&
          (inner === 'function' || has(entry.value?.text ?? ''))));
    if (isUse) spans.push(entry);
    return !isUse;
  });
  return spans;
}

/** Takes items out of their lists, each with its separator, and with its line if it has that to itself. */
export function removeSpans({ path, text }: Region, spans: Span[]): string {
  let [result, code, limit] = [text, readCode({ path, text }), text.length];
  const outermost = spans.filter(
    (span, index) =>
      !spans.some((other, at) => at !== index && isWithin(other)(span) && (at < index || !isWithin(span)(other))),
  );
  const cut = (start: number, end: number) => {
    [result, code] = [result, code].map((each) => each.slice(0, start) + each.slice(end)) as [string, string];
  };
  for (const span of outermost.sort((a, b) => b.start - a.start)) {
    if (span.end > limit) continue;
    const separator = /^[ \t]*[,;][ \t]*/.exec(code.slice(span.end, span.end + 200))?.[0] ?? '';
    const end = span.end + separator.length;
    const [lineStart, rest] = [
      code.lastIndexOf('\n', span.start - 1) + 1,
      /^[ \t]*\r?(\n|$)/.exec(code.slice(end))?.[0],
    ];
    const isAlone = rest !== undefined && /^[\s,]*(- +)?$/.test(code.slice(lineStart, span.start));
    const leads = isAlone && code.slice(lineStart, span.start).includes(',');
    const start = isAlone ? lineStart : span.start;
    cut(start, isAlone ? end + rest.length : end);
    const before = code.slice(0, start).trimEnd();
    const next = /^\s*,[ \t]*/.exec(code.slice(start))?.[0];
    if (!separator && !leads && before.endsWith(',') && !next) cut(before.length - 1, isAlone ? before.length : start);
    // The first of a list whose commas lead its lines has gone.
    else if (!separator && !leads && next) cut(start + next.indexOf(','), start + next.length);
    limit = start;
  }
  return result;
}
