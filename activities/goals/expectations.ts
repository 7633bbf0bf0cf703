/** What several goals ask of the flow. */

import { fileKey } from '../../contracts/site.js';
import { findAffected, recallColumns } from '../columns/subject.js';
import type { Relation } from '../flow/graph/nodes.js';
import { getRelation } from '../flow/questions/route.js';
import type { Expectation } from '../flow/verdict/index.js';
import type { Run } from '../state/run.js';
import type { Comparison } from './goal.js';

/** A relation may gain a column where only a hint or a judgement pointed, since the route does not show those. */
export function allowCandidates(run: Run<'sites'>): (relation: Relation) => boolean {
  // That a person has left a site out gives no leave to add anything.
  const doubtful = run.sites.all.filter((site) => site.origin === 'search' && (site.was ?? site).basis !== 'fact');
  const candidates = new Set(doubtful.map(fileKey));
  return (relation) => [relation, ...relation.lists].some(({ place }) => candidates.has(fileKey(place)));
}

/** Nothing changes but the requested columns, and what is made from them. */
export function expectOnlyAffected(run: Run<'sites'>, { subject, base, change }: Comparison): Expectation {
  const affected = new Set(
    [...findAffected(base, recallColumns(base, subject))].flatMap((column) => [
      getRelation(column).id,
      `${getRelation(column).id} ${column.key}`,
    ]),
  );
  const readsAffected = (relation: Relation) => [...change.findInputs(relation)].some(({ id }) => affected.has(id));
  const mayChange = (relation: Relation, name?: string) =>
    affected.has(name ? `${relation.id} ${name.toLowerCase()}` : relation.id) || (!name && readsAffected(relation));
  return { mayGain: allowCandidates(run), mayChange };
}
