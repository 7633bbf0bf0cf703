import { listInputNames } from '../../contracts/request.js';
import type { Discovery, Search } from '../../contracts/site.js';
import type { PinnedRun } from '../state/pinned.js';

export function buildSearch({ template, request }: PinnedRun): Search | undefined {
  if (!template.search) return undefined;
  const { unit, reach } = template.search;
  const follow = listInputNames(request, template.search.follow);
  const renamed = unit === 'field' ? (request.fields ?? []).flatMap(({ hops = [] }) => hops) : [];
  const adds = [
    ...new Set([...listInputNames(request, template.search.adds), ...renamed.flatMap(({ name }) => name ?? [])]),
  ];
  return { unit, reach, follow, adds, entity: request.entity ?? follow, until: request.until ?? [] };
}

export const nearby = ({ sites }: Discovery) => sites.filter((site) => site.rank !== 'elsewhere');
