import { BadInput } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';
import { type FileRef, fileKey, type Role, type Site } from '../../contracts/site.js';
import { distinctFiles, folderOf, refOf } from '../syntax/sources.js';

const RANKS: Site['rank'][] = ['edit', 'consider', 'elsewhere'];
const ON_ROUTE: (Role | undefined)[] = ['declares', 'fills', 'carries'];
/** Past these, a list helps nobody: the rest is counted by folder. */
const FILES_SHOWN = { edit: LIMITS.sites, consider: 40, elsewhere: 12 };
const CONSIDERED_A_FILE = 12;
const FOLDERS_SHOWN = 12;
const REASON_CHARACTERS = 400;

const byText = (a: string, b: string) => Number(a > b) - Number(a < b);

/** Leaves out the keys that say nothing. */
function tidy({ name, present, newFile, generated, ...site }: Site): Site {
  return {
    ...site,
    reason: site.reason.slice(0, REASON_CHARACTERS),
    ...(name && { name }),
    ...(present?.length && { present }),
    ...(newFile && { newFile }),
    ...(generated && { generated }),
  };
}

function byFolder(files: FileRef[], what: string): string[] {
  if (!files.length) return [];
  const counts = new Map<string, number>();
  for (const { repo, path } of files) {
    const folder = `${repo}/${folderOf(path).split('/').slice(0, 2).join('/')}`.replace(/\/?$/, '/');
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  const folders = [...counts].sort((a, b) => b[1] - a[1] || byText(a[0], b[0]));
  const shown = folders.slice(0, FOLDERS_SHOWN).map(([folder, count]) => `${count} in ${folder}`);
  const rest = folders.length > FOLDERS_SHOWN ? `, and others in ${folders.length - FOLDERS_SHOWN} more folders` : '';
  return [`${files.length} more ${files.length === 1 ? 'file' : 'files'} ${what}: ${shown.join(', ')}${rest}.`];
}

/** Those first that lie deepest in a folder which has a listed site. */
function nearestFirst(sites: Site[], listed: Site[]): Site[] {
  const foldersOf = ({ repo, path }: Site) =>
    Array.from(`/${path}`.matchAll(/\//g), ({ index }) => fileKey({ repo, path: path.slice(0, index) }));
  const near = new Set(listed.flatMap(foldersOf));
  const depths = new Map(sites.map((site) => [site, foldersOf(site).filter((folder) => near.has(folder)).length]));
  return sites.toSorted((a, b) => (depths.get(b) ?? 0) - (depths.get(a) ?? 0));
}

/**
 * The sites to hand back: by rank, then in the order given, with one a line and one for a file that is all about another
 * entity. `unread` are files with a hit that were too far from the entity to be read.
 */
export function listSites(all: Site[], unread: FileRef[]): { sites: Site[]; notes: string[] } {
  const sites: Site[] = [];
  const lines = new Set<string>();
  const shown = new Set<string>();
  const cut: Site[] = [];
  for (const rank of RANKS) {
    const counts = new Map<string, number>();
    const nearer = new Set(shown);
    let files = 0;
    const ranked = all.filter((candidate) => candidate.rank === rank);
    for (const site of rank === 'edit' ? ranked : nearestFirst(ranked, sites)) {
      const file = fileKey(site);
      const count = counts.get(file) ?? 0;
      const isRepeat = count > 0 && ((rank === 'elsewhere' && !nearer.has(file)) || site.generated || site.newFile);
      if (lines.has(`${file}\0${site.line}`) || isRepeat) continue;
      const isOver = rank !== 'edit' && count >= CONSIDERED_A_FILE;
      if (isOver || sites.length >= LIMITS.sites - 1 || (!shown.has(file) && files >= FILES_SHOWN[rank])) {
        cut.push(site);
        continue;
      }
      files += Number(!shown.has(file));
      shown.add(file);
      counts.set(file, count + 1);
      lines.add(`${file}\0${site.line}`);
      sites.push(tidy(site));
    }
  }
  const cutOf = (rank: Site['rank']) => distinctFiles(cut.filter((site) => site.rank === rank));
  const [left] = byFolder(cutOf('edit'), 'did not fit');
  if (left) {
    throw new BadInput(
      `The change has over ${LIMITS.sites} sites to edit. ${left} Narrow it with "until", or name a rarer precedent.`,
    );
  }
  const notes = [
    ...byFolder(cutOf('consider'), 'with sites to consider, beyond those listed'),
    ...byFolder(
      [...cutOf('elsewhere'), ...unread.filter((file) => !shown.has(fileKey(file)))],
      'with the name, far from the entity',
    ),
  ];
  return { sites, notes };
}

/** The files that the value passes through: declarations, then code, then SQL by its `depthOf`. */
export function routeAmong(sites: Site[], depthOf: (file: FileRef) => number | undefined): FileRef[] {
  const steps = new Map<string, { file: FileRef; step: number }>();
  for (const site of sites.filter(({ rank, role }) => rank === 'edit' && ON_ROUTE.includes(role))) {
    const depth = depthOf(site);
    const step =
      depth === undefined
        ? ON_ROUTE.indexOf(site.role)
        : ON_ROUTE.length + 2 * depth + Number(site.role !== 'declares');
    if (step < (steps.get(fileKey(site))?.step ?? Infinity)) steps.set(fileKey(site), { file: refOf(site), step });
  }
  return [...steps.values()].sort((a, b) => a.step - b.step).map(({ file }) => file);
}
