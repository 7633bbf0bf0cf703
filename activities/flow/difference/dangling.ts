/** References outside SQL that find nothing, since the branch took their target away. */
import { fileKey } from '../../../contracts/site.js';
import type { Definition } from '../graph/extractor.js';
import type { Flow } from '../graph/flow.js';
import { listedColumn } from '../graph/nodes.js';
import type { Dangling, Unknown } from '../source/place.js';
import type { Difference, Fault } from './changes.js';

export const ONLY_WARNS = 'dbt only warns, and no longer runs the test.';

const KINDS: Record<Dangling['kind'], Definition['kind'][]> = {
  ref: ['model', 'seed', 'snapshot'],
  source: ['source'],
  metric: ['metric'],
  measure: ['semantic-model'],
};

/** What the branch's flow cannot read of whole files, less what stands as it did. */
export function listNewUnknowns({ base, branch }: Difference): Unknown[] {
  const known = new Set(base.unknowns.map(({ place, cause }) => `${fileKey(place)} ${cause}`));
  return branch.unknowns.filter(
    ({ place, cause }) => !known.has(`${fileKey(place)} ${cause}`) || base.readText(place) !== branch.readText(place),
  );
}

function listTargets(flow: Flow, repo: string, { kind, name }: Dangling): Definition[] {
  return flow.relations.flatMap((relation) =>
    relation.definitions.filter((each) => {
      if (each.place.repo !== repo || each.isUndefined || !KINDS[kind].includes(each.kind)) return false;
      if (kind === 'measure') return listedColumn(flow.resolveShape(relation), name);
      return [each.name, ...(each.aliases ?? [])].includes(name);
    }),
  );
}

/** Nothing where the base lacked the target too, or where it may have moved to what the flow cannot read. */
export function judgeDangling(difference: Difference, { place, dangling }: Unknown): Fault | undefined {
  if (!dangling) return undefined;
  const { base, branch } = difference;
  const kept = new Set(listTargets(branch, place.repo, dangling).map(({ id }) => id));
  if (listTargets(base, place.repo, dangling).every(({ id }) => kept.has(id))) return undefined;
  if (listNewUnknowns(difference).some((each) => !each.dangling && each.place.repo === place.repo)) return undefined;
  const { kind, name, isInTest } = dangling;
  const target = kind === 'metric' || kind === 'measure' ? `the ${kind} ${name}` : name;
  const message = `This refers to ${target}, which the branch removes or renames.`;
  return isInTest
    ? { outcome: 'warning', place, message: `${message} ${ONLY_WARNS}` }
    : { outcome: 'breaks', place, message };
}
