import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { importCommit, inlineFile } from './commit.js';
import { makeOnce, writeWhole } from './files.js';
import { GitError, type GitOptions, git } from './git.js';
import { listBlobs } from './objects.js';
import { initBare } from './repository.js';

/** A git remote that holds each run's files, under a ref that is no branch and so starts no CI and fills no list. */
export interface Remote {
  url: string;
  /** The local git directory through which files pass. */
  dir: string;
}

/**
 * A ref that leads to a run's files. It is never moved: a push replaces those that its worker knows by a new one, whose
 * commit has theirs as parents, so two workers never refuse each other. It names the time, to give its age with no fetch.
 */
export interface Parcel {
  ref: string;
  commit: string;
  runId: string;
  sentAt: number;
}

/** What the remote had of a run when this process last looked or pushed. */
interface Holding {
  parcels: Parcel[];
  names: Set<string>;
}

const RUNS = 'refs/fieldwork/runs';
/** Where 0.1.0 put parcels. */
const OLD_RUNS = 'refs/heads/runs';
const PARCEL = /^(\w+)\t(\S+\/runs\/(\w[\w.-]*)\/(\d+)-\w+)$/gm;
/** A long run of 0.1.0 has more refs than a command line holds. */
const REFS_AT_ONCE = 200;

const runs = new LRUCache<string, { inTurn: LimitFunction; holding?: Holding }>({ max: 500 });

function track({ url, dir }: Remote, runId: string) {
  const key = JSON.stringify([url, dir, runId]);
  const tracked = runs.get(key) ?? { inTurn: pLimit(1) };
  runs.set(key, tracked);
  return tracked;
}

/** The remotes that were down when this process last called them. */
const down = new Set<string>();

export async function callRemote({ url, dir }: Remote, args: string[], options?: GitOptions): Promise<string> {
  await makeOnce(dir, initBare);
  try {
    const output = await git(dir, args, options);
    down.delete(url);
    return output;
  } catch (error) {
    if (error instanceof GitError && error.awaited) {
      error.awaited = 'the remote store';
      down.add(url);
    }
    throw error;
  }
}

/** Throws if the remote was down and still is. A model call or a build whose result cannot be shared would be wasted. */
export async function requireRemote(remote: Remote, runId: string): Promise<void> {
  if (down.has(remote.url)) await listParcels(remote, runId);
}

const parseParcels = (listing: string): Parcel[] =>
  [...listing.matchAll(PARCEL)].map(([, commit = '', ref = '', runId = '', sentAt]) => ({
    ref,
    commit,
    runId,
    sentAt: Number(sentAt),
  }));

/** The parcels of one run, or of all. */
export async function listParcels(remote: Remote, runId = '*'): Promise<Parcel[]> {
  return parseParcels(
    await callRemote(remote, ['ls-remote', remote.url, `${RUNS}/${runId}/*`, `${OLD_RUNS}/${runId}/*`]),
  );
}

/** Copies the files of a run that `folder` lacks. It asks by pattern, since a listed parcel may be replaced at any moment. */
async function fetchFiles(remote: Remote, runId: string, folder: string): Promise<Holding> {
  const local = `refs/runs/${runId}/${randomUUID()}/`;
  const refspecs = [RUNS, OLD_RUNS].map((under) => `${under}/${runId}/*:${local}${under}/${runId}/*`);
  await callRemote(remote, ['fetch', '--no-tags', '--no-write-fetch-head', remote.url, ...refspecs]);
  const fetched = await git(remote.dir, ['for-each-ref', '--format=%(objectname)%09%(refname:lstrip=4)', local]);
  const parcels = parseParcels(fetched);
  const listing = parcels.length ? await git(remote.dir, ['rev-list', '--objects', `--glob=${local}*`]) : '';
  const files = [...listing.matchAll(/^(\w+) (\w[\w.@-]*)$/gm)].map(([, id = '', name = '']) => ({ id, name }));
  const here = new Set(await listFiles(folder));
  const wanted = files.filter(({ name }) => !here.has(name));
  const blobs = await listBlobs(
    remote.dir,
    wanted.map(({ id }) => id),
  );
  for (const { id, name } of wanted) await writeWhole(join(folder, name), blobs.get(id) as Buffer);
  return { parcels, names: new Set(files.map(({ name }) => name)) };
}

const listFiles = async (folder: string) =>
  existsSync(folder) ? (await readdir(folder)).filter((name) => !name.endsWith('.tmp')) : [];

export function receive(remote: Remote, runId: string, folder: string): Promise<void> {
  const tracked = track(remote, runId);
  return tracked.inTurn(async () => {
    tracked.holding = await fetchFiles(remote, runId, folder);
  });
}

async function pushFiles(remote: Remote, runId: string, folder: string, names: string[], holding: Holding) {
  const files = await Promise.all(names.map(async (name) => inlineFile(name, await readFile(join(folder, name)))));
  const parents = holding.parcels.map(({ commit }) => Buffer.from(`merge ${commit}\n`));
  const date = Date.now();
  const stamp = { keptBy: runId, date, message: runId };
  const commit = await importCommit(remote.dir, undefined, [...parents, ...files.flat()], stamp);
  const ref = `${RUNS}/${runId}/${date}-${commit.slice(0, 20)}`;
  const parcels = [{ ref, commit, runId, sentAt: date }];
  // All or nothing: a remote that refused the new ref must not drop those that it replaces.
  const push = ['push', '--atomic', remote.url, `${commit}:${ref}`];
  const replaced = holding.parcels.slice(0, REFS_AT_ONCE).map((parcel) => `:${parcel.ref}`);
  await callRemote(remote, [...push, ...replaced]).catch((error) => {
    if (!(error instanceof GitError && error.final && replaced.length)) throw error;
    // Another worker may be replacing the same ref at this moment. What is left goes with the next push.
    parcels.push(...holding.parcels);
    return callRemote(remote, push);
  });
  return { parcels, names: new Set([...holding.names, ...names]) };
}

/** Sends the files in `folder` that the remote lacks. */
export function send(remote: Remote, runId: string, folder: string): Promise<void> {
  const tracked = track(remote, runId);
  return tracked.inTurn(async () => {
    const names = await listFiles(folder);
    const listUnsent = (holding: Holding) => names.filter((name) => !holding.names.has(name));
    let { holding } = tracked;
    // After a fault the remote is asked afresh.
    tracked.holding = undefined;
    // A push brings back all that its parents hold. With nothing to push, another machine may have pruned the run.
    if (!holding || !(listUnsent(holding).length || (await isStillThere(remote, runId, holding)))) {
      holding = await fetchFiles(remote, runId, folder);
    }
    const unsent = listUnsent(holding);
    tracked.holding = unsent.length ? await pushFiles(remote, runId, folder, unsent, holding) : holding;
  });
}

async function isStillThere(remote: Remote, runId: string, { parcels }: Holding): Promise<boolean> {
  const listed = new Set((await listParcels(remote, runId)).map(({ ref }) => ref));
  return parcels.every(({ ref }) => listed.has(ref));
}

export async function forget({ url, dir }: Remote, parcels: Parcel[]): Promise<void> {
  for (let from = 0; from < parcels.length; from += REFS_AT_ONCE) {
    await git(dir, ['push', '--delete', url, ...parcels.slice(from, from + REFS_AT_ONCE).map(({ ref }) => ref)]);
  }
}
