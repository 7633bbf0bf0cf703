import { namesIn } from '../../contracts/request.js';
import { findMovers } from '../columns/readers.js';
import { locateAll } from '../columns/subject.js';
import type { Flow } from '../flow/graph/flow.js';
import { findRelations } from '../search/trace.js';
import type { Goal } from './goal.js';
import { gone } from './gone.js';

/** Every reader of `from` reads `to`. */
export const moved: Goal = {
  holdsAlready: gone.holdsAlready,
  async expect(run, { subject, search, base, change }) {
    async function findReaders(flow: Flow) {
      const to = locateAll(
        flow,
        await findRelations(run, flow, namesIn(run.request, 'to')),
        undefined,
        false,
      ).relations;
      await findRelations(run, flow, search.entity);
      return findMovers(
        flow,
        subject.relations.flatMap((id) => flow.relation(id) ?? []),
        to,
      );
    }
    const movers = (await findReaders(base)).map(({ id }) => id);
    return {
      mayChange: ({ id }) => movers.includes(id),
      stillRead: (await findReaders(change)).filter(({ id }) => movers.includes(id)),
    };
  },
};
