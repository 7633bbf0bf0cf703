/** Where a task's work belongs, when no site stands for it. */
import type { Discovery } from '../../contracts/site.js';
import { findEntries } from '../columns/annotations.js';
import { makeSite } from '../columns/sites.js';
import { recallColumns } from '../columns/subject.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Column } from '../flow/graph/nodes.js';
import { locateColumn } from '../flow/questions/impact.js';
import { getRelation } from '../flow/questions/route.js';
import { carries, sortUpstreamFirst, walkDown } from '../flow/questions/walk.js';
import type { Place } from '../flow/source/place.js';
import { openFlowAt } from '../search/flow.js';
import { keepNamed } from './annotated.js';
import type { GoalRun } from './goal.js';

/** `columns` are the request's in the entity's tables and models, upstream first. A message holds no rows. */
async function findInTables(
  run: GoalRun,
  { subject }: Discovery,
  choose: (flow: Flow, columns: Column[]) => Place | undefined,
) {
  if (!subject) return undefined;
  const flow = await openFlowAt(run, run.change.commits, subject.programs);
  const hasRows = (column: Column) =>
    getRelation(column).definitions.some(({ kind }) => kind !== 'message' && kind !== 'record');
  const own = keepNamed(run, recallColumns(flow, subject).filter(hasRows));
  const columns = sortUpstreamFirst(flow, own.map(getRelation)).flatMap((relation) =>
    own.filter((column) => getRelation(column) === relation),
  );
  const place = choose(flow, columns);
  return place && makeSite(flow, place, { rank: 'edit', reason: '' });
}

/** Where the column is checked: in its dbt entry, even one that is yet to be written, or else in its last table. */
export const findCheckedPlace = (run: GoalRun, found: Discovery) =>
  findInTables(run, found, (flow, columns) => {
    const last = columns.at(-1);
    return last && (findEntries(flow, last).find(({ entry }) => entry.tests)?.entry.place ?? locateColumn(flow, last));
  });

/** Where old rows stay as they were written: the first declared table or incremental model that has the column. */
export const findStoredPlace = (run: GoalRun, found: Discovery) =>
  findInTables(run, found, (flow, columns) => {
    const keepsRows = ({ shape }: Column) =>
      shape.relation?.definitions.some(
        ({ kind, build }) => kind === 'table' || kind === 'snapshot' || build?.materialized === 'incremental',
      );
    const stored = [...walkDown(flow, columns, carries).columns].find(keepsRows) ?? columns[0];
    return stored && locateColumn(flow, stored);
  });
