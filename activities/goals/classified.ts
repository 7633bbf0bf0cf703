import { listInputNames } from '../../contracts/request.js';
import { findEntries } from '../columns/annotations.js';
import { saysPersonal } from '../flow/formats/labels.js';
import type { Entry } from '../flow/graph/annotations.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Column } from '../flow/graph/nodes.js';
import { getRelation } from '../flow/questions/route.js';
import { anyEdge, carries, findOrigins, walkDown } from '../flow/questions/walk.js';
import { splitWords } from '../syntax/spellings.js';
import { annotateColumns, describeWanted } from './annotated.js';
import { PERSONAL } from './leads.js';
import { areAllMarked } from './marked.js';

const PERSONAL_DATA = {
  pattern: /pii|personal|sensitive|policy_?tag/i,
  keys: ['meta', 'tags', 'config', 'labels', 'policy_tags', 'policyTags', 'classification', 'pii', 'sensitive'],
};

/** Up to where the value is born, and down to every copy. One arm of a union may be personal where another is not. */
function findHolders(flow: Flow, own: Column[]): Column[] {
  const above = new Set(own);
  for (const column of above) {
    flow.resolve(getRelation(column));
    const [origin] = findOrigins(column, carries);
    if (origin && findOrigins(column, anyEdge).size === 1) above.add(origin);
  }
  return [...walkDown(flow, [...above], carries).columns].filter(({ shape }) => shape.relation);
}

const isStored = (column: Column) =>
  getRelation(column).definitions.every(({ build }) => build?.materialized !== 'ephemeral');

/** Each column is tagged as personal data of the requested class, at every stage that holds its value. */
export const classified = annotateColumns({
  followsCopies: true,
  want(run, flow, own) {
    const [wanted = 'personal'] = listInputNames(run.request, 'class');
    const inWords = wanted === 'personal' ? 'personal data' : `personal data (${wanted})`;
    const holds = ({ labels, description }: Entry) => {
      const said = [...labels, ...(description.match(new RegExp(PERSONAL, 'gi')) ?? [])];
      return said.some(saysPersonal) && (wanted === 'personal' || said.flatMap(splitWords).includes(wanted));
    };
    const amend = () => ({ personal: { class: wanted, lead: `P${inWords.slice(1)}.` } });
    const holders = findHolders(flow, own);
    const isDeclared = holders.some((column) => findEntries(flow, column).some(({ entry }) => entry.isWritten));
    return holders.flatMap((column) =>
      findEntries(flow, column)
        .filter(
          ({ entry }) =>
            entry.isWritten ||
            (entry.tests && isStored(column)) ||
            (own.includes(column) && (entry.tests || !isDeclared)),
        )
        .map((found) => ({ ...describeWanted(column, found), claim: `is tagged as ${inWords}`, holds, amend })),
    );
  },
  holdsOutside: (run, found, isInFlow) => areAllMarked(run, found, PERSONAL_DATA, isInFlow),
});
