import { lineAt, lineRange, openerAt, type Scan } from './scan.js';

/** A declaration, key, statement or heading that holds a line. */
export interface Enclosing {
  line: number;
  /** Its first line, trimmed. */
  header: string;
  /** What it declares or is keyed by, where that can be told. */
  name?: string;
}

const NAMED_BY = [
  /\b(?:table|view|into|update)\s+(?:if\s+(?:not\s+)?exists\s+)?(?:\S*\.)?["`]?(\w+)/i,
  /\bfunc\b\s*(?:\([^)]*\)\s*)?(\w+)/,
  /\bimpl\b.*\bfor\s+(\w+)/,
  /\b(?:class|struct|message|enum|interface|type|record|union|trait|impl|def|fn|function|macro|docs|oneof)\s+(\w+)/,
  /(\w+)["`]?\s+as\s*\(/i,
  /^(?:- +)?["']?(?:name|title|id)["']?\s*:\s*["']?([\w.-]+)/,
  /^(?:- +)?["']?([\w.$-]+)["']?\s*:(?![:=])/,
  /(\w+)\s*(?::[^=]+)?:?=(?!=)/,
  /(\w+)\s*[({[]/,
];

const SQL_STATEMENT = /^[ \t]*(?:create|alter|insert|update|merge)\b.*/gim;
const OWN_NAME = /^[\s{-]*["']?(?:name|title)["']?\s*:\s*["']?([\w.-]+)/;

function textOf(scan: Scan, line: number, source = scan.text): string {
  const { start, end } = lineRange(scan, line);
  return source.slice(start, Math.min(end, start + 400));
}

/** A YAML list's dash counts as half a step, since its items may stand level with their key. */
function depthOf(scan: Scan, line: number): number | undefined {
  const code = textOf(scan, line, scan.masked);
  const column = code.search(/\S/);
  if (column < 0) return undefined;
  return scan.language.name === 'yaml' && code[column] === '-' ? column + 0.5 : column;
}

function byIndentation(scan: Scan, line: number): number[] {
  const lines: number[] = [];
  let depth = depthOf(scan, line) ?? textOf(scan, line).search(/\S|$/);
  for (let above = line - 1; above > 0 && depth > 0; above--) {
    const found = depthOf(scan, above);
    if (found === undefined || found >= depth || /^\s*[)\]}]/.test(textOf(scan, above, scan.masked))) continue;
    lines.push(above);
    depth = found;
  }
  return lines;
}

function byBrackets(scan: Scan, line: number): number[] {
  const lines: number[] = [];
  for (let at = openerAt(scan, lineRange(scan, line).start); at !== undefined; at = openerAt(scan, at)) {
    const own = lineAt(scan, at);
    // A body's brace may stand below its declaration, or after parameters that span lines.
    const isBelow =
      textOf(scan, own, scan.masked).trim() === '{' && /[\w)>]\s*$/.test(textOf(scan, own - 1, scan.masked));
    const head = lineRange(scan, isBelow && own > 1 ? own - 1 : own);
    const first = /[()]/.exec(scan.masked.slice(head.start, Math.min(head.end, at)));
    const opener = first?.[0] === ')' ? scan.partner.get(head.start + first.index) : undefined;
    lines.push(lineAt(scan, opener ?? head.start));
  }
  return lines;
}

function byStatement(scan: Scan, line: number): number[] {
  const { start } = lineRange(scan, line);
  const from = scan.masked.lastIndexOf(';', start) + 1;
  const head = [...scan.masked.slice(from, start).matchAll(SQL_STATEMENT)].at(-1);
  return head ? [lineAt(scan, from + head.index)] : [];
}

function byHeadings(scan: Scan, line: number): Enclosing[] {
  const chain: Enclosing[] = [];
  let level = 7;
  for (let above = line - 1; above > 0 && level > 1; above--) {
    const [header, marks, name] = /^(#{1,6}) +(.*)/.exec(textOf(scan, above)) ?? [];
    if (!header || !marks || marks.length >= level) continue;
    chain.unshift({ line: above, header, name });
    level = marks.length;
  }
  return chain;
}

/** In data files an object is often named by one of its own keys, as in `{ "name": "Order", "fields": [...] }`. */
function ownName(scan: Scan, line: number): string | undefined {
  const depth = depthOf(scan, line) ?? 0;
  const inner = depthOf(scan, line + 1);
  for (let below = line + 1; below <= Math.min(line + 12, scan.lineStarts.length); below++) {
    const found = depthOf(scan, below);
    if (found !== undefined && found <= depth) break;
    const name = found === inner ? OWN_NAME.exec(textOf(scan, below))?.[1] : undefined;
    if (name) return name;
  }
  return undefined;
}

function nameOf(scan: Scan, line: number, header: string): string | undefined {
  const isItem = header === '{' || (header.startsWith('-') && !OWN_NAME.test(header));
  const own = isItem ? ownName(scan, line) : undefined;
  return own ?? NAMED_BY.map((pattern) => pattern.exec(header)?.[1]).find(Boolean);
}

/** All that holds a line (from 1), outermost first. The line itself is not among them. */
export function enclosing(scan: Scan, line: number): Enclosing[] {
  const { name, indented } = scan.language;
  if (name === 'markdown') return byHeadings(scan, line);
  const lines = new Set([
    ...(name === 'yaml' ? [] : byBrackets(scan, line)),
    ...(indented ? byIndentation(scan, line) : []),
    ...(name === 'sql' ? byStatement(scan, line) : []),
  ]);
  return [...lines]
    .sort((a, b) => a - b)
    .map((above) => {
      const header = textOf(scan, above).trim();
      return { line: above, header, name: nameOf(scan, above, header) };
    });
}
