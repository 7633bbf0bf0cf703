import type { Standing } from '../../contracts/follow.js';
import { partKey } from '../../contracts/merge-order.js';
import type { Result } from '../../contracts/result.js';
import { pullRequestBody, pullRequestTemplate, reviewersOf } from '../forge/index.js';
import { verdictOf } from '../result/assess.js';
import { reposOf } from '../result/branches.js';
import { resultOf } from '../result/result.js';
import { ciResults } from '../ship/ci.js';
import { labelsFor, titleIn } from '../ship/house-rules.js';
import { baseBranchOf, partBelow } from '../ship/parts.js';
import { stanceOf, waitsFor } from '../ship/waits.js';
import { baseOf, liveRepoOf, treeAtCommit } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { Followed, Published } from '../state/shipping.js';
import { beginFollowing } from '../state/shipping.js';
import { leaveOpen } from '../state/sites.js';
import { totalUsage } from '../state/specialists.js';
import { hash } from '../store/hash.js';
import { changedFiles } from '../store/tree.js';
import { changedLines } from './landing.js';
import { onForges, type Proposed } from './pulls.js';

/** What a pull request shows: from the part below it, or the base, to its own commit. */
function spanOf(run: Run<'shipping'>, published: Published) {
  const { repo, commit } = published;
  const below = partBelow(run, published)?.commit ?? baseOf(run, repo).commit;
  return [treeAtCommit(run, repo, below), treeAtCommit(run, repo, commit)] as const;
}

/** Opens a pull request, or brings it up to date. Reviewers are asked when it opens, and never again. */
export async function describe(
  run: Run<'sites' | 'change' | 'shipping'>,
  { published, forge }: Proposed,
  result: Result,
  draft: boolean,
) {
  const { repo, part, branch } = published;
  const base = baseOf(run, repo);
  const kind = liveRepoOf(run, repo)?.forge?.kind;
  const paths = (await changedFiles(...spanOf(run, published))).map(({ path }) => path);
  const others = run.shipping.published.flatMap((each) =>
    each !== published && each.pullRequest ? { repo: each.repo, part: each.part, url: each.pullRequest.url } : [],
  );
  const template = await findPullRequestTemplate(base);
  const { number, url } = await forge.ensurePullRequest({
    branch,
    base: baseBranchOf(run, published),
    title: titleIn(run, published),
    body: writePullRequestBody({ result, repo, part, waitsFor: waitsFor(run, published), others, template }),
    draft,
    labels: labelsFor(run, published),
    reviewers: kind && !published.pullRequest ? await findReviewers(base, paths, kind) : [],
  });
  published.pullRequest = { number, url };
}

/** The hash of all that, when it changes, calls for a push or a new description. */
export const shownOf = (run: Run<'sites' | 'change' | 'evidence' | 'shipping'>) =>
  hash([
    run.change.commits,
    run.snapshot.bases,
    run.shipping.published.map((each) => [each.commit, waitsFor(run, each)]),
    ciResults(run),
  ]);

export async function standingOf(run: Run): Promise<Standing> {
  const verdict = await verdictOf(run);
  const { status, verified, summary, checks } = verdict;
  const warnings = [...run.people.gateWarnings, ...run.evidence.warnings];
  return { status, verified, summary, checks, warnings, repos: reposOf(run, verdict) };
}

/** One pull request for each part that has a forge. One that is not verified, or must wait, opens as a draft. */
export async function propose(run: Run): Promise<object> {
  leaveOpen(run);
  const proposed = onForges(run);
  const [result, verdict] = [await resultOf(run, run.template.stages.length), await verdictOf(run)];
  // The second time, the addresses of the later ones are known.
  for (const each of [...proposed, ...proposed.slice(0, -1)]) {
    await describe(run, each, result, stanceOf(run, each.published, verdict) !== 'ready');
  }

  const pulls: Record<string, Followed> = {};
  beginFollowing(run, { usedBefore: totalUsage(run), pulls, conflicted: [], shown: shownOf(run) });
  for (const { published } of proposed) {
    const { repo, part, pullRequest } = published;
    pulls[partKey(published)] = {
      first: await run.store.put(await changedLines(...spanOf(run, published))),
      stance: stanceOf(run, published, verdict),
      comments: [],
      repairs: {},
      pins: [],
      landing: { repo, part, url: pullRequest?.url ?? '', state: 'open' },
    };
  }
  return {};
}
