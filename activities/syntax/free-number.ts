/** The number for a new field or value of Protobuf or Thrift. */

export interface NumberRange {
  from: number;
  to: number;
}

/** A long jump, or a shorter one to a round hundred, starts a range that is set aside, as for a customer's own fields. */
const startsRange = (number: number, below: number) => number - below > (number % 100 <= 1 ? 10 : 100);

/**
 * The next after the last of the range that `like` is in, or else of the first. A gap within a range may be a removed
 * field's, so it is never filled. Infinite if all higher numbers are reserved.
 */
export function findFreeNumber(used: Iterable<number>, reserved: NumberRange[], like?: number): number {
  const numbers = [...used].sort((a, b) => a - b);
  const ranges = reserved.toSorted((a, b) => a.from - b.from);
  const findNext = (number: number) =>
    ranges.reduce((next, { from, to }) => (from <= next && next <= to ? to + 1 : next), Math.max(0, number) + 1);
  const last = numbers.find(
    (number, at) => number >= (like ?? number) && startsRange(numbers[at + 1] ?? 0, findNext(number)),
  );
  return findNext(last ?? numbers.at(-1) ?? 0);
}
