import type { Standing } from '../../contracts/follow.js';
import { partKey } from '../../contracts/merge-order.js';
import type { Result } from '../../contracts/result.js';
import { findPullRequestTemplate, findReviewers, writePullRequestBody } from '../forge/index.js';
import { assessRun } from '../result/assess.js';
import { describeRepos } from '../result/branches.js';
import { buildResult } from '../result/result.js';
import { warnOfBranches } from '../result/revised.js';
import { warnOfRollout } from '../result/rollout.js';
import { ciResults } from '../ship/ci.js';
import { listLabels, writeTitle } from '../ship/house-rules.js';
import { findBaseBranch, partBelow } from '../ship/parts.js';
import { judgeReadiness, waitsFor } from '../ship/waits.js';
import { getLiveRepo, openBase, openCommit } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { beginFollowing, type Followed, type Published } from '../state/shipping.js';
import { leaveOpen } from '../state/sites.js';
import { totalUsage } from '../state/specialists.js';
import { hash } from '../store/hash.js';
import { changedFiles } from '../store/tree.js';
import { changedLines } from './landing.js';
import { onForges, type Proposed } from './pulls.js';

/** What a pull request shows: from the part below it, or the base, to its own commit. */
function openSpan(run: Run<'shipping'>, published: Published) {
  const { repo, commit } = published;
  const below = partBelow(run, published)?.commit ?? openBase(run, repo).commit;
  return [openCommit(run, repo, below), openCommit(run, repo, commit)] as const;
}

/** Opens a pull request, or brings it up to date. Reviewers are asked when it opens, and never again. */
export async function describe(
  run: Run<'sites' | 'change' | 'shipping'>,
  { published, forge }: Proposed,
  result: Result,
  draft: boolean,
) {
  const { repo, part, branch } = published;
  const base = openBase(run, repo);
  const kind = getLiveRepo(run, repo)?.forge?.kind;
  const paths = (await changedFiles(...openSpan(run, published))).map(({ path }) => path);
  const others = run.shipping.published.flatMap((each) =>
    each !== published && each.pullRequest ? { repo: each.repo, part: each.part, url: each.pullRequest.url } : [],
  );
  const template = await findPullRequestTemplate(base);
  const { number, url } = await forge.ensurePullRequest({
    branch,
    base: findBaseBranch(run, published),
    title: writeTitle(run, published),
    body: writePullRequestBody({ result, repo, part, waitsFor: waitsFor(run, published), others, template }),
    draft,
    labels: listLabels(run, published),
    reviewers: kind && !published.pullRequest ? await findReviewers(base, paths, kind) : [],
  });
  published.pullRequest = { number, url };
}

/** The hash of all that, when it changes, calls for a push or a new description. */
export const computeShown = (run: Run<'sites' | 'change' | 'evidence' | 'shipping'>) =>
  hash([
    run.change.commits,
    run.snapshot.bases,
    run.shipping.published.map((each) => [each.commit, waitsFor(run, each)]),
    ciResults(run),
  ]);

export async function describeStanding(run: Run): Promise<Standing> {
  const assessment = await assessRun(run);
  const { status, verified, summary, checks } = assessment;
  const warnings = [
    ...run.people.gateWarnings,
    ...run.evidence.warnings,
    ...warnOfBranches(run),
    ...warnOfRollout(run),
  ];
  const lessons = [...run.people.lessons];
  return { status, verified, summary, checks, warnings, lessons, repos: describeRepos(run, assessment) };
}

/** One pull request for each part that has a forge. One that is not verified, or must wait, opens as a draft. */
export async function propose(run: Run): Promise<object> {
  leaveOpen(run);
  // One that an earlier execution opened keeps what is known of it, and is brought up to date by `update`.
  const proposed = onForges(run).filter(({ published }) => !published.pullRequest);
  const kept = run.shipping.published.filter(({ pullRequest }) => pullRequest).map(partKey);
  const [result, assessment] = [await buildResult(run, run.template.stages.length), await assessRun(run)];
  // The second time, the addresses of the later ones are known.
  for (const each of [...proposed, ...proposed.slice(0, -1)]) {
    await describe(run, each, result, judgeReadiness(run, each.published, assessment) !== 'ready');
  }

  const earlier = Object.entries(run.shipping.following?.pulls ?? {}).filter(([key]) => kept.includes(key));
  const pulls: Record<string, Followed> = Object.fromEntries(earlier);
  beginFollowing(run, {
    usedBefore: totalUsage(run),
    pulls,
    conflicted: [],
    shown: kept.length ? undefined : computeShown(run),
  });
  for (const { published } of proposed) {
    const { repo, part, pullRequest } = published;
    pulls[partKey(published)] = {
      first: await run.store.put(await changedLines(...openSpan(run, published))),
      stance: judgeReadiness(run, published, assessment),
      base: findBaseBranch(run, published),
      comments: [],
      repairs: {},
      pins: [],
      landing: { repo, part, url: pullRequest?.url ?? '', state: 'open' },
    };
  }
  return {};
}
