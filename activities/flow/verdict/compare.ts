/** Compares one relation of the change with what it was: its columns, and what decides its rows. */

import type { Flow } from '../graph/flow.js';
import {
  type Column,
  findColumn,
  isConsumer,
  isOpen,
  knownColumns,
  type Relation,
  type Shape,
  type Step,
} from '../graph/nodes.js';
import { normaliseName } from '../questions/counterparts.js';
import { findSource, isConstant } from '../questions/feeds.js';
import { isDetermined, keepsGrain, listPlainKeys } from '../questions/grain.js';
import { locateColumn } from '../questions/impact.js';
import { anyEdge, carries, copies, findOrigins, walkUp } from '../questions/walk.js';
import type { Comparison } from './comparison.js';
import { packsMore } from './records.js';
import { type Remark, remark } from './types.js';

export interface Objections {
  failures: Remark[];
  judgements: Remark[];
}

const listSteps = (flow: Flow, relation: Relation) => flow.resolve(relation).flatMap(({ steps }) => steps);

/** A `*` over a join may give several columns one name. They are told apart by their order. */
function findAgain(shape: Shape, old: Column): Column | undefined {
  const index = old.shape.named.get(old.key)?.indexOf(old) ?? 0;
  return index > 0 ? shape.named.get(old.key)?.[index] : findColumn(shape, old.name);
}

export function findChanged(comparison: Comparison, old: Relation, relation: Relation): Remark[] {
  const { base, change, expectation, printOld, printNew } = comparison;
  const kept = base.resolveShape(old).columns.filter(({ name }) => name && !expectation.mayDrop?.(relation, name));
  return kept.flatMap((column) => {
    const now = findAgain(change.resolveShape(relation), column);
    const say = (fault: string) => `${relation.name}.${column.name} ${fault}, and no change to it was asked for.`;
    if (!now) return remark('changed', relation, relation.place, say('is gone'));
    // A table may have had the field's column, with writers that left it empty.
    if (comparison.added.has(now) && now.inputs.length > column.inputs.length) return [];
    if (comparison.holders.has(now) && packsMore(comparison, column, now)) return [];
    if (expectation.mayChange?.(relation, column.name) || printOld.column(column) === printNew.column(now)) return [];
    return remark('changed', relation, locateColumn(change, now), say('is no longer made as it was'));
  });
}

/** The new names that are not there, or not with the values of the old. */
export function findUnrenamed({ base, change, expectation, printOld, printNew }: Comparison): Remark[] {
  return (expectation.renames ?? []).flatMap(({ relation: id, name, to }) => {
    const [old, relation] = [base.relation(id), change.relation(id)];
    const column = old && findColumn(base.resolveShape(old), name);
    if (!column || !relation) return [];
    const shape = change.resolveShape(relation);
    const now = shape.columns.find((each) => normaliseName(each.name) === normaliseName(to)) ?? findColumn(shape, to);
    if (!now)
      return { ...remark('not-arrived', relation, relation.place, `${relation.name} has no ${to}.`), isAbsence: true };
    change.resolve(relation);
    if (printOld.column(column) === printNew.column(now)) return [];
    return remark(
      'not-arrived',
      relation,
      locateColumn(change, now),
      `In ${relation.name}, ${to} is not made as ${name} was.`,
    );
  });
}

/** Only `*` brings it, or a null that holds its position in another arm. */
function isUnwritten(flow: Flow, column: Column): boolean {
  const inner = [...walkUp(flow, [column], ({ from }) => !from.shape.relation)];
  return inner.every(({ item }) => !item || item.star || !item.expression.references.length);
}

/** It takes `*` less the precedent, or with something else in its place. */
function excludesPrecedent({ change, expectation }: Comparison, relation: Relation): boolean {
  return listSteps(change, relation).some((step) => {
    if (step.kind !== 'select') return false;
    const names = step.node.items.flatMap(({ star }) =>
      star ? [...star.except, ...star.replace.flatMap(({ alias }) => alias ?? [])] : [],
    );
    const columns = names.flatMap(({ text }) => step.sources.flatMap(({ shape }) => findColumn(shape, text) ?? []));
    return columns.some((column) => expectation.adds?.route.columns.has(column));
  });
}

/** The relation left a column out by its name, and so takes it under its new one. */
function leaksNewName({ base, expectation: { renames = [] } }: Comparison, old: Relation, column: Column): boolean {
  const takes = (own: Column, id: string, name: string) =>
    [...findOrigins(own, carries)].some(({ shape, key }) => shape.relation?.id === id && key === name.toLowerCase());
  return renames.some(
    ({ relation: id, name, to }) =>
      takes(column, id, to) && !knownColumns(base.resolveShape(old)).some((each) => takes(each, id, name)),
  );
}

/** A template lists the columns of a relation on the route, and the precedent is not among them. */
function passesOverPrecedent({ expectation }: Comparison, column: Column): boolean {
  const route = expectation.adds?.route;
  if (!route) return false;
  const taken = knownColumns(column.shape).flatMap((each) => [...findOrigins(each, carries)]);
  return (
    [...findOrigins(column, copies)].some(({ shape }) => shape.relation && route.relations.has(shape.relation)) &&
    !taken.some((each) => route.columns.has(each))
  );
}

/** New columns that nobody asked for. One that is computed beside a use of the precedent may be right. */
export function findSpread(comparison: Comparison, old: Relation, relation: Relation): Objections {
  const { base, change, expectation, feeding, reached } = comparison;
  const objections: Objections = { failures: [], judgements: [] };
  if (isConsumer(relation) || expectation.mayGain?.(relation) || expectation.mayChange?.(relation)) return objections;
  const isOnRoute = expectation.adds?.route.relations.has(relation);
  const isFresh = (column: Column) =>
    column.name && !feeding.has(column) && !findColumn(base.resolveShape(old), column.name);
  for (const column of knownColumns(change.resolveShape(relation)).filter(isFresh)) {
    const isCopy = findOrigins(column, copies).size > 0;
    const leavesOut = excludesPrecedent(comparison, relation) || passesOverPrecedent(comparison, column);
    const isLeak = (!isOnRoute && leavesOut) || leaksNewName(comparison, old, column);
    if (isCopy && !isLeak && isUnwritten(change, column)) continue;
    const isComputed = !isCopy && findOrigins(column, anyEdge).size > 0;
    const mayBeRight = isComputed && reached.has(relation) && !isOnRoute && !isLeak;
    const message = `${relation.name} gained ${column.name}, which was not asked for there.`;
    objections[mayBeRight ? 'judgements' : 'failures'].push(
      remark('spread', relation, locateColumn(change, column), message),
    );
  }
  return objections;
}

/** A new key that has one value for each value of the old ones. */
function isSafeKey({ change, added }: Comparison, key: Column, step: Step): boolean {
  if (!added.has(key)) return false;
  // A test that compares whole rows is meant to compare the new column too.
  if (isConsumer(step.owner.relation)) return true;
  if (step.kind !== 'select') return isDetermined(change, key, step.shape.columns);
  const feeds = listPlainKeys(step).filter(({ from }) => from === key);
  const input = { from: key, edge: 'copies' as const };
  const sides = feeds.length ? feeds : [{ ...input, source: findSource(step, input) }];
  return sides.every((feed) => keepsGrain(change, step, feed));
}

export function compareRows(comparison: Comparison, old: Relation, relation: Relation): Objections {
  const { base, change, expectation, printOld, printNew } = comparison;
  const objections: Objections = { failures: [], judgements: [] };
  const [before, after] = [base.resolveShape(old), change.resolveShape(relation)];
  if (expectation.mayChange?.(relation) || (isOpen(before) !== isOpen(after) && !after.columns.length))
    return objections;
  const isExempt = (key: Column) =>
    isConstant(key) ||
    [key, ...findOrigins(key, carries)].some(
      ({ shape, key: name }) => shape.relation && expectation.mayChange?.(shape.relation, name),
    );
  const was = printOld.rows(listSteps(base, old), isExempt);
  const is = printNew.rows(
    listSteps(change, relation),
    (key, step) => isExempt(key) || isSafeKey(comparison, key, step),
  );
  const { name, place } = relation;
  if (was.positions.length === is.positions.length && String(was.positions) !== String(is.positions)) {
    const message = `In ${name}, a position in ORDER BY no longer stands for the column that it did.`;
    objections.failures.push(remark('changed', relation, place, message));
  }
  if (was.keys !== is.keys) {
    const message = `${name} groups by other columns than it did, so its rows may split or merge.`;
    objections.judgements.push(remark('grain', relation, place, message));
  } else if (was.filters !== is.filters || was.positions.length !== is.positions.length) {
    const message = `The joins or filters of ${name} changed, so its rows may differ.`;
    objections.judgements.push(remark('rows', relation, place, message));
  }
  return objections;
}
