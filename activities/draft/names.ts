import type { Span, Written } from '../syntax/outline.js';
import { detectStyle, findName, respell, type Style, sameName, spell, splitWords } from '../syntax/spellings.js';
import { findSpan } from '../syntax/trees/tree.js';
import { applyEdits, type Edit, findAll, replacement, STRING, slice } from './edits.js';
import { isPlainInYaml } from './literals.js';
import { type Addition, open, type Task } from './task.js';

/** The precedent, or one of its aliases, where it is written. */
export interface Mention extends Written {
  name: string;
  identifier: Written;
  /** False in a longer name that merely holds the precedent's, as `order_id_hash` holds `order_id`. */
  isOwn: boolean;
  isQuoted: boolean;
}

/** The words that code puts around a field's name to reach it. Any others make the name of another field. */
const ACCESSOR_WORDS = new Set('get set has with clear mutable add m k col column field key attr opt'.split(' '));

/** Of two names that overlap, the longer counts. */
export function findMentions({ text, precedent, aliases, adding }: Task, part: Written): Mention[] {
  const strings = findAll(STRING, part);
  const found = new Map<number, Mention>();
  const place = ({ start, end }: Span) => slice(text, part.start + start, part.start + end);
  for (const name of [precedent, ...aliases].sort((a, b) => b.length - a.length)) {
    for (const hit of findName(part.text, name)) {
      const [own, identifier] = [place(hit), place(hit.identifier)];
      const around = splitWords(`${text.slice(identifier.start, own.start)} ${text.slice(own.end, identifier.end)}`);
      const isOwn = adding === 'member' || around.every((word) => ACCESSOR_WORDS.has(word));
      const isQuoted = findSpan(strings, own.start) !== undefined;
      if (!found.has(identifier.start)) found.set(identifier.start, { ...own, name, identifier, isOwn, isQuoted });
    }
  }
  return [...found.values()].sort((a, b) => a.start - b.start);
}

export const namesPrecedent = (task: Task, part: Written | undefined) =>
  part !== undefined && findMentions(task, part).some(({ isOwn }) => isOwn);

/** Whether a name, as a whole, is the precedent's or that of one of its accessors. */
export function isPrecedent(task: Task, name: string | undefined): boolean {
  if (!name || !/^[\w$#-]+$/.test(name)) return false;
  return namesPrecedent({ ...task, text: name }, slice(name, 0, name.length));
}

/**
 * What the addition is called where the precedent is called `alias`. A prefix that the route adds or takes off is
 * added or taken off likewise; after any other renaming, the addition keeps its name.
 */
export function deriveAlias({ precedent }: Task, alias: string, name: string): string {
  if (sameName(alias, precedent)) return name;
  const [from, to, own] = [precedent, alias, name].map((text) => spell(text, 'snake')) as [string, string, string];
  if (`_${to}_`.includes(`_${from}_`)) return `_${to}_`.replace(`_${from}_`, `_${own}_`).slice(1, -1);
  const dropped = from.endsWith(`_${to}`) ? from.slice(0, -to.length) : undefined;
  return dropped && own.startsWith(dropped) ? own.slice(dropped.length) : name;
}

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;
const readSurroundings = (text: string, { start, end }: Span, reach: number) =>
  text.slice(Math.max(0, start - reach), end + reach);

/** One word cannot show a style, so what stands around it decides. */
function findStyle({ text, language }: Task, mention: Mention): Style | undefined {
  const { identifier, isQuoted } = mention;
  if (identifier.text !== mention.text) return /_|^[a-z\d]+$/.test(identifier.text) ? 'snake' : 'camel';
  const place = isQuoted ? `["']` : text[mention.start - 1] === '.' ? '\\.' : `(?<![\\w."'])`;
  const [humped = 0, snaked = 0] = ['[A-Z]', '_[a-z]'].map((joint) =>
    count(readSurroundings(text, mention, 400), new RegExp(`${place}[a-z]+${joint}\\w*\\b(?!\\()`, 'g')),
  );
  if (humped !== snaked) return humped > snaked ? 'camel' : 'snake';
  return !isQuoted && language.camelCase ? 'camel' : undefined;
}

function spellLike(task: Task, mention: Mention, name: string): string {
  const { initialisms: isUsual = false } = task.language;
  const isText = mention.isQuoted || task.language.isData;
  const nearby = readSurroundings(task.text, mention, 4000);
  const [capitals, humps] = [count(nearby, /[a-z](ID|URL)\b/g), count(nearby, /[a-z](Id|Url)\b/g)];
  const isInitialism = /^[A-Z]+$/.test(mention.text) && (isUsual || /[a-z]/.test(mention.identifier.text));
  if (isInitialism && !isText) return spell(name, 'pascal', true);
  const style = detectStyle(mention.text) ?? findStyle(task, mention);
  // An event's name may hold spaces and punctuation, which only text can keep.
  const own = isText || /^\w+$/.test(name) ? name : spell(name, 'snake');
  const initialisms = !isText && (capitals === humps ? isUsual : capitals > humps);
  return style === detectStyle(own) ? own : respell(own, mention.text, { style, initialisms });
}

function checkUsable({ text, language }: Task, mention: Mention, spelling: string): string {
  const { start, end, identifier } = mention;
  if (spelling && language.name === 'yaml' && !mention.isQuoted) {
    const isScalar = /^[\s[{,]?$/.test(text.charAt(start - 1)) && /^[\s:,\]}]?$/.test(text.charAt(end));
    return isScalar && !isPlainInYaml(spelling) ? `"${spelling}"` : spelling;
  }
  if (spelling && (mention.isQuoted || language.isData)) return spelling;
  const whole = text.slice(identifier.start, start) + spelling + text.slice(end, identifier.end);
  if (!/^(?!_+$)[A-Za-z_]\w*$/.test(whole)) throw open('the new name makes no identifier here: choose one');
  const isMember = text[start - 1] === '.' || /^\??:/.test(text.slice(end, end + 2));
  const reserved = (isMember && language.reservedAsMembers) || language.reserved;
  if (reserved?.split(/\s+/).includes(whole)) throw open(`${whole} is a reserved word here: choose another name`);
  return spelling;
}

/** An event's full name may start with the very words that stand before the mention, as an enum's prefix does. */
function dropPrefix({ text }: Task, mention: Mention, name: string): string {
  const before = splitWords(text.slice(mention.identifier.start, mention.start));
  const words = splitWords(name);
  const shared = before
    .map((_, from) => before.slice(from))
    .find((tail) => tail.every((word, at) => word === words[at]));
  if (!shared && before.length > 1 && before.includes(words[0] ?? '')) {
    throw open(`names are shortened here in a way of their own: spell ${name} likewise`);
  }
  return shared && shared.length < words.length ? words.slice(shared.length).join('_') : name;
}

/** Edits that put the addition's name, in the local style, wherever a part has the precedent's. */
export const renames = (task: Task, part: Written, addition: Addition): Edit[] =>
  findMentions(task, part).map((mention) => {
    const alias = deriveAlias(task, mention.name, addition.name);
    const name = task.adding === 'member' ? dropPrefix(task, mention, alias) : alias;
    return replacement(mention, checkUsable(task, mention, spellLike(task, mention, name)));
  });

export const rename = (task: Task, part: Written, addition: Addition, edits: Edit[] = []) =>
  applyEdits(task.text, [...edits, ...renames(task, part, addition)], part);

/** How many of some others read as a part does but for their names: the evidence that it is a local convention. */
export function countAlike(task: Task, part: Written, others: Written[]): number {
  const holes = findMentions(task, part).map((mention) => replacement(mention, '\0'));
  const written = applyEdits(task.text, holes, part).replace(/\s+/g, '');
  if (written.length > 500) return 0;
  const shape = new RegExp(written.replace(/[^\w\0]/g, '\\$&').replaceAll('\0', '[\\w-]+'));
  return others.filter(({ text }) => text.length < 2000 && shape.test(text.replace(/\s+/g, ''))).length;
}
