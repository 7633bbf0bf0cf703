import type { Discovery } from '../../contracts/site.js';
import { listClaims } from '../flow/formats/labels.js';
import type { PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { findName } from '../syntax/spellings.js';
import { isStructured, readAnnotatedLine } from './annotations.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import { findCheckedPlace } from './homes.js';
import { holdsForEach, type Place } from './places.js';

/** `keys` are the only ones of a column's YAML or JSON entry under which a match counts. */
interface Mark {
  pattern: RegExp;
  keys?: string[];
}

/** A name says nothing of its column, and neither does a denial: `personal_email` is no tag, nor is "not personal". */
function isMarked(run: PinnedRun, { pattern, keys }: Mark, { site, text, entry }: Place, column: string): boolean {
  if (isStructured(site.path) && entry) {
    const said = Object.entries(entry).filter(([key]) => (keys ? keys.includes(key) : key !== 'name'));
    return listClaims(Object.fromEntries(said)).some((claim) => pattern.test(withoutNames(claim)));
  }
  return pattern.test(withoutNames(readAnnotatedLine(text, site.line)));

  function withoutNames(written: string): string {
    const names = [column, site.name ?? column, ...(run.request.entity ?? [])];
    const spans = names.flatMap((name) => findName(written, name).map(({ identifier }) => identifier));
    const blank = (rest: string, { start, end }: (typeof spans)[number]) =>
      rest.slice(0, start) + ' '.repeat(end - start) + rest.slice(end);
    return spans.reduce(blank, written).replace(/\b(not?|non)[\s_-]+\w+|\w+\s*[=:]\s*false\b/gi, '');
  }
}

/** `isInFlow`: the flow has answered for its own files, so only the others are read. */
export const areAllMarked = (run: Run<'change'>, found: Discovery, mark: Mark, isInFlow = false) =>
  holdsForEach(run, found, (all, column) => {
    const places = all.filter(({ site }) => !(isInFlow && site.inFlow));
    const edit = run.template.search?.edit ?? [];
    const due = places.filter(({ site }) => site.rank === 'edit' && site.role && edit.includes(site.role));
    const marked = places.filter((place) => isMarked(run, mark, place, column));
    const isDone = (place: Place) =>
      place.entry ? marked.includes(place) : marked.some(({ site }) => site.repo === place.site.repo);
    return (isInFlow || marked.length > 0) && due.every(isDone);
  });

/** What is said of each column matches the template's own `pattern`. */
export const marked: Goal = {
  holdsAlready(run, found) {
    const { pattern = '', keys } = run.template.alreadyThere;
    return areAllMarked(run, found, { pattern: new RegExp(pattern, 'i'), keys });
  },
  findHome: findCheckedPlace,
  expect: expectOnlyAffected,
};
