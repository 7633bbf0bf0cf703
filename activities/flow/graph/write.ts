/** Joins what a statement selects to the columns of the relation that it defines or fills. */

import { makeReference } from '../sql/read-expression.js';
import type { Name, Write } from '../sql/syntax.js';
import { addColumn, type Column, findColumn, type Input, isOpen, knownColumns, type Shape } from './nodes.js';
import { addStep, type Context, rename, resolveQuery } from './resolve.js';

/** The table's columns that a write with no column list fills, in order. */
export const filledByPosition = ({ constants = [] }: Partial<Write>, { columns }: Shape) =>
  columns.filter(({ key }) => !constants.some((name) => name.toLowerCase() === key));

/** `isFirst`: nothing has given the relation its columns yet. */
export function resolveWrite(context: Context, write: Write, shape: Shape, isFirst: boolean): void {
  const { owner } = context;
  const selected = resolveQuery(context, write.query);
  const from = write.match === 'defines' ? rename(context, selected, write.columns) : selected;
  const fill = (name: string, column: Column | undefined, named?: Name) => {
    const inputs: Input[] = column ? [{ from: column, edge: 'copies' }] : [];
    const target = isFirst ? undefined : findColumn(shape, name);
    if (target) target.inputs.push(...inputs);
    // Another variant of a query may give a column that the first does not.
    else if (write.match === 'defines') addColumn(shape, name, inputs);
    else owner.problems.push({ text: `${owner.relation.name} has no column ${name}`, span: named, missing: name });
    if (target && named) logic.push({ from: target, edge: 'copies', reference: makeReference([named]) });
  };
  const logic: Input[] = [];
  const listed = write.match === 'position' && write.columns.length > 0;
  const targets = listed
    ? write.columns.map(({ text }) => text)
    : filledByPosition(write, shape).map(({ name }) => name);
  if (write.match === 'position' && (listed || !isOpen(shape))) {
    for (const [index, name] of targets.entries()) {
      fill(name, isOpen(from) ? findColumn(from, name) : from.columns[index], write.columns[index]);
    }
    if (!isOpen(from) && from.columns.length !== targets.length) {
      const side = from.columns.length > targets.length ? 'more' : 'fewer';
      const text = `it gives ${side} values than ${listed ? 'it lists' : `${owner.relation.name} has`} columns`;
      owner.problems.push({ text, span: write.columns[0] });
    }
  } else {
    for (const column of from.columns)
      if (column.name || isFirst) fill(column.name, column, write.match === 'name' ? column.item?.alias : undefined);
    for (const target of isOpen(from) && !isFirst ? knownColumns(shape) : []) {
      if (target.name && !from.named.has(target.key)) fill(target.name, findColumn(from, target.name));
    }
    if (isOpen(from) && (isFirst || isOpen(shape))) shape.rest.push({ from, edge: 'copies' });
  }
  addStep({ kind: 'write', write, from, shape, logic, owner });
}
