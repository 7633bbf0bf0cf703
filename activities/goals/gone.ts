import type { Site } from '../../contracts/site.js';
import { recallColumns } from '../columns/subject.js';
import { getRelation } from '../flow/questions/route.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';

/** No place declares, fills, carries or reads the name. */
export const gone: Goal = {
  async holdsAlready(run, { sites }) {
    // A table that readers have left is still filled. An applied migration names a column for ever.
    const uses = run.template.search?.unit === 'entity' ? ['reads'] : ['reads', 'fills', 'carries'];
    const isLive = ({ rank, name, role, basis }: Site) =>
      basis === 'hint'
        ? name !== undefined
        : rank === 'edit' || (rank === 'consider' && name !== undefined && uses.includes(role ?? ''));
    return !sites.some((site) => site.unread || (!site.newFile && !site.generated && isLive(site)));
  },
  expect(run, comparison) {
    const affected = expectOnlyAffected(run, comparison);
    const columns = recallColumns(comparison.base, comparison.subject);
    const removes = columns.map((column) => ({ relation: getRelation(column).id, name: column.name }));
    return { ...affected, mayDrop: affected.mayChange, removes };
  },
};
