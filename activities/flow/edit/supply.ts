/** Works out what each step of the route needs, so that one new field stands wherever its precedent does. */
import type { Column, Relation } from '../graph/nodes.js';
import { getRelation, type NewField, type Route } from '../questions/route.js';
import { carries, type Follows, walkUp } from '../questions/walk.js';
import { type Needs, type PlannedColumn, Stop } from './needs.js';
import { followStars } from './stars.js';
import { Supplier } from './supplier.js';
import { supplyNames, supplySet } from './supply-positions.js';
import { lacksWriter, supplyRelation } from './supply-relation.js';
import { supplySelect } from './supply-select.js';

function makeCounterpart(supplier: Supplier, column: Column, found: Column | undefined): PlannedColumn {
  const { step } = column.shape;
  if (step?.kind === 'select') return supplySelect(supplier, column, step);
  if (step?.kind === 'set') return supplySet(supplier, column, step);
  if (step?.kind === 'names') return supplyNames(supplier, column, step);
  return supplyRelation(supplier, column, getRelation(column), found);
}

function refuseClash({ gains }: Needs, column: Column, counterpart: PlannedColumn): void {
  const key = counterpart.name.toLowerCase();
  const holder = getRelation(column).name;
  if (column.shape.named.has(key)) {
    const clash = `${holder} has a column ${counterpart.name} that is not the one from upstream.`;
    throw new Stop(column, 'edit', `${clash} Give one of them another name.`);
  }
  if (gains.get(column.shape)?.some((other) => other !== counterpart && other.name.toLowerCase() === key)) {
    const clash = `${holder} would have two columns called ${counterpart.name}.`;
    throw new Stop(column, 'edit', `${clash} Choose a name for the one beside ${column.name}.`);
  }
}

/** Where the entity has the field already, so may what lies upstream, and the lists there are to follow. */
function listHolders({ route, counterparts }: Supplier, columns: Column[]): Column[] {
  const born = route.entity.flatMap((column) => counterparts.find(column) ?? []);
  const feeding = walkUp(route.flow, born, carries);
  return born.length ? columns.filter((column) => feeding.has(counterparts.find(column) as Column)) : [];
}

/** What the entity will ask of the relations upstream. Supplied from the top, a long chain of them needs no deep recursion. */
function findAsked({ route, counterparts, field }: Supplier, refused: Map<Relation, Stop>): Set<Column> {
  const asks = (column: Column) => !counterparts.find(column) && !refused.has(getRelation(column));
  const follows: Follows = (input, column) => carries(input, column) && (!column.shape.relation || asks(column));
  return field.startsAtEntity ? new Set() : walkUp(route.flow, route.entity, follows);
}

/** Adds to `needs`. The `refused` relations are given nothing. */
export function supplyField(route: Route, field: NewField, needs: Needs, refused: Map<Relation, Stop>): Supplier {
  const supplier = new Supplier(route, field, needs, (own, column) => {
    const found = own.counterparts.find(column);
    if (found && !lacksWriter(own, column, found)) return { name: found.name, column };
    const refusal = refused.get(getRelation(column));
    if (refusal) throw refusal;
    const counterpart = makeCounterpart(own, column, found);
    if (counterpart.after) refuseClash(needs, column, counterpart);
    return counterpart;
  });
  const columns = [...route.relations.values()].flat();
  const upstream = columns.filter((column) => route.upstream.has(column));
  const asked = findAsked(supplier, refused);
  for (const column of columns) if (!route.upstream.has(column) || asked.has(column)) supplier.supply(column);
  for (const column of listHolders(supplier, upstream)) supplier.supply(column);
  followStars(supplier);
  return supplier;
}
