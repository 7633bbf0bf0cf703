import type { Run } from '../state/run.js';

/** What a person must know of the branches as a revision has left them. */
export const warnOfBranches = ({ shipping: { published, emptied = [] } }: Run<'shipping'>): string[] => [
  ...published.flatMap(({ repo, branch, wanted }) =>
    wanted
      ? `In ${repo}, ${wanted} is checked out, so the change is on ${branch}. \`git merge --ff-only ${branch}\` there takes it.`
      : [],
  ),
  ...emptied.map(
    ({ repo, branch, pullRequest }) =>
      `Nothing is left of the change to ${repo}, so you can ${pullRequest ? `close ${pullRequest.url}` : `delete ${branch}`}.`,
  ),
];
