/** Tells Fieldwork's commits from people's, and one run's from another's. */

import { COMMITTER } from './commit.js';
import { git } from './git.js';
import { hash } from './hash.js';

export const RUN_TRAILER = 'Fieldwork-Run';
/** A workflow id can be used again, so the run's id alone does not say whose a branch is. */
export const REQUEST_TRAILER = 'Fieldwork-Request';
/** It holds what a person asked for, which a new start of the request knows nothing of. */
export const REVISION_TRAILER = 'Fieldwork-Revision';

const SEAL_TRAILER = 'Fieldwork-Seal';

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  committer: string;
  message: string;
}

/** The commits that `git log` gives for some revisions. */
export async function readCommits(dir: string, revisions: string[]): Promise<Commit[]> {
  const log = await git(dir, ['log', '-z', '--format=%H %T %P%n%ce%n%B', ...revisions, '--']);
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [ids = '', committer = '', ...message] = entry.split('\n');
      const [id = '', tree = '', ...parents] = ids.trim().split(' ');
      return { id, tree, parents, committer, message: message.join('\n').trimEnd() };
    });
}

export const readCommit = async (dir: string, id: string) => (await readCommits(dir, ['-1', id]))[0] as Commit;

const readTrailer = ({ message }: Commit, key: string) =>
  message
    .split('\n')
    .findLast((line) => line.startsWith(`${key}: `))
    ?.slice(key.length + 2);

/**
 * An identity that is set may be a person's own, and may change, so it does not show who made a commit. The seal does:
 * amending or rebasing changes what it is the hash of.
 */
export function sealMessage(commit: Commit): string {
  const { tree, parents, message } = commit;
  const gap = readTrailer(commit, RUN_TRAILER) ? '\n' : '\n\n';
  return `${message}${gap}${SEAL_TRAILER}: ${hash([tree, parents, message]).slice(0, 12)}`;
}

/** With no seal, the committer tells, since one who amends or rebases a commit becomes that. */
export function isByFieldwork(commit: Commit): boolean {
  const [unsealed = ''] = commit.message.split(`\n${SEAL_TRAILER}: `);
  return (
    commit.committer === COMMITTER.email || sealMessage({ ...commit, message: unsealed.trimEnd() }) === commit.message
  );
}

/** Whether a person made any of the commits that a branch has gained between two of its tips. */
export const hasPeoplesCommits = async (dir: string, from: string, to: string) =>
  !(await readCommits(dir, [`${from}..${to}`])).every(isByFieldwork);

export const isOfRun = (commit: Commit, runId: string) => readTrailer(commit, RUN_TRAILER) === runId;

export const isRevision = (commit: Commit) => readTrailer(commit, REVISION_TRAILER) !== undefined;

/** Whether `later` was made without knowing of a revision that `earlier` holds. */
export const lacksRevision = (earlier: Commit, later: Commit) =>
  isRevision(earlier) && readTrailer(earlier, REVISION_TRAILER) !== readTrailer(later, REVISION_TRAILER);

/** The title and the list of fields, which is all that a commit of 0.1.0 says of its request. */
const readSubstance = ({ message }: Commit) =>
  String(
    message
      .replace(/^Draft: /, '')
      .split('\n')
      .filter((line, index) => !index || line.startsWith('- ')),
  );

export function isSameRequest(earlier: Commit, later: Commit): boolean {
  const request = readTrailer(earlier, REQUEST_TRAILER);
  return request ? request === readTrailer(later, REQUEST_TRAILER) : readSubstance(earlier) === readSubstance(later);
}

/** Whether two commits differ in no more than two tries at one do, across an upgrade too: dates and a signature's bytes. */
export async function isSameCommit(dir: string, one: string, other: string): Promise<boolean> {
  const read = async (id: string) =>
    (await git(dir, ['cat-file', 'commit', id]))
      .replace(/^((?:author|committer) .*>) .*$/gm, '$1')
      .replace(/^(gpgsig\S*) .*(\n .*)*/m, '$1')
      .replace(new RegExp(`\n${REQUEST_TRAILER}: .*`), '');
  return one === other || (await read(one)) === (await read(other));
}
