/** Tags and metadata, and a repository's own way of tagging personal data. */
import { snakeCase } from 'change-case';
import { isObject } from './json-tree.js';
import { Refusal } from './new-columns.js';

export type Settings = Record<string, unknown>;

/** What a value asserts: its words, and its keys unless they are switched off, as in `pii: false`. */
export function listClaims(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(listClaims);
  if (!isObject(value)) return value && !/^(no|none|false|off)$/i.test(String(value)) ? [String(value)] : [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const claims = listClaims(inner);
    return claims.length && !(typeof inner === 'string' && isDenial(inner)) ? [key, ...claims] : [];
  });
}

const isDenial = (label: string) => /(^|_)(not?|non|case)_|^public$/.test(snakeCase(label));

export const saysPersonal = (label: string) =>
  /(^|_)(pii|personal|sensitive|policy_tags?)(_|$)/.test(snakeCase(label)) && !isDenial(label);

/** The scalars of an entry, each with the keys that lead to it. */
function listLeaves(value: unknown, path: string[] = []): { path: string[]; value: unknown; isItem?: boolean }[] {
  if (Array.isArray(value)) return value.map((item) => ({ path, value: item, isItem: true }));
  if (!isObject(value)) return value === undefined ? [] : [{ path, value }];
  return Object.entries(value).flatMap(([key, inner]) => listLeaves(inner, [...path, key]));
}

export const nestUnder = (path: string[], value: unknown) =>
  path.reduceRight((inner, key) => ({ [key]: inner }), value) as Settings;

/** `pii`, `contains_pii` and `x-personal-data` say no more than that. `pii_type: email` and a policy's name do. */
const isGeneral = (word: unknown) =>
  typeof word === 'string' &&
  /^((x|is|has|contains)_)*(pii|personal|sensitive)(_(data|info|information))?$/.test(
    snakeCase(word.replace(/.*\./, '')),
  );

/**
 * The tag that most of the neighbours with personal data have, for a column of some class. Nothing if none has one.
 * A tag whose value takes a choice, such as a policy's name, is refused.
 */
export function copyPersonalTag(neighbours: Settings[], wanted: string): Settings | undefined {
  const leaves = neighbours
    .flatMap((neighbour) => listLeaves(neighbour))
    .filter(({ path, value }) => [...path, String(value)].some(saysPersonal));
  const counts = new Map<string, { tag: Settings; count: number }>();
  for (const { path, value, isItem } of leaves) {
    const [key = '', around] = [path.at(-1), path.slice(0, -1)];
    const withClass = (own: unknown) => ({ [key]: own, ...(wanted !== 'personal' && { [`${key}_class`]: wanted }) });
    let tag: Settings;
    if (isItem && isGeneral(value)) tag = { [key]: [...new Set([value, ...(wanted === 'personal' ? [] : [wanted])])] };
    else if (isGeneral(key) && /^(true|false|yes|no)$/i.test(String(value))) tag = withClass(true);
    else if (/^(personal|identifier|sensitive)$/.test(String(value))) tag = { [key]: wanted };
    else if (isGeneral(value)) tag = withClass(value);
    else continue;
    const name = JSON.stringify([around, tag]);
    counts.set(name, { tag: nestUnder(around, tag), count: (counts.get(name)?.count ?? 0) + 1 });
  }
  const [commonest] = [...counts.values()].sort((a, b) => b.count - a.count);
  const [other] = leaves;
  if (commonest || !other) return commonest?.tag;
  throw new Refusal(`Personal data is tagged with ${other.path.join('.')} here, whose value takes a choice.`);
}
