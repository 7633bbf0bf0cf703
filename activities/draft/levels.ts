import { holds, inside, openerAt, type Range, type Scan, spanAt } from '../syntax/scan.js';
import { codeOf, lineAround, prefixOf, trimmed } from './edits.js';

/** One item of a list, or one statement of a block. */
export interface Unit extends Range {
  /** All the items of that list or block, this one among them. */
  peers: Range[];
  /** What separates them. Lines and the links of a chain need nothing. */
  joint: ',' | '|' | ';' | 'line' | 'link';
  /** The bracket that holds the peers. */
  opener?: number;
  /** The code that introduces them: `struct Order`, `columns:`, or a SQL clause such as `select`. */
  lead: string;
}

export const indexOf = ({ peers, start }: Unit) => peers.findIndex((peer) => peer.start === start);

export const othersOf = ({ peers, start }: Unit) => peers.filter((peer) => peer.start !== start);

const SQL_CLAUSE =
  /(?<![\w.:@$])(?:select(?:\s+(?:distinct(?:\s+on\s*\([^()]*\))?|all|as\s+struct|top\s+\d+)(?!\w))?|(?<!distinct\s+)from|where|(?:group|order|partition|cluster)\s+by|having|qualify|join|on|using|set|values|returning|limit|union|intersect|except(?=\s+(?:all|distinct|select))|when\s+(?:not\s+)?matched)(?![\w.])/iy;
const TYPE_ARGUMENTS = /(?<=\w)<(?:[\w\s,:.&'"*?[\]()]|<(?:[\w\s,:.&'"*?[\]()]|<[^<>;]*>)*>)*>/y;
const OPENS_BLOCK = /\b(namespace|extern|class|interface|impl|trait|mod|fn|message|service)\b[^{;=]*$|\)\s*$/;
const CONTINUES_BLOCK = /^(end|else|elif|except|finally)\b(?! *[=:] *\S)/;
const ONLY_ANNOTATIONS = /^(?:(?:@[\w.]+(?:\([^()]*\))?|#\[.*\])\s*)+$/;

/** The offsets in a range that lie in no inner bracket. A bracketed part counts as its closing bracket. */
function* outerOffsets(scan: Scan, range: Range): Generator<number> {
  for (let at = range.start; at < range.end; at++) {
    if (scan.masked[at] === '<') {
      TYPE_ARGUMENTS.lastIndex = at;
      if (TYPE_ARGUMENTS.test(scan.masked) && TYPE_ARGUMENTS.lastIndex <= range.end) at = TYPE_ARGUMENTS.lastIndex - 1;
    } else at = Math.max(at, scan.partner.get(at) ?? at);
    yield at;
  }
}

/** The code of a range with all that is in inner brackets blanked. */
export function outerCode(scan: Scan, range: Range): string {
  let code = '';
  for (const at of outerOffsets(scan, range)) code = code.padEnd(at - range.start, '\0') + scan.masked.charAt(at);
  return code;
}

export function splitAt(scan: Scan, range: Range, joint: string): Range[] {
  const cuts = [...outerOffsets(scan, range)].filter((at) => scan.masked[at] === joint);
  return [range.start - 1, ...cuts]
    .map((cut, index) => trimmed(scan, { start: cut + 1, end: cuts[index] ?? range.end }))
    .filter(({ start, end }) => start < end);
}

/** Reads what is inside a bracket once, since every site in a file asks for the same outer ones. */
function oncePerBracket<T>(read: (scan: Scan, range: Range) => T) {
  const cache = new WeakMap<Scan, Map<number | undefined, T>>();
  return (scan: Scan, opener: number | undefined): T => {
    const known = cache.get(scan) ?? new Map<number | undefined, T>();
    const found = known.get(opener) ?? read(scan, inside(scan, opener));
    cache.set(scan, known.set(opener, found));
    return found;
  };
}

export interface Clause extends Range {
  /** In lower case. Empty before the first keyword, and `;` at the start of a further statement. */
  keyword: string;
}

export const sqlClauses = oncePerBracket((scan, range): Clause[] => {
  const clauses: Clause[] = [];
  let current = { keyword: '', start: range.start };
  for (const at of outerOffsets(scan, range)) {
    SQL_CLAUSE.lastIndex = at;
    const keyword = at < current.start ? undefined : scan.masked[at] === ';' ? ';' : SQL_CLAUSE.exec(scan.masked)?.[0];
    if (!keyword) continue;
    clauses.push({ ...current, end: at });
    current = { keyword: keyword.toLowerCase().replace(/\s+/g, ' '), start: at + keyword.length };
  }
  return [...clauses, { ...current, end: range.end }];
});

/** A macro on a line of its own brings its own commas, so it is no part of the item before it. */
export function sqlItems(scan: Scan, clause: Range): Range[] {
  return splitAt(scan, clause, ',').map((item) => {
    const macro = /(?<!\bas\s*)\n\s*_[_\s]*$/i.exec(codeOf(scan, item));
    return macro ? trimmed(scan, { start: item.start, end: item.start + macro.index }) : item;
  });
}

function endsStatement(scan: Scan, statement: Range): boolean {
  const { name, semicolons, braces } = scan.language;
  if (spanAt(scan, statement.end)?.kind === 'string') return false;
  if (name === 'yaml') return true;
  const code = codeOf(scan, statement).trim();
  const next = scan.masked.slice(statement.end, statement.end + 400).trimStart();
  if (ONLY_ANNOTATIONS.test(code) || code.endsWith('\\')) return false;
  if (braces === 'values' || /^(#(?!\[)|(case\b.*|default|public|private|protected)\s*:$)/.test(code)) return true;
  if (/^(else|catch|finally)\b|^[.?:|&+{;]/.test(next) && !/^\.[\w.]+ *=/.test(next)) return false;
  return semicolons ? code.endsWith('}') : braces === 'blocks' || !/[=+,.|&:]$/.test(code);
}

/** A YAML list's dash is a statement of its own, which holds what follows it. */
function statementsIn(scan: Scan, range: Range): Range[] {
  const isYaml = scan.language.name === 'yaml';
  const statements: Range[] = [];
  let start = range.start;
  const endAt = (end: number) => {
    statements.push(trimmed(scan, { start, end }));
    start = end;
  };
  for (const at of outerOffsets(scan, range)) {
    const character = scan.masked[at];
    if (character === '\n' && endsStatement(scan, { start, end: at })) endAt(at);
    else if (character === ';' && !isYaml && !/^\s*(if|for|switch) [^(]/.test(scan.masked.slice(start, at)))
      endAt(at + 1);
    else if (character === '-' && isYaml && /^\s*-\s$/.test(scan.masked.slice(start, at + 2))) endAt(at + 1);
  }
  endAt(range.end);
  return statements.filter((statement) => statement.start < statement.end);
}

const statementsInside = oncePerBracket(statementsIn);

/** Groups statements by indentation: each with those that it holds. */
function grouped(scan: Scan, statements: Range[]): Range[][] {
  const isYaml = scan.language.name === 'yaml';
  const groups: Range[][] = [];
  let depth = Number.POSITIVE_INFINITY;
  for (const statement of statements) {
    const prefix = prefixOf(scan, statement.start);
    const code = codeOf(scan, statement);
    const own = isYaml ? prefix.length + (code === '-' ? 0.5 : 0) : prefix.search(/\S|$/);
    const group = groups.at(-1);
    const canHold = isYaml || !/^#|[;}]$/.test(codeOf(scan, group?.[0] ?? statement));
    if (group && canHold && (own > depth || (!isYaml && own === depth && CONTINUES_BLOCK.test(code)))) {
      group.push(statement);
    } else {
      groups.push([statement]);
      depth = own;
    }
  }
  return groups;
}

export const extent = (group: Range[]): Range => ({ start: group[0]?.start ?? 0, end: group.at(-1)?.end ?? 0 });

/** The entries that a YAML key or list item holds. */
export function blockEntries(scan: Scan, unit: Range): Range[] {
  return grouped(scan, statementsIn(scan, unit).slice(1)).map(extent);
}

function blockLevels(
  scan: Scan,
  statements: Range[],
  offset: number,
  opener: number | undefined,
  lead: string,
): Unit[] {
  const groups = grouped(scan, statements);
  const [head, ...body] = groups.find((group) => holds(extent(group), offset)) ?? [];
  if (!head) return [];
  const unit: Unit = { ...extent([head, ...body]), peers: groups.map(extent), joint: 'line', opener, lead };
  return holds(head, offset) ? [unit] : [...blockLevels(scan, body, offset, opener, codeOf(scan, head)), unit];
}

function leadOf(scan: Scan, opener: number | undefined): string {
  if (opener === undefined) return '';
  const before = scan.masked.slice(Math.max(0, opener - 400), opener).trimEnd();
  const { start } = lineAround(scan, Math.max(0, opener - 400) + before.length - 1);
  return scan.masked.slice(Math.max(start, opener - 400), opener).trimStart();
}

function isList(scan: Scan, opener: number, lead: string): boolean {
  const { kind, semicolons, braces, statementGroups } = scan.language;
  if (scan.masked[opener] !== '{') return !statementGroups?.test(lead);
  if (kind === 'data' || braces === 'values') return true;
  const code = outerCode(scan, inside(scan, opener));
  if (braces === 'blocks' || code.includes(';')) return false;
  if (/,\s*\n|\n\s*,/.test(code)) return true;
  if (semicolons) return !OPENS_BLOCK.test(lead);
  if (code.trim().includes('\n')) return false;
  return code.includes(',') ? !/:=|\breturn\b/.test(code) : /([=(,:[]|return)\s*$/.test(lead);
}

function levelsIn(scan: Scan, opener: number | undefined, offset: number): Unit[] {
  const lead = leadOf(scan, opener);
  const among = (peers: Range[], ownLead = lead): Unit[] =>
    peers.filter((peer) => holds(peer, offset)).map((peer) => ({ ...peer, peers, joint: ',', opener, lead: ownLead }));
  if (scan.language.name === 'sql') {
    const clause = sqlClauses(scan, opener).find((candidate) => holds(candidate, offset));
    return clause ? among(sqlItems(scan, clause), clause.keyword) : [];
  }
  if (opener !== undefined && isList(scan, opener, lead)) return among(splitAt(scan, inside(scan, opener), ','));
  if (opener === undefined && /^(json|avro)$/.test(scan.language.name)) return [];
  const statements = statementsInside(scan, opener);
  const [constants] = statements;
  if (scan.language.enumBodies && /\benum\b/.test(lead) && constants && holds(constants, offset)) {
    return among(splitAt(scan, { start: constants.start, end: constants.end - 1 }, ','));
  }
  return blockLevels(scan, statements, offset, opener, lead);
}

const MOST_LEVELS = 50;

/** The units that hold an offset, innermost first. */
export function levelsAt(scan: Scan, offset: number): Unit[] {
  const levels: Unit[] = [];
  for (let opener = openerAt(scan, offset); ; opener = openerAt(scan, opener)) {
    levels.push(...levelsIn(scan, opener, offset));
    if (opener === undefined || levels.length >= MOST_LEVELS) return levels;
  }
}
