import type { Command } from '../../contracts/command.js';
import { checkKey } from '../../contracts/result.js';
import type { Generator, Repo } from '../../contracts/workspace.js';
import { type CommandRun, runWriter } from '../checks/index.js';
import { raisePins } from '../ship/pins.js';
import { addToChangelog } from '../ship/changelog.js';
import { lookForReleases } from '../ship/releases.js';
import { commitFiles } from '../store/commit.js';
import { changedFiles } from '../store/tree.js';
import { matchesAny } from '../workspace/globs.js';
import { recordCheck } from './check.js';
import type { Commits } from '../state/checkpoint.js';
import { checkResultOf, commandContextOf, forgetFailure, sendFailure } from '../commands/context.js';
import { unlessWithheld } from '../gates/credentials.js';
import { baseCommits, moveTo, type Run, stampOf, treeOf, warn } from '../state/run.js';
import { whyLocked } from '../owners/send.js';

/** Runs a command that writes files, and commits those that it is meant to write. */
async function write(
  run: Run,
  commits: Commits,
  repo: string,
  command: Command,
  keep: (path: string) => boolean,
  args?: string[],
) {
  const done = await runWriter(await commandContextOf(run, commits), command, { repo, args });
  const changes = done.passed ? done.changes.filter(({ path }) => keep(path)) : [];
  await moveTo(run, await commitFiles(treeOf(run, repo, commits), changes, stampOf(run, 'Generate')), commits);
  return done;
}

const changedSince = (run: Run, repo: string, from: Commits, to: Commits) =>
  changedFiles(treeOf(run, repo, from), treeOf(run, repo, to));

export async function isStale(run: Run, repo: string, { inputs }: Generator, from: Commits, to: Commits) {
  return (await changedSince(run, repo, from, to)).some(({ path }) => matchesAny(inputs, path));
}

/** Runs, in order, the generators whose input has changed, and moves `commits` on. */
export async function runGenerators(run: Run, repo: Repo, commits: Commits) {
  const runs: { command: Command; name: string; done: CommandRun }[] = [];
  for (const [index, generator] of repo.generate.entries()) {
    if (!generator.run || !(await isStale(run, repo.name, generator, run.state.generated, commits))) continue;
    const command = { ...generator, run: generator.run };
    const done = await write(run, commits, repo.name, command, (path) => matchesAny(generator.outputs, path));
    runs.push({ command, name: index ? `generate-${index + 1}` : 'generate', done });
  }
  return runs;
}

async function format(run: Run, repo: Repo): Promise<void> {
  const { commits, generated } = run.state;
  const paths = (await changedSince(run, repo.name, generated, commits))
    .filter(({ path, status }) => status !== 'deleted' && !whyLocked(run, { repo: repo.name, path }))
    .map(({ path }) => path);
  if (!repo.format || !paths.length) return;
  const args = paths.map((path) => (path.startsWith('-') ? `./${path}` : path));
  const { passed } = await write(run, commits, repo.name, repo.format, (path) => paths.includes(path), args);
  if (!passed) warn(run, `The format command of ${repo.name} failed, so some changed files may not be formatted.`);
}

/** Writes all that no specialist does: pins, changelogs, formatting and generated files. A failure counts as a check's. */
export const generate = unlessWithheld(async (run) => {
  const { state } = run;
  await lookForReleases(run);
  await raisePins(run);
  for (const repo of run.snapshot.workspace.repos) {
    await format(run, repo);
    for (const { command, name, done } of await runGenerators(run, repo, state.commits)) {
      const ref = { repo: repo.name, name };
      forgetFailure(run, ref);
      state.checks = state.checks.filter((each) => checkKey(each) !== checkKey(ref));
      if (done.passed) continue;
      const result = await checkResultOf(run, ref, done);
      const onBase = await runWriter(await commandContextOf(run, baseCommits(run), 'base'), command, {
        repo: repo.name,
      });
      recordCheck(run, onBase.passed ? result : { ...result, alreadyFailing: true });
      if (onBase.passed) await sendFailure(run, result, done.log);
    }
    if ((await changedSince(run, repo.name, baseCommits(run), state.commits)).length) await addToChangelog(run, repo);
  }
  state.generated = { ...state.commits };
  return {};
});
