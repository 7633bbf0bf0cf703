import { LRUCache } from 'lru-cache';
import type { RunRef } from '../../contracts/activities.js';
import { BadInput } from '../../contracts/bad-input.js';
import { variantOf } from '../../contracts/request.js';
import type { Settings } from '../../contracts/settings.js';
import type { Specialist } from '../../contracts/specialist.js';
import type { Template } from '../../contracts/template.js';
import type { Repo } from '../../contracts/workspace.js';
import type { Stamp } from '../store/commit.js';
import { type Base, type Repository, repositoryOf } from '../store/repository.js';
import type { Store } from '../store/store.js';
import { changedFiles, type Tree, treeAt } from '../store/tree.js';
import type { OpenWorkspace } from '../workspace/index.js';
import { type Checkpoint, type Commits, type Snapshot, specialistOf } from './checkpoint.js';

/** What an activity has from the worker and from Temporal. */
export interface Surroundings {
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
}

/** A run as one activity sees it. The activity changes `state`, which is then saved as the next checkpoint. */
export interface Run extends Surroundings {
  ref: RunRef;
  snapshot: Snapshot;
  /** The template, with the variant that the request selects. */
  template: Template;
  state: Checkpoint;
}

export function assemble(around: Surroundings, ref: RunRef, snapshot: Snapshot, state: Checkpoint): Run {
  return {
    ...around,
    ref,
    snapshot,
    state,
    get template() {
      return variantOf(snapshot.template, state.request);
    },
  };
}

/** A snapshot holds all knowledge, which makes it by far the largest thing that an activity reads. Its id is its hash. */
const snapshots = new LRUCache<string, Snapshot>({ max: 50 });

export async function openRun(around: Surroundings, ref: RunRef): Promise<Run> {
  const state = await around.store.get<Checkpoint>(ref.checkpoint);
  if (state.version !== 1) throw new BadInput(`Run ${ref.id} was saved by a newer Fieldwork. Upgrade to open it.`);
  const snapshot = snapshots.get(state.snapshot) ?? (await around.store.get<Snapshot>(state.snapshot));
  snapshots.set(state.snapshot, snapshot);
  const run = assemble(around, ref, snapshot, state);
  await bring(run, state.commits);
  for (const { repo, commit } of state.published) await bringOne(run, repo, commit);
  for (const [repo, { commit }] of Object.entries(state.pins)) await bringOne(run, repo, commit);
  return run;
}

export function repository({ live }: Pick<Run, 'live'>, name: string): Repository {
  const repo = live.workspace.repos.find((each) => each.name === name);
  if (!repo) throw new BadInput(`${live.file}: repos: "${name}" is gone, and this run needs it. Put it back.`);
  return repositoryOf(repo, live.folder, live.home);
}

async function bringOne(run: Run, repo: string, commit: string | undefined): Promise<void> {
  const base = run.snapshot.bases[repo] as Base;
  await run.store.bring(repository(run, repo), base, commit ?? base.commit);
}

export async function bring(run: Run, commits: Commits): Promise<void> {
  for (const repo of Object.keys(run.snapshot.bases)) await bringOne(run, repo, commits[repo]);
}

export const baseCommits = (run: Run): Commits =>
  Object.fromEntries(Object.entries(run.snapshot.bases).map(([name, base]) => [name, base.commit]));

export const treeOf = (run: Run, repo: string, commits = run.state.commits): Tree =>
  treeAt(repo, repository(run, repo).dir, commits[repo] ?? '');

export const treeAtCommit = (run: Run, repo: string, commit: string) => treeOf(run, repo, { [repo]: commit });

export const baseOf = (run: Run, repo: string) => treeOf(run, repo, baseCommits(run));

export const treesOf = (run: Run, commits = run.state.commits) =>
  run.snapshot.workspace.repos.map(({ name }) => treeOf(run, name, commits));

/** The repositories whose commit differs between two points of the run. */
export const changesOf = (run: Run, to = run.state.commits, from = baseCommits(run)) =>
  treesOf(run, to)
    .map((after) => ({ before: treeOf(run, after.repo, from), after }))
    .filter(({ before, after }) => before.commit !== after.commit);

export async function changedFilesOf(run: Run, to?: Commits, from?: Commits) {
  const files = changesOf(run, to, from).map(async ({ before, after }) =>
    (await changedFiles(before, after)).map((file) => ({ ...file, repo: after.repo })),
  );
  return (await Promise.all(files)).flat();
}

export const stampOf = (run: Run, message: string): Stamp => ({ keptBy: run.ref.id, date: run.ref.startedAt, message });

/** Moves `commits` to a commit that was just made, and lets other workers have it. */
export async function moveTo(run: Run, tree: Tree, commits = run.state.commits): Promise<void> {
  if (commits[tree.repo] === tree.commit) return;
  commits[tree.repo] = tree.commit;
  await run.store.keep(repository(run, tree.repo), baseOf(run, tree.repo).commit, tree.commit);
}

export const repoOf = (run: Run, name: string) =>
  run.snapshot.workspace.repos.find((repo) => repo.name === name) as Repo;

/** As the workspace file has it now, where `repoOf` has it as the snapshot does. */
export const liveRepoOf = ({ live }: Pick<Run, 'live'>, name: string) =>
  live.workspace.repos.find((repo) => repo.name === name);

/** The specialist behind an owner. Loading has made sure that every one a template names is there. */
export const specialistFor = (run: Run, owner: string) =>
  run.snapshot.specialists.find(({ name }) => name === specialistOf(owner)) as Specialist;

export function warn({ state }: Run, warning: string): void {
  if (!state.warnings.includes(warning)) state.warnings.push(warning);
}
