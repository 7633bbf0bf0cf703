import type { CheckRef } from '../../contracts/activities.js';
import type { Command } from '../../contracts/command.js';
import type { CommandContext } from '../checks/index.js';
import { permit } from '../gates/credentials.js';
import { nameKeyVariable } from '../model/settings.js';
import { unmetNeeds } from '../ship/needs.js';
import { openTrees } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { getRepo, listBaseCommits, listSettledCommits, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { hash } from '../store/hash.js';
import { shellWord } from '../syntax/shell.js';
import { isConfined } from './sandbox.js';

/**
 * What a command runs on: the run's `change`, or a specialist's work on it; a `part` of it, which is merged with the
 * pins as they are; the `base`; or what is `settled`, which holds nothing that a model wrote.
 */
export type Subject = 'change' | 'part' | 'base' | 'settled';

export async function buildCommandContext(
  run: Run<'sites' | 'decisions' | 'change' | 'people' | 'shipping'>,
  commits = run.change.commits,
  subject: Subject = 'change',
): Promise<CommandContext> {
  const { snapshot } = run;
  const isUnmerged = subject === 'change' && hash(commits) !== hash(run.change.commits);
  const isSettled = subject === 'settled' || (subject === 'base' && !Object.keys(snapshot.forks).length);
  const written = isSettled ? undefined : isUnmerged ? hash(commits) : run.change.written;
  // The base is linked too, so that a broken link shows as already failing.
  const links = snapshot.workspace.repos.flatMap(({ name: repo }) =>
    unmetNeeds(run, repo, isUnmerged ? commits : run.change.commits).flatMap(({ link }) =>
      link ? { repo, command: link } : [],
    ),
  );
  const raised = Object.entries(subject === 'part' ? {} : run.change.pins).map(([repo, { commit }]) => [repo, commit]);
  return {
    workspace: snapshot.workspace,
    folder: run.live.folder,
    home: run.live.home,
    sandbox: await isConfined(run),
    bases: openTrees(run, listBaseCommits(run)),
    trees: openTrees(run, commits),
    setUpOn: openTrees(run, { ...listSettledCommits(run), ...Object.fromEntries(raised) }),
    links: subject === 'part' ? [] : links,
    modelKeyVariable: run.settings.model && nameKeyVariable(run.settings.model),
    permit: (commands) => permit(run, written, commits, commands),
    decisions: { request: run.request, ...getDecisions(run) },
    signal: run.signal,
  };
}

export const withVariables = (command: Command, variables: Record<string, string>): Command => ({
  ...command,
  run: [...Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}`), command.run].join(
    '\n',
  ),
});

export const getCommand = (run: PinnedRun, { repo, name }: CheckRef) =>
  (repo
    ? getRepo(run, repo).checks.find((check) => check.name === name)
    : run.snapshot.workspace.commands[name]) as Command;
