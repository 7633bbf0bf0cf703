import { listInputNames } from '../../contracts/request.js';
import { findEntries } from '../columns/annotations.js';
import type { Entry } from '../flow/graph/annotations.js';
import type { Column } from '../flow/graph/nodes.js';
import { getRelation } from '../flow/questions/route.js';
import { anyEdge, carries, findOrigins, walkDown } from '../flow/questions/walk.js';
import { type Asking, annotateColumns, describeWanted } from './annotated.js';
import { DEPRECATED, endSentence } from './leads.js';
import { areAllMarked } from './marked.js';
import { spareValueLists } from './value-lists.js';

const holds = ({ isDeprecated, description, labels }: Entry) =>
  isDeprecated ?? (DEPRECATED.test(description) || labels.some((label) => /^(is_)?deprecated$/i.test(label)));

/** A copy's relation may lack the replacement, so it is told where that is. */
function explain({ request }: Asking, home: Column | undefined): string[] {
  const qualify = (name: string) => (home && !name.includes('.') ? `${getRelation(home).name}.${name}` : name);
  return [
    ...listInputNames(request, 'replacement').map((name) => `Use ${qualify(name)} instead.`),
    ...listInputNames(request, 'reason').map(endSentence),
  ];
}

/** The field or event is marked as deprecated, in each format's own way, and so are the copies that would go with it. */
const isMarked = annotateColumns({
  followsCopies: true,
  want(run, flow, own) {
    const going = new Set(own);
    for (const column of walkDown(flow, own, carries).columns)
      if (column.shape.relation && [...findOrigins(column, anyEdge)].every((each) => going.has(each)))
        going.add(column);
    const isDeclared = own.some((column) => findEntries(flow, column).some(({ entry }) => entry.isWritten));
    return [...going].flatMap((column) => {
      const isOwn = own.includes(column);
      const why = explain(run, isOwn ? undefined : own[0]).join(' ');
      const amend = ({ isDeprecated, description }: Entry) => {
        const isSaid = DEPRECATED.test(description) || (!why && isDeprecated !== undefined);
        return { deprecates: true, lead: isSaid ? undefined : why ? `Deprecated: ${why}` : 'Deprecated.' };
      };
      return findEntries(flow, column)
        .filter(({ entry }) => entry.isWritten || (isOwn && (entry.tests || !isDeclared)))
        .map((found) => ({ ...describeWanted(column, found), claim: 'is marked as deprecated', holds, amend }));
    });
  },
  holdsOutside: (run, found, isInFlow) => areAllMarked(run, found, { pattern: /deprecat/i }, isInFlow),
});

export const deprecated: typeof isMarked = {
  ...isMarked,
  async locate(run, found) {
    const located = run.template.search?.unit === 'event' ? undefined : await isMarked.locate?.(run, found);
    return located ?? { sites: await spareValueLists(run, found), isWhole: false };
  },
};
