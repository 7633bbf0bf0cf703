/** Turns what the steps of queries need into edits of the files that they were written in. */
import { fileKey } from '../../../contracts/site.js';
import { pushTo } from '../graph/catalog.js';
import type { Flow } from '../graph/flow.js';
import type { Column, Relation, Resolved, SelectStep, Step } from '../graph/nodes.js';
import { findOwnPlace } from '../graph/own-place.js';
import { locateColumn } from '../questions/impact.js';
import type { Route } from '../questions/route.js';
import { findPiece, findWritten } from '../source/pieces.js';
import { type Edit, makeInsertion, type Place } from '../source/place.js';
import type { Name } from '../sql/syntax.js';
import { renaming, spell } from './item.js';
import type { Needs, PlannedColumn } from './needs.js';
import { editSelect } from './select.js';
import { copyWithin, type IsShared, insertItems, joinEdits } from './source.js';

/** What one step needs. It has no `edits` where no file has a place for them. */
export interface QueryEdit {
  owner: Resolved;
  column?: Column;
  place: Place;
  reason: string;
  edits?: Edit[];
}

/** A value that names nothing, such as a parameter, is known only by its statement. */
export function placeInQuery(flow: Flow, column: Column): Place {
  const place = locateColumn(flow, column);
  const owner = column.shape.step?.owner;
  return owner && place === owner.relation.place ? owner.definition.place : place;
}

const overlaps = (a: Place, b: Place) => a.path === b.path && a.repo === b.repo && a.start < b.end && b.start < a.end;

/** A macro or a variable may be edited only if every query that has its text is on the route. */
function sharingTest({ flow, relations }: Route): IsShared {
  const known = new Map<string, boolean>();
  const isUsedBy = (place: Place, { definitions }: Relation) =>
    definitions.some(({ query }) =>
      query?.variants.some(({ pieces }) => pieces.some((piece) => overlaps(piece.place, place))),
    );
  return (place, { definition }) => {
    if (place.path === definition.place.path) return false;
    if (/(^|\/)dbt_(packages|modules)\//.test(place.path)) return true;
    const key = `${fileKey(place)} ${place.start}`;
    const isShared = known.get(key) ?? flow.relations.some((each) => !relations.has(each) && isUsedBy(place, each));
    known.set(key, isShared);
    return isShared;
  };
}

/** Has an extractor write the items of a select that it made up. */
function declareItems({ owner }: SelectStep, gains: PlannedColumn[], added: Needs['columns']): Edit[] | undefined {
  const items = gains.flatMap(({ column, name, item }) => {
    const form = added.find((each) => each.column.shape.relation === owner.relation && each.form.name === name)?.form;
    const sql = typeof item === 'object' ? copyWithin(owner.sql.text, item.of, item.changes) : item;
    return form && sql ? { like: column.name, column: form, sql } : [];
  });
  return items.length === gains.length ? owner.query.declareItems?.(items) : undefined;
}

function editItems(
  { flow, columns }: Route,
  step: SelectStep,
  gains: PlannedColumn[],
  added: Needs['columns'],
  isShared: IsShared,
): QueryEdit {
  const { column, item } = gains.find((each) => each.item) ?? (gains[0] as PlannedColumn);
  const does = column.inputs.some(({ from }) => columns.has(from)) ? 'passed on' : 'given its value';
  const beside = columns.has(column)
    ? `${column.name} is ${does} here.`
    : 'This select goes by position with one that has the precedent.';
  const reason = item ? beside : 'This select groups or orders by columns that * gives.';
  const edits = step.owner.query.declareItems
    ? declareItems(step, gains, added)
    : editSelect(flow, step, gains, isShared);
  return { owner: step.owner, column, place: placeInQuery(flow, column), reason, edits };
}

function addNames({ flow }: Route, owner: Resolved, after: Name, names: string[], isShared: IsShared) {
  const place = findWritten(owner.sql, after);
  // `* EXCLUDE a` has brackets only for several names.
  if (place && /\b(exclude|except)\s+$/i.test(owner.sql.text.slice(Math.max(0, after.start - 20), after.start))) {
    const added = names.map((name) => `, ${spell(owner, name, after)}`).join('');
    return [makeInsertion(place, place.start, '('), makeInsertion(place, place.end, `${added})`)];
  }
  const copies = names.map((name) => ({ of: after, changes: [renaming(owner, after, name)] }));
  return insertItems(flow, owner, after, copies, isShared);
}

function editNames(route: Route, { owner }: Step, entries: Needs['names'], isShared: IsShared): QueryEdit {
  const afters = [...new Set(entries.map(({ after }) => after))];
  const parts = afters.map((after) => {
    const names = entries.filter((each) => each.after === after).map(({ name }) => name);
    return addNames(route, owner, after, names, isShared);
  });
  const reason = `${afters[0]?.text} is in this list of names.`;
  return { owner, place: findOwnPlace(owner, afters[0]), reason, edits: joinEdits(parts) };
}

function qualify({ step: { owner }, reference, qualifier }: Needs['qualifiers'][number]): QueryEdit {
  // A macro's text is other queries' too, where the qualifier means nothing.
  const place = findPiece(owner.sql, reference.start)?.tag ? undefined : findWritten(owner.sql, reference);
  const reason = `The new column would make ${reference.text} ambiguous here.`;
  return {
    owner,
    place: findOwnPlace(owner, reference),
    reason,
    edits: place && [makeInsertion(place, place.start, qualifier)],
  };
}

export function editQueries(route: Route, { gains, names, qualifiers, columns }: Needs): QueryEdit[] {
  const isShared = sharingTest(route);
  const listed = new Map<Step, Needs['names']>();
  for (const entry of names) pushTo(listed, entry.step, entry);
  return [
    ...[...gains].flatMap(([{ step }, own]) =>
      step?.kind === 'select' ? editItems(route, step, own, columns, isShared) : [],
    ),
    ...[...listed].map(([step, entries]) => editNames(route, step, entries, isShared)),
    ...qualifiers.map(qualify),
  ].filter(({ edits }) => edits?.length !== 0);
}
