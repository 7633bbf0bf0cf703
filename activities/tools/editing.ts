import { z } from 'zod';
import { LIMITS } from '../../contracts/limits.js';
import { fileKey } from '../../contracts/site.js';
import { keepCommit } from '../state/change.js';
import { makeStamp, openBase } from '../state/pinned.js';
import { commitFiles } from '../store/commit.js';
import { isFile } from '../store/tree.js';
import { type Located, readContent, writable } from './paths.js';
import { replaceOnce, rewrite } from './replace-bytes.js';
import { ToolError, type Turn, tool } from './tool.js';

async function write({ run, work }: Turn, file: Located, content: Buffer | null): Promise<void> {
  if (content && content.length > LIMITS.fileBytes) throw new ToolError('That would make the file too large.');
  work.seen.push(fileKey(file));
  // A file that is deleted and made again keeps its mode.
  const onBase = (await openBase(run, file.repo).entries()).get(file.path);
  const change = { path: file.path, content, mode: isFile(onBase) ? onBase.mode : undefined };
  work.commits = await keepCommit(
    run,
    work.commits,
    await commitFiles(file.tree, [change], makeStamp(run, work.owner)),
  );
}

export const replace = tool(
  'replace',
  'Replaces text in a file. `old` must match exactly, and in one place only.',
  z.object({
    path: z.string(),
    old: z.string().min(1).max(20_000),
    new: z.string(),
    line: z.int().min(1).optional().describe('Only to choose among several matches: where it starts.'),
  }),
  async (turn, input) => {
    const file = await writable(turn, input.path);
    const { content, line } = replaceOnce(await readContent(file), input.old, input.new, input.line);
    await write(turn, file, content);
    return `Replaced at line ${line}.`;
  },
);

/** Names that are one to the file system of a Mac. */
const folded = (path: string) => path.normalize('NFKC').toUpperCase().toLowerCase();

/** Git would put a new file in place of a link, a submodule or a whole folder without a word. */
function findClash(path: string, taken: string[]): string | undefined {
  if (!path) return '';
  const own = path.split('/');
  return taken.find((each) => {
    const other = each.split('/');
    const parting = own.findIndex((name, depth) => name !== other[depth]);
    const [mine, theirs] = [own[parting], other[parting]];
    return mine === undefined || theirs === undefined || folded(mine) === folded(theirs);
  });
}

export const create = tool(
  'create',
  'Creates a file, or writes again one that this run created.',
  z.object({ path: z.string(), content: z.string() }),
  async (turn, { path, content }) => {
    const file = await writable(turn, path);
    const base = openBase(turn.run, file.repo);
    const entries = await file.tree.entries();
    const present = entries.has(file.path) ? await readContent(file) : undefined;
    if (present?.length && (await base.entries()).has(file.path)) throw new ToolError(`${path} exists. Use replace.`);
    const clash = present ? undefined : findClash(file.path, [...entries.keys()]);
    if (clash !== undefined) throw new ToolError(`${path} clashes with ${file.repo}/${clash}. Choose another path.`);
    const before = present ?? (await base.read(file.path));
    await write(turn, file, before?.length ? rewrite(before, content) : Buffer.from(content));
    return 'Created.';
  },
);

export const deleteFile = tool('delete', 'Deletes a file.', z.object({ path: z.string() }), async (turn, { path }) => {
  const file = await writable(turn, path);
  await readContent(file);
  await write(turn, file, null);
  return 'Deleted.';
});
