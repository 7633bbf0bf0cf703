/** Finds, for a column of the route, the new field's column beside it: its twin. */
import { isSameWay, listFeeds } from './feeds.js';
import { type Column, findColumn, isOpen, knownColumns } from './graph.js';
import { mayBeBirth, type NewField, nameBeside, type Route, relationOf } from './route.js';
import { anyEdge, carries, type Follows, findOrigins, walkUp } from './walk.js';

export const spelling = (name: string) => name.toLowerCase().replace(/[^\p{L}\d]/gu, '');

export interface Twins {
  /** Nothing where the field has not arrived. */
  find(column: Column): Column | undefined;
  /** It comes through every arm, variant and side of a join that the column comes through. */
  isAlongside(column: Column, twin: Column): boolean;
}

export function twinFinder(route: Route, field: NewField): Twins {
  const twins = new Map<Column, Column | undefined>();
  const pairs = new Map<Column, Map<Column, boolean>>();
  const entities = new Set(route.entity.map(relationOf));
  const formAt = (column: Column) => field.formIn(relationOf(column));
  const followsAt = (column: Column): Follows => (formAt(column).expression ? anyEdge : carries);
  const expectedName = ({ name }: Column) => nameBeside(name, [[route.like, field.name]]).toLowerCase();

  /** A seed that stands in for a source may lack some of its columns, but where it has the precedent it is to have the field. */
  const isUndeclared = (twin: Column) =>
    twin.shape.relation?.lists.some(({ role }) => role === 'declares') &&
    !twin.shape.columns.includes(twin) &&
    twin.shape.columns.some((each) => route.columns.has(each));

  function findByName(column: Column): Column | undefined {
    const { shape } = column;
    const { name, expression } = formAt(column);
    const names = [nameBeside(column.name, [[route.like, name]]), name].map(spelling);
    const listed = shape.columns.find((each) => names.includes(spelling(each.name)));
    if (listed || expression || !isOpen(shape)) return listed;
    const passed = findColumn(shape, name);
    const isSeen = (each: Column) => !isUndeclared(each) && each.inputs.every(({ edge }) => edge !== 'unknown');
    return passed && [...walkUp(route.flow, [passed], anyEdge)].every(isSeen) ? passed : undefined;
  }

  function isAlongside(column: Column, twin: Column): boolean {
    const known = pairs.get(column) ?? new Map<Column, boolean>();
    if (known.has(twin)) return known.get(twin) as boolean;
    // A table may be filled from itself.
    pairs.set(column, known.set(twin, true));
    const standsBeside = (from: Column, other: Column) =>
      (from.shape.relation && find(from) === other) || (!mayBeBirth(route, from) && isAlongside(from, other));
    const own = listFeeds(twin, followsAt(column));
    const isMatched = listFeeds(column, carries)
      .filter(({ from }) => route.columns.has(from))
      .every((feed) => own.some((other) => isSameWay(feed, other) && standsBeside(feed.from, other.from)));
    known.set(twin, isMatched);
    return isMatched;
  }

  function findDownstream(column: Column): Column | undefined {
    const { shape } = column;
    const origins = [...findOrigins(column, carries)].filter((each) => route.columns.has(each));
    const wanted = origins.flatMap((origin) => find(origin) ?? []);
    if (!origins.length || wanted.length < origins.length)
      return entities.has(relationOf(column)) ? findByName(column) : undefined;
    for (const { name } of isOpen(shape) ? wanted : []) findColumn(shape, name);
    const others = knownColumns(shape).filter((each) => !route.columns.has(each));
    const pick = (candidates: Column[]) => candidates.find(({ key }) => key === expectedName(column)) ?? candidates[0];
    const alongside = pick(others.filter((each) => isAlongside(column, each)));
    if (alongside) return alongside;
    // It may have come another way, as by a join back to the entity.
    const rivals = knownColumns(shape).filter((each) => route.columns.has(each));
    const taken = rivals.map(expectedName).filter((name) => name !== expectedName(column));
    const derives = (each: Column) => {
      const own = findOrigins(each, followsAt(column));
      return wanted.every((twin) => own.has(twin));
    };
    return pick(others.filter((each) => !taken.includes(each.key) && derives(each)));
  }

  function find(column: Column): Column | undefined {
    if (!twins.has(column)) {
      twins.set(column, undefined);
      twins.set(column, mayBeBirth(route, column) ? findByName(column) : findDownstream(column));
    }
    return twins.get(column);
  }

  return { find, isAlongside };
}
