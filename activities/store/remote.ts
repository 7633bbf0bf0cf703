import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { importCommit, inlineFile } from './commit.js';
import { makeOnce, writeWhole } from './files.js';
import { GitError, type GitOptions, git, gitBytes } from './git.js';
import { hash } from './hash.js';
import { initBare } from './repository.js';

/** A git remote that holds each run's files, as one parentless commit for every activity that wrote some. */
export interface Remote {
  url: string;
  /** The local git directory through which files pass. */
  dir: string;
}

/** What one activity sent. Its ref is never moved, and names the time, so that its age is known without a fetch. */
export interface Parcel {
  ref: string;
  commit: string;
  runId: string;
  sentAt: number;
}

const RUNS = 'refs/heads/runs';
const PARCEL = /^(\w+)\t(refs\/heads\/runs\/(\w[\w.-]*)\/(\d+)-\w+)$/gm;

/** A file never changes, so its name stands for its content. */
const toLabel = (names: string[]) => hash(names.toSorted()).slice(0, 20);

export const holdsJust = ({ ref }: Parcel, names: string[]) => ref.endsWith(`-${toLabel(names)}`);

/** The remotes that were down when this process last called them. */
const down = new Set<string>();

async function callRemote({ url, dir }: Remote, args: string[], options?: GitOptions): Promise<string> {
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

export async function send({ url, dir }: Remote, runId: string, folder: string, names: string[]): Promise<void> {
  await makeOnce(dir, initBare);
  const files = await Promise.all(names.map(async (name) => inlineFile(name, await readFile(join(folder, name)))));
  const date = Date.now();
  const commit = await importCommit(dir, undefined, files.flat(), { keptBy: runId, date, message: runId });
  await callRemote({ url, dir }, ['push', url, `${commit}:${RUNS}/${runId}/${date}-${toLabel(names)}`]);
}

/** The parcels of one run, or of all. */
export async function listParcels({ url, dir }: Remote, runId = '*'): Promise<Parcel[]> {
  await makeOnce(dir, initBare);
  const listing = await callRemote({ url, dir }, ['ls-remote', '--heads', url, `${RUNS}/${runId}/*`]);
  return [...listing.matchAll(PARCEL)].map(([, commit = '', ref = '', owner = '', sentAt]) => ({
    ref,
    commit,
    runId: owner,
    sentAt: Number(sentAt),
  }));
}

/** Copies those of a run's files that `isWanted` into `folder`. */
export async function receive(remote: Remote, runId: string, folder: string, isWanted: (name: string) => boolean) {
  const { url, dir } = remote;
  const parcels = await listParcels(remote, runId);
  const local = `refs/runs/${runId}`;
  const held = await git(dir, ['for-each-ref', '--format=%(objectname)', local]);
  const refspecs = parcels
    .filter(({ commit }) => !held.includes(commit))
    .map(({ ref }) => `${ref}:${local}/${randomUUID()}`);
  if (refspecs.length) {
    await callRemote(remote, ['fetch', '--no-tags', '--no-write-fetch-head', '--stdin', url], {
      input: `${refspecs.join('\n')}\n`,
    });
  }
  const listing = await git(dir, ['rev-list', '--objects', `--glob=${local}`]);
  for (const [, id = '', name = ''] of listing.matchAll(/^(\w+) (\w[\w.@-]*)$/gm)) {
    if (isWanted(name)) await writeWhole(join(folder, name), await gitBytes(dir, ['cat-file', 'blob', id]));
  }
}

export async function forget({ url, dir }: Remote, parcels: Parcel[]): Promise<void> {
  // A long run has more refs than a command line holds.
  const atOnce = 200;
  for (let from = 0; from < parcels.length; from += atOnce) {
    await git(dir, ['push', '--delete', url, ...parcels.slice(from, from + atOnce).map(({ ref }) => ref)]);
  }
}
