/** Works out what each step of the route needs, so that one new field stands wherever its precedent does. */
import type { Column, Relation } from '../graph.js';
import { type NewField, type Route, relationOf } from '../route.js';
import { carries, type Follows, walkUp } from '../walk.js';
import { type Needs, Stop, type Twin } from './needs.js';
import { followStars } from './stars.js';
import { Supplier } from './supplier.js';
import { supplyNames, supplySet } from './supply-positions.js';
import { lacksWriter, supplyRelation } from './supply-relation.js';
import { supplySelect } from './supply-select.js';

function makeTwin(supplier: Supplier, column: Column, found: Column | undefined): Twin {
  const { step } = column.shape;
  if (step?.kind === 'select') return supplySelect(supplier, column, step);
  if (step?.kind === 'set') return supplySet(supplier, column, step);
  if (step?.kind === 'names') return supplyNames(supplier, column, step);
  return supplyRelation(supplier, column, relationOf(column), found);
}

function refuseClash({ gains }: Needs, column: Column, twin: Twin): void {
  const key = twin.name.toLowerCase();
  const holder = relationOf(column).name;
  if (column.shape.named.has(key)) {
    const clash = `${holder} has a column ${twin.name} that is not the one from upstream.`;
    throw new Stop(column, 'edit', `${clash} Give one of them another name.`);
  }
  if (gains.get(column.shape)?.some((other) => other !== twin && other.name.toLowerCase() === key)) {
    const clash = `${holder} would have two columns called ${twin.name}.`;
    throw new Stop(column, 'edit', `${clash} Choose a name for the one beside ${column.name}.`);
  }
}

/** Where the entity has the field already, so may what lies upstream, and the lists there are to follow. */
function listHolders({ route, twins }: Supplier, columns: Column[]): Column[] {
  const born = route.entity.flatMap((column) => twins.find(column) ?? []);
  const feeding = walkUp(route.flow, born, carries);
  return born.length ? columns.filter((column) => feeding.has(twins.find(column) as Column)) : [];
}

/** What the entity will ask of the relations upstream. Supplied from the top, a long chain of them needs no deep recursion. */
function findAsked({ route, twins, field }: Supplier, refused: Map<Relation, Stop>): Set<Column> {
  const asks = (column: Column) => !twins.find(column) && !refused.has(relationOf(column));
  const follows: Follows = (input, column) => carries(input, column) && (!column.shape.relation || asks(column));
  return field.startsAtEntity ? new Set() : walkUp(route.flow, route.entity, follows);
}

/** Adds to `needs`. The `refused` relations are given nothing. */
export function supplyField(route: Route, field: NewField, needs: Needs, refused: Map<Relation, Stop>): Supplier {
  const supplier = new Supplier(route, field, needs, (own, column) => {
    const found = own.twins.find(column);
    if (found && !lacksWriter(own, column, found)) return { name: found.name, column };
    const refusal = refused.get(relationOf(column));
    if (refusal) throw refusal;
    const twin = makeTwin(own, column, found);
    if (twin.after) refuseClash(needs, column, twin);
    return twin;
  });
  const columns = [...route.relations.values()].flat();
  const upstream = columns.filter((column) => route.upstream.has(column));
  const asked = findAsked(supplier, refused);
  for (const column of columns) if (!route.upstream.has(column) || asked.has(column)) supplier.supply(column);
  for (const column of listHolders(supplier, upstream)) supplier.supply(column);
  followStars(supplier);
  return supplier;
}
