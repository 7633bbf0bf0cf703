/** `*` takes a new column along whether it is wanted or not, so what follows it by position or by name must keep in step. */

import { type Column, isConsumer, knownColumns, type SelectStep, type Step } from '../graph/nodes.js';
import { findSource } from '../questions/feeds.js';
import { getRelation } from '../questions/route.js';
import { spellQualifier } from './item.js';
import type { Supplier } from './supplier.js';

/** Supplies the columns of a step that gain a counterpart with no item of their own. */
function passGains(supplier: Supplier, { kind, shape }: Step): void {
  const isForced = ({ item, inputs }: Column) =>
    (kind !== 'select' || item?.star) && inputs.some(({ from, edge }) => edge === 'copies' && supplier.findGain(from));
  for (const column of knownColumns(shape).filter(isForced)) supplier.supply(column);
}

/** A counterpart that is gained, or that a table outside the workspace will have though no list shows it. */
function findNewName(supplier: Supplier, column: Column): string | undefined {
  const counterpart = supplier.route.columns.has(column) ? supplier.counterparts.find(column) : undefined;
  const isListed = counterpart?.shape.columns.includes(counterpart);
  return supplier.findGain(column)?.name ?? (isListed ? undefined : counterpart?.name);
}

/** What `*` leaves out, such as personal data, it leaves out of the new field too. */
function excludeBeside(supplier: Supplier, step: SelectStep): void {
  const isGivenAgain = (excluded: Column) =>
    knownColumns(step.shape).some((column) => supplier.listFeeds(column).some(({ from }) => from === excluded));
  for (const except of step.node.items.flatMap(({ star }) => (star ? [star.except] : []))) {
    for (const after of except) {
      const excluded = step.logic.find(({ reference }) => reference?.parts[0] === after)?.from;
      const name = excluded && findNewName(supplier, excluded);
      if (!name || isGivenAgain(excluded) || except.some(({ text }) => text.toLowerCase() === name.toLowerCase()))
        continue;
      supplier.needs.names.push({ step, after, name });
    }
  }
}

/** A bare name that meant one source's column would be ambiguous once another source gains its like. */
function qualifyNamesakes(supplier: Supplier, step: SelectStep): void {
  const { shape, sources, logic, owner } = step;
  const gains = sources.flatMap((source) =>
    knownColumns(source.shape).flatMap((column) => {
      const counterpart = supplier.findGain(column);
      return counterpart ? { source, key: counterpart.name.toLowerCase() } : [];
    }),
  );
  for (const input of gains.length ? [...logic, ...knownColumns(shape).flatMap(({ inputs }) => inputs)] : []) {
    const { from, reference } = input;
    const meant = reference?.parts.length === 1 ? findSource(step, input) : undefined;
    if (!meant?.alias || sources.some(({ using }) => using.has(from.key))) continue;
    if (gains.some(({ source, key }) => key === from.key && source !== meant))
      supplier.needs.qualifiers.push({
        step,
        reference: reference?.parts[0] ?? meant.alias,
        qualifier: spellQualifier(owner, meant.alias),
      });
  }
}

export function followStars(supplier: Supplier): void {
  const { route, supplied } = supplier;
  const { flow } = route;
  const gaining = [...supplied.keys()].filter((column) => supplier.findGain(column)).map(getRelation);
  const due = new Set([...gaining, ...route.readers]);
  const seen = new Set<Step>();
  const spread = new Set<Column>();
  // A set's iterator also visits what is added on the way, or added again.
  for (const relation of due) {
    due.delete(relation);
    const steps = flow.resolve(relation).flatMap((owner) => owner.steps);
    // What one step needs may give an earlier one a column, which other steps then pass on.
    for (let before = -1; before < supplied.size; ) {
      before = supplied.size;
      for (const step of steps) passGains(supplier, step);
    }
    for (const step of steps) seen.add(step);
    const fresh = knownColumns(flow.resolveShape(relation)).filter(
      (column) => supplier.findGain(column) && !spread.has(column),
    );
    for (const column of fresh) spread.add(column);
    for (const reader of fresh.length ? flow.findReaders(relation) : []) if (!isConsumer(reader)) due.add(reader);
  }
  for (const step of seen) {
    if (step.kind !== 'select') continue;
    excludeBeside(supplier, step);
    qualifyNamesakes(supplier, step);
  }
}
