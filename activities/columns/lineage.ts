/** The flow around a relation or a column, as text for a specialist. */

import { fileKey } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, formatColumn, type Relation } from '../flow/graph/nodes.js';
import { findKnownColumn, findNamed } from '../flow/questions/entity.js';
import { findUses, locateColumn } from '../flow/questions/impact.js';
import { anyEdge, walkUp } from '../flow/questions/walk.js';
import { clip } from '../text/clip.js';
import { listed } from '../text/listing.js';
import { toImpact } from './impact-report.js';
import { listColumnNames } from './trace.js';

const MOST_LINES = 60;

const writeList = (heading: string, lines: string[]) => `${heading}:\n${listed(lines, MOST_LINES) || 'none found'}`;

function describeRelations(flow: Flow, own: Relation[]): string[] {
  const walk = (next: (relation: Relation) => Iterable<Relation>) => {
    const reached = new Set(own);
    for (const relation of reached) for (const other of next(relation)) reached.add(other);
    return [...reached].slice(own.length).map((each) => `${each.name} (${fileKey(each.place)})`);
  };
  return [
    writeList(
      'upstream',
      walk((each) => flow.findInputs(each)),
    ),
    writeList(
      'downstream',
      walk((each) => flow.findReaders(each)),
    ),
  ];
}

function describeColumns(flow: Flow, columns: Column[]): string[] {
  const sources = [...walkUp(flow, columns, anyEdge)].filter(({ shape }) => shape.relation).reverse();
  const describeSource = (column: Column) => {
    const place = locateColumn(flow, column);
    const how = !column.inputs.length ? ', born here' : '';
    return `${formatColumn(column)} (${fileKey(place)}:${flow.findLine(place)}${how})`;
  };
  const uses = toImpact(flow, findUses(flow, columns)).map(
    (use) =>
      `${use.relation}.${use.column} (${fileKey(use)}:${use.line}, ${[use.edge, use.cause].filter(Boolean).join(': ')})`,
  );
  return [writeList('upstream', sources.map(describeSource)), writeList('downstream', uses)];
}

export function describeLineage(flow: Flow, entity: string, column?: string): string {
  const own = findNamed(flow, entity).find((tier) => tier.length);
  if (!own) return `The flow has no table, model or message "${entity}". It does not follow values through programs.`;
  if (!column) return describeRelations(flow, own).join('\n');
  const columns = own.flatMap((relation) => findKnownColumn(flow, relation, column) ?? []);
  if (columns.length) return describeColumns(flow, columns).join('\n');
  return `${entity} has no column "${column}" that the flow can see. It has: ${clip(listColumnNames(flow, own).join(', '), 2000)}`;
}
