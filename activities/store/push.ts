import { GitError, git } from './git.js';
import {
  isByFieldwork,
  isOfRun,
  isSameCommit,
  isSameRequest,
  lacksRevision,
  readCommit,
  readCommits,
} from './own-commits.js';
import { type Base, type Branches, findTip, listBranches, type Repository } from './repository.js';

/** What a push over `tip` would drop that is not this run's own, if anything. */
async function findLoss({ dir }: Repository, tip: string, commit: string, runId: string, former: string[]) {
  const dropped = await readCommits(dir, ['--ignore-missing', tip, '--not', commit, ...former]);
  if (!dropped.every((each) => isByFieldwork(each) && isOfRun(each, runId))) return "someone else's commit";
  const own = await readCommit(dir, commit);
  if (dropped.some((each) => lacksRevision(each, own))) return "a person's revision";
  return dropped.every((each) => isSameRequest(each, own)) ? undefined : "another request's change";
}

export async function findCheckedOut({ source, isLocal }: Repository): Promise<string[]> {
  const listing = isLocal ? await git(source, ['worktree', 'list', '--porcelain', '-z']) : '';
  return [...listing.matchAll(/\0branch refs\/heads\/([^\0]+)/g)].map(([, branch = '']) => branch);
}

/** The lease names the commit: a bare one would overwrite a person's commit that had merely been fetched. */
export async function pushWithLease({ dir, source }: Repository, branch: string, commit: string, lease = '') {
  const ref = `refs/heads/${branch}`;
  await git(dir, ['push', '--no-recurse-submodules', `--force-with-lease=${ref}:${lease}`, source, `${commit}:${ref}`]);
}

/** Adds a commit to a branch that is at `tip`. Gives the branch's new tip, which an earlier try may have pushed. */
export async function pushOnTop(repository: Repository, branch: string, commit: string, tip: string, runId: string) {
  try {
    await pushWithLease(repository, branch, commit, tip);
    return commit;
  } catch (error) {
    if (!(error instanceof GitError) || error.awaited) throw error;
    const now = await findTip(repository, await listBranches(repository), branch, runId);
    if (now && (await isSameCommit(repository.dir, now, commit))) return now;
    throw error;
  }
}

/**
 * Publishes a commit on `wanted` or, if a person has that checked out or the push would drop a commit that is not this
 * run's, on a numbered sibling. A commit that is built on a person's drops nothing of theirs.
 */
export async function pushBranch(
  repository: Repository,
  wanted: string,
  commit: string,
  runId: string,
  { listed, former = [] }: { listed?: Branches } & Pick<Base, 'former'> = {},
) {
  const [branches, checkedOut] = await Promise.all([listed ?? listBranches(repository), findCheckedOut(repository)]);
  let passedOver: string | undefined;
  for (let number = 1; ; number++) {
    const branch = number === 1 ? wanted : `${wanted}-${number}`;
    const tip = branches.tips.has(branch) ? await findTip(repository, branches, branch, runId) : undefined;
    const loss = tip && (await findLoss(repository, tip, commit, runId, former));
    if (loss) passedOver ??= `${branch} has ${loss}`;
    else if (tip && (await isSameCommit(repository.dir, tip, commit))) return { branch, commit: tip, passedOver };
    else if (checkedOut.includes(branch)) passedOver ??= `${branch} is checked out`;
    else {
      await pushWithLease(repository, branch, commit, tip);
      return { branch, commit, passedOver };
    }
  }
}
