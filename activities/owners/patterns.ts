import type { Knowledge, Patterns } from '../../contracts/specialist.js';
import { matchesAny } from '../workspace/globs.js';

export interface TextFile {
  path: string;
  text: string;
}

/** What a file is shows in its first pages. */
const LOOKED_AT = 64 * 1024;

/** How well a file matches: its path counts for two, and each expression found in its text for one. */
export function scoreMatch({ paths, content }: Patterns, { path, text }: TextFile): number {
  const head = text.slice(0, LOOKED_AT);
  const byPath = matchesAny(paths, path) ? 2 : 0;
  return byPath + content.filter((source) => new RegExp(source, 'im').test(head)).length;
}

/** The first of the items with the highest score, if that is above nothing. */
export function best<Item>(items: Item[], score: (item: Item) => number): Item | undefined {
  const scores = items.map(score);
  const top = Math.max(...scores);
  return top > 0 ? items[scores.indexOf(top)] : undefined;
}

const SOURCES = 'sources/';

export const isSource = ({ name }: Knowledge) => name.startsWith(SOURCES);
export const sourceName = ({ name }: Knowledge) => name.slice(SOURCES.length);

/** The one data source that a file deals with, if any. */
export function findSource(knowledge: Knowledge[], file: TextFile): string | undefined {
  const page = best(knowledge.filter(isSource), ({ patterns }) => scoreMatch(patterns, file));
  return page && sourceName(page);
}

/** The data source that a request's words name. */
export function sourceNamed(knowledge: Knowledge[], words: string): Knowledge | undefined {
  const spaced = (text: string) => ` ${text.toLowerCase().replace(/[^a-z\d]+/g, ' ')} `;
  const mentions = (page: Knowledge) =>
    [sourceName(page), ...page.aliases].filter((alias) => spaced(words).includes(spaced(alias)));
  return best(knowledge.filter(isSource), (page) => mentions(page).join('').length);
}
