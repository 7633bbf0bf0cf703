/** Tables that the workspace reads and does not declare, and which are taken to have a new field. */
import { respell, sameName } from '../../syntax/spellings.js';
import type { Flow } from '../graph/flow.js';
import { type Column, isOpen, listedColumn } from '../graph/nodes.js';
import type { Route } from './route.js';
import { carries, walkUp } from './walk.js';

/** The columns that the selects on the route take from where `column` is, each with the name that they give it. */
function listRenamings({ flow, columns }: Route, column: Column): { read: string; given: string; isOwn: boolean }[] {
  return [...columns].flatMap((own) => {
    const feed = own.item?.star
      ? undefined
      : own.inputs.find(({ from }) => isOpen(from.shape) && walkUp(flow, [from], carries).has(column));
    if (!feed || !own.item) return [];
    return own.shape.columns.flatMap((each) =>
      each.inputs
        .filter(({ from }) => from.shape === feed.from.shape)
        .map(({ from }) => ({ read: from.name, given: each.name, isOwn: each === own })),
    );
  });
}

/**
 * A field's name above the query that puts underscores into such a table's names, as `orderId as order_id` does. The
 * precedent shows the table's style or, if it is one word, the other columns do where they all agree.
 */
export function spellAsOutside(route: Route, column: Column, name: string): string {
  if (!route.upstream.has(column)) return name;
  const all = listRenamings(route, column);
  const telling = all.filter(({ read, given }) => !read.includes('_') && given.includes('_') && sameName(read, given));
  const isMixed = all.some(({ read }) => read.includes('_'));
  const like = (telling.find(({ isOwn }) => isOwn) ?? (isMixed ? undefined : telling[0]))?.read;
  if (!like) return name;
  return /[a-z]/.test(like) && /[A-Z]/.test(like) ? respell(name, like) : name.replaceAll('_', '');
}

/** The columns of such tables that new columns are read from, unless a query of the base read them already. */
export function findAssumed(base: Flow, flow: Flow, added: Column[]): Column[] {
  const isNew = ({ shape: { relation }, name }: Column) => {
    const old = relation?.definitions.some(({ query }) => query) && base.relation(relation.id);
    return !old || !listedColumn(base.resolveShape(old), name);
  };
  return [...walkUp(flow, added, (input, column) => carries(input, column) && isNew(column))].filter(
    ({ shape: { relation }, inputs }) =>
      relation &&
      !inputs.length &&
      !relation.definitions.some(({ query }) => query) &&
      !relation.lists.some(({ role }) => role === 'declares'),
  );
}
