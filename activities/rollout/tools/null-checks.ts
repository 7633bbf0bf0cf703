/** The tests and constraints that a new column's nulls fail, in a table that keeps its old rows. */
import type { Flow } from '../../flow/graph/flow.js';
import type { Relation } from '../../flow/graph/nodes.js';
import { copies, walkDown } from '../../flow/questions/walk.js';
import { joinNames } from '../plan/step.js';

const MOST_NAMED = 3;

/** Says that the `remedy` is required, and why. Nothing if no check of the columns, or of their copies, rejects null. */
export function requireFill(flow: Flow, relation: Relation | undefined, gained: string[], remedy: string) {
  const starts = relation ? flow.resolveShape(relation).columns.filter(({ name }) => gained.includes(name)) : [];
  const checks = [...walkDown(flow, starts, copies).columns].flatMap(({ shape: { relation: owner }, key, name }) =>
    (owner?.lists ?? [])
      .filter(({ rejectsNull, columns }) => rejectsNull && columns.some((each) => each.name.toLowerCase() === key))
      .map(({ label, rejectsNull }) => ({
        text: `${label} on ${owner?.name}.${name}`,
        // A reader may leave the old rows out.
        isSure: rejectsNull === 'always' && owner === relation,
      })),
  );
  if (!checks.length) return undefined;
  const sure = checks.filter(({ isSure }) => isSure);
  const named = joinNames((sure.length ? sure : checks).slice(0, MOST_NAMED).map(({ text }) => text));
  return `Its old rows will hold null, which fails ${named}. So ${remedy} is required${sure.length ? '' : ' if that covers them'}.`;
}

export const REFRESH_OR_FILL = 'a full refresh, or a fill of those rows,';
export const FILL_BY_HAND = 'a fill of those rows by hand';
