/** Choices, read off a list of numbers. Zeros give the plainest. */
export class Dice {
  private at = 0;
  constructor(private readonly numbers: number[]) {}

  below(bound: number): number {
    return (this.numbers[this.at++ % this.numbers.length] ?? 0) % bound;
  }

  chance(percent: number): boolean {
    return this.below(100) >= 100 - percent;
  }

  pick<Item>(items: Item[]): Item {
    return items[this.below(items.length)] as Item;
  }

  shuffle<Item>(items: Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }
}
