/** What a branch's changes reach, whether that breaks or not. */
import { fileKey } from '../../../contracts/site.js';
import type { Relation } from '../graph/nodes.js';
import { findUses, type Use } from '../questions/impact.js';
import { getRelation } from '../questions/route.js';
import { isRedefined } from '../verdict/touched.js';
import { listLosses } from './breaks.js';
import type { Difference, Fault } from './changes.js';

/** The base's uses of what is lost, less those that the branch has mended and all that lies beyond those. */
export function findReachOfLosses({ base, branch, changes }: Difference, breaks: Fault[]): Use[] {
  const lost = listLosses(changes).map(({ old }) => old);
  const broken = new Set(breaks.flatMap(({ relation }) => relation?.id ?? []));
  const affected = new Set<Relation>();
  return findUses(base, lost).flatMap((use) => {
    const { relation, from, place, list } = use;
    const now = branch.relation(relation.id);
    const isReached = from && (lost.includes(from) || affected.has(getRelation(from)));
    if (!now || !isReached || list) return [];
    if (broken.has(relation.id) || !isRedefined(relation, now)) affected.add(relation);
    // A line of the base is a line of the branch only in a file that is as it was.
    const stands = affected.has(relation) && base.readText(place) === branch.readText(place);
    return stands ? { ...use, breaks: use.breaks && broken.has(relation.id) && lost.includes(from) } : [];
  });
}

/** The descriptions that outlive a column, and the uses of columns that are new, or have other values or types. */
export function findReachOfValues({ branch, changes }: Difference): Use[] {
  const stale = listLosses(changes).flatMap(({ relation, old }) =>
    relation.lists
      .filter(({ role, mustExist }) => role === 'describes' && !mustExist)
      .flatMap(({ columns }) => columns.filter(({ name }) => name.toLowerCase() === old.key))
      .map(({ place }): Use => ({ relation, column: old.name, edge: 'describes', place, breaks: false, from: old })),
  );
  const starts = changes.flatMap(({ change, relation, now }) =>
    change === 'rows' ? branch.resolveShape(relation).columns : change !== 'renamed' && now ? now : [],
  );
  const uses = findUses(branch, [...new Set(starts)]).filter(({ edge }) => edge !== 'describes');
  const distinct = new Map(stale.map((use) => [`${fileKey(use.place)} ${use.place.start}`, use]));
  return [...distinct.values(), ...uses.map((use) => ({ ...use, breaks: false }))];
}
