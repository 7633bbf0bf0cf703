import { type Discovery, fileKey } from '../../contracts/site.js';
import type { PinnedRun } from '../state/pinned.js';

export const describeSearch = ({ snapshot }: PinnedRun) =>
  `Searched: ${snapshot.workspace.repos.map(({ name }) => name).join(', ')}.`;

/** What was searched, and where the route comes from or goes to places that the workspace does not show. */
export function outOfSight(run: PinnedRun, { sites, route, follow }: Discovery): string[] {
  const { snapshot, template } = run;
  if (!template.search) return [];
  const { repos, outside } = snapshot.workspace;
  const names = repos.map(({ name }) => name);
  const subject = follow.join(', ') || 'The entity';
  const met = names.filter((name) => sites.some((site) => site.repo === name && site.rank !== 'elsewhere'));
  const unmet = names.filter((name) => !met.includes(name));
  const ordered = names.flatMap((name) => route.filter(({ repo }) => repo === name));
  const [first, last] = [ordered[0], ordered.at(-1)];
  const touched = (repos: string[]) => repos.filter((name) => met.includes(name)).join(' and ');
  return [
    describeSearch(run),
    met.length > 0 &&
      unmet.length > 0 &&
      `${subject} is not on a route through ${unmet.join(', ')}. If it has other names there, list them under "entities".`,
    // An impact starts at the column that was asked about, however much is known of its past.
    first &&
      template.report !== 'sites' &&
      `${subject} is first seen in ${fileKey(first)}. What comes before that is out of sight.`,
    last && `${subject} is last seen in ${fileKey(last)}. Readers beyond that, such as dashboards, are out of sight.`,
    ...outside.flatMap(({ name, reads, feeds }) => [
      touched(feeds) && `${name} feeds ${touched(feeds)}, and was neither searched nor changed.`,
      touched(reads) && `${name} reads ${touched(reads)}, and was neither searched nor changed.`,
    ]),
  ].filter((line) => typeof line === 'string' && line !== '') as string[];
}
