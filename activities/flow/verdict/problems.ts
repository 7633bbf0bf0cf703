/** What would make a database, or dbt, refuse a relation. */
import type { ColumnList } from '../graph/extractor.js';
import type { Flow } from '../graph/flow.js';
import { findColumn, type Relation, type Resolved, type Shape } from '../graph/nodes.js';
import { findOwnPlace } from '../graph/own-place.js';
import { findPiece } from '../source/pieces.js';
import { type Remark, remark } from './types.js';

function checkQuery(owner: Resolved): Remark[] {
  const { relation, problems, statement, query, definition } = owner;
  const remarks = problems.map(({ text, span, missing }) => ({
    ...remark('broken', relation, findOwnPlace(owner, span), `In ${relation.name}, ${text}.`),
    missing,
    // From the middle of the name, since its quotes are not the list's.
    isOptional: missing && span ? findPiece(owner.sql, (span.start + span.end) >> 1)?.isOptional : undefined,
  }));
  if (!statement.error || query.unknowns.length) return remarks;
  const message = statement.isMalformed
    ? `The SQL of ${relation.name} does not parse.`
    : `The flow can no longer read ${relation.name}: ${statement.error}.`;
  return [...remarks, remark('broken', relation, definition.place, message)];
}

function checkList(relation: Relation, shape: Shape, list: ColumnList): Remark[] {
  const { columns, label, mustExist, mustBeWhole } = list;
  const listed = new Set(columns.map(({ name }) => name.toLowerCase()));
  const unknown = mustExist ? columns.filter(({ name }) => !findColumn(shape, name)) : [];
  const missing = mustBeWhole ? shape.columns.filter(({ key }) => key && !listed.has(key)) : [];
  return [
    ...unknown.map(({ name, place }) => ({
      ...remark('broken', relation, place, `${relation.name} has no column ${name}, which is in ${label}.`),
      missing: name,
    })),
    ...missing.map(({ name }) => {
      const message = `${name} of ${relation.name} is missing from ${label}, which must list every column.`;
      return remark('broken', relation, list.place, message);
    }),
  ];
}

export function listProblems(flow: Flow, relation: Relation): Remark[] {
  const shape = flow.resolveShape(relation);
  return [
    ...flow.resolve(relation).flatMap(checkQuery),
    ...relation.lists.flatMap((list) => checkList(relation, shape, list)),
  ];
}
