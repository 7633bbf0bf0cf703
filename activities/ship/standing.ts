import type { StandingBranch } from '../../contracts/result.js';
import { type ActivityContext, getLiveRepo, openRepository } from '../state/pinned.js';
import { holdsChange } from '../store/ancestry.js';
import { isOfRun, readCommits } from '../store/own-commits.js';
import { findTip, listBranches } from '../store/repository.js';

/**
 * The branches that any execution of a run has published in a repository, and that nobody has merged or deleted. The
 * repository is asked, since a reset forgets a push, and an activity that was cut short never told of one.
 */
export async function listStanding(around: ActivityContext, repo: string, runId: string): Promise<StandingBranch[]> {
  const source = openRepository(around, repo);
  const branches = await listBranches(source);
  // Every pattern for a branch has the run's id in it.
  const named = [...branches.tips].filter(([branch]) => branch.includes(runId));
  if (!named.length) return [];
  const base = await findTip(source, branches, getLiveRepo(around, repo)?.base ?? branches.defaultBranch ?? '', runId);
  const standing: StandingBranch[] = [];
  for (const [branch, commit] of named) {
    await findTip(source, branches, branch, runId);
    const isMerged = base !== undefined && base !== commit && (await holdsChange(source.dir, base, commit));
    const above = isMerged ? [] : await readCommits(source.dir, [commit, ...(base ? [`^${base}`] : [])]);
    if (above.some((each) => isOfRun(each, runId))) standing.push({ repo, branch, commit });
  }
  return standing;
}
