/** A column of the requested name is not the requested field unless it is computed as the request says. */
import type { Discovery, Site } from '../../contracts/site.js';
import { makeSite } from '../columns/sites.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, formatColumn, listedColumn } from '../flow/graph/nodes.js';
import { locateColumn } from '../flow/questions/impact.js';
import { copies, walkUp } from '../flow/questions/walk.js';
import { readStatement } from '../flow/sql/read-statement.js';
import type { Expression } from '../flow/sql/syntax.js';
import { openFlowAt } from '../search/flow.js';
import type { GoalRun } from './goal.js';

const fingerprint = ({ print, references }: Expression) =>
  [print, ...references.map(({ parts }) => parts.at(-1)?.text.toLowerCase())].join();

function isComputedBy(flow: Flow, column: Column, expression: string): boolean {
  return [...walkUp(flow, [column], copies)].some(({ item, shape }) => {
    if (!item || !shape.step) return false;
    const query = readStatement(`select ${expression}\n`, shape.step.owner.query.dialect).writes[0]?.query;
    const [asked] = query?.kind === 'select' ? query.items : [];
    return asked !== undefined && fingerprint(asked.expression) === fingerprint(item.expression);
  });
}

/** The entity's columns that have a requested name and are computed in another way. They stay open for a person. */
export async function findNamesakes(run: GoalRun, { subject }: Discovery): Promise<Site[]> {
  const fields = run.request.fields?.filter(({ expression }) => expression) ?? [];
  if (!subject || !fields.length || run.template.search?.reach !== 'downstream') return [];
  const flow = await openFlowAt(run, run.snapshot.start, subject.programs);
  const shapes = subject.relations.flatMap((id) => flow.relation(id) ?? []).map((each) => flow.resolveShape(each));
  return fields.flatMap(({ name, expression = '' }) =>
    shapes.flatMap((shape) => {
      const column = listedColumn(shape, name);
      if (!column || isComputedBy(flow, column, expression)) return [];
      const reason = `${formatColumn(column)} is there already, and is not computed as ${expression}. Change it, or give the new field another name.`;
      return makeSite(flow, locateColumn(flow, column), { rank: 'consider', unread: true, reason });
    }),
  );
}
