/** Finds, for a column of the route, the new field's column beside it: its counterpart. */

import { type Column, findColumn, isOpen, knownColumns } from '../graph/nodes.js';
import { isSameWay, listFeeds } from './feeds.js';
import { spellAsOutside } from './outside.js';
import { deriveName, getRelation, mayBeBirth, type NewField, type Route } from './route.js';
import { anyEdge, carries, type Follows, findOrigins, walkUp } from './walk.js';

export const normaliseName = (name: string) => name.toLowerCase().replace(/[^\p{L}\d]/gu, '');

export interface Counterparts {
  /** Nothing where the field has not arrived. */
  find(column: Column): Column | undefined;
  /** It comes through every arm, variant and side of a join that the column comes through. */
  isAlongside(column: Column, counterpart: Column): boolean;
}

export function createCounterpartFinder(route: Route, field: NewField): Counterparts {
  const counterparts = new Map<Column, Column | undefined>();
  const pairs = new Map<Column, Map<Column, boolean>>();
  const entities = new Set(route.entity.map(getRelation));
  const getForm = (column: Column) => field.getForm(getRelation(column));
  const chooseEdges = (column: Column): Follows => (getForm(column).expression ? anyEdge : carries);
  const expectedName = ({ name }: Column) => deriveName(name, [[route.like, field.name]]).toLowerCase();

  /** A seed that stands in for a source may lack some of its columns, but where it has the precedent it is to have the field. */
  const isUndeclared = (counterpart: Column) =>
    counterpart.shape.relation?.lists.some(({ role }) => role === 'declares') &&
    !counterpart.shape.columns.includes(counterpart) &&
    counterpart.shape.columns.some((each) => route.columns.has(each));

  function findByName(column: Column): Column | undefined {
    const { shape } = column;
    const { name, expression } = getForm(column);
    const names = [deriveName(column.name, [[route.like, name]]), name].map(normaliseName);
    const listed = shape.columns.find((each) => names.includes(normaliseName(each.name)));
    if (listed || expression || !isOpen(shape)) return listed;
    // A name that a hop goes on to change is the source's own.
    const isRenamed = route.entity.some((each) => getForm(each).name !== name);
    const passed = findColumn(shape, isRenamed ? name : spellAsOutside(route, column, name));
    const isSeen = (each: Column) => !isUndeclared(each) && each.inputs.every(({ edge }) => edge !== 'unknown');
    return passed && [...walkUp(route.flow, [passed], anyEdge)].every(isSeen) ? passed : undefined;
  }

  function isAlongside(column: Column, counterpart: Column): boolean {
    const known = pairs.get(column) ?? new Map<Column, boolean>();
    if (known.has(counterpart)) return known.get(counterpart) as boolean;
    // A table may be filled from itself.
    pairs.set(column, known.set(counterpart, true));
    const standsBeside = (from: Column, other: Column) =>
      (from.shape.relation && find(from) === other) || (!mayBeBirth(route, from) && isAlongside(from, other));
    const own = listFeeds(counterpart, chooseEdges(column));
    const isMatched = listFeeds(column, carries)
      .filter(({ from }) => route.columns.has(from))
      .every((feed) => own.some((other) => isSameWay(feed, other) && standsBeside(feed.from, other.from)));
    known.set(counterpart, isMatched);
    return isMatched;
  }

  function findDownstream(column: Column): Column | undefined {
    const { shape } = column;
    const origins = [...findOrigins(column, carries)].filter((each) => route.columns.has(each));
    const wanted = origins.flatMap((origin) => find(origin) ?? []);
    if (!origins.length || wanted.length < origins.length)
      return entities.has(getRelation(column)) ? findByName(column) : undefined;
    for (const { name } of isOpen(shape) ? wanted : []) findColumn(shape, name);
    const others = knownColumns(shape).filter((each) => !route.columns.has(each));
    const pick = (candidates: Column[]) => candidates.find(({ key }) => key === expectedName(column)) ?? candidates[0];
    const alongside = pick(others.filter((each) => isAlongside(column, each)));
    if (alongside) return alongside;
    // It may have come another way, as by a join back to the entity.
    const rivals = knownColumns(shape).filter((each) => route.columns.has(each));
    const taken = rivals.map(expectedName).filter((name) => name !== expectedName(column));
    const derives = (each: Column) => {
      const own = findOrigins(each, chooseEdges(column));
      return wanted.every((counterpart) => own.has(counterpart));
    };
    return pick(others.filter((each) => !taken.includes(each.key) && derives(each)));
  }

  function find(column: Column): Column | undefined {
    if (!counterparts.has(column)) {
      counterparts.set(column, undefined);
      counterparts.set(column, mayBeBirth(route, column) ? findByName(column) : findDownstream(column));
    }
    return counterparts.get(column);
  }

  return { find, isAlongside };
}
