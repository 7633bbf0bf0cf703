/** What the flow has found, as sites. */
import { fileKey, type Role, type Site } from '../../contracts/site.js';
import type { ColumnList } from '../flow/graph/extractor.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, formatColumn, isConsumer } from '../flow/graph/nodes.js';
import { findUses, locateColumn, type Use } from '../flow/questions/impact.js';
import { getRelation } from '../flow/questions/route.js';
import { carries, walkDown, walkUp } from '../flow/questions/walk.js';
import type { Place } from '../flow/source/place.js';

export function makeSite(flow: Flow, place: Place, more: Omit<Site, 'repo' | 'path' | 'line'>): Site {
  return { repo: place.repo, path: place.path, line: flow.findLine(place), basis: 'fact', inFlow: true, ...more };
}

/** One site a line: the first, with what all of them have. */
export function distinctSites(sites: Site[]): Site[] {
  const byLine = new Map<string, Site>();
  for (const site of sites) {
    const key = `${fileKey(site)}:${site.line}`;
    const first = byLine.get(key);
    if (
      !first ||
      (first.rank !== 'edit' && site.rank === 'edit') ||
      (site.role === 'reads' && site.rank === first.rank)
    )
      byLine.set(key, site);
    else if (site.present && first.present && site.rank === first.rank)
      first.present = [...new Set([...first.present, ...site.present])];
  }
  return [...byLine.values()];
}

export const findListedType = (list: ColumnList | undefined, name: string) =>
  list?.columns.find((each) => each.name.toLowerCase() === name.toLowerCase())?.type;

function chooseRole({ edge, list, relation }: Use): Role {
  if (list) return list.role !== 'logic' ? list.role : list.add ? 'carries' : list.isHistory ? 'describes' : 'reads';
  if (edge === 'tests') return 'tests';
  const isTaken =
    isConsumer(relation) || relation.definitions.some(({ inProgram }) => inProgram && relation.kind === 'query');
  return edge === 'copies' && !isTaken ? 'carries' : 'reads';
}

function describeUse({ relation, column, edge, list, from, cause }: Use): string {
  const used = from ? formatColumn(from) : column;
  if (list) return `${used} is in ${list.label}.`;
  if (edge === 'unknown') return `${relation.name} may use ${used}, and the flow cannot tell: ${cause}.`;
  if (relation.kind === 'exposure')
    return `The exposure ${relation.name} depends on ${from && getRelation(from).name}, and does not say which columns it shows.`;
  const does = {
    copies: `passes ${used} on as ${column}`,
    computes: `computes ${column} from ${used}`,
    logic: `uses ${used} in its logic`,
    tests: `tests ${used}`,
    describes: `describes ${used}`,
  };
  return `${relation.name} ${does[edge]}.`;
}

/** The places of a column that is there: where it comes from, where it stands, and what names it or a copy of it. */
export function listColumnSites(flow: Flow, entity: Column[], uses: Use[], goesUpstream: boolean): Site[] {
  const above = goesUpstream
    ? [...walkUp(flow, entity, carries)].filter((column) => column.shape.relation && !entity.includes(column))
    : [];
  const line = new Set([...above, ...entity].map(getRelation));
  const onlyFeeds = (column: Column) =>
    findUses(flow, [column]).every(
      ({ relation, edge }) => edge === 'tests' || line.has(relation) || uses.some((use) => use.relation === relation),
    );
  const upstream = above.reverse().filter(onlyFeeds);
  const copied = walkDown(flow, [...upstream, ...entity], carries).columns;
  const made = [...upstream, ...entity]
    .filter((column) => getRelation(column).definitions.some(({ query }) => query))
    .map((column) => {
      const role = [...walkUp(flow, [column], carries)].some((each) => each !== column && each.shape.relation)
        ? 'carries'
        : 'fills';
      return makeSite(flow, locateColumn(flow, column), {
        rank: 'edit',
        role,
        name: column.name,
        reason: `${formatColumn(column)} is made here.`,
      });
    });
  const listed = findUses(flow, upstream).filter(({ list, from }) => list && upstream.includes(from as Column));
  const sites = [...listed, ...uses].map((use) => {
    const { edge, list, relation, from, breaks, place } = use;
    const isDirect = list ? copied.has(from as Column) && !(list.isHistory && list.role !== 'declares') : breaks;
    const cleans =
      edge === 'computes' && use.column.toLowerCase() === from?.key && !isConsumer(relation) && line.has(relation);
    const role = isDirect ? (cleans ? 'carries' : chooseRole(use)) : list ? 'describes' : 'carries';
    const name = isDirect || relation.kind === 'exposure' ? (list ? use.column : from?.name) : undefined;
    const site = makeSite(flow, place, {
      rank: isDirect ? 'edit' : 'consider',
      role,
      name,
      reason: describeUse(use),
      newFile: list?.isHistory,
      type: findListedType(list, use.column),
    });
    if (edge === 'unknown') return { ...site, role: undefined, unread: true };
    return relation.kind === 'exposure' && from && copied.has(from)
      ? { ...site, role: 'reads' as const, basis: 'hint' as const }
      : site;
  });
  return distinctSites([...sites.filter(({ role }) => role === 'declares'), ...made, ...sites]);
}
