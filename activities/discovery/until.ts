import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { type FileRef, fileKey, type Site } from '../../contracts/site.js';
import { modelNameOf } from '../syntax/models.js';
import type { Sources } from '../syntax/sources.js';
import { nameKey } from './entity.js';
import type { Trace } from './trace.js';

/**
 * Cuts the route after a stage that is no SQL model: a repository, a file or a type. Lineage has cut it after models
 * already.
 */
export function cutAtUntil(sites: Site[], route: FileRef[], { scope, judged }: Trace, sources: Sources): Site[] {
  const namesOf = (file: FileRef) => [file.repo, file.path, modelNameOf(file.path)];
  const declaredIn = (file: FileRef) =>
    judged.flatMap(({ site, mention }) => (fileKey(site) === fileKey(file) && mention.place.declared) || []);
  const stops = scope.search.until.filter((name) => !scope.route.has(nameKey(name)));
  const positions = stops.map((stop) => {
    const isStop = (name: string) => nameKey(name) === nameKey(stop);
    const position = route.findLastIndex((file) => [...namesOf(file), ...declaredIn(file)].some(isStop));
    const names = position < 0 ? sources.all.flatMap(namesOf) : [stop];
    if (names.some(isStop)) return position;
    const advice = didYouMean(stop, new Set([...route.flatMap(namesOf), ...names])) || ' Name the last one to change.';
    throw new BadInput(`until: "${stop}" is no model, type, file or repository here.${advice}`);
  });
  const last = Math.max(-1, ...positions);
  if (last < 0) return sites;

  const kept = route.slice(0, last + 1);
  const later = new Set(route.slice(last + 1).map(fileKey));
  const isPast = (site: Site) =>
    later.has(fileKey(site)) ||
    (route.some(({ repo }) => repo === site.repo) && !kept.some(({ repo }) => repo === site.repo));
  const reason = `This lies past ${stops[positions.indexOf(last)]}, where the request stops.`;
  return sites.map((site) =>
    site.rank !== 'elsewhere' && isPast(site) ? { ...site, rank: 'elsewhere', reason } : site,
  );
}
