/** The change: a commit for each repository, and what code has written into it. */

import { type FileRef, fileKey } from '../../contracts/site.js';
import { hash } from '../store/hash.js';
import { changedFiles, type Tree } from '../store/tree.js';
import type { Owned } from './owned.js';
import { type Commits, listBaseCommits, openBase, openCommit, openRepository, type PinnedRun } from './pinned.js';

/** A repository's base with its pins raised, the repositories that those are of, and the files that hold them. */
export interface Pins {
  commit: string;
  raised: string[];
  paths: string[];
}

/** An edit that a person has taken out of the change. */
export interface Drop extends FileRef {
  /** The commits between which it can be read. */
  base: string;
  had: string;
  /** Where its block starts in `base`. A file that was added or deleted has no blocks. */
  line?: number;
  /** The whole file was dropped, so nothing of Fieldwork's may edit it again. */
  isWhole: boolean;
  /** The ids of its sites. */
  sites: number[];
}

export interface Change {
  commits: Commits;
  /** The commits on which formatters and generators last ran. */
  generated: Commits;
  /** The hash of the commits as a model last changed them. An approval to run them with credentials names it. */
  written?: string;
  /** The repositories whose changelog has the run's entry. */
  logged: string[];
  pins: Record<string, Pins>;
  dropped?: Drop[];
  /** The lines that people's commits have added (`+`) and removed (`-`), by `repo/path`. */
  personal?: Record<string, string[]>;
}

export interface WithChange extends PinnedRun {
  readonly change: Owned<Change>;
}

const own = ({ change }: WithChange) => change as Change;

export const openTree = (run: WithChange, repo: string, commits: Commits = run.change.commits) =>
  openCommit(run, repo, commits[repo] ?? '');

export const openTrees = (run: WithChange, commits = run.change.commits) =>
  run.snapshot.workspace.repos.map(({ name }) => openTree(run, name, commits));

/** The run as a search of its bases sees it, without its edits. The rest of its state is shared. */
export const viewAtBases = <Run extends WithChange>(run: Run): Run => ({
  ...run,
  change: { ...run.change, commits: listBaseCommits(run) },
});

/** The repositories whose commit differs between two points of the run. */
export const listChanges = (run: WithChange, to = run.change.commits, from = listBaseCommits(run)) =>
  openTrees(run, to)
    .map((after) => ({ before: openTree(run, after.repo, from), after }))
    .filter(({ before, after }) => before.commit !== after.commit);

export async function listChangedFiles(run: WithChange, to?: Commits, from?: Commits) {
  const files = listChanges(run, to, from).map(async ({ before, after }) =>
    (await changedFiles(before, after)).map((file) => ({ ...file, repo: after.repo })),
  );
  return (await Promise.all(files)).flat();
}

/** Lets other workers have a commit that was just made, and gives `commits` with it. */
export async function keepCommit(run: PinnedRun, commits: Commits, { repo, commit }: Tree): Promise<Commits> {
  if (commits[repo] !== commit) await run.store.keep(openRepository(run, repo), openBase(run, repo).commit, commit);
  return { ...commits, [repo]: commit };
}

/** Moves the change to a commit that was just made. */
export async function moveTo(run: WithChange, tree: Tree): Promise<void> {
  own(run).commits = await keepCommit(run, run.change.commits, tree);
}

/** Puts the change at commits that every worker can have already. */
export function resetTo(run: WithChange, commits: Commits): void {
  own(run).commits = { ...commits };
}

export function markGenerated(run: WithChange, commits: Commits): void {
  Object.assign(own(run).generated, commits);
}

export function markWrittenByModel(run: WithChange): void {
  own(run).written = hash(run.change.commits);
}

export function markLogged(run: WithChange, repo: string, isLogged: boolean): void {
  own(run).logged = [...run.change.logged.filter((each) => each !== repo), ...(isLogged ? [repo] : [])];
}

export function setPins(run: WithChange, repo: string, pins: Pins | undefined): void {
  if (pins) own(run).pins[repo] = pins;
  else delete own(run).pins[repo];
}

export const isLeftAlone = ({ change }: WithChange, file: FileRef) =>
  change.dropped?.some((drop) => drop.isWhole && fileKey(drop) === fileKey(file)) ?? false;

export function setDrops(run: WithChange, dropped: Drop[]): void {
  own(run).dropped = dropped;
}

export function notePersonalLines(run: WithChange, file: FileRef, lines: string[]): void {
  const { personal } = run.change;
  own(run).personal = { ...personal, [fileKey(file)]: [...new Set([...(personal?.[fileKey(file)] ?? []), ...lines])] };
}
