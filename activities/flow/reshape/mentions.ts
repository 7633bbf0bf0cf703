/** Has a name in a query mean a column by its new name. */
import type { Task } from '../edit/task.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn } from '../graph/nodes.js';
import { findPiece } from '../source/pieces.js';
import { detectLineBreak, type Edit, findLineEnd, findLineStart, makeInsertion } from '../source/place.js';
import type { Name } from '../sql/syntax.js';
import { isJoinKey, locateInStep, type Mention } from './lineage.js';
import { leaveOpen } from './reshaping.js';
import { makeQueryTask, replaceName } from './sql-edits.js';

export const findPart = ({ reference }: Mention, { key }: Column) =>
  reference.parts.findLast(({ text }) => text.toLowerCase() === key);

/** A dimension, an entity or a measure with no `expr` is its column's namesake. Metrics know it by that name, so it gains one. */
function addExpression(flow: Flow, { step: { owner }, column }: Mention, part: Name, to: string): Edit[] | undefined {
  const place = findPiece(owner.sql, part.start)?.place;
  const alias = column?.item?.alias && findPiece(owner.sql, column.item.alias.start)?.place;
  if (owner.relation.kind !== 'semantic-model' || !place || place.start !== alias?.start) return undefined;
  const text = flow.readText(place);
  const lead = /^([\s-]*)name:/.exec(text.slice(findLineStart(text, place.start), place.start))?.[1];
  const end = place.end + Number(/["']/.test(text.charAt(place.end)));
  if (lead === undefined) return [makeInsertion(place, end, `, expr: ${to}`)];
  return [
    makeInsertion(place, findLineEnd(text, end), `${detectLineBreak(text)}${' '.repeat(lead.length)}expr: ${to}`),
  ];
}

/** `findName` gives a column's new name, if it has one. Nothing where the mention means no such column. */
export function renameMention(flow: Flow, mention: Mention, findName: (column: Column) => string | undefined): Task[] {
  const { step, reference, inputs } = mention;
  const from = inputs.find((input) => findName(input.from))?.from;
  const to = from && findName(from);
  if (!from || !to) return [];
  const spot = locateInStep(step, reference, from.name);
  const reason = `${step.owner.relation.name} names ${from.name} here.`;
  const part = findPart(mention, from);
  if (!part)
    return [leaveOpen(spot, `${step.owner.relation.name} takes a whole row here, with ${from.name} under its name.`)];
  const other = inputs.find((input) => input.from.key === from.key && findName(input.from) !== to)?.from;
  const does = isJoinKey(mention) ? 'USING compares it with' : 'It may as well mean';
  if (other) return [leaveOpen(spot, `${reason} ${does} ${formatColumn(other)}, which keeps its name.`)];
  return [
    makeQueryTask(
      step,
      spot,
      reason,
      addExpression(flow, mention, part, to) ?? replaceName(flow, step.owner, part, to),
    ),
  ];
}
