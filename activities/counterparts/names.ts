/** What stands for the precedent in a name, and what the new event or table is called in its place. */
import pluralize from 'pluralize';
import { isGeneric } from '../discovery/entity.js';
import { applyEdits, type Edit } from '../draft/edits.js';
import { findLanguage } from '../syntax/languages/index.js';
import { detectStyle, findName, type Occurrence, respell, splitWords } from '../syntax/spellings.js';

export interface Naming {
  like: string;
  name: string;
  isTable: boolean;
  /** The precedent less the words that both names start with: `visits` for `raw_visits` and `raw_signups`. */
  stem: string;
  /** Old and new, longest first. */
  pairs: [from: string, to: string][];
}

/** Words that say what is done with an event or a table, besides those that any entity has. */
const ROLES =
  /^(on|topic|route|router|emit|send|publish|track|kind|type|listener|subscriber|ingest|sync|job|task|source|def|k)$/;

function pairUp(like: string, name: string, stem: string, newStem: string, isTable: boolean): Naming {
  const singulars: Naming['pairs'] = isTable ? [[pluralize.singular(stem), pluralize.singular(newStem)]] : [];
  return { like, name, isTable, stem, pairs: [[like, name], [stem, newStem], ...singulars] };
}

export function makeNaming(qualified: string, name: string, isTable: boolean): Naming {
  const like = isTable ? (qualified.split('.').at(-1) ?? qualified) : qualified;
  const [from, to] = [like, name].map(splitWords) as [string[], string[]];
  // Two words tell one event from another, as `order_placed` from `invite_placed`.
  const least = isTable ? 1 : 2;
  let shared = 0;
  while (from[shared] === to[shared] && Math.min(from.length, to.length) - shared > least) shared++;
  const [stem = like, newStem = name] = shared ? [from, to].map((words) => words.slice(shared).join('_')) : [];
  return pairUp(like, name, stem, newStem, isTable);
}

/** The namings from the precedent to a sibling that has this stem, and from that sibling to itself. */
export function nameSibling({ like, stem, isTable }: Naming, other: string): { toSibling: Naming; own: Naming } {
  const name = [...splitWords(like).slice(0, -splitWords(stem).length), ...splitWords(other)].join('_');
  return { toSibling: pairUp(like, name, stem, other, isTable), own: pairUp(name, name, other, other, isTable) };
}

export type Mention = Occurrence & { to: string };

/** In order. Of two that overlap, the longer counts. */
export function findMentions({ pairs }: Naming, text: string): Mention[] {
  const all = pairs.flatMap(([from, to]) => findName(text, from).map((found) => ({ ...found, to })));
  let reached = 0;
  return all
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter(({ start, end }) => {
      const isNew = start >= reached;
      if (isNew) reached = end;
      return isNew;
    });
}

/** `handle_order_sent` and `OrderSentEvent` are the precedent's, and `return_order_sent` is another's. */
export function isOwnName(naming: Naming, name: string | undefined): boolean {
  const [found] = findMentions(naming, name ?? '');
  if (!name || !found || /\s/.test(name)) return false;
  // dbt's way is to put the source's name before the table's.
  const before = name.slice(0, found.start).replace(naming.isTable ? /^(stg|base|src)_\w+__$/ : /^$/, '');
  const prefix = splitWords(naming.like);
  const others = splitWords(`${before} ${name.slice(found.end)}`);
  return others.every((word) => !/^v\d/.test(word) && (prefix.includes(word) || ROLES.test(word) || isGeneric(word)));
}

/** A stem may be another event's too, or an everyday word, so only the whole name says that a text is about the precedent. */
export const namesPrecedent = ({ isTable, like }: Naming, text: string) =>
  findName(text, like).some(({ whole, end }) => (isTable ? whole : !/^_?v\d/i.test(text.slice(end, end + 3))));

export function rename(naming: Naming, text: string, path = ''): string {
  const { camelCase, initialisms } = findLanguage(path);
  const edits = findMentions(naming, text).map(({ start, end, text: written, identifier, to }): Edit => {
    const whole = text.slice(identifier.start, identifier.end);
    const isQuoted = /["'`/]/.test(text.charAt(identifier.start - 1));
    const style = whole === written ? (camelCase && !isQuoted ? 'camel' : 'snake') : detectStyle(whole);
    return { start, end, text: respell(to, written, { style: style === 'pascal' ? 'camel' : style, initialisms }) };
  });
  // A name on the wire may be written with dots or spaces.
  const { like, name } = naming;
  const isLiteral = /\W/.test(like) && /^[\w .:/-]+$/.test(name);
  for (let at = isLiteral ? text.indexOf(like) : -1; at >= 0; at = text.indexOf(like, at + like.length))
    edits.push({ start: at, end: at + like.length, text: name });
  return applyEdits(text, edits);
}

/** A line as it is compared with a sibling's: with no layout, separator or number of its own. */
export const normaliseLine = (line: string) =>
  line
    .replace(/^[\s}]*(else\s+|el(?=if\b))/, '')
    .replace(/\s+/g, '')
    .replace(/=\d+;$|[,;]$/, '');
