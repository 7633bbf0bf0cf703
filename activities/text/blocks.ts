/** The differences between two versions of a file, as blocks of whole lines that can be undone one by one. */

import { diffArrays } from 'diff';

/** Neighbouring lines that differ. Lines count from 1; a side with no lines stands before the line that it names. */
export interface Block {
  oldLine: number;
  newLine: number;
  removed: string[];
  added: string[];
}

/** As Latin-1, every byte comes back as it was. */
const splitLines = (content: Buffer) => (content.length ? content.toString('latin1').split(/(?<=\n)/) : []);

export function listBlocks(before: Buffer, after: Buffer): Block[] {
  const blocks: Block[] = [];
  let [oldLine, newLine] = [1, 1];
  let open: Block | undefined;
  for (const { value, added, removed } of diffArrays(splitLines(before), splitLines(after))) {
    if (added || removed) {
      if (!open) blocks.push({ oldLine, newLine, removed: [], added: [] });
      open = Object.assign(blocks.at(-1) as Block, added ? { added: value } : { removed: value });
    } else open = undefined;
    if (!added) oldLine += value.length;
    if (!removed) newLine += value.length;
  }
  return blocks;
}

/** The older version with only these of its blocks, which must not overlap. */
export function applyBlocks(before: Buffer, blocks: Block[]): Buffer {
  let lines = splitLines(before);
  for (const { oldLine, removed, added } of blocks.toSorted((a, b) => b.oldLine - a.oldLine))
    lines = [...lines.slice(0, oldLine - 1), ...added, ...lines.slice(oldLine - 1 + removed.length)];
  return Buffer.from(lines.join(''), 'latin1');
}

/** The block that lies nearest to a line of the older version. */
export function findNearest(blocks: Block[], line: number): Block | undefined {
  // New lines stand between two of the old, and most often after the one that they copy.
  const measure = ({ oldLine, removed }: Block) =>
    removed.length
      ? Math.max(0, oldLine - line, line - (oldLine + removed.length - 1))
      : Math.abs(oldLine - 0.75 - line);
  return blocks.toSorted((a, b) => measure(a) - measure(b))[0];
}

/** Where a line of the older version stands in the newer. */
export const followLine = (blocks: Block[], line: number) =>
  blocks
    .filter(({ oldLine, removed }) => oldLine + removed.length <= line)
    .reduce((moved, { removed, added }) => moved + added.length - removed.length, line);

type Span = Pick<Block, 'oldLine' | 'removed'>;

/** Whether two blocks of one older version overlap, or have no line between them. */
export const touches = (a: Span, b: Span) =>
  a.oldLine <= b.oldLine + b.removed.length && b.oldLine <= a.oldLine + a.removed.length;
