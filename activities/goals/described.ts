import { readDescription } from './annotations.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { holdsForEach, keepOwnEntries } from './places.js';

/** Each column has a description. */
export const described: Goal = {
  holdsAlready: (run, found) =>
    holdsForEach(run, found, (places) => {
      const entries = keepOwnEntries(run, places).filter(({ site }) => site.role !== 'tests');
      const pages = places.filter(({ site }) => site.rank === 'edit' && /\.mdx?$/.test(site.path));
      const descriptions = [
        ...entries.map(({ entry }) => entry?.properties.description ?? entry?.properties.doc),
        ...(entries.length ? [] : pages.map(({ site, text }) => readDescription(text, site.line))),
      ];
      const isWritten = (text: unknown) => typeof text === 'string' && !/^\W*(todo|tbd|n\/a)?\W*$/i.test(text);
      return descriptions.length > 0 && descriptions.every(isWritten);
    }),
  expect: expectOnlyAffected,
};
