/** What a run has pinned: its request, and the snapshot of all that it must not see change. */

import type { RunRef } from '../../contracts/activities.js';
import { BadInput } from '../../contracts/bad-input.js';
import { applyVariant, type Request } from '../../contracts/request.js';
import type { Settings } from '../../contracts/settings.js';
import type { Knowledge, Specialist } from '../../contracts/specialist.js';
import type { Template } from '../../contracts/template.js';
import type { Repo, Workspace } from '../../contracts/workspace.js';
import type { Stamp } from '../store/commit.js';
import { type Base, locateRepository, type Repository } from '../store/repository.js';
import type { Store } from '../store/store.js';
import { makeTree, type Tree } from '../store/tree.js';
import type { OpenWorkspace } from '../workspace/index.js';

/** A commit id for each repository, by name. */
export type Commits = Record<string, string>;

/** Everything that a run reads and must not see change. */
export interface Snapshot {
  /** With no URL, which may hold a key, and no gate, which is always read live. `protect` is complete. */
  workspace: Workspace;
  template: Template;
  specialists: Specialist[];
  knowledge: Knowledge[];
  bases: Record<string, Base>;
  /** The commits that the run starts on: the bases, or the tips of the branch that a report is about. */
  start: Commits;
  /** The other runs' branches that stand in for bases. */
  stackedOn: Record<string, string>;
  /** Where each of those left the real base: the last commit that holds nothing a model wrote. */
  forks: Commits;
  hasModel: boolean;
  /** Specialists are offered the shell. With no sandbox there is none. */
  hasShell?: boolean;
  /** Who commits were to be by. A request that succeeded is carried out again if this has changed. */
  committer?: Settings['committer'];
}

/** What an activity has from the worker and from Temporal. */
export interface ActivityContext {
  /** The workspace file as it is now: the source of URLs, paths and gates. */
  live: OpenWorkspace;
  store: Store;
  settings: Settings;
  /** The worker's variables, which hold the forges' tokens. */
  env: NodeJS.ProcessEnv;
  /** The id of this execution, which a reset or `resume` changes. */
  execution: string;
  signal: AbortSignal;
  isSearchable?: boolean;
  /** Whether a workflow is running. Undefined if Temporal does not know it. */
  isOpen(workflowId: string): Promise<boolean | undefined>;
}

export interface Pinned {
  snapshot: Snapshot;
  /** The snapshot's id in the store. */
  snapshotId: string;
  request: Request;
  /** The hash of the request as it came, before any answer. */
  asked: string;
  /** The relations that the request's entity may mean, while a person is asked which. */
  choices?: string[];
  /** The template, with the variant that the request selects. */
  template: Template;
}

/** The least that any work on a run needs. */
export interface PinnedRun extends ActivityContext, Readonly<Pinned> {
  readonly ref: RunRef;
}

const own = (run: PinnedRun) => run as Pinned;

/** Moves some pins. Snapshots are shared between runs, so this makes a new one. */
export async function repin(run: PinnedRun, moved: Partial<Snapshot>): Promise<void> {
  own(run).snapshot = { ...run.snapshot, ...moved };
  own(run).snapshotId = await run.store.put(run.snapshot);
}

/** Takes the request as a person's answer has left it. */
export function restateRequest(run: PinnedRun, request: Request, choices = run.choices): void {
  Object.assign(own(run), { request, choices, template: applyVariant(run.snapshot.template, request) });
}

export function openRepository({ live }: Pick<PinnedRun, 'live'>, name: string): Repository {
  const repo = live.workspace.repos.find((each) => each.name === name);
  if (!repo) throw new BadInput(`${live.file}: repos: "${name}" is gone, and this run needs it. Put it back.`);
  return locateRepository(repo, live.folder, live.home);
}

export const getRepo = (run: PinnedRun, name: string) =>
  run.snapshot.workspace.repos.find((repo) => repo.name === name) as Repo;

/** As the workspace file has it now, where `getRepo` has it as the snapshot does. */
export const getLiveRepo = ({ live }: Pick<PinnedRun, 'live'>, name: string) =>
  live.workspace.repos.find((repo) => repo.name === name);

export const listBaseCommits = (run: PinnedRun): Commits =>
  Object.fromEntries(Object.entries(run.snapshot.bases).map(([name, base]) => [name, base.commit]));

/** The bases, less the branches of a batch's earlier runs, which nobody has merged. */
export const listSettledCommits = (run: PinnedRun) => ({ ...listBaseCommits(run), ...run.snapshot.forks });

export const getSpecialistName = (owner: string) => owner.split(':')[0] ?? owner;

/** The specialist behind an owner. Loading has made sure that every one a template names is there. */
export const getSpecialist = (run: PinnedRun, owner: string) =>
  run.snapshot.specialists.find(({ name }) => name === getSpecialistName(owner)) as Specialist;

export const makeStamp = (run: PinnedRun, message: string): Stamp => ({
  keptBy: run.ref.id,
  date: run.ref.startedAt,
  message,
});

export async function fetchRunCommit(run: PinnedRun, repo: string, commit: string | undefined): Promise<void> {
  const base = run.snapshot.bases[repo] as Base;
  await run.store.bring(openRepository(run, repo), base, commit ?? base.commit);
}

export async function fetchRunCommits(run: PinnedRun, commits: Commits): Promise<void> {
  for (const repo of Object.keys(run.snapshot.bases)) await fetchRunCommit(run, repo, commits[repo]);
}

export const openCommit = (run: PinnedRun, repo: string, commit: string): Tree =>
  makeTree(repo, openRepository(run, repo).dir, commit);

export const openBase = (run: PinnedRun, repo: string) => openCommit(run, repo, run.snapshot.bases[repo]?.commit ?? '');
