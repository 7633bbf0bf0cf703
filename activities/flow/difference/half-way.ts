/** New columns that stop short of a relation which has most of the columns beside them. */
import { pushTo } from '../graph/catalog.js';
import type { Flow } from '../graph/flow.js';
import { type Column, findColumn, isConsumer, knownColumns, type Relation } from '../graph/nodes.js';
import { normaliseName } from '../questions/counterparts.js';
import { findLayers } from '../questions/entity.js';
import { anyEdge, carries, findAncestors, findOrigins } from '../questions/walk.js';
import type { Place } from '../source/place.js';
import { type Difference, isMade } from './changes.js';

export interface Stop {
  place: Place;
  message: string;
}

/** A relation that takes less than this share of another's columns picks them, and is not expected to take a new one. */
const MOST = 2 / 3;

const isMost = (part: number, whole: number) => part >= 2 && part >= MOST * whole;

const listNames = (columns: Column[]) => columns.map(({ name }) => name).join(', ');

function findInReaders(flow: Flow, relation: Relation, added: Column[], others: Column[]): Stop[] {
  const readers = flow.findReaders(relation).filter((each) => !isConsumer(each));
  return readers.flatMap((reader) => {
    const logic = flow.resolve(reader).flatMap(({ steps }) => steps.flatMap((step) => step.logic));
    const shape = flow.resolveShape(reader);
    const carried = new Set(knownColumns(shape).flatMap((column) => [...findOrigins(column, carries)]));
    const sources = [...knownColumns(shape), ...logic.map(({ from }) => from)];
    const used = new Set(sources.flatMap((column) => [column, ...findOrigins(column, anyEdge)]));
    const lacking = added.filter((column) => !used.has(column));
    const count = others.filter((column) => carried.has(column)).length;
    if (!lacking.length || !isMost(count, others.length)) return [];
    const message = `${reader.name} takes ${count} of the ${others.length} other columns of ${relation.name}, but not ${listNames(lacking)}.`;
    return { place: flow.resolve(reader)[0]?.definition.place ?? reader.place, message };
  });
}

/** A table has the column, and what fills the table gives it nothing. */
function findUnfilled(flow: Flow, relation: Relation, added: Column[], others: Column[]): Stop[] {
  const [writer] = flow.resolve(relation);
  const lacking = added.filter(({ inputs }) => !inputs.length);
  const count = others.filter(({ inputs }) => inputs.length).length;
  if (!writer || !lacking.length || !isMost(count, others.length)) return [];
  const message = `This fills ${count} of the ${others.length} other columns of ${relation.name}, but not ${listNames(lacking)}.`;
  return [{ place: writer.definition.place, message }];
}

/** No query leads from a message to its table, so the entity's other declarations are compared by their names. */
function findInLayers(flow: Flow, relation: Relation, added: Column[], others: Column[]): Stop[] {
  const isDeclared = ({ lists }: Relation) => lists.some(({ role }) => role === 'declares');
  const isLinked = (other: Relation) =>
    findAncestors(flow, other).has(relation) || findAncestors(flow, relation).has(other);
  const layers = isDeclared(relation)
    ? findLayers(flow, relation).filter((each) => isMade(each) && isDeclared(each))
    : [];
  return layers.flatMap((layer) => {
    const shape = flow.resolveShape(layer);
    const names = new Set(shape.columns.map(({ name }) => normaliseName(name)));
    const has = ({ name }: Column) => names.has(normaliseName(name));
    const lacking = added.filter((column) => !has(column) && !findColumn(shape, column.name));
    const count = others.filter(has).length;
    if (!lacking.length || !isMost(count, others.length) || isLinked(layer)) return [];
    const message = `${layer.name} has ${count} of the ${others.length} other columns of ${relation.name}, but not ${listNames(lacking)}.`;
    return { place: layer.place, message };
  });
}

export function findHalfWay({ branch, changes }: Difference): Stop[] {
  const gains = new Map<Relation, Column[]>();
  for (const { change, relation, now } of changes) if (change === 'added' && now) pushTo(gains, relation, now);
  return [...gains].flatMap(([relation, added]) => {
    const others = branch.resolveShape(relation).columns.filter((column) => !added.includes(column));
    return [findUnfilled, findInReaders, findInLayers].flatMap((find) => find(branch, relation, added, others));
  });
}
