import { fileKey } from '../../contracts/site.js';
import { readSiteFiles } from '../owners/choose.js';
import { buildSearch } from '../search/question.js';
import { listChangedFiles, openTrees } from '../state/change.js';
import { listBaseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { isCandidate, type TrackedSite } from '../state/sites.js';
import { distinctFiles } from '../syntax/sources.js';
import { listSpellings } from '../syntax/spellings.js';
import { cutAround, listed } from '../text/listing.js';

const MOST_FILES = 20;

/** Each site with the text of its line on the base, or with its reason if that line does not have the name. */
async function quote(run: Run<'change'>, sites: TrackedSite[]): Promise<[TrackedSite, string][]> {
  const files = new Map(
    (await readSiteFiles(run, sites, listBaseCommits(run))).map((file) => [fileKey(file), file.text]),
  );
  return sites.map((site) => {
    const line = site.name && files.get(fileKey(site))?.split('\n')[site.line - 1]?.trim();
    if (!line?.includes(site.name ?? '')) return [site, site.reason];
    // The rest of a hint's reason is a guess, and a guess in a brief is read as a ruling.
    const [others = ''] = / (Also lines?|It stands for) .*/.exec(site.reason) ?? [];
    return [
      site,
      JSON.stringify(cutAround(line, line.indexOf(site.name ?? ''), 100)) + others.replace(/ in \S+, with .*/, '.'),
    ];
  });
}

/** The candidates that an editor must account for, a line each. */
export async function listCandidates(run: Run<'change'>, sites: TrackedSite[]): Promise<string> {
  const rows = (await quote(run, sites)).map(
    ([site, text]) => `- Site ${site.id}, ${fileKey(site)}:${site.line}: ${text}`,
  );
  const lead =
    'Only names and paths point to these, best first. Code cannot tell whether they are on the route: you judge.';
  return rows.length ? [lead, ...rows].join('\n') : '';
}

/** For one who only reads: the near places that are neither shown nor changed, a line for each file. */
export async function listLeads(run: Run<'sites' | 'change'>, shown: TrackedSite[]): Promise<string> {
  const known = new Set([...shown, ...(await listChangedFiles(run))].map(fileKey));
  const leads = run.sites.all.filter(
    (site) => (site.rank === 'consider' || isCandidate(site)) && !site.generated && !known.has(fileKey(site)),
  );
  const rows = await quote(run, distinctFiles(leads));
  return listed(
    rows.map(([site, text]) => `${fileKey(site)}:${site.line} ${text}`),
    MOST_FILES,
  );
}

/** Where the base has the new name already, as in an earlier migration or a shared description. Nearest first. */
export async function listNamesakes(run: Run<'sites' | 'change'>): Promise<string> {
  const sites = run.sites.all;
  const { owners } = run.sites;
  const fields = (run.request.fields ?? []).map(({ name }) => name);
  const names = [...new Set([...(buildSearch(run)?.adds ?? []), ...fields.slice(0, 3)])].flatMap(listSpellings);
  const found = openTrees(run, listBaseCommits(run)).map(async (tree) =>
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
    telling.map(
      (hit) =>
        `${fileKey(hit)}:${hit.line} ${JSON.stringify(cutAround(hit.text.trim(), Math.max(...names.map((name) => hit.text.trim().indexOf(name))), 100))}`,
    ),
    8,
  );
}
