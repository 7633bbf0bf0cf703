/** The readers of some columns that the flow cannot see into, any of which may name them. */
import type { Task } from '../edit/task.js';
import type { Flow } from '../graph/flow.js';
import { type Column, formatColumn, type Relation, readsWhole } from '../graph/nodes.js';
import { findUnseen } from '../questions/impact.js';
import { getRelation } from '../questions/route.js';
import type { Place } from '../source/place.js';
import { keepOfRelations } from './lineage.js';
import { leaveOpen } from './reshaping.js';

function listForReader(flow: Flow, relation: Relation, column: Column): Task[] {
  const open = (place: Place, reason: string, role: Task['role'] = 'carries') =>
    leaveOpen({ relation, place, name: column.name, role }, reason, 'sight');
  const [own, used] = [getRelation(column), formatColumn(column)];
  const names = ({ start, end, ...file }: Place) =>
    flow
      .readText(file)
      .slice(start, end)
      .toLowerCase()
      .split(/[^\p{L}\d_]+/u)
      .includes(column.key);
  const switchedOff = relation.definitions
    .flatMap(({ query }) => query?.switchedOff?.filter(names) ?? [])
    .map((place) =>
      open(place, `${column.name} also stands in a branch of ${relation.name} that the project's settings switch off.`),
    );
  if (relation === own) return switchedOff;
  if (readsWhole(relation))
    return [
      open(
        relation.place,
        `The ${relation.kind} ${relation.name} depends on ${own.name}, and does not say which columns it uses.`,
        'reads',
      ),
    ];
  const unknown = flow
    .resolve(relation)
    .flatMap((owner) =>
      findUnseen(owner, new Set([column.key])).map(({ place, cause }) =>
        open(
          place.path === owner.definition.place.path ? place : owner.definition.place,
          `${relation.name} may use ${used}, and the flow cannot tell: ${cause}.`,
        ),
      ),
    );
  return [...switchedOff, ...unknown];
}

/** A reader that depends on a relation as a whole, as an exposure does. */
export const isWholeReader = ({ needs, role }: Task) => needs === 'sight' && role === 'reads';

export const listUnseenReaders = (flow: Flow, columns: Iterable<Column>): Task[] =>
  keepOfRelations(columns).flatMap((column) =>
    [getRelation(column), ...flow.findReaders(getRelation(column))].flatMap((each) =>
      listForReader(flow, each, column),
    ),
  );
