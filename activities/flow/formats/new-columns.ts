/** What adding a column to a schema takes in every format. */
import { camelCase, constantCase, kebabCase, pascalCase, snakeCase } from 'change-case';
import type { Addition, NewColumn } from '../graph/extractor.js';

/** Thrown with the sentence that tells a person why the column is theirs to add. */
export class Refusal extends Error {}

export function addOrRefuse(add: () => Addition): Addition {
  try {
    return add();
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message };
    throw error;
  }
}

const normaliseName = (name: string) => name.replace(/(?<=.)[_-]/g, '').toLowerCase();

/** By its exact name, or else in another letter case. */
export const findByName = <Member extends { name: string }>(members: Member[], name: string) =>
  members.find((member) => member.name === name) ??
  members.find((member) => normaliseName(member.name) === normaliseName(name));

export function findPrecedent<Member extends { name: string }>(members: Member[], like: string, record: string) {
  const precedent = findByName(members, like);
  if (!precedent) throw new Refusal(`${record} has no field ${like} to follow.`);
  return precedent;
}

const MERGED = { mergeAmbiguousCharacters: true };

/** What shows each letter case, and how a name is put into it. One word in lower case shows none. */
export const CASES: { shows: RegExp; spell(name: string): string }[] = [
  { shows: /^[a-z][a-z\d]*(_+[a-z\d]+)+$/, spell: (name) => snakeCase(name) },
  { shows: /^[a-z][a-z\d]*[A-Z][A-Za-z\d]*$/, spell: (name) => camelCase(name, MERGED) },
  { shows: /^(?=.*[a-z])[A-Z][A-Za-z\d]*$/, spell: (name) => pascalCase(name, MERGED) },
  { shows: /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$/, spell: (name) => constantCase(name) },
  { shows: /^[a-z][a-z\d]*(-[a-z\d]+)+$/, spell: (name) => kebabCase(name) },
];

/** A name in the letter case of its precedent or, if that shows none, of most of its neighbours. */
export function spellLike(name: string, precedent: string, neighbours: { name: string }[]): string {
  const [commonest] = CASES.map((style) => ({
    style,
    count: neighbours.filter((neighbour) => style.shows.test(neighbour.name)).length,
  }))
    .filter(({ count }) => count)
    .sort((a, b) => b.count - a.count);
  const style = CASES.find(({ shows }) => shows.test(precedent)) ?? commonest?.style;
  return !style || style.shows.test(name) || name.startsWith('_') ? name : style.spell(name);
}

export const hasDefault = (column: NewColumn) => column.default !== undefined && column.default !== null;

export const refuseType = ({ name, type, declaredType }: NewColumn, format: string) =>
  new Refusal(`${format} has no one way to write ${declaredType ?? type} here. Choose the type of ${name}.`);

/** What compilers refuse or readers cannot see: controls, half of a pair, and the marks that turn text round. */
export const UNSEEN = /(?![\n\r])[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;
