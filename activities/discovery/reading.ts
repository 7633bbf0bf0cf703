import { inKilobytes, LIMITS } from '../../contracts/limits.js';
import { type FileRef, fileKey, type Search, type Site, type Traced } from '../../contracts/site.js';
import type { Tree } from '../store/tree.js';
import { guessCategory, isKeptByTools } from '../syntax/categories.js';
import { type Source, type Sources, toFileRef } from '../syntax/sources.js';
import { findName } from '../syntax/spellings.js';
import { fitPath } from './hints.js';
import type { HitContext } from './hits.js';
import { listFields, refuseName } from './unknown.js';

const MOST_FILES = 2000;

export interface SearchContext extends HitContext {
  trees: Tree[];
  sources: Sources;
  search: Search;
  traced?: Traced;
  /** The keys of the files that the flow answers for. */
  settled: Set<string>;
}

/** Nothing could look at it, so it stays open. Data that large is only a candidate, which a proof may settle. */
export function leaveUnread(file: FileRef, why: string, names: string[]): Site {
  const reason = `This file has ${names.join(' or ')}, but ${why}.`;
  const isData = ['test', 'generated', 'foreign'].includes(guessCategory(file.path));
  return {
    ...toFileRef(file),
    line: 1,
    name: names[0],
    reason,
    ...(isData ? { rank: 'consider', basis: 'hint' } : { rank: 'edit', basis: 'fact', unread: true }),
  };
}

/** Reads the files that have some names, nearest first, and gives a site for what it cannot read. */
export async function readFiles(names: string[], { sources, settled, entity }: SearchContext) {
  const isMine = (file: FileRef) => !isKeptByTools(file.path) && !settled.has(fileKey(file));
  const all = await sources.containing(names);
  const wanted = all
    .filter(isMine)
    .map((file) => ({ file, fit: fitPath(file, entity) }))
    .sort((a, b) => b.fit - a.fit)
    .map(({ file }) => file);
  const files = await sources.read(wanted.slice(0, MOST_FILES));
  const read = new Set(files.map(fileKey));
  const unread = [
    ...wanted
      .slice(0, MOST_FILES)
      .filter((file) => !read.has(fileKey(file)))
      .map((file) => leaveUnread(file, `is over ${inKilobytes(LIMITS.fileBytes)} and was not read`, names)),
    ...wanted.slice(MOST_FILES, MOST_FILES + 1).map(
      (file): Site => ({
        ...leaveUnread(
          file,
          `it and ${wanted.length - MOST_FILES - 1} more lie past the limit of ${MOST_FILES} files`,
          names,
        ),
        basis: 'fact',
        unread: true,
      }),
    ),
  ];
  return { all, files, unread };
}

export async function requireNames(
  files: Source[],
  all: FileRef[],
  searching: SearchContext,
  columns: string[],
): Promise<void> {
  const { sources, search, entity } = searching;
  for (const name of search.follow) {
    const hasName = (text: string) => findName(text, name).length > 0;
    if (columns.some(hasName) || files.some(({ text }) => hasName(text))) continue;
    if (search.unit !== 'field' && sources.all.some(({ path }) => hasName(path))) continue;
    if ((await sources.read(all)).some(({ text }) => hasName(text))) continue;
    throw await refuseName(
      name,
      sources,
      entity,
      search.unit === 'field' ? await listFields(sources, entity, columns) : [],
    );
  }
}
