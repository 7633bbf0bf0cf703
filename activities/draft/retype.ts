import { type FieldType, itemType } from '../../contracts/field.js';
import { STANDARD } from '../syntax/languages/dialects.js';
import type { TypeRow } from '../syntax/languages/language.js';
import { holds, type Range, spanAt } from '../syntax/scan.js';
import { fitsLoosely, readWritten, spellType, typesOf, typeWordIn, unwrap } from '../syntax/types.js';
import { type Edit, replacement, textOf } from './edits.js';
import { mentionsIn } from './names.js';
import { type Addition, open, type Task } from './task.js';

/** Spellings that hold the precedent to a length or a format of its own. */
const CONSTRAINED = /^(n?(var)?char(acter)?( varying)?\s*\(\s*\d\d?\s*\)|uuid|fixedstring.*|(big)?serial)$/i;

export const unknownType = (addition: Addition) =>
  open(`it is not known how the type ${addition.type ?? `of ${addition.name}`} is written here`);

function commonest(spellings: string[]): string | undefined {
  const times = (spelling: string) => spellings.filter((other) => other === spelling).length;
  return [...new Set(spellings)].sort((a, b) => times(b) - times(a))[0];
}

function fromTable({ scan }: Task, type: FieldType, core: string, types: TypeRow | undefined): string | undefined {
  const spelling = spellType(type, types);
  if (!spelling) return undefined;
  const imports = spelling.match(/[\w.:]+/g)?.filter((word) => types?.imported?.test(word)) ?? [];
  if (!imports.every((word) => scan.masked.split(/[^\w.:]+/).includes(word))) return undefined;
  if (types?.inPlaceOf) return types.inPlaceOf(spelling, core, scan.masked);
  const isCaseless = types?.scalars.string === types?.scalars.string?.toUpperCase();
  return isCaseless && core === core.toLowerCase() ? spelling.toLowerCase() : spelling;
}

/**
 * The addition's type, for a place where the precedent's is `written`: that same spelling if it fits, else the one
 * that the neighbours use, else the table's. What makes the precedent optional stays, since the code that is copied
 * along with it relies on that.
 */
export function retype(task: Task, addition: Addition, written: string, nearby: string[], types = typesOf(task.scan)) {
  const { before, core, after } = unwrap(written);
  if (addition.declaredType) {
    const isWhole = unwrap(addition.declaredType).core !== addition.declaredType;
    const fitsHere =
      !addition.type || !types || !spellType(addition.type, types) || speaks(task, addition.declaredType, types);
    if (fitsHere) return isWhole ? addition.declaredType : before + addition.declaredType + after;
  }
  const type = addition.type ?? (CONSTRAINED.test(core) ? readWritten(core, types) : undefined);
  if (!type) return written;
  const usual = spellType(type, types);
  const fits = (spelling: string) =>
    !CONSTRAINED.test(spelling) &&
    (readWritten(spelling, types) === type || spelling.toLowerCase() === usual?.toLowerCase());
  if (fits(core)) return written;
  const cores = nearby.map((other) => unwrap(other).core);
  const isWidened = type === 'string' && /^varchar\s*\(/i.test(core);
  const spelling =
    commonest(cores.filter(fits)) ?? (isWidened ? core.replace(/\d+/, '255') : fromTable(task, type, core, types));
  if (!spelling) throw unknownType(addition);
  if (itemType(type) && types?.listIsNeverNull) return spelling;
  return type === 'string'
    ? before + spelling + after
    : (before + spelling + after).replace(/^LowCardinality\((.*)\)$/, '$1');
}

/** A decision holds for a whole repository, but `uint32` is no type in the SQL or the Python beside its Protobuf. */
function speaks({ scan }: Task, declared: string, types: TypeRow): boolean {
  const word = /\w+/.exec(unwrap(declared).core)?.[0] ?? declared;
  const rows = scan.language.name === 'sql' ? [types, STANDARD] : [types];
  const bare = (text: string) => text.replace(/^u(?=int)|\d+/gi, '').replace(/^u$/, 'i');
  const isListed = rows.some((row) => Object.values(row.scalars).some((known) => known && bare(known) === bare(word)));
  const isSqlWord =
    scan.language.name === 'sql' && (word === word.toUpperCase() || /^(small|tiny|big|var|num)/.test(word));
  return isListed || isSqlWord || new RegExp(`\\b${word}\\b`).test(scan.masked);
}

interface TypeWord extends Range {
  type: FieldType;
  word: string;
  /** What stands around the type's word, in the identifier and just before it. */
  frame: string;
}

/** Identifiers that name a type, such as `STRING`, `getLong` and the `text` of `row.text(...)`. */
export function typeWordsIn(task: Task, range: Range): TypeWord[] {
  const { scan } = task;
  const mentions = mentionsIn(task, range);
  return [...textOf(scan, range).matchAll(/(?:std::)?[A-Za-z_]\w*/g)].flatMap(({ 0: identifier, index }) => {
    const start = range.start + index;
    const end = start + identifier.length;
    const named = typeWordIn(identifier.replace('std::', ''));
    const kind = spanAt(scan, start)?.kind;
    if (!named || kind === 'comment' || kind === 'string') return [];
    if (mentions.some((mention) => holds(mention.identifier, start))) return [];
    const next = scan.text.slice(end, end + 3);
    const isCalled = /^\s?[(<]/.test(next);
    const isCapitalised = /^[A-Z]/.test(identifier);
    const isAnnotation = /[^:]: ?$/.test(scan.text.slice(Math.max(0, start - 3), start)) && next.startsWith(' =');
    const isVariable =
      !isCapitalised &&
      !isAnnotation &&
      (/^(\.|->|\[|\s?=(?!=)|:(?!:))/.test(next) || !(isCalled || /^%( t)?$/.test(named.frame)));
    // In `json_extract` or `get_json_object`, JSON is what the value is read from.
    const isFormat = named.type === 'json' && isCalled && !/^((type|as|to) )?%( (type|field))?$/.test(named.frame);
    if (isVariable || isFormat) return [];
    const style = identifier === identifier.toUpperCase() ? 'A' : isCapitalised ? 'Aa' : 'a';
    const frame = `${scan.text[start - 1] === '.' ? '.' : ''}${named.frame} ${style}${isCalled ? '(' : ''}`;
    return [{ start, end, type: named.type, word: named.word, frame }];
  });
}

/** Swaps each word that names the precedent's type for this file's word, in the same frame, for the addition's. */
export function retypeWords(task: Task, range: Range, addition: Addition): Edit[] {
  const { scan } = task;
  const { type } = addition;
  if (!type) return [];
  const words = typeWordsIn(task, range);
  const isList = /\b(list|array|repeated|vec)|(List|Array)/i.test(textOf(scan, range)) && words.length > 0;
  const wanted = isList ? itemType(type) : type;
  if (!wanted) throw unknownType(addition);
  const misfits = words.filter((found) => !fitsLoosely(found.word, found.type, wanted));
  const vocabulary = misfits.length ? typeWordsIn(task, { start: 0, end: scan.text.length }) : [];
  return misfits.map((found) => {
    const alike = vocabulary.filter((other) => other.frame === found.frame);
    const exact = alike.filter((other) => other.type === wanted);
    const fitting = exact.length ? exact : alike.filter((other) => fitsLoosely(other.word, other.type, wanted));
    const written = textOf(scan, found);
    const isBuiltIn = Object.values(typesOf(scan)?.scalars ?? {}).includes(written) && !found.frame.startsWith('.');
    const spelling =
      commonest(fitting.map((other) => textOf(scan, other))) ??
      (isBuiltIn ? fromTable(task, wanted, written, typesOf(scan)) : undefined);
    if (!spelling) throw unknownType(addition);
    return replacement(found, spelling);
  });
}
