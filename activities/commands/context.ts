import type { CheckRef } from '../../contracts/activities.js';
import type { Command } from '../../contracts/command.js';
import { type CheckResult, checkKey } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { type CommandContext, type CommandRun, excerptOf, placesIn } from '../checks/index.js';
import { unmetNeeds } from '../ship/needs.js';
import { hash } from '../store/hash.js';
import { shellWord } from '../syntax/shell.js';
import { settle } from '../state/checkpoint.js';
import { permit } from '../gates/credentials.js';
import { decisionsOf } from '../steps/seed-decisions.js';
import { baseCommits, changedFilesOf, changesOf, type Run, repoOf, treesOf } from '../state/run.js';
import { addSite, dropSites, sendToOwner, whyLocked } from '../owners/send.js';
import { isConfined } from '../steps/pin.js';

/**
 * What a command runs on: the run's `change`, or a specialist's work on it; a `part` of it, which is merged with the
 * pins as they are; the `base`; or what is `settled`, which holds nothing that a model wrote.
 */
export type Subject = 'change' | 'part' | 'base' | 'settled';

/** The bases, less the branches of a batch's earlier runs, which nobody has merged. */
export const settledCommits = (run: Run) => ({ ...baseCommits(run), ...run.snapshot.forks });

export async function commandContextOf(
  run: Run,
  commits = run.state.commits,
  subject: Subject = 'change',
): Promise<CommandContext> {
  const { state, snapshot } = run;
  const isUnmerged = subject === 'change' && hash(commits) !== hash(state.commits);
  const isSettled = subject === 'settled' || (subject === 'base' && !Object.keys(snapshot.forks).length);
  const written = isSettled ? undefined : isUnmerged ? hash(commits) : state.written;
  // The base is linked too, so that a broken link shows as already failing.
  const links = snapshot.workspace.repos.flatMap(({ name: repo }) =>
    unmetNeeds(run, repo, isUnmerged ? commits : state.commits).flatMap(({ link }) =>
      link ? { repo, command: link } : [],
    ),
  );
  const raised = Object.entries(subject === 'part' ? {} : state.pins).map(([repo, { commit }]) => [repo, commit]);
  return {
    workspace: snapshot.workspace,
    folder: run.live.folder,
    home: run.live.home,
    sandbox: await isConfined(run),
    bases: treesOf(run, baseCommits(run)),
    trees: treesOf(run, commits),
    setUpOn: treesOf(run, { ...settledCommits(run), ...Object.fromEntries(raised) }),
    links: subject === 'part' ? [] : links,
    permit: (commands) => permit(run, written, commits, commands),
    decisions: { request: state.request, ...decisionsOf(run) },
    signal: run.signal,
  };
}

export const withVariables = (command: Command, variables: Record<string, string>): Command => ({
  ...command,
  run: [...Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}`), command.run].join(
    '\n',
  ),
});

export const commandOf = (run: Run, { repo, name }: CheckRef) =>
  (repo
    ? repoOf(run, repo).checks.find((check) => check.name === name)
    : run.snapshot.workspace.commands[name]) as Command;

export async function checkResultOf(
  run: Run,
  check: CheckRef,
  { passed, timedOut, log }: CommandRun,
): Promise<CheckResult> {
  const result = { ...check, log: await run.store.put(log) };
  if (passed) return { ...result, outcome: 'passed' };
  return {
    ...result,
    outcome: 'failed',
    excerpt: `${excerptOf(log)}${timedOut ? '\nIt ran past its time limit.' : ''}`.trim(),
  };
}

export function forgetFailure(run: Run, check: CheckRef): void {
  dropSites(run, (site) => site.origin === 'check' && site.raisedBy === checkKey(check));
}

/** Sends a failure to the owners of the files that its log names or, where it names none of the run's, to validation. */
export async function sendFailure(run: Run, check: CheckResult, log: string): Promise<void> {
  const raisedBy = checkKey(check);
  const failure = {
    rank: 'edit',
    origin: 'check',
    raisedBy,
    reason: `${raisedBy} fails${check.part ? ` on the part "${check.part}", which is merged before any later one` : ''}.`,
    detail: check.excerpt,
  } as const;
  const changed = (await changedFilesOf(run)).map(fileKey);
  const named = (await placesIn(log, treesOf(run), check.repo || undefined)).filter((place) => !whyLocked(run, place));
  // A file that the change left alone, such as a test, is where a fault shows, and seldom where it lies.
  const touched = named.filter((place) => changed.includes(fileKey(place)) || fileKey(place) in run.state.owners);
  const places = touched.filter(
    (place, index) => touched.findIndex((other) => fileKey(other) === fileKey(place)) === index,
  );
  for (const place of places.slice(0, 3)) await sendToOwner(run, { ...failure, ...place });
  if (places.length) return;
  const place = named[0] ?? { repo: check.repo || (changesOf(run)[0]?.after.repo ?? ''), path: '.', line: 1 };
  const site = addSite(run, { ...failure, ...place, owner: 'validation' });
  if (!run.snapshot.hasModel) settle(site, 'open', failure.reason);
}
