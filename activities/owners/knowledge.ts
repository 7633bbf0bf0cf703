import { canEdit, type Knowledge } from '../../contracts/specialist.js';
import { getSpecialist, type PinnedRun } from '../state/pinned.js';
import { matchesAny } from '../workspace/globs.js';
import { best, isSource, scoreMatch, sourceName, type TextFile } from './patterns.js';

/** More pages than this are left for the `knowledge` tool. The workspace's own come on top, since no model knows those. */
const MATCHED_PAGES = { editor: 2, reader: 1, own: 4 };

/** All that an owner may ever read. Of the data sources, that is its own alone. */
export function listAllowedPages(run: PinnedRun, owner: string): Knowledge[] {
  const { knowledge, always } = getSpecialist(run, owner);
  const [, source] = owner.split(':');
  return run.snapshot.knowledge.filter((page) =>
    isSource(page)
      ? sourceName(page) === source
      : matchesAny([...knowledge, ...always, ...run.template.knowledge], page.name),
  );
}

/** Knowledge follows the files' content, not their owner. */
export function chooseKnowledge(run: PinnedRun, owner: string, files: TextFile[]): Knowledge[] {
  const shelf = listAllowedPages(run, owner);
  const always = [...getSpecialist(run, owner).always, ...run.template.knowledge];
  const fixed = shelf.filter((page) => isSource(page) || matchesAny(always, page.name));
  const others = shelf.filter((page) => !fixed.includes(page));
  // Of the package's pages, a file calls only for the one that fits it best. Its text says more than its extension.
  const fittest = files.map((file) =>
    best(
      others.filter(({ isOwn }) => !isOwn),
      ({ patterns }) => scoreMatch(patterns, file) + 2 * scoreMatch({ ...patterns, paths: [] }, file),
    ),
  );
  const matched = others
    .filter((page) => page.isOwn || fittest.includes(page))
    .map((page) => ({ page, score: files.reduce((sum, file) => sum + scoreMatch(page.patterns, file), 0) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const pages = matched.map(({ page }) => page);
  const most = MATCHED_PAGES[canEdit(getSpecialist(run, owner)) ? 'editor' : 'reader'];
  return [
    ...fixed,
    ...pages.filter(({ isOwn }) => !isOwn).slice(0, most),
    ...pages.filter(({ isOwn }) => isOwn).slice(0, MATCHED_PAGES.own),
  ];
}
