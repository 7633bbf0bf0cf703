import { type Enclosing, enclosing } from '../syntax/enclosing.js';
import { type Model, modelAt } from '../syntax/models.js';
import { isData, lineAt, lineRange, openerAt, type Range, type Scan, spanAt } from '../syntax/scan.js';
import { type Select, selectAt } from '../syntax/selects.js';
import type { Source } from '../syntax/sources.js';
import { findName } from '../syntax/spellings.js';
import { memberOf } from './members.js';

/** The declaration, statement or list that a line belongs to, in which a field stands among its fellows. */
export interface Place extends Range {
  source: Source;
  /** What holds it, outermost first. */
  within: Enclosing[];
  /** The type, table or model that it declares or lies in. */
  declared?: string;
  /** It is the body of a type, and not of a function. */
  isType: boolean;
  model?: Model;
  select?: Select;
}

export const TYPE = /\b(?:class|struct|message|enum|interface|record|trait|table)\s+[\w"`]|^(?:export\s+)?type\s+\w/i;
const FUNCTION = /\b(?:def|fn|func|function|macro)\b/;
const METHOD = /^(?!(?:else|return|new|throw|case|co_\w+)\b)[\w<>[\],.:*& ]+[\s*&][\w:~]+\s*\(/;
const NAMESPACE = /^(?:pub\s+)?(?:namespace|mod|module|package|extern)\b|^[;(!]*function\s*\(/;
const NAMED_ITEM = /^(?:\{$|-\s)/;
export const FIELD_LIST = /^(columns|fields|properties)$/;

export function lineOf(source: Source, line: number): string {
  const { start, end } = lineRange(source.scan, line);
  return source.code.slice(start, end);
}

const known = new WeakMap<Source, Map<string, Place>>();

/** The place of an offset. A declaration named after one of `names`, like a field's own entry or getter, is passed over. */
export function placeAt(source: Source, offset: number, names: string[]): Place {
  const place = locate(source, offset, names);
  const places = known.get(source) ?? new Map<string, Place>();
  const key = `${place.start} ${place.end}`;
  known.set(source, places.set(key, places.get(key) ?? place));
  return places.get(key) ?? place;
}

function locate(source: Source, offset: number, names: string[]): Place {
  const { scan } = source;
  const model = modelAt(source, offset);
  if (model) {
    const select = selectAt(source, offset);
    const { start, end } = select ?? model;
    return { source, start, end, within: [], declared: model.name, isType: !select, model, select };
  }
  const chain = chainAt(scan, offset);
  const own = chain.findIndex(({ name = '' }) => names.some((followed) => isNamedAfter(name, followed)));
  const outer = own < 0 ? chain : chain.slice(0, own);
  const holder = holderAmong(source, outer);
  const within = holder ? outer.slice(0, outer.indexOf(holder) + 1) : [];
  const type = within.findLast(({ header, name }) => name && (isData(source.scan) ? NAMED_ITEM : TYPE).test(header));
  const range = holder ? rangeOf(scan, holder.line, offset) : { start: 0, end: scan.text.length };
  return { source, ...range, within, declared: type?.name, isType: type !== undefined && type === holder };
}

const isNamedAfter = (name: string, followed: string) =>
  findName(name, followed).some(({ whole, start }) => whole || /^(get|set|has|with|is)_?$/i.test(name.slice(0, start)));

const outlines = new WeakMap<Scan, Scan>();

/** A string's later lines say nothing of what holds it, however they are indented. */
function outlineOf(scan: Scan): Scan {
  const blank = (lines: string) => lines.replaceAll('"', ' ');
  const outline = outlines.get(scan) ?? { ...scan, masked: scan.masked.replace(/(?<=")(?:(?:\r?\n)+"+)+/g, blank) };
  outlines.set(scan, outline);
  return outline;
}

/** Code in a string of many lines, such as a YAML block scalar, belongs to what holds the string. */
const chainAt = (scan: Scan, offset: number) =>
  enclosing(outlineOf(scan), lineAt(scan, spanAt(scan, offset)?.start ?? offset));

function holderAmong(source: Source, chain: Enclosing[]): Enclosing | undefined {
  if (source.scan.language.name === 'markdown') return chain.at(-1);
  if (isData(source.scan)) return chain.findLast(({ header, name }) => name && !NAMED_ITEM.test(header));
  const declares = [TYPE, FUNCTION, ...(source.scan.language.typedFunctions ? [METHOD] : [])];
  const declaration = chain.findLast(({ header }) => declares.some((pattern) => pattern.test(header)));
  const inner = declaration && !NAMESPACE.test(declaration.header) ? declaration : undefined;
  return inner ?? chain.find(({ header }) => !NAMESPACE.test(header));
}

/** From a header to the end of what it opens: by its bracket if one is open at `offset`, else by indentation. */
function rangeOf(scan: Scan, header: number, offset: number): Range {
  const { start } = lineRange(scan, header);
  const lineEnd = (at: number) => lineRange(scan, lineAt(scan, at)).end;
  if (scan.language.name === 'markdown') {
    const next = scan.text.slice(offset).search(/\n#{1,6} /);
    return { start, end: next < 0 ? scan.text.length : offset + next };
  }
  let closer: number | undefined;
  if (scan.language.name !== 'yaml' && scan.language.braces !== 'values') {
    for (let at = openerAt(scan, offset); at !== undefined && at >= start; at = openerAt(scan, at))
      closer = scan.partner.get(at);
  }
  if (closer !== undefined) return { start, end: lineEnd(closer) };

  const depth = scan.text.slice(start).search(/\S/);
  for (let line = lineAt(scan, offset) + 1; line <= scan.lineStarts.length; line++) {
    const range = lineRange(scan, line);
    const text = scan.masked.slice(range.start, range.end);
    const column = text.search(/\S/);
    const isInString = (spanAt(scan, range.start)?.start ?? range.start) < range.start;
    const continues = column === depth && /^[-)\]}]/.test(text.slice(column));
    if (column >= 0 && column <= depth && !continues && !isInString) return { start, end: range.start };
  }
  return { start, end: scan.text.length };
}

const listed = new WeakMap<Place, string[]>();

/** The fields that a place lists. */
export function membersOf(place: Place): string[] {
  const members = listed.get(place) ?? [...new Set(namesListed(place))];
  listed.set(place, members);
  return members;
}

function namesListed({ source, start, end, select, within, isType }: Place): string[] {
  if (select) return select.items.flatMap(({ output, star }) => (star ? [] : (output ?? [])));
  const code = source.code.slice(start, end);
  if (/\.[ct]sv$/.test(source.path)) return code.split('\n', 1)[0]?.match(/\w+/g) ?? [];
  const lines = code.trim().split('\n');
  const body =
    lines.length > 1 ? lines.slice(within.length ? 1 : 0) : code.slice(code.search(/[({]/) + 1).split(/[,;]/);
  // The fields are the longest run of lines of one shape and depth. The other lines are attributes, locals and prose.
  const runs = new Map<string, Set<string>>();
  const isFlat = !isData(source.scan) && !isType;
  for (const [index, line] of body.entries()) {
    const member = /^[\s|:]*---/.test(body[index + 1] ?? '') ? undefined : memberOf(line);
    if (!member) continue;
    const depth =
      lines.length < 2 || (isFlat && member.role !== 'declares') ? 0 : line.replace(/^( *)- /, '$1  ').search(/\S/);
    const run = `${member.role} ${depth}`;
    runs.set(run, (runs.get(run) ?? new Set()).add(member.name));
  }
  // Where entries have a `name`, their other keys are attributes, however many they are.
  const weight = ([run, names]: [string, Set<string>]) =>
    names.size * (isData(source.scan) && run.startsWith('declares') && names.size > 1 ? 10 : 1);
  return [...([...runs].sort((a, b) => weight(b) - weight(a))[0]?.[1] ?? [])];
}
