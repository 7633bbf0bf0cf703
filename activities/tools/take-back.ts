import { diffArrays } from 'diff';
import { z } from 'zod';
import { fileKey } from '../../contracts/site.js';
import { openBase } from '../state/pinned.js';
import { writable } from './paths.js';
import { ToolError, tool } from './tool.js';
import { commitEdits } from './writing.js';

/** As Latin-1, every byte comes back as it was. */
const splitLines = (content: Buffer) => content.toString('latin1').split(/(?<=\n)/);

/** A file without the one change that lies nearest to a line of the base. */
function withoutNearestChange(base: Buffer, now: Buffer, line: number): Buffer {
  const blocks: { line: number; before: string[]; after: string[]; isChange: boolean }[] = [];
  let next = 1;
  for (const { value, added, removed } of diffArrays(splitLines(base), splitLines(now))) {
    const isChange = added || removed;
    const block = (isChange && blocks.at(-1)?.isChange && blocks.pop()) || {
      line: next,
      before: [],
      after: [],
      isChange,
    };
    blocks.push({ ...block, ...(!added && { before: value }), ...(!removed && { after: value }) });
    if (!added) next += value.length;
  }
  // New lines stand between two of the base's, and most often after the one that they copy.
  const measure = ({ line: first, before }: (typeof blocks)[number]) =>
    before.length ? Math.max(0, first - line, line - (first + before.length - 1)) : Math.abs(first - 0.75 - line);
  const [nearest] = blocks.filter(({ isChange }) => isChange).sort((a, b) => measure(a) - measure(b));
  return Buffer.from(blocks.flatMap((block) => (block === nearest ? block.before : block.after)).join(''), 'latin1');
}

export const takeBack = tool(
  'take_back',
  "Undoes the draft's edit at one site, or every edit to a file.",
  z.object({ site: z.int().optional(), path: z.string().optional() }),
  async (turn, { site: id, path }) => {
    const site = turn.run.sites.all.find((each) => each.id === id && turn.work.sites.includes(id));
    if (id === undefined ? !path : !site) throw new ToolError('Give the id of one of your sites, or a path.');
    const file = await writable(turn, site ? fileKey(site) : (path ?? ''));
    const [base, now] = [await openBase(turn.run, file.repo).read(file.path), await file.tree.read(file.path)];
    if (base ? now?.equals(base) : !now)
      throw new ToolError(`${fileKey(file)} is as the base has it. To take back a new file, give its own path.`);
    const content = site && base && now ? withoutNearestChange(base, now, site.line) : (base ?? null);
    const done = content && base && !content.equals(base) ? 'Taken back. The file has other edits.' : 'Taken back.';
    return [done, ...(await commitEdits(turn, [{ file, content }]))].join('\n');
  },
);
