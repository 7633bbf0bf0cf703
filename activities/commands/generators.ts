import type { Command } from '../../contracts/command.js';
import type { Generator, Repo } from '../../contracts/workspace.js';
import { type CommandRun, runWriter } from '../checks/index.js';
import { keepCommit, openTree } from '../state/change.js';
import { type Commits, makeStamp } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { commitFiles } from '../store/commit.js';
import { changedFiles } from '../store/tree.js';
import { matchesAny } from '../workspace/globs.js';
import { buildCommandContext } from './context.js';

/** Runs a command that writes files, and gives `commits` with those that it is meant to write. */
export async function commitWrites(
  run: Run<'sites' | 'decisions' | 'change' | 'people' | 'shipping'>,
  commits: Commits,
  { repo, args }: { repo: string; args?: string[] },
  command: Command,
  keep: (path: string) => boolean,
) {
  const done = await runWriter(await buildCommandContext(run, commits), command, { repo, args });
  const changes = done.passed ? done.changes.filter(({ path }) => keep(path)) : [];
  const tree = await commitFiles(openTree(run, repo, commits), changes, makeStamp(run, 'Generate'));
  return { done, commits: await keepCommit(run, commits, tree) };
}

export const changedSince = (run: Run<'change'>, repo: string, from: Commits, to: Commits) =>
  changedFiles(openTree(run, repo, from), openTree(run, repo, to));

export async function isStale(run: Run<'change'>, repo: string, { inputs }: Generator, from: Commits, to: Commits) {
  return (await changedSince(run, repo, from, to)).some(({ path }) => matchesAny(inputs, path));
}

/** Runs, in order, the generators whose input has changed. `onWritten` gets the commits after each. */
export async function runGenerators(
  run: Run<'sites' | 'decisions' | 'change' | 'people' | 'shipping'>,
  repo: Repo,
  from: Commits,
  onWritten?: (commits: Commits) => void,
) {
  const runs: { command: Command; name: string; done: CommandRun }[] = [];
  let commits = from;
  for (const [index, generator] of repo.generate.entries()) {
    if (!generator.run || !(await isStale(run, repo.name, generator, run.change.generated, commits))) continue;
    const command = { ...generator, run: generator.run };
    const keep = (path: string) => matchesAny(generator.outputs, path);
    const written = await commitWrites(run, commits, { repo: repo.name }, command, keep);
    commits = written.commits;
    onWritten?.(commits);
    runs.push({ command, name: index ? `generate-${index + 1}` : 'generate', done: written.done });
  }
  return { runs, commits };
}
