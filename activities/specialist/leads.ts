import { fileKey } from '../../contracts/site.js';
import { canEdit } from '../../contracts/specialist.js';
import type { TrackedSite } from '../run/checkpoint.js';
import { baseCommits, changedFilesOf, type Run, specialistFor, treesOf } from '../run/open-run.js';
import { bestOwner, filesOf } from '../run/owners.js';
import { searchOf } from '../run/search.js';
import { spellings } from '../syntax/spellings.js';
import { clip } from '../text/clip.js';
import { listed } from './text.js';

const MOST_FILES = 20;

const inBrief = (heading: string, keys: string[]) =>
  keys.length ? `${heading}: ${clip([...new Set(keys)].join(', '), 1200)}` : '';

/**
 * The sites that are only to be considered, a line for each file. An editor gets those in files with no owner, for
 * which no other specialist of this run is better placed. One who only reads gets all that the diff lacks.
 */
export async function leads(run: Run, owner: string, shown: TrackedSite[]): Promise<string> {
  const { sites, owners } = run.state;
  const isEditor = canEdit(specialistFor(run, owner));
  const known = new Set([...shown, ...(isEditor ? [] : await changedFilesOf(run))].map(fileKey));
  const all = sites.filter((site) => site.rank === 'consider' && !site.generated && !known.has(fileKey(site)));
  const active = new Set(Object.values(owners));
  const files = (await filesOf(run, all, baseCommits(run))).filter((file) => {
    const likely = owners[fileKey(file)] ?? bestOwner(run, file);
    const isOutOfSight = !shown.some(({ repo }) => repo === file.repo) && [...active].some((each) => each !== owner);
    return !isEditor || likely === owner || !(active.has(likely) || isOutOfSight);
  });
  const naming = (file: (typeof files)[number]) => all.filter((site) => site.name && fileKey(site) === fileKey(file));
  const lines = files.flatMap((file) => {
    const [first, ...more] = naming(file);
    if (!first) return [];
    const text = clip(file.text.split('\n')[first.line - 1]?.trim() ?? '', 120);
    const numbers = [first, ...more.slice(0, 7)].map(({ line }) => line).join(',');
    return `${fileKey(file)}:${numbers} ${first.reason} ${JSON.stringify(text)}`;
  });
  const isListed = (key: string) => key in owners || files.some((file) => fileKey(file) === key);
  return [
    listed(lines, MOST_FILES),
    inBrief('Near the route, without naming the precedent', files.filter((file) => !naming(file).length).map(fileKey)),
    inBrief(
      'Judged to be other entities',
      sites
        .filter(({ rank }) => rank === 'elsewhere')
        .map(fileKey)
        .filter((key) => !isListed(key)),
    ),
  ]
    .filter(Boolean)
    .join('\n');
}

/** Where the base has the new name already, as in an earlier migration or a shared description. Nearest first. */
export async function namesakes(run: Run): Promise<string> {
  const { sites, owners } = run.state;
  const names = (searchOf(run)?.adds ?? []).flatMap(spellings);
  const found = treesOf(run, baseCommits(run)).map(async (tree) =>
    (await tree.grep(names)).map((hit) => ({ ...hit, repo: tree.repo })),
  );
  const hits = (await Promise.all(found)).flat();
  const near = new Set(sites.filter(({ rank, generated }) => rank !== 'elsewhere' && !generated).map(fileKey));
  const nearness = (hit: (typeof hits)[number]) =>
    Number(fileKey(hit) in owners) + Number(near.has(fileKey(hit)) || /migrat/i.test(hit.path));
  const isWhole = ({ text }: (typeof hits)[number]) => Number(text.split(/\W+/).some((word) => names.includes(word)));
  // A name that is all over the repository tells something only where it is near this entity.
  const telling = hits
    .filter((hit) => hits.length <= 30 || nearness(hit))
    .sort((a, b) => isWhole(b) - isWhole(a) || nearness(b) - nearness(a));
  return listed(
    telling.map((hit) => `${fileKey(hit)}:${hit.line} ${JSON.stringify(clip(hit.text.trim(), 160))}`),
    12,
  );
}
