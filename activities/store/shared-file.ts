/** A small file on the store's remote that all runs share, and that is only ever replaced by one who has seen it. */

import { randomUUID } from 'node:crypto';
import { importCommit, inlineFile } from './commit.js';
import { GitError, git } from './git.js';
import { callRemote, type Remote } from './remote.js';
import { hasCommit } from './repository.js';

const toRef = (name: string) => `refs/fieldwork/${name}`;

/** Empty if the remote has no such file. */
async function findCommit(remote: Remote, name: string): Promise<string> {
  return (await callRemote(remote, ['ls-remote', remote.url, toRef(name)])).split('\t')[0] ?? '';
}

export async function readShared(remote: Remote, name: string, keptBy: string) {
  const { url, dir } = remote;
  let commit = await findCommit(remote, name);
  if (!commit) return { text: '', commit };
  if (!(await hasCommit(remote, commit))) {
    const local = `refs/runs/${keptBy}/${randomUUID()}`;
    await callRemote(remote, ['fetch', '--no-tags', '--no-write-fetch-head', url, `${toRef(name)}:${local}`]);
    commit = await git(dir, ['rev-parse', local]);
  }
  return { text: await git(dir, ['cat-file', 'blob', `${commit}:${name}.json`]), commit };
}

/** False if the file is no longer the one that was `seen`. */
export async function replaceShared(remote: Remote, name: string, seen: string, text: string, keptBy: string) {
  const files = inlineFile(`${name}.json`, Buffer.from(text));
  const commit = await importCommit(remote.dir, undefined, files, { keptBy, date: Date.now(), message: name });
  const ref = toRef(name);
  try {
    await callRemote(remote, ['push', `--force-with-lease=${ref}:${seen}`, remote.url, `${commit}:${ref}`]);
    return true;
  } catch (error) {
    if (!(error instanceof GitError) || error.awaited) throw error;
    if ((await findCommit(remote, name)) !== seen) return false;
    // Git words it as a refusal, which is final, where the winner of a race has only not let go of the ref yet.
    throw error.message.includes('cannot lock ref') ? new Error(`${ref} is locked on the store's remote.`) : error;
  }
}
