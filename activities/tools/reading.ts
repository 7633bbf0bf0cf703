import { z } from 'zod';
import { fileKey } from '../../contracts/site.js';
import { openTrees } from '../state/change.js';
import { GitError } from '../store/git.js';
import { clip } from '../text/clip.js';
import { cutAround, decodeLines, numbered } from '../text/listing.js';
import { locate, readContent } from './paths.js';
import { ToolError, tool } from './tool.js';

const READ_LINES = 500;
const READ_CHARACTERS = 40_000;
const HITS = 80;

export const read = tool(
  'read',
  `Reads a file, up to ${READ_LINES} lines at a time, or lists a folder.`,
  z.object({ path: z.string(), from: z.int().min(1).optional(), to: z.int().min(1).optional() }),
  async (turn, { path, from = 1, to = from + READ_LINES - 1 }) => {
    const file = await locate(turn, path);
    const prefix = file.path && `${file.path}/`;
    const within = [...(await file.tree.entries()).keys()].filter((each) => each.startsWith(prefix));
    const below = within.map((each) => each.slice(prefix.length));
    const names = below.length <= 80 ? below : [...new Set(below.map((each) => each.replace(/\/.*/s, '/')))];
    // In a numbered folder, such as one of migrations, the last names matter most.
    if (names.length)
      return (names.length > 200 ? [...names.slice(0, 100), '…', ...names.slice(-100)] : names).join('\n');
    const lines = decodeLines(await readContent(file));
    turn.work.seen.push(fileKey(file));
    const last = Math.min(to, from + READ_LINES - 1, lines.length);
    const text = lines
      .slice(from - 1, last)
      .map((line, index) => numbered(from + index, line))
      .join('\n');
    return `${clip(text, READ_CHARACTERS, 'Read a shorter range.')}${last < lines.length || from > last ? `\n[The file has ${lines.length} lines.]` : ''}`;
  },
);

const HIT_CHARACTERS = 200;

/** Where a search's text is in a line. A POSIX expression is never run here, where it has no bound on its time. */
function findMatch(line: string, text: string, isRegex: boolean | undefined): number {
  const words = isRegex ? text.replace(/\[[^\]]*\]|\\./g, ' ').split(/\W+/) : [text];
  const starts = words
    .sort((a, b) => b.length - a.length)
    .map((word) => line.toLowerCase().indexOf(word.toLowerCase()));
  return starts.find((start) => start >= 0) ?? 0;
}

export const search = tool(
  'search',
  'Finds the lines that hold some text, in any letter case.',
  z.object({
    text: z.string().min(1).max(2000),
    regex: z.boolean().optional().describe('The text is a POSIX extended regular expression.'),
    path: z.string().optional().describe('A repository, folder, file or glob to search in.'),
  }),
  async (turn, { text, regex, path }) => {
    const scope = path ? await locate(turn, path) : undefined;
    const trees = scope ? [scope.tree] : openTrees(turn.run, turn.work.commits);
    const paths = scope?.path ? [`:(top)${scope.path.replaceAll('**/', '*')}`] : [];
    const found = await Promise.all(
      trees.map(async (tree) =>
        (await tree.grep([text], { regex, ignoreCase: true, paths })).map((hit) => ({ ...hit, repo: tree.repo })),
      ),
    ).catch((error) => Promise.reject(error instanceof GitError ? new ToolError(error.message) : error));
    // Generated code repeats every name many times, and would crowd out the files that matter.
    const generated = new Set(turn.run.sites.all.filter((site) => site.generated).map(fileKey));
    const hits = found.flat().sort((a, b) => Number(generated.has(fileKey(a))) - Number(generated.has(fileKey(b))));
    const shown = hits.slice(0, HITS);
    const rows = shown.flatMap((hit, index) => [
      ...(shown[index - 1]?.path === hit.path ? [] : [fileKey(hit)]),
      numbered(hit.line, cutAround(hit.text.replace(/\r$/, ''), findMatch(hit.text, text, regex), HIT_CHARACTERS)),
    ]);
    const rest = [...new Set(hits.slice(HITS).map(fileKey))];
    if (rest.length) rows.push(`[${hits.length - HITS} more lines, in: ${clip(rest.join(', '), 2500)}]`);
    return rows.join('\n') || `Nothing matches${regex ? '' : ' that plain text'}${path ? ` under ${path}` : ''}.`;
  },
);
