import type { Landing } from '../../contracts/result.js';
import type { PullRequest } from '../forge/index.js';
import { openBase, openCommit, openRepository, type PinnedRun } from '../state/pinned.js';
import { git } from '../store/git.js';
import { fetchCommit, isMissing } from '../store/repository.js';
import { diffText, type Tree } from '../store/tree.js';

/** The lines that a change adds or removes, each with its file and without its white space. */
export async function changedLines(before: Tree, after: Tree): Promise<string[]> {
  return (await diffText(before, after, [], 0)).split(/^diff --git /m).flatMap((file) => {
    const [head = '', ...hunks] = file.split(/^@@.*$/m);
    const lines = hunks.join('\n').match(/^[+-].*\S.*$/gm) ?? [];
    return lines.map((line) => `${head.split('\n')[0]}\0${line.replace(/\s+/g, '')}`);
  });
}

function countShared(some: string[], others: string[]): number {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return some.filter((line) => {
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count > 0;
  }).length;
}

/** Compares what was merged with what Fieldwork first proposed, so edits that reviewers asked it for count too. */
export async function measure(
  run: PinnedRun,
  repo: string,
  pull: PullRequest,
  first: string[],
): Promise<Partial<Landing>> {
  const source = openRepository(run, repo);
  const { head, mergeCommit = head } = pull;
  try {
    for (const commit of [head, mergeCommit]) await fetchCommit(source, commit, commit, run.ref.id);
    const fork =
      mergeCommit === head
        ? openBase(run, repo).commit
        : await git(source.dir, ['merge-base', head, `${mergeCommit}^`]);
    const merged = await changedLines(openCommit(run, repo, fork), openCommit(run, repo, head));
    const lines = Math.max(merged.length, first.length);
    return { lines, editedLines: lines - countShared(merged, first) };
  } catch (error) {
    // A forge may drop the commits of a deleted branch. The merge still counts, with its edits unknown.
    if (isMissing(error)) return {};
    throw error;
  }
}
