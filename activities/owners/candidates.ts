import pluralize from 'pluralize';
import { fileKey, type Site } from '../../contracts/site.js';
import type { Run } from '../state/run.js';
import { isCandidate } from '../state/sites.js';

/** Past these, a list helps nobody: further files are counted by folder, and further folders by the one above. */
const MOST_FILES = 40;
const MOST_FOLDERS = 12;
const NAMED = 4;

/** A passed proof shows that the value arrives without it. It says nothing of a file that was not read. */
export const isProved = (run: Run<'evidence'>, site: Site) =>
  isCandidate(site) && !site.unread && run.evidence.proof?.outcome === 'passed';

const PAGE = /\.(mdx?|markdown|rst|adoc)$/i;
const SETTINGS = /\.(ya?ml|toml|ini|cfg)$/i;

/**
 * Where a change lies wholly within the flow, its verdict shows as much for a page, which nothing runs, and for
 * settings that nothing ties to the entity. Code and tests may hold what the flow cannot see.
 */
export function isPassedByVerdict(run: Run<'sites' | 'evidence'>, site: Site): boolean {
  const { template } = run;
  const [evidence, sites] = [run.evidence.verdict ?? [], run.sites.all];
  const isInert = PAGE.test(site.path) || (SETTINGS.test(site.path) && site.rank === 'elsewhere');
  if (!template.draft || !isCandidate(site) || site.unread || site.role === 'tests' || !isInert) return false;
  const changed = sites.filter(({ outcome, path }) => outcome === 'changed' && !PAGE.test(path));
  return (
    evidence.length > 0 &&
    evidence.every(({ outcome }) => outcome === 'passed') &&
    changed.length > 0 &&
    changed.every(({ inFlow }) => inFlow)
  );
}

function groupBy(sites: Site[], getKey: (site: Site) => string): Map<string, [Site, ...Site[]]> {
  const groups = new Map<string, [Site, ...Site[]]>();
  for (const site of sites) {
    const group = groups.get(getKey(site));
    if (group) group.push(site);
    else groups.set(getKey(site), [site]);
  }
  return groups;
}

const nameSome = (items: (string | number)[]) =>
  `${items.slice(0, NAMED).join(', ')}${items.length > NAMED ? ` and ${items.length - NAMED} more` : ''}`;

function joinLines([first, ...others]: [Site, ...Site[]]): Site {
  const lines = [...new Set(others.map(({ line }) => line))].filter((line) => line !== first.line);
  const also = lines.length ? ` Also ${pluralize('line', lines.length)} ${nameSome(lines.sort((a, b) => a - b))}.` : '';
  return { ...first, reason: `${first.reason}${also}`, standsFor: also ? [fileKey(first)] : undefined };
}

/** One site must not stand both for what the verdict can settle and for what it cannot. */
const classify = ({ path, role }: Site) =>
  role !== 'tests' && (PAGE.test(path) || SETTINGS.test(path)) ? 'inert' : 'live';

function groupByFolder(files: Site[]): Site[] {
  const getFolder = (depth: number) => (site: Site) => fileKey(site).split('/').slice(0, -1).slice(0, depth).join('/');
  let depth = files.reduce((most, { path }) => Math.max(most, path.split('/').length), 1);
  while (depth > 1 && new Set(files.map(getFolder(depth))).size > MOST_FOLDERS) depth--;
  const getKey = (site: Site) => `${getFolder(depth)(site)} ${classify(site)}`;
  return [...groupBy(files, getKey).values()].map(([first, ...others]) => {
    const folder = getFolder(depth)(first);
    const names = nameSome(others.map((site) => fileKey(site).slice(folder.length + 1)));
    const more = ` It stands for ${others.length + 1} such files in ${folder}/, with ${names}.`;
    const group = others.length > 0 && { reason: `${first.reason}${more}`, standsFor: [first, ...others].map(fileKey) };
    return { ...first, rank: 'elsewhere', ...group };
  });
}

/** A short list, best first: one site for each near file, and one for each folder of far ones. */
export function groupCandidates(sites: Site[]): Site[] {
  const byRank = (['edit', 'consider', 'elsewhere'] as const).flatMap((rank) =>
    sites.filter((site) => site.rank === rank),
  );
  const files = [...groupBy(byRank, fileKey).values()].map(joinLines);
  const near = files.filter(({ rank }) => rank !== 'elsewhere').slice(0, MOST_FILES);
  return [...near, ...groupByFolder(files.slice(near.length))];
}
