import { type FieldType, itemType } from '../../contracts/field.js';
import type { Written } from '../syntax/outline.js';
import { findTypeInName, fitsLoosely, readWritten, spellType, type TypeRow, unwrap } from '../syntax/types.js';
import { type Edit, findAll, replacement, STRING } from './edits.js';
import { findMentions } from './names.js';
import { type Addition, open, type Task } from './task.js';

/** Types that hold the precedent to a format of its own. */
export const FORMATTED = /uuid|serial|enum|email|url|fixedstring/i;

export const unknownType = (addition: Addition) =>
  open(`it is not known how the type ${addition.type ?? `of ${addition.name}`} is written here`);

export const keepsType = ({ precedentType }: Task, { type }: Addition) => !type || type === precedentType;

function findCommonest(spellings: string[]): string | undefined {
  const times = (spelling: string) => spellings.filter((other) => other === spelling).length;
  return [...new Set(spellings)].sort((a, b) => times(b) - times(a))[0];
}

function lookUpType({ text, language }: Task, type: FieldType, core: string, types: TypeRow | undefined) {
  const spelling = spellType(type, types);
  const imports = spelling?.match(/[\w.:]+/g)?.filter((word) => types?.imported?.test(word)) ?? [];
  if (!spelling || !imports.every((word) => new RegExp(`\\b${word}\\b`).test(text))) return undefined;
  if (language.adaptType) return language.adaptType(spelling, core, text);
  const isCaseless = types?.scalars.string === types?.scalars.string?.toUpperCase();
  return isCaseless && core === core.toLowerCase() ? spelling.toLowerCase() : spelling;
}

/** A decision holds for a whole repository, but `uint32` is no type in the Python beside its Protobuf. */
function isKnownType({ text }: Task, declared: string, types: TypeRow | undefined): boolean {
  const word = /\w+/.exec(unwrap(declared).core)?.[0] ?? '';
  const bare = (name: string) =>
    name.replace(/^u(?=int|\d)/i, (sign) => (/\d/.test(name.charAt(1)) ? 'i' : sign.slice(1))).replace(/\d+/, '0');
  return (
    Object.values(types?.scalars ?? {}).some((known) => bare(known) === bare(word)) ||
    new RegExp(`\\b${word}\\b`).test(text)
  );
}

/**
 * The addition's type, for a place where the precedent's is `written`: that same text if the type is the same, else
 * the neighbours' spelling, else the table's. What makes the precedent optional stays, since the code that is copied
 * along with it relies on that.
 */
export function retype(task: Task, addition: Addition, written: string, nearby: string[], types = task.language.types) {
  const { before, core, after } = unwrap(written);
  const { declaredType } = addition;
  if (declaredType && isKnownType(task, declaredType, types)) {
    return unwrap(declaredType).core === declaredType ? before + declaredType + after : declaredType;
  }
  const own = readWritten(core, types);
  // A type of the precedent's own, such as an enum, says what that field holds and no other.
  const isParticular =
    FORMATTED.test(core) || (!own && core.toLowerCase().includes(task.precedent.toLowerCase().replaceAll('_', '')));
  const type = addition.type ?? (isParticular ? (own ?? task.precedentType) : undefined);
  if (!type && isParticular) throw unknownType(addition);
  if (!type) return written;
  const usual = spellType(type, types)?.toLowerCase();
  const fits = (spelling: string) =>
    !FORMATTED.test(spelling) && (readWritten(spelling, types) === type || spelling.toLowerCase() === usual);
  if (fits(core)) return written;
  const spelling =
    findCommonest(nearby.map((other) => unwrap(other).core).filter(fits)) ?? lookUpType(task, type, core, types);
  if (!spelling) throw unknownType(addition);
  if (itemType(type) && types?.listIsNeverNull) return spelling;
  return (before + spelling + after).replace(type === 'string' ? /^$/ : /^LowCardinality\((.*)\)$/, '$1');
}

/** Names in code that say a type, such as `STRING`, `getLong` and the `text` of `row.text(...)`. */
export function findTypeWords(task: Task, part: Written) {
  const code = { ...part, text: part.text.replace(STRING, (string) => ' '.repeat(string.length)) };
  const names = new Set(findMentions(task, part).map(({ identifier }) => identifier.start));
  return findAll(/[A-Za-z_]\w*/g, code).flatMap((word) => {
    const named = names.has(word.start) ? undefined : findTypeInName(word.text);
    const next = task.text.slice(word.end, word.end + 2);
    const isCalled = /^[(<]/.test(next);
    const isVariable = /^[a-z_]/.test(word.text) && !isCalled && !(named?.frame === '%' && /^[,)>\s]|^$/.test(next));
    // In `json_extract` or `JSON.parse`, JSON is what the value is read from.
    if (!named || isVariable || next.startsWith('.') || (named.type === 'json' && named.frame !== '%')) return [];
    const style = word.text === word.text.toUpperCase() ? 'A' : /^[A-Z]/.test(word.text) ? 'Aa' : 'a';
    const frame = `${task.text[word.start - 1] === '.' ? '.' : ''}${named.frame} ${style}${isCalled ? '(' : ''}`;
    return [{ ...word, type: named.type, word: named.word, frame }];
  });
}

/** Swaps each word that names the precedent's type for the neighbours' word, in the same frame, for the addition's. */
export function retypeWords(task: Task, part: Written, addition: Addition, neighbours: Written[]): Edit[] {
  const { type } = addition;
  if (!type || keepsType(task, addition)) return [];
  const misfits = findTypeWords(task, part).filter((found) => !fitsLoosely(found.word, found.type, type));
  const vocabulary = misfits.length ? neighbours.flatMap((other) => findTypeWords(task, other)) : [];
  return misfits.map((found) => {
    const alike = vocabulary.filter(
      ({ frame, word, type: own }) => frame === found.frame && fitsLoosely(word, own, type),
    );
    const exact = alike.filter((other) => other.type === type);
    const { types } = task.language;
    const isBuiltIn = Object.values(types?.scalars ?? {}).includes(found.text) && !found.frame.startsWith('.');
    const spelling =
      findCommonest((exact.length ? exact : alike).map(({ text }) => text)) ??
      (isBuiltIn && !itemType(type) ? lookUpType(task, type, found.text, types) : undefined);
    if (!spelling) throw unknownType(addition);
    return replacement(found, spelling);
  });
}
