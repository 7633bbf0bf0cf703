import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { type FileRef, fileKey, type Role, type Search, type Site, type Traced } from '../../contracts/site.js';
import { distinctFiles, getStem, type Sources, toFileRef } from '../syntax/sources.js';
import { nameKey } from './entity.js';

const ON_ROUTE: Role[] = ['declares', 'fills', 'carries'];

/** The files that the value is known to pass through: by repository, then declarations before code. */
export function listRoute(sites: Site[], repos: string[]): FileRef[] {
  const known = sites.filter(({ rank, basis }) => rank === 'edit' && basis === 'fact');
  const ordered = repos.flatMap((repo) =>
    ON_ROUTE.flatMap((role) => known.filter((site) => site.repo === repo && site.role === role)),
  );
  return distinctFiles(ordered.map(toFileRef));
}

const leaveOut = (site: Site, reason: string): Site => ({
  ...site,
  rank: 'elsewhere',
  basis: 'fact',
  unread: undefined,
  reason,
});

/** A workspace lists its repositories upstream first, so those before the entity's own only feed it. */
export function cutUpstream(sites: Site[], repos: string[], { reach }: Search, traced?: Traced): Site[] {
  if (reach !== 'downstream' || !traced?.relations.length) return sites;
  const own = traced.route.find(({ path }) => path.endsWith('.sql'))?.repo;
  return sites.map((site) => {
    if (repos.indexOf(site.repo) < repos.indexOf(own ?? ''))
      return leaveOut(site, 'This repository lies upstream of the entity.');
    const isCode = site.rank === 'edit' && site.role !== 'describes';
    return isCode ? { ...site, rank: 'consider', basis: 'hint', reason: `${site.reason} It may lie upstream.` } : site;
  });
}

/** Cuts the route after the last stage that `until` names: a repository, a file, a type, or a relation of the flow. */
export function cutAtUntil(
  sites: Site[],
  repos: string[],
  sources: Sources,
  types: Map<string, FileRef>,
  search: Search,
  traced?: Traced,
): Site[] {
  const own = listRoute(sites, repos);
  const route = repos.flatMap((repo) => [...own, ...(traced?.route ?? [])].filter((file) => file.repo === repo));
  const listNames = (file: FileRef) => [file.repo, file.path, getStem(file.path)];
  const positions = search.until.map((stop) => {
    const isStop = (name: string) => nameKey(name) === nameKey(stop);
    const declaring = types.get(nameKey(stop));
    const position = route.findLastIndex(
      (file) => listNames(file).some(isStop) || (declaring && fileKey(declaring) === fileKey(file)),
    );
    if (position >= 0 || declaring || traced?.stops.includes(stop) || sources.all.flatMap(listNames).some(isStop))
      return position;
    const advice =
      didYouMean(stop, new Set([...route, ...sources.all].flatMap(listNames))) || ' Name the last one to change.';
    throw new BadInput(`until: "${stop}" is no model, type, file or repository here.${advice}`);
  });
  const last = Math.max(-1, ...positions);
  const end = route[last];
  if (!end || positions.includes(-1)) return sites;
  const later = new Set(route.slice(last + 1).map(fileKey));
  const isPast = (site: Site) => later.has(fileKey(site)) || repos.indexOf(site.repo) > repos.indexOf(end.repo);
  const reason = `This lies past ${search.until[positions.indexOf(last)]}, where the request stops.`;
  return sites.map((site) => (isPast(site) ? leaveOut(site, reason) : site));
}
