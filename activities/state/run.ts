import { LRUCache } from 'lru-cache';
import type { RunRef } from '../../contracts/activities.js';
import { BadInput } from '../../contracts/bad-input.js';
import { type Checkpoint, type Parts, pack, unpack } from './checkpoint.js';
import { type ActivityContext, fetchRunCommit, fetchRunCommits, type PinnedRun, type Snapshot } from './pinned.js';

/**
 * A run as one activity sees it. A function names the parts that it needs, as in `Run<'sites' | 'change'>`, and one that
 * needs none takes a `PinnedRun`. Steps, and what sums a run up, take the whole.
 */
export type Run<Needed extends keyof Parts = keyof Parts> = PinnedRun & Readonly<Pick<Parts, Needed>>;

export const assembleRun = (around: ActivityContext, ref: RunRef, snapshot: Snapshot, stored: Checkpoint): Run => ({
  ...around,
  ref,
  ...unpack(stored, snapshot),
});

/** A snapshot holds all knowledge, which makes it by far the largest thing that an activity reads. Its id is its hash. */
const snapshots = new LRUCache<string, Snapshot>({ max: 50 });

export async function openRun(around: ActivityContext, ref: RunRef): Promise<Run> {
  const stored = await around.store.get<Checkpoint>(ref.checkpoint);
  if (stored.version !== 1) throw new BadInput(`Run ${ref.id} was saved by a newer Fieldwork. Upgrade to open it.`);
  const snapshot = snapshots.get(stored.snapshot) ?? (await around.store.get<Snapshot>(stored.snapshot));
  snapshots.set(stored.snapshot, snapshot);
  const run = assembleRun(around, ref, snapshot, stored);
  await fetchRunCommits(run, stored.commits);
  for (const { repo, commit } of [...stored.published, ...(stored.earlier ?? [])])
    await fetchRunCommit(run, repo, commit);
  for (const [repo, { commit }] of Object.entries(stored.pins)) await fetchRunCommit(run, repo, commit);
  return run;
}

/** Gives the id of the new checkpoint. */
export const saveRun = (run: Run) => run.store.put(pack(run));
