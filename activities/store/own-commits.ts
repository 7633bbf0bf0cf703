/** Tells Fieldwork's commits from people's, and one run's from another's. */

import { COMMITTER } from './commit.js';
import { git } from './git.js';

export const RUN_TRAILER = 'Fieldwork-Run';
/** A workflow id can be used again, so the run's id alone does not say whose a branch is. */
export const REQUEST_TRAILER = 'Fieldwork-Request';

export interface Commit {
  id: string;
  committer: string;
  message: string;
}

/** The commits that `git log` gives for some revisions. */
export async function readCommits(dir: string, revisions: string[]): Promise<Commit[]> {
  const log = await git(dir, ['log', '-z', '--format=%H%n%ce%n%B', ...revisions, '--']);
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [id = '', committer = '', ...message] = entry.split('\n');
      return { id, committer, message: message.join('\n').trimEnd() };
    });
}

const readTrailer = ({ message }: Commit, key: string) =>
  message
    .split('\n')
    .findLast((line) => line.startsWith(`${key}: `))
    ?.slice(key.length + 2);

/** One who amends or rebases a commit becomes its committer. */
export const isByFieldwork = ({ committer }: Commit) => committer === COMMITTER.email;

export const isOfRun = (commit: Commit, runId: string) => readTrailer(commit, RUN_TRAILER) === runId;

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
