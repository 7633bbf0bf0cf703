/** What a column is fed by, told apart by the source that it comes through: the two sides of a self-join share their columns. */
import type { BoundSource, Column, Input, SelectStep } from '../graph/nodes.js';
import type { Item } from '../sql/syntax.js';
import type { Follows } from './walk.js';

export interface Feed extends Input {
  /** Only a select has sources. */
  source?: BoundSource;
}

export function findSource({ sources }: SelectStep, { from, reference }: Input, item?: Item): BoundSource | undefined {
  const holders = sources.filter(({ shape }) => shape === from.shape);
  if (holders.length < 2) return holders[0];
  const qualifiers = item?.star?.qualifier ? [item.star.qualifier] : (reference?.parts.slice(0, -1) ?? []);
  const written = qualifiers.map(({ text }) => text.toLowerCase());
  return holders.find(({ alias }) => alias && written.includes(alias.text.toLowerCase())) ?? holders[0];
}

/** An alias of the select's own stands for what feeds it. */
export function listFeeds(column: Column, follows: Follows): Feed[] {
  const { step } = column.shape;
  const feeds: Feed[] = [];
  const aliases = new Set([column]);
  for (const each of aliases) {
    for (const input of each.inputs.filter((own) => follows(own, each))) {
      if (step?.kind !== 'select') feeds.push(input);
      else if (input.from.shape === column.shape) aliases.add(input.from);
      else feeds.push({ ...input, source: findSource(step, input, each.item) });
    }
  }
  return feeds;
}

export const isSameWay = (a: Feed, b: Feed) => a.source === b.source && a.from.shape === b.from.shape;

/** A literal, or a null that holds a position. */
export function isConstant({ inputs, item }: Column): boolean {
  if (inputs.length || !item || item.star) return false;
  const { references, subqueries, aggregates, hasParameter, isUnknown } = item.expression;
  return !references.length && !subqueries.length && !aggregates && !hasParameter && !isUnknown;
}
