import { z } from 'zod';
import { fileKey } from '../../contracts/site.js';
import { openBase } from '../state/pinned.js';
import { applyBlocks, findNearest, listBlocks } from '../text/blocks.js';
import { writable } from './paths.js';
import { ToolError, tool } from './tool.js';
import { commitEdits } from './writing.js';

/** A file without the one change that lies nearest to a line of the base. */
function withoutNearestChange(base: Buffer, now: Buffer, line: number): Buffer {
  const blocks = listBlocks(base, now);
  const nearest = findNearest(blocks, line);
  return applyBlocks(
    base,
    blocks.filter((block) => block !== nearest),
  );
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
