import type { Command } from '../../contracts/command.js';
import type { Change } from '../store/commit.js';
import { listCheckoutChanges } from './checkout.js';
import type { CommandContext, CommandRun } from './context.js';
import { buildLaunch, executeIn, toCommandRun } from './execute.js';
import { findKept, prepareSlot } from './prepare.js';
import { runProcess } from './process.js';
import { inSlot, type Slot } from './slots.js';

/** The links that a command depends on: those of its repository, and of all that this needs in turn. */
function listNeededLinks({ links = [], workspace }: CommandContext, repo: string | undefined) {
  const listUpstream = (name: string): string[] => [
    name,
    ...(workspace.repos.find((each) => each.name === name)?.needs.flatMap((need) => listUpstream(need.repo)) ?? []),
  ];
  return repo ? links.filter((link) => listUpstream(repo).includes(link.repo)) : links;
}

/** Does `work` in a slot that is ready for a command. A link that fails is the command's failure. */
async function whenReady<Done>(
  context: CommandContext,
  command: Command,
  repo: string | undefined,
  work: (slot: Slot, isLinked: boolean) => Promise<Done>,
): Promise<Done | CommandRun> {
  const links = listNeededLinks(context, repo);
  await context.permit?.([...links.map((link) => link.command), command]);
  return inSlot(context.home, context.signal, async (slot) => {
    await prepareSlot(context, slot);
    for (const link of links) {
      const run = await executeIn(context, slot, link.command, { repo: link.repo });
      if (!run.passed) return { ...run, log: `${run.log}\nError: the "link" command of ${link.repo} failed.\n` };
    }
    return work(slot, links.length > 0);
  });
}

/** Runs a command in a repository's checkout or, with no `repo`, in the workspace's folder. */
export function runCommand(
  context: CommandContext,
  command: Command,
  options: { repo?: string; args?: string[] } = {},
): Promise<CommandRun> {
  return whenReady(context, command, options.repo, (slot) => executeIn(context, slot, command, options));
}

/**
 * Runs a command that writes files, and returns what it changed in its repository. One that fails changes nothing,
 * and a file that a link has touched is never among the changes. `ignored` are globs of files that count though git
 * would not track them.
 */
export async function runWriter(
  context: CommandContext,
  command: Command,
  options: { repo: string; args?: string[]; ignored?: string[] },
): Promise<CommandRun & { changes: Change[] }> {
  const tree = context.trees.find(({ repo }) => repo === options.repo);
  if (!tree) throw new Error(`There is no commit of ${options.repo} to run a command on.`);
  const done = await whenReady(context, command, options.repo, async (slot, isLinked) => {
    const kept = await findKept(context, slot, tree);
    const linked = isLinked ? (await listCheckoutChanges(slot, tree, kept)).map(({ path }) => path) : [];
    const run = await executeIn(context, slot, command, options);
    const changes = run.passed ? await listCheckoutChanges(slot, tree, kept, options.ignored) : [];
    return { ...run, changes: changes.filter(({ path }) => !linked.includes(path)) };
  });
  return { changes: [], ...done };
}

/** Runs a command that meets nothing that a model wrote: unconfined and with no checkout, but without the keys. */
export async function runTrusted(folder: string, command: Command, signal: AbortSignal): Promise<CommandRun> {
  return toCommandRun(command, await runProcess(buildLaunch(command, folder), command.timeout, signal));
}

/** The most that a line may write to one file, in the 512-byte blocks of `ulimit`. */
const LARGEST_FILE = 200_000;

/**
 * Runs a model's command line in the folder of the checkouts, and returns what it changed in each. It is confined as a
 * check is that has no `env`, `files` or `network`, and no link runs before it, since a link may have them.
 */
export function runShell(context: CommandContext, line: string, timeout: number) {
  const run = `ulimit -f ${LARGEST_FILE}; cd .. && exec "$(command -v bash || echo sh)" -c "$@"`;
  return inSlot(context.home, context.signal, async (slot) => {
    await prepareSlot(context, slot);
    const invocation = { repo: context.trees[0]?.repo, args: [line] };
    const done = await executeIn({ ...context, sandbox: true }, slot, { run, network: false, timeout }, invocation);
    const changes: (Change & { repo: string })[] = [];
    for (const tree of context.trees) {
      const own = await listCheckoutChanges(slot, tree, await findKept(context, slot, tree));
      changes.push(...own.map((change) => ({ ...change, repo: tree.repo })));
    }
    return { ...done, changes };
  });
}
