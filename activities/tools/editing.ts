import { z } from 'zod';
import { openBase } from '../state/pinned.js';
import { clip } from '../text/clip.js';
import { readContent, writable } from './paths.js';
import { replaceText, rewrite } from './replace-bytes.js';
import { type Tool, ToolError, type Turn, tool } from './tool.js';
import { commitEdits, refuseClash } from './writing.js';

const replacement = z.object({
  path: z.string(),
  old: z.string().min(1).max(20_000),
  new: z.string(),
  line: z.int().min(1).optional().describe('Chooses among several matches.'),
  all: z.boolean().optional().describe('Replaces every match.'),
});

async function applyReplacement(turn: Turn, edit: z.output<typeof replacement>): Promise<string[]> {
  const file = await writable(turn, edit.path);
  const { content, lines } = replaceText(await readContent(file), edit);
  const where = `${lines.length > 1 ? 'lines' : 'line'} ${clip(lines.join(', '), 100)}`;
  return [`Replaced at ${where}.`, ...(await commitEdits(turn, [{ file, content }]))];
}

const replaceSeveral = tool(
  'replace',
  'Replaces text in any number of files, in order. Each `old` must match exactly, and in one place only.',
  z.object({ edits: z.array(replacement).min(1).max(200) }),
  async (turn, { edits }) => {
    const results: string[] = [];
    for (const [index, edit] of edits.entries()) {
      const lines = await applyReplacement(turn, edit).catch((error) => {
        if (!(error instanceof ToolError)) throw error;
        turn.hasFailedEdit = true;
        return [`Error: ${error.message}`];
      });
      results.push(`${edits.length > 1 ? `${index + 1}. ` : ''}${lines.join('\n')}`);
    }
    return results.join('\n');
  },
);

/** One edit may come without its list, as it does in the transcripts of open runs. */
export const replace: Tool = {
  ...replaceSeveral,
  use: (turn, input) => replaceSeveral.use(turn, replacement.safeParse(input).success ? { edits: [input] } : input),
};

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
    await refuseClash(file);
    const before = present ?? (await base.read(file.path));
    const written = before?.length ? rewrite(before, content) : Buffer.from(content);
    return ['Created.', ...(await commitEdits(turn, [{ file, content: written }]))].join('\n');
  },
);

export const deleteFile = tool('delete', 'Deletes a file.', z.object({ path: z.string() }), async (turn, { path }) => {
  const file = await writable(turn, path);
  await readContent(file);
  await commitEdits(turn, [{ file, content: null }]);
  return 'Deleted.';
});
