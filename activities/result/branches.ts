import type { Branch, Patch, RepoResult } from '../../contracts/result.js';
import { findBaseBranch, isOpen, listPublished } from '../ship/parts.js';
import { judgeReadiness, waitsFor } from '../ship/waits.js';
import { getRepo, openBase, openCommit } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { Published } from '../state/shipping.js';
import { git, gitBytes } from '../store/git.js';
import type { Tree } from '../store/tree.js';
import type { Assessment } from './assess.js';

const LONGEST_DIFF = 64 * 1024;

function describeBranch(
  run: Run<'sites' | 'change' | 'shipping'>,
  published: Published,
  assessment: Assessment,
): Branch {
  const { branch, commit, pullRequest } = published;
  const waits = waitsFor(run, published);
  const stance = isOpen(run, published) ? judgeReadiness(run, published, assessment) : 'ready';
  return {
    baseBranch: findBaseBranch(run, published),
    branch,
    commit,
    draft: pullRequest ? stance !== 'ready' : stance === 'held',
    ...(waits.length > 0 && { waitsFor: waits }),
    ...(pullRequest && { pullRequest }),
  };
}

export function describeRepos(run: Run<'sites' | 'change' | 'shipping'>, assessment: Assessment): RepoResult[] {
  return run.snapshot.workspace.repos.flatMap(({ name, readOnly }) => {
    const parts = listPublished(run, name).map((each) => ({
      part: each.part,
      ...describeBranch(run, each, assessment),
    }));
    const [last, base] = [parts.at(-1), run.snapshot.bases[name]];
    if (readOnly || !last || !base) return [];
    const { part, ...whole } = last;
    return { name, base: base.commit, ...whole, baseBranch: base.branch, ...((part || parts.length > 1) && { parts }) };
  });
}

/** One repository's change, to the byte, as `git apply` takes it. */
export const writePatch = (before: Tree, after: Tree) =>
  gitBytes(after.dir, ['diff-tree', '-r', '-p', '--binary', before.commit, after.commit]);

export function listPatches(run: Run<'sites' | 'change' | 'shipping'>): Promise<Patch[]> {
  const handedOver = run.shipping.published.filter(({ repo }) => getRepo(run, repo).readOnly);
  return Promise.all(
    handedOver.map(async (published) => {
      const { repo, commit } = published;
      const base = openBase(run, repo);
      const diff = await writePatch(base, openCommit(run, repo, commit));
      const others = run.shipping.published
        .filter((each) => each.branch)
        .map((each) => each.pullRequest?.url ?? `${each.repo}: ${each.branch}`);
      const waits = waitsFor(run, published);
      const note = [
        `For the owner of ${repo}: this patch is your part of a change to the pipeline. It applies to ${findBaseBranch(run, published)} at ${base.commit.slice(0, 10)}.`,
        await git(base.dir, ['log', '-1', '--format=%B', commit]),
        waits.length && `Before you merge it, wait for ${waits.join(', and ')}.`,
        others.length && `The rest of the change:\n${others.map((other) => `- ${other}`).join('\n')}`,
      ];
      return {
        repo,
        base: base.commit,
        note: note
          .filter(Boolean)
          .map((text) => String(text).trim())
          .join('\n\n'),
        ...(diff.length <= LONGEST_DIFF && { diff: diff.toString() }),
      };
    }),
  );
}
