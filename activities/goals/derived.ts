/** A column of the requested name is not the requested field unless it is computed as the request says. */
import { type Discovery, type Finding, fileKey } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, formatColumn, listedColumn } from '../flow/graph/nodes.js';
import { locateColumn } from '../flow/questions/impact.js';
import { copies, walkUp } from '../flow/questions/walk.js';
import { readStatement } from '../flow/sql/read-statement.js';
import type { Expression } from '../flow/sql/syntax.js';
import { openFlowAt } from '../search/flow.js';
import type { Commits } from '../state/pinned.js';
import type { GoalRun } from './goal.js';

const fingerprint = ({ print, references }: Expression) =>
  [print, ...references.map(({ parts }) => parts.at(-1)?.text.toLowerCase())].join();

export function isComputedBy(flow: Flow, column: Column, expression: string): boolean {
  return [...walkUp(flow, [column], copies)].some(({ item, shape }) => {
    if (!item || !shape.step) return false;
    const query = readStatement(`select ${expression}\n`, shape.step.owner.query.dialect).writes[0]?.query;
    const [asked] = query?.kind === 'select' ? query.items : [];
    return asked !== undefined && fingerprint(asked.expression) === fingerprint(item.expression);
  });
}

async function findAt(run: GoalRun, { subject }: Discovery, commits: Commits): Promise<Finding[]> {
  const fields = run.request.fields?.filter(({ expression }) => expression) ?? [];
  if (!subject || !fields.length || run.template.search?.reach !== 'downstream') return [];
  const flow = await openFlowAt(run, commits, subject.programs);
  const shapes = subject.relations.flatMap((id) => flow.relation(id) ?? []).map((each) => flow.resolveShape(each));
  return fields.flatMap(({ name, expression = '' }) =>
    shapes.flatMap((shape) => {
      const column = listedColumn(shape, name);
      if (!column || isComputedBy(flow, column, expression)) return [];
      const place = locateColumn(flow, column);
      const message = `${formatColumn(column)} is there already, and is not computed as ${expression}. Change it, or give the new field another name.`;
      return { rule: 'flow-namesake', repo: place.repo, path: place.path, line: flow.findLine(place), message };
    }),
  );
}

/** The entity's columns that had a requested name before the run, and are still computed in another way. */
export async function findNamesakes(run: GoalRun, found: Discovery): Promise<Finding[]> {
  const before = await findAt(run, found, run.snapshot.start);
  const now = before.length ? await findAt(run, found, run.change.commits) : [];
  return now.filter((each) => before.some((old) => fileKey(old) === fileKey(each) && old.message === each.message));
}
