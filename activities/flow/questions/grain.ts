/** Tells when one more column splits no group: where the rows are grouped by a key of the rows that it comes from. */

import type { Flow } from '../graph/flow.js';
import type { Column, SelectStep, Step } from '../graph/nodes.js';
import { type Feed, findSource, isSameWay, listFeeds } from './feeds.js';
import { carries, copies } from './walk.js';

/** The keys keep their indexes on the way upstream. One that does not come along leaves a gap. */
type Keys = (Column | undefined)[];

/** The indexes of those that make up a declared key of the column's relation. */
function findDeclaredKey({ shape }: Column, keys: Keys): number[] | undefined {
  return shape.relation?.lists
    .filter(({ isKey, columns }) => isKey && columns.length)
    .map(({ columns }) => columns.map(({ name }) => keys.findIndex((each) => each?.key === name.toLowerCase())))
    .find((indexes) => !indexes.includes(-1));
}

/** Rows that agree in the keys agree in the column too, since on every way it came with one declared key of one relation. */
export function isDetermined(flow: Flow, start: Column, startKeys: Column[]): boolean {
  const declared = new Set<string>();
  const due = new Map<Column, Keys>([[start, startKeys]]);
  for (const [column, keys] of due) {
    const { relation, step } = column.shape;
    const key = findDeclaredKey(column, keys);
    if (key) {
      declared.add(`${relation?.id} ${key}`);
      continue;
    }
    if (relation) flow.resolve(relation);
    const feeds = listFeeds(column, carries);
    const keyFeeds = keys.map((each) => (each ? listFeeds(each, copies) : []));
    // An arm or a writer that gives no value may repeat a key of those that do.
    const isUnmatched = (other: Feed) => step?.kind !== 'select' && !feeds.some((feed) => isSameWay(feed, other));
    if (!feeds.length || keyFeeds.flat().some(isUnmatched)) return false;
    for (const feed of feeds) {
      const above = keyFeeds.map((own) => own.find((other) => isSameWay(feed, other))?.from);
      if (due.get(feed.from)?.some((each, index) => each !== above[index])) return false;
      due.set(feed.from, above);
    }
  }
  return declared.size === 1;
}

/** What a step has one row for each value of. A pivot groups by all that it passes on. */
export function listKeys(step: Step): Column[] | undefined {
  if (step.kind === 'set') return step.node.isDistinct ? step.shape.columns : undefined;
  if (step.kind !== 'select') return undefined;
  const isPivot = step.node.form === 'row' && !step.node.items.length && step.sources.length > 0;
  return isPivot ? listPlainKeys(step).map(({ from }) => from) : step.keys;
}

/** The columns that a select groups by just as they are. What is made from a key, such as its date, is no key. */
export function listPlainKeys(step: SelectStep): Feed[] {
  const { node, shape, logic } = step;
  const ofOutput = (column: Column | undefined) =>
    column && !column.item?.expression.isCast ? listFeeds(column, copies) : [];
  if (!Array.isArray(node.groups)) return shape.columns.flatMap(ofOutput);
  return node.groups.flatMap((key) => {
    if (typeof key === 'number') return ofOutput(shape.columns[key - 1]);
    return logic
      .filter(({ reference }) => reference && reference === key.plain && !key.isCast)
      .flatMap((input) =>
        input.from.shape === shape ? ofOutput(input.from) : { ...input, source: findSource(step, input) },
      );
  });
}

/** Whether a select that groups has one value of a source's column in each group. */
export function keepsGrain(flow: Flow, step: SelectStep, feed: Feed): boolean {
  const keys = listPlainKeys(step).filter((key) => isSameWay(key, feed));
  return isDetermined(
    flow,
    feed.from,
    keys.map(({ from }) => from),
  );
}
