/** Fingerprints that are equal across two commits for what means the same in both. */

import type { Column, Input, SelectStep, Shape, Step } from '../graph/nodes.js';
import { findSource } from '../questions/feeds.js';
import { listKeys } from '../questions/grain.js';
import { fingerprintTexts } from '../sql/read-expression.js';
import type { Expression, Item } from '../sql/syntax.js';
import type { Successors } from './types.js';

/** What decides a relation's rows. */
export interface RowFingerprints {
  /** What it groups by, or is distinct on. */
  keys: string;
  /** Its joins, filters, orders and set operations. */
  filters: string;
  /** What the numbers in `ORDER BY` stand for, one entry for each clause. */
  positions: string[];
}

/** Says which of a step's keys may have come or gone. */
export type IsExempt = (key: Column, step: Step) => boolean;

/** An arm that leaves a column out gives it nulls, and a table's writers each give rows of their own. */
function countGaps({ shape: { step, relation }, inputs }: Column): number[] {
  if (step?.kind === 'set') return inputs.length < step.arms.length ? [step.arms.length - inputs.length] : [];
  return relation?.lists.some(({ role }) => role === 'declares') ? [inputs.length] : [];
}

export class Fingerprinter {
  private readonly prints = new Map<Column, number>();
  private readonly offered = new Map<Shape, Set<number>>();

  /** With `successors`, a column counts as the one that takes its place. */
  constructor(private readonly successors?: Successors) {}

  /** Equal for columns that are made in the same way from the same columns of other relations, however they are passed along. */
  column(column: Column): number {
    const known = this.prints.get(column);
    if (known !== undefined) return known;
    const { item, inputs } = column;
    const parts = [...this.inputs(column), ...countGaps(column)];
    const isPlain = item?.expression.plain && !item.expression.isCast && inputs.every(({ edge }) => edge === 'copies');
    const isCopy = !item || item.star || isPlain;
    const [only, ...others] = new Set(parts);
    const print =
      isCopy && only !== undefined && !others.length
        ? only
        : fingerprintTexts(isCopy ? 'copy' : String(item.expression.print), String(parts));
    this.prints.set(column, print);
    return print;
  }

  inputs({ item, inputs, shape }: Column): number[] {
    return inputs.map((input) => this.input(shape.step, input, item));
  }

  rows(steps: Step[], isExempt: IsExempt): RowFingerprints {
    const keys = steps.flatMap((step) => {
      const own = listKeys(step);
      if (!own) return [];
      return String([...new Set(own.filter((key) => !isExempt(key, step)).map((key) => this.origin(key)))].sort());
    });
    const filters = steps.flatMap((step) => {
      if (step.kind === 'set') return `${step.arms.length} ${step.node.isDistinct}`;
      return step.kind === 'select' ? this.filters(step) : [];
    });
    const positions = steps.flatMap((step) => {
      const orderedBy = step.kind === 'select' || step.kind === 'set' ? step.node.orderedBy : undefined;
      const columns = orderedBy?.map((position) => step.shape.columns[position - 1]) ?? [];
      return columns.length ? String(columns.map((column) => column && this.column(column))) : [];
    });
    return { keys: String(keys.sort()), filters: String(filters.sort()), positions: positions.sort() };
  }

  private origin(column: Column): number {
    const { relation } = column.shape;
    const next =
      relation && (this.successors?.find(relation, column.key) ?? { relation: relation.id, key: column.key });
    return next ? fingerprintTexts(next.relation, next.key) : this.column(column);
  }

  /** Where several sources offer the same column, as in a self-join, it counts which of them is meant. */
  private input(step: Step | undefined, input: Input, item?: Item): number {
    const print = this.origin(input.from);
    if (step?.kind !== 'select' || step.sources.length < 2) return print;
    const source = findSource(step, input, item);
    const earlier = step.sources.slice(0, source ? step.sources.indexOf(source) : 0);
    const rank = earlier.filter(({ shape }) => shape === source?.shape || this.offers(shape).has(print)).length;
    return rank ? fingerprintTexts(String(print), `side ${rank}`) : print;
  }

  private offers(shape: Shape): Set<number> {
    const prints = this.offered.get(shape) ?? new Set(shape.columns.map((column) => this.origin(column)));
    this.offered.set(shape, prints);
    return prints;
  }

  private filters(step: SelectStep): string[] {
    const { node, sources, logic } = step;
    const expressions: Expression[] = [...node.conditions, ...node.orders];
    if (sources.length < 2 && !expressions.length) return [];
    const references = new Set(expressions.flatMap((each) => each.references));
    const named = logic.filter(({ reference }) => reference && references.has(reference));
    const using = new Set(node.sources.flatMap((source) => source.using));
    const compared = logic.filter(({ reference }) => reference?.parts.some((part) => using.has(part)));
    const joins = [
      sources.map(({ join, using: keys }) => [join, ...(join?.startsWith('Natural') ? keys : [])]),
      [...new Set(compared.map(({ from }) => this.origin(from)))].sort(),
    ];
    return [String([joins, expressions.map(({ print }) => print), named.map((input) => this.input(step, input))])];
  }
}
