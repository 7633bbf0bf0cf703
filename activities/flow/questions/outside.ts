/** Tables that the workspace reads and does not declare, and which are taken to have a new field. */
import { respell, sameName } from '../../syntax/spellings.js';
import { pushTo } from '../graph/catalog.js';
import type { Flow } from '../graph/flow.js';
import { type Column, isOpen, listedColumn } from '../graph/nodes.js';
import type { Route } from './route.js';
import { anyEdge, carries, walkUp } from './walk.js';

interface Renaming {
  read: string;
  given: string;
  /** It is the precedent's. */
  isOwn: boolean;
}

/** For each column of the route whose list is open: what the selects take from beside it, and what they call that. */
function indexRenamings({ flow, upstream, entity }: Route): Map<Column, Renaming[]> {
  const index = new Map<Column, Renaming[]>();
  for (const own of [...upstream, ...entity].filter(({ item }) => item && !item.star)) {
    for (const { from: fed } of own.inputs.filter(({ from }) => isOpen(from.shape) && upstream.has(from))) {
      const renamings = own.shape.columns.flatMap((each) =>
        each.inputs
          .filter(({ from }) => from.shape === fed.shape)
          .map(({ from }) => ({ read: from.name, given: each.name, isOwn: each === own })),
      );
      for (const above of walkUp(flow, [fed], carries)) for (const each of renamings) pushTo(index, above, each);
    }
  }
  return index;
}

/** Whether some query takes a column of just this name from the table in which `column` is born. */
function isReadAsItIs({ flow }: Route, column: Column, name: string): boolean {
  const tables = [...walkUp(flow, [column], carries)].filter(({ inputs }) => !inputs.length).map(({ shape }) => shape);
  const listed = flow
    .using((word) => word === name.toLowerCase())
    .flatMap((relation) => flow.resolve(relation).flatMap(({ steps }) => steps.flatMap(({ shape }) => shape.columns)));
  return [...walkUp(flow, listed, anyEdge)].some(
    ({ shape, key }) => key === name.toLowerCase() && tables.includes(shape),
  );
}

const hasHumps = (name: string) => /[a-z]/.test(name) && /[A-Z]/.test(name);

const indexes = new WeakMap<Route, Map<Column, Renaming[]>>();

/**
 * A field's name above the query that puts underscores into such a table's names, as `orderId as order_id` does. The
 * precedent shows the table's style or, if it is one word, the other columns do.
 */
export function spellAsOutside(route: Route, column: Column, name: string): string {
  if (!route.upstream.has(column)) return name;
  const index = indexes.get(route) ?? indexRenamings(route);
  indexes.set(route, index);
  const all = index.get(column) ?? [];
  const telling = all.filter(({ read, given }) => !read.includes('_') && given.includes('_') && sameName(read, given));
  const isMixed = all.some(({ read }) => read.includes('_'));
  const own = telling.find(({ isOwn }) => isOwn)?.read;
  // Beside names with underscores, `zipcode` is only a word, while `zipCode` still shows a style.
  const like = isMixed && !(own && hasHumps(own)) ? undefined : (own ?? telling[0]?.read);
  if (!like || isReadAsItIs(route, column, name)) return name;
  return hasHumps(like) ? respell(name, like) : name.replaceAll('_', '');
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
