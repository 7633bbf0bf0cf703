import { COMMITTER } from './commit.js';
import { git } from './git.js';
import { findTip, listBranches, type Repository } from './repository.js';

export const RUN_TRAILER = 'Fieldwork-Run';

/** Whether this run made every commit that a push would drop. One who amends or rebases becomes the committer. */
async function isOurs({ dir }: Repository, tip: string, commit: string, runId: string): Promise<boolean> {
  const log = await git(dir, ['log', '-z', '--format=%ce%n%B', tip, `^${commit}^`]);
  return log
    .split('\0')
    .filter(Boolean)
    .every((entry) => {
      const [committer, ...message] = entry.split('\n');
      return committer === COMMITTER.email && message.includes(`${RUN_TRAILER}: ${runId}`);
    });
}

async function findCheckedOut({ source, isLocal }: Repository): Promise<string[]> {
  const listing = isLocal ? await git(source, ['worktree', 'list', '--porcelain', '-z']) : '';
  return [...listing.matchAll(/\0branch refs\/heads\/([^\0]+)/g)].map(([, branch = '']) => branch);
}

/** The lease names the commit: a bare one would overwrite a person's commit that had merely been fetched. */
export async function pushWithLease({ dir, source }: Repository, branch: string, commit: string, lease = '') {
  const ref = `refs/heads/${branch}`;
  await git(dir, ['push', '--no-recurse-submodules', `--force-with-lease=${ref}:${lease}`, source, `${commit}:${ref}`]);
}

/** Publishes a commit on `wanted` or, if a person has that checked out or has committed to it, on a numbered sibling. */
export async function pushBranch(repository: Repository, wanted: string, commit: string, runId: string) {
  const [branches, checkedOut] = await Promise.all([listBranches(repository), findCheckedOut(repository)]);
  const readContent = (id: string) => git(repository.dir, ['log', '-1', '--format=%T %P %B', id]);
  let passedOver: string | undefined;
  for (let number = 1; ; number++) {
    const branch = number === 1 ? wanted : `${wanted}-${number}`;
    const tip = branches.tips.has(branch) ? await findTip(repository, branches, branch, runId) : undefined;
    if (tip && !(await isOurs(repository, tip, commit, runId))) passedOver ??= `${branch} has someone else's commit`;
    else if (tip && (await readContent(tip)) === (await readContent(commit)))
      return { branch, commit: tip, passedOver };
    else if (checkedOut.includes(branch)) passedOver ??= `${branch} is checked out`;
    else {
      await pushWithLease(repository, branch, commit, tip);
      return { branch, commit, passedOver };
    }
  }
}
