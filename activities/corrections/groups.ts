/** One candidate may stand for all in its file, or in its folder. A person's word on one place must settle no other. */

import { type FileRef, fileKey, type Site } from '../../contracts/site.js';
import { groupCandidates } from '../owners/candidates.js';
import type { Run } from '../state/run.js';
import { addSite, dropSites, type TrackedSite } from '../state/sites.js';

const isWhole = ({ standsFor, outcome, byPerson }: TrackedSite) =>
  standsFor !== undefined && outcome !== 'changed' && byPerson !== 'dropped';

/** The files that a site stands for, its own among them. */
export const listMembers = (site: TrackedSite, candidates: Site[]): FileRef[] => [
  site,
  ...(isWhole(site) ? candidates.filter((each) => site.standsFor?.includes(fileKey(each))) : []),
];

/** Gives each candidate in these files a site of its own. `candidates` are those that the run's search found. */
export function ungroup(run: Run<'sites' | 'change'>, files: FileRef[], candidates: Site[]): void {
  const keys = new Set(files.map(fileKey));
  for (const group of run.sites.all.filter((site) => isWhole(site) && site.standsFor?.some((key) => keys.has(key)))) {
    const members = candidates.filter((each) => group.standsFor?.includes(fileKey(each)));
    if (new Set(members.map(fileKey)).size !== group.standsFor?.length) continue;
    dropSites(run, (site) => site === group);
    const own = members.filter((each) => keys.has(fileKey(each)));
    const apart = own.filter(
      (one) => one === own.find((each) => fileKey(each) === fileKey(one) && each.line === one.line),
    );
    const { origin, owner, stage, outcome, basis, byPerson } = group;
    for (const site of [...apart, ...groupCandidates(members.filter((each) => !own.includes(each)))]) {
      const verdict = group.verdict?.replace(group.reason, () => site.reason);
      const rank = site.rank === 'edit' ? 'consider' : site.rank;
      const at = run.snapshot.start[site.repo];
      addSite(run, { ...site, rank, origin, owner, stage, at, outcome, verdict, basis, byPerson });
    }
  }
}
