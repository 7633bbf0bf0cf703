import { dialectOf } from '../syntax/languages/dialects.js';
import { type Range, type Scan, spanAt } from '../syntax/scan.js';
import {
  findName,
  type Occurrence,
  respell,
  type Style,
  sameName,
  spell,
  styleOf,
  wordsOf,
} from '../syntax/spellings.js';
import { asBytes, type Edit, replacement, textOf } from './edits.js';
import { othersOf, type Unit } from './levels.js';
import { isPlainInYaml } from './literals.js';
import { type Addition, open, type Task } from './task.js';

/** The precedent, or one of its aliases, where it is written. */
export interface Mention extends Occurrence {
  name: string;
}

/** The words that code puts around a field's name to reach it. Any others make the name of another field. */
const ACCESSOR_WORDS = new Set('get set has with clear mutable add m k col column field key attr opt'.split(' '));

const shifted = (range: Range, by: number) => ({ start: range.start + by, end: range.end + by });

/** Mentions outside comments. Of two names that overlap, the longer counts. */
export function mentionsIn({ scan, precedent, aliases }: Task, range: Range): Mention[] {
  const text = textOf(scan, range);
  const found: Mention[] = [];
  for (const name of [precedent, ...aliases].sort((a, b) => b.length - a.length)) {
    for (const hit of findName(text, name)) {
      const mention = { ...hit, ...shifted(hit, range.start), identifier: shifted(hit.identifier, range.start), name };
      const isTaken = found.some(({ start, end }) => start < mention.end && mention.start < end);
      if (!isTaken && spanAt(scan, mention.start)?.kind !== 'comment') found.push(mention);
    }
  }
  return found.sort((a, b) => a.start - b.start);
}

/** False for a longer name that merely holds the precedent's, as `order_id_hash` holds `order_id`. */
export function isOwnName({ text }: Scan, { identifier, start, end }: Mention): boolean {
  const around = wordsOf(`${text.slice(identifier.start, start)} ${text.slice(end, identifier.end)}`);
  return around.every((word) => ACCESSOR_WORDS.has(word));
}

export const namesPrecedent = (task: Task, range: Range) =>
  mentionsIn(task, range).some((mention) => task.adding === 'member' || isOwnName(task.scan, mention));

/**
 * What the addition is called where the precedent is called `alias`. A prefix that the route adds or takes off is
 * added or taken off likewise; after any other renaming, the addition keeps its name.
 */
export function aliasFor({ precedent }: Task, alias: string, name: string): string {
  if (sameName(alias, precedent)) return name;
  const [from, to, own] = [precedent, alias, name].map((text) => spell(text, 'snake')) as [string, string, string];
  if (`_${to}_`.includes(`_${from}_`)) return `_${to}_`.replace(`_${from}_`, `_${own}_`).slice(1, -1);
  const dropped = from.endsWith(`_${to}`) ? from.slice(0, -to.length) : undefined;
  return dropped && own.startsWith(dropped) ? own.slice(dropped.length) : name;
}

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** One word cannot show a style, so what stands around it decides. */
function styleAround(scan: Scan, unit: Unit | undefined, mention: Mention): Style | undefined {
  const identifier = textOf(scan, mention.identifier);
  if (!mention.whole) return /^_*[a-z\d]+_*$/.test(identifier) || identifier.includes('_') ? 'snake' : 'camel';
  const isQuoted = spanAt(scan, mention.start)?.kind === 'string';
  const peers = unit?.peers.map((peer) => textOf(scan, peer)).join('\n') ?? '';
  const before = scan.text.charAt(mention.start - 1);
  const place = isQuoted ? `["']` : before === '.' ? '\\.' : `(?<![\\w."'])`;
  const humped = count(peers, new RegExp(`${place}[a-z]+[A-Z]\\w*\\b(?!\\()`, 'g'));
  const snaked = count(peers, new RegExp(`${place}[a-z]+_[a-z]\\w*\\b(?!\\()`, 'g'));
  if (humped !== snaked) return humped > snaked ? 'camel' : 'snake';
  return !isQuoted && scan.language.camelCase ? 'camel' : undefined;
}

function spellingAt({ scan }: Task, unit: Unit | undefined, mention: Mention, name: string): string {
  const isUsual = scan.language.initialisms === true;
  const [capitals, humps] = [count(scan.masked, /[a-z](ID|URL)\b/g), count(scan.masked, /[a-z](Id|Url)\b/g)];
  const isQuoted = spanAt(scan, mention.start) !== undefined;
  const initialisms = !isQuoted && (capitals === humps ? isUsual : capitals > humps);
  const isInitialism = /^[A-Z]+$/.test(mention.text) && (isUsual || /[a-z]/.test(textOf(scan, mention.identifier)));
  if (isInitialism && !isQuoted) return spell(name, 'pascal', true);
  const style = styleOf(mention.text) ?? styleAround(scan, unit, mention);
  // An event's name may hold spaces and punctuation, which only a string or prose can keep.
  const own = isQuoted || scan.language.prose || /^\w+$/.test(name) ? name : spell(name, 'snake');
  return style === styleOf(own) ? own : respell(own, mention.text, { style, initialisms });
}

function isReserved({ language, text, masked }: Scan, { start, end }: Mention, word: string): boolean {
  if (language.name === 'sql')
    return [language, dialectOf(masked)].some(({ reserved }) => reserved?.has(word.toLowerCase()));
  const isMember = text[start - 1] === '.' || /^\??:/.test(text.slice(end, end + 2));
  return ((isMember && language.reservedAsMembers) || language.reserved)?.has(word) === true;
}

function inYaml({ text }: Scan, { start, end }: Mention, spelling: string): string {
  const isScalar = /^[\s[{,]?$/.test(text.charAt(start - 1)) && /^[\s:,\]}]?$/.test(text.charAt(end));
  if (isScalar) return isPlainInYaml(spelling) ? spelling : `"${spelling}"`;
  if (/:( |$)/.test(spelling)) throw open(`${spelling} would be read as a key here: quote the whole value`);
  return spelling;
}

function usable(task: Task, mention: Mention, spelling: string): string {
  const { language, text, spans } = task.scan;
  if (spelling && (spanAt(task.scan, mention.start) || language.name === 'markdown')) return spelling;
  if (spelling && language.name === 'yaml') return inYaml(task.scan, mention, spelling);
  const identifier = text.slice(mention.identifier.start, mention.start) + spelling;
  if (!/^(?!_+$)[A-Za-z_][\w-]*$/.test(identifier)) throw open('the new name makes no identifier here: choose one');
  if (!mention.whole || !isReserved(task.scan, mention, spelling)) return spelling;
  // Double quotes make a string in some dialects, so only a way of quoting that the file shows is safe.
  const quote = spans.map((span) => /^([`"])[\w.-]+\1$/.exec(textOf(task.scan, span))?.[1]).find(Boolean);
  const isQuotable = quote === '`' || (quote && /(\bas\s+|\.|\btable\s+|^[\s,]*)"\w+"/im.test(text));
  if (language.name === 'sql' && isQuotable && !task.embedded) return quote + spelling + quote;
  throw open(`${spelling} is a reserved word here: quote it, or choose another name`);
}

/** An event's full name may start with the very words that stand before the mention, as an enum's prefix does. */
function lessPrefix({ scan, adding }: Task, mention: Mention, name: string): string {
  const before = wordsOf(scan.text.slice(mention.identifier.start, mention.start));
  const words = wordsOf(name);
  const shared = before
    .map((_, from) => before.slice(from))
    .find((tail) => tail.every((word, at) => word === words[at]));
  if (adding === 'member' && !shared && before.length > 1 && before.includes(words[0] ?? '')) {
    throw open(`names are shortened here in a way of their own: spell ${name} likewise`);
  }
  return adding === 'member' && shared && shared.length < words.length ? words.slice(shared.length).join('_') : name;
}

export function nameAt(task: Task, mention: Mention, addition: Addition, unit?: Unit): string {
  const name = lessPrefix(task, mention, aliasFor(task, mention.name, addition.name));
  return asBytes(usable(task, mention, spellingAt(task, unit, mention, name)));
}

/** Edits that put the addition's name, in the local style, wherever a range has the precedent's. */
export const renames = (task: Task, range: Range, addition: Addition, unit?: Unit): Edit[] =>
  mentionsIn(task, range).map((mention) => replacement(mention, nameAt(task, mention, addition, unit)));

/** The same task, following one more name. */
export const following = (task: Task, alias: string): Task => ({ ...task, aliases: [...task.aliases, alias] });

/** How many of a unit's peers read as `range` does but for their names: the evidence that it is a local convention. */
export function peersAlike(task: Task, unit: Unit, range: Range = unit): number {
  const quoted = (text: string) => text.replace(/\s+/g, '').replace(/[^\w]/g, '\\$&');
  let pattern = '';
  let at = range.start;
  for (const mention of mentionsIn(task, range)) {
    pattern += `${quoted(task.scan.text.slice(at, mention.start))}[\\w-]+`;
    at = mention.end;
  }
  const shape = new RegExp(pattern + quoted(task.scan.text.slice(at, range.end)));
  const others = othersOf(unit).filter((peer) => peer.end - peer.start < 2000);
  return others.filter((peer) => shape.test(textOf(task.scan, peer).replace(/\s+/g, ''))).length;
}
