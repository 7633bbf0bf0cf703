import { BadInput } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';
import { fileKey, type Site } from '../../contracts/site.js';
import { distinctFiles, toFileRef } from '../syntax/sources.js';
import { readFilesNaming } from './fields.js';
import { type EntityFacts, weigh } from './hints.js';
import type { SearchContext } from './reading.js';
import type { Scored } from './sites.js';

const SETTLED_SHOWN = 200;
const WITHOUT_NAME_SHOWN = 8;
const WITHOUT_NAME_SCORE = 5;

/** One site says that a file follows its generator. */
export function summariseGenerated(sites: Scored[]): Site[] {
  const best = sites.find(({ rank, basis, score = 0 }) => (basis === 'fact' ? rank === 'edit' : score > 1));
  const reason = 'The file says that it is generated, so the change belongs in what it is made from.';
  return (best ? [best] : sites.slice(0, 1)).map((site) => ({
    ...site,
    rank: best ? 'consider' : 'elsewhere',
    basis: 'fact',
    generated: best !== undefined,
    reason,
  }));
}

/** A test's input and what it expects must change together. While any part of the tests is in doubt, none is drafted. */
export function holdBackTests(sites: Scored[]): Scored[] {
  const doubted = new Set(
    sites
      .filter(({ role, basis, rank }) => role === 'tests' && basis === 'hint' && rank !== 'elsewhere')
      .map(({ repo }) => repo),
  );
  return sites.map((site) =>
    site.role === 'tests' && site.rank === 'edit' && site.basis === 'fact' && doubted.has(site.repo)
      ? { ...site, rank: 'consider', basis: 'hint', score: 6 }
      : site,
  );
}

/** Where the route is in doubt, so are the producers and fixtures that have the entity's other fields but not the precedent. */
export async function findFilesWithoutName(
  sites: Site[],
  known: EntityFacts,
  { sources, entity, settled, search }: SearchContext,
): Promise<Scored[]> {
  const listed = new Set(sites.filter(({ rank, basis }) => rank !== 'elsewhere' || basis === 'hint').map(fileKey));
  return (await readFilesNaming(sources, entity, settled))
    .filter(
      (source) =>
        !listed.has(fileKey(source)) && ['source', 'test'].includes(source.category) && !source.path.endsWith('.sql'),
    )
    .map((source) => ({ source, ...weigh({ source }, known) }))
    .filter(({ score }) => score >= WITHOUT_NAME_SCORE)
    .sort((a, b) => b.score - a.score)
    .slice(0, WITHOUT_NAME_SHOWN)
    .map(({ source, score, why }) => ({
      ...toFileRef(source),
      line: 1,
      rank: 'consider',
      basis: 'hint',
      role: source.category === 'test' ? 'tests' : undefined,
      reason: `This file lacks ${search.follow[0]}, but ${why.replace('it stands among', 'it has')}.`,
      score: score / 2,
    }));
}

/** Facts in the order found, then candidates best first. What is settled and needs nothing is listed only so far. */
export function keepWithinLimit(sites: Scored[]): Site[] {
  const select = (rank: Site['rank']) => sites.filter((site) => site.basis === 'fact' && site.rank === rank);
  const edits = select('edit');
  if (edits.length > LIMITS.sites)
    throw new BadInput(
      `The change has over ${LIMITS.sites} sites to edit. Narrow it with "until", or name a rarer precedent.`,
    );
  const candidates = sites.filter(({ basis }) => basis === 'hint').sort((a, b) => (b.score ?? 9) - (a.score ?? 9));
  const seen = new Map<string, number>();
  const isAmongFirst = (site: Site) =>
    (seen.set(fileKey(site), (seen.get(fileKey(site)) ?? 0) + 1).get(fileKey(site)) ?? 0) <= 12;
  const settled = [...select('consider'), ...distinctFiles(select('elsewhere').reverse()).reverse()].slice(
    0,
    SETTLED_SHOWN,
  );
  return [...edits, ...candidates.filter(isAmongFirst), ...settled].map(
    ({ score: _, owner: __, present, ...site }: Scored) => ({
      ...site,
      reason: site.reason.slice(0, 400),
      ...(present?.length && { present }),
    }),
  );
}
