import { z } from 'zod';
import { runCommand } from '../checks/index.js';
import { buildCommandContext } from '../commands/context.js';
import { readHistory } from '../discovery/index.js';
import { listAllowedPages } from '../owners/knowledge.js';
import { openBase } from '../state/pinned.js';
import { git } from '../store/git.js';
import { clip } from '../text/clip.js';
import { listed } from '../text/listing.js';
import { locate } from './paths.js';
import { type Tool, ToolError, type Turn, toJsonSchema, tool } from './tool.js';

const lineage = tool(
  'lineage',
  'Lists what a table or model is made from, and its readers. With `column`: where that is born, and every use of it.',
  z.object({ entity: z.string().min(1).max(200), column: z.string().min(1).max(200).optional() }),
  ({ flow, work }, { entity, column }) => flow.traceLineage(work.commits, entity, column),
);

const history = tool(
  'history',
  'Lists the last git commits that touched a path, or that added a name there. Given `commit`, shows its diff under the path.',
  z.object({
    path: z.string(),
    name: z.string().max(200).optional(),
    commit: z
      .string()
      .regex(/^[0-9a-f]{7,64}$/)
      .optional(),
  }),
  async (turn, { path, name, commit }) => {
    const file = await locate(turn, path);
    const base = openBase(turn.run, file.repo);
    const paths = file.path ? [file.path] : [];
    if (!commit) {
      const commits = await readHistory(base, paths, name);
      return (
        listed(
          commits.map((each) => `${each.commit.slice(0, 10)} ${each.subject}: ${clip(each.paths.join(', '), 600)}`),
          10,
        ) || 'No commit was found.'
      );
    }
    // Only the base's own past: other commits in the repository are none of this run's business.
    const shared = await git(base.dir, ['merge-base', commit, base.commit], { allow: [1, 128] });
    if (!shared.startsWith(commit)) throw new ToolError(`${commit} is not in the history of ${file.repo}.`);
    const patch = await git(base.dir, [
      'diff-tree',
      '-p',
      '--no-commit-id',
      shared,
      '--',
      ...paths.map((each) => `:(literal)${each}`),
    ]);
    return clip(patch, 20_000, 'Give a narrower path.') || 'It changed nothing there.';
  },
);

function knowledge({ run, work }: Turn): Tool {
  const pages = listAllowedPages(run, work.owner).filter(({ name }) => !work.knowledge.includes(name));
  const names = pages.map(({ name }) => name).join(', ') || 'none';
  return tool(
    'knowledge',
    `Reads a page of conventions and traps. Pages: ${names}.`,
    z.object({ name: z.string() }),
    async (_, { name }) => {
      const page = pages.find((each) => each.name === name);
      if (!page) throw new ToolError(`"${name}" is not among the pages left for you: ${names}.`);
      work.knowledge.push(name);
      return page.body;
    },
  );
}

/** A workspace offers a command by describing it. Arguments reach it as `$1`, `$2`, never as shell text. */
function commands({ run }: Turn): Tool[] {
  return Object.entries(run.snapshot.workspace.commands).flatMap(([name, command]) =>
    command.description
      ? tool(
          name,
          command.description,
          z.object({ args: z.array(z.string().max(2000)).max(20).default([]) }),
          async ({ work }, { args }) => {
            const { passed, log } = await runCommand(await buildCommandContext(run, work.commits), command, { args });
            return `${passed ? '' : 'It failed.\n'}${clip(log, 12_000)}`;
          },
        )
      : [],
  );
}

export const BUILT_IN_RARE = ['lineage', 'history', 'knowledge'];

const rareTools = (turn: Turn) => [lineage, history, knowledge(turn), ...commands(turn)];

export const searchTools = tool(
  'search_tools',
  "Finds rarer tools: lineage, git history, more knowledge, and the workspace's own commands.",
  z.object({ query: z.string() }),
  async (turn, { query }) => {
    const words = query.toLowerCase().match(/\w{3,}/g) ?? [];
    const all = rareTools(turn);
    const matching = all.filter(({ name, description }) =>
      words.some((word) => `${name} ${description}`.toLowerCase().includes(word)),
    );
    const rows = (matching.length ? matching : all).map((each) =>
      JSON.stringify({ name: each.name, description: each.description, arguments: toJsonSchema(each) }),
    );
    return [...(matching.length ? [] : ['None matches. These are all that there are:']), ...rows].join('\n');
  },
);

export const useTool = tool(
  'use_tool',
  'Calls a tool that search_tools found.',
  z.object({ name: z.string(), arguments: z.looseObject({}).default({}) }),
  async (turn, { name, arguments: input }) => {
    const all = rareTools(turn);
    const found = all.find((each) => each.name === name);
    if (!found)
      throw new ToolError(`There is no tool "${name}". There are: ${all.map((each) => each.name).join(', ')}.`);
    return found.use(turn, input);
  },
);
