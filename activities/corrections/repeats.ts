/** Knows a dropped edit when it comes again, though it be spaced or worded a little otherwise. */

import { type Block, followLine, listBlocks, touches } from '../text/blocks.js';

const listWords = (lines: string[]): string[] => lines.join('').match(/[\w\x80-\xff]+/g) ?? [];

/** The words that a block has more of than before, and those that it has fewer of. */
function compareWords({ removed, added }: Block): { gained: string[]; lost: string[] } {
  const counts = new Map<string, number>();
  for (const word of listWords(added)) counts.set(word, (counts.get(word) ?? 0) + 1);
  for (const word of listWords(removed)) counts.set(word, (counts.get(word) ?? 0) - 1);
  const where = (sign: number) => [...counts].flatMap(([word, count]) => (count * sign > 0 ? word : []));
  return { gained: where(1), lost: where(-1) };
}

/** Whether a block does what `edit` did to `base`, wherever it stands. The words that are new to the file tell best. */
export function isLike(base: Buffer, edit: Block): (block: Block) => boolean {
  const { gained, lost } = compareWords(edit);
  const old = new Set(listWords([base.toString('latin1')]));
  const fresh = gained.filter((word) => !old.has(word));
  const telling = fresh.length ? fresh : gained;
  return (block) => {
    const own = compareWords(block);
    if (telling.length) return own.gained.some((word) => telling.includes(word));
    return lost.length ? own.lost.some((word) => lost.includes(word)) : String(block.added) === String(edit.added);
  };
}

/** Those of the `blocks`, which change `before`, that make `edit` again at its place. */
export function findRepeats(base: Buffer, edit: Block, before: Buffer, blocks: Block[]): Block[] {
  const place = { ...edit, oldLine: followLine(listBlocks(base, before), edit.oldLine) };
  return blocks.filter((block) => touches(place, block)).filter(isLike(base, edit));
}
