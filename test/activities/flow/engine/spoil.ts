/** Spoils a branch as a careless editor might. A spoiler knows only text, and the engine says whether it did harm. */
import type { Files } from '../../../support/flow.js';
import type { Dice } from './dice.js';

/** Every way of making one kind of mistake in a file, given what the file was in the base. */
type Spoiler = (text: string, base: string) => string[];

const SELECT_LIST = /(?<=select(?: distinct)?\s)(?!distinct)[\s\S]*?(?=\sfrom\s)/g;
const ITEM = /(?:[^,()]|\([^()]*\))+/g;

const replaceAt = (text: string, { index, 0: old }: RegExpExecArray, made: string) =>
  text.slice(0, index) + made + text.slice(index + old.length);

const replaceEach = (text: string, pattern: RegExp, make: (...groups: string[]) => string) =>
  [...text.matchAll(pattern)].map((match) => replaceAt(text, match, make(...match)));

/** `change` gives the list anew for one of its items, or nothing to leave that item alone. */
const inItems =
  (change: (item: string, items: string[], at: number) => string[] | false): Spoiler =>
  (text) =>
    [...text.matchAll(SELECT_LIST)].flatMap((match) => {
      const items = (match[0].match(ITEM) ?? []).map((item) => item.trim());
      return items.flatMap((item, at) => {
        const changed = change(item, items, at);
        return changed ? replaceAt(text, match, changed.join(', ')) : [];
      });
    });

const nameOf = (item: string) => /\w+$/.exec(item)?.[0];
const isNew = (item: string) => /gift_note$/.test(item);
const isOld = (item: string) => !/gift_note|\*/.test(item);

const inNewItem = (make: (item: string) => string) =>
  inItems((item, items, at) => isNew(item) && items.with(at, make(item)));

const SPOILERS: Record<string, Spoiler> = {
  'a file left out': (_, base) => [base],
  'an item left out': inItems((item, items, at) => isNew(item) && items.toSpliced(at, 1)),
  'a null for the value': inNewItem((item) => `null as ${nameOf(item)}`),
  'the precedent for the value': inNewItem(
    (item) => `${item.replace(/ as \w+$/, '').replace('gift_note', 'ship_code')} as ${nameOf(item)}`,
  ),
  "a joined table's namesake": (text) =>
    text.includes(' as d ') ? inNewItem((item) => `d.gift_note as ${nameOf(item)}`)(text, '') : [],
  'the wrong side of a join': (text) =>
    text.includes(' as b on') ? replaceEach(text, /\b([ab])\.(?=\w+)/g, (_, side) => (side === 'a' ? 'b.' : 'a.')) : [],
  'an item out of order': inItems(
    (item, items, at) => isNew(item) && at > 0 && items.toSpliced(at - 1, 2, item, items[at - 1] as string),
  ),
  'a shifted ordinal': (text) =>
    replaceEach(text, /(?<=(?:order|group) by )\d/g, (old) => String(old === '1' ? 2 : Number(old) - 1)),
  'an ambiguous name': (text) => replaceEach(text, /\b[abd]\.(?=gift_note)/g, () => ''),
  'a changed old column': inItems(
    (item, items, at) => isOld(item) && items.with(at, `${item.replace(/ as \w+$/, '')} || '!' as ${nameOf(item)}`),
  ),
  'a dropped column': inItems((item, items, at) => isOld(item) && items.length > 1 && items.toSpliced(at, 1)),
  'a name left out of a list': (text) => replaceEach(text, /, \w*gift_note(?=(, \w+)*\))/g, () => ''),
  'a changed grain': (text) =>
    replaceEach(
      text,
      /(select(?: distinct)?\n[^()]*(?:\(count\(\*\) as varchar\)[^()]*)?)\nfrom (\S+|\{\{.*?\}\}) as a(\ngroup by .*)?/g,
      (whole, list, from, group) => {
        if (whole.includes('gift_note') || !(group || list.includes('distinct'))) return whole;
        return `${list}, gift_note\nfrom ${from} as a${group?.replace(/(?<!all)$/, ', gift_note') ?? ''}`;
      },
    ),
};

export const SPOILS = Object.keys(SPOILERS);

/** One spoilt branch for each kind of mistake that this branch allows. */
export function spoilBranch(dice: Dice, base: Files, branch: Files): { kind: string; files: Files }[] {
  return Object.entries(SPOILERS).flatMap(([kind, spoil]) => {
    const ways = Object.entries(branch).flatMap(([path, text]) =>
      spoil(text, base[path] ?? '')
        .filter((spoilt) => spoilt !== text)
        .map((spoilt) => ({ ...branch, [path]: spoilt })),
    );
    return ways.length ? { kind, files: dice.pick(ways) } : [];
  });
}
