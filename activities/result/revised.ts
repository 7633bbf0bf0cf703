import { listChangedFiles } from '../state/change.js';
import type { Run } from '../state/run.js';

/** What a person must know of the branches as a revision has left them. */
export async function warnOfBranches(run: Run<'change' | 'shipping'>): Promise<string[]> {
  const files = run.change.dropped?.length ? await listChangedFiles(run) : undefined;
  return run.shipping.published.flatMap(({ repo, branch, wanted }) => [
    ...(wanted
      ? [
          `In ${repo}, ${wanted} is checked out, so the change is on ${branch}. \`git merge --ff-only ${branch}\` there takes it.`,
        ]
      : []),
    ...(branch && files && !files.some((file) => file.repo === repo)
      ? [`Nothing is left of the change to ${repo}, so ${branch} need not be merged.`]
      : []),
  ]);
}
