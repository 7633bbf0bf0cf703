/** Which column a list of accepted values belongs to, for the changes that concern a value or an event. */
import { type Discovery, fileKey, type Site } from '../../contracts/site.js';
import { findEntries } from '../columns/annotations.js';
import { makeSite } from '../columns/sites.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, findColumn, formatColumn } from '../flow/graph/nodes.js';
import { findKnownColumn, findNamed } from '../flow/questions/entity.js';
import { locateColumn } from '../flow/questions/impact.js';
import { getRelation } from '../flow/questions/route.js';
import { anyEdge, carries, walkDown, walkUp } from '../flow/questions/walk.js';
import type { Place } from '../flow/source/place.js';
import { openFlowAt } from '../search/flow.js';
import type { GoalRun } from './goal.js';

interface ValueList {
  column: Column;
  place: Place;
  values: string[];
}

function listValueLists(flow: Flow): ValueList[] {
  const tested = flow.relations.flatMap((relation) =>
    relation.lists
      .filter(({ role, label }) => role === 'tests' && label.includes('accepted_values'))
      .flatMap(({ columns: [first] }) => (first && findColumn(flow.resolveShape(relation), first.name)) ?? []),
  );
  return [...new Set(tested)].flatMap((column) =>
    findEntries(flow, column)
      .flatMap(({ entry }) => entry.tests ?? [])
      .flatMap((test) => (test.kind === 'accepted_values' && test.place ? { ...test, place: test.place, column } : [])),
  );
}

const findListAt = (flow: Flow, lists: ValueList[], site: Site) =>
  lists.find(
    ({ place }) =>
      fileKey(place) === fileKey(site) &&
      flow.findLine(place) <= site.line &&
      site.line <= flow.findLine({ ...place, start: place.end - 1 }),
  );

/** The columns that the entity names, as `orders.status` does, or those of its relations that accept the precedent. */
function findEnumerated(flow: Flow, lists: ValueList[], entity: string[], [like = '']: string[]): Column[] {
  const findBest = (name: string) => findNamed(flow, name).find((tier) => tier.length) ?? [];
  return entity.flatMap((name) => {
    const [, table, column = ''] = /^(.+)[. ](\w+)$/.exec(name) ?? [];
    const named = table ? findBest(table).flatMap((relation) => findKnownColumn(flow, relation, column) ?? []) : [];
    const relations = findBest(name);
    const accepting = lists.filter(
      (list) => relations.includes(getRelation(list.column)) && list.values.includes(like),
    );
    // Of two columns that accept it, the request may mean either.
    return named.length || new Set(accepting.map((list) => list.column.key)).size > 1
      ? named
      : accepting.map((list) => list.column);
  });
}

async function openLists(run: GoalRun, { follow }: Discovery) {
  const flow = await openFlowAt(run, run.change.commits);
  const lists = listValueLists(flow);
  return { flow, lists, own: findEnumerated(flow, lists, run.request.entity ?? [], follow) };
}

/** A list of the column or of a copy must gain the value, and one of a column that has nothing to do with it must not. */
export async function settleValueLists(run: GoalRun, found: Discovery): Promise<Site[]> {
  const { flow, lists, own } = await openLists(run, found);
  if (!own.length) return found.sites;
  const copied = new Set([...walkUp(flow, own, carries), ...walkDown(flow, own, carries).columns]);
  const related = walkDown(flow, [...walkUp(flow, own, anyEdge)], anyEdge).columns;
  return found.sites.map((site): Site => {
    const { column } = findListAt(flow, lists, site) ?? {};
    if (!column) return site;
    const reason = `${site.name} is an accepted value of ${formatColumn(column)}`;
    if (copied.has(column)) return { ...site, rank: 'edit', role: 'declares', basis: 'fact', reason: `${reason}.` };
    // A program may lie between two tables whose columns have one name.
    if (related.has(column) || own.some(({ key }) => key === column.key)) return site;
    return { ...site, rank: 'elsewhere', basis: 'fact', reason: `${reason}, which is another column.` };
  });
}

/** Where the column's values are listed or, failing that, where it is declared or made. */
export async function findValueList(run: GoalRun, found: Discovery): Promise<Site | undefined> {
  const { flow, lists, own } = await openLists(run, found);
  const place = lists.find(({ column }) => own.includes(column))?.place ?? (own[0] && locateColumn(flow, own[0]));
  return place && makeSite(flow, place, { rank: 'edit', reason: '' });
}

/** Old rows keep a deprecated event, so the tests that accept it stay. */
export async function spareValueLists(run: GoalRun, found: Discovery): Promise<Site[]> {
  const { flow, lists } = await openLists(run, found);
  return found.sites.map((site): Site => {
    const { column } = findListAt(flow, lists, site) ?? {};
    const reason = column && `${formatColumn(column)} must go on accepting ${site.name}, which old rows still have.`;
    return reason ? { ...site, rank: 'consider', role: 'tests', basis: 'fact', reason } : site;
  });
}
