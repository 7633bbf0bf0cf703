import type { Command } from '../../contracts/command.js';
import { type PartRef, partKey } from '../../contracts/merge-order.js';
import type { CheckResult, Status } from '../../contracts/result.js';
import { getRepo, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { Published, Readiness } from '../state/shipping.js';
import { isCi } from './ci.js';
import { pinsDue } from './needs.js';
import { listPublished } from './parts.js';

/** Read live, so that a wrong command can be mended while runs wait. A part has its repository's unless it has its own. */
export function getDeployedCommand({ live }: PinnedRun, { repo, part }: PartRef): Command | undefined {
  const { parts = [], deployed } = live.workspace.repos.find(({ name }) => name === repo) ?? {};
  return parts.find(({ name }) => name === part)?.deployed ?? deployed;
}

export const isWhole = (run: Run<'shipping'>, published: Published) =>
  listPublished(run, published.repo).at(-1) === published;

/** What is merged before a part: its repository's earlier parts and, where the workspace states an order, all before it. */
export function before(run: Run<'shipping'>, published: Published): Published[] {
  const all = run.shipping.published;
  const needs = (repo: string, upstream: string) => getRepo(run, repo).needs.some((need) => need.repo === upstream);
  const isTied = (repo: string) =>
    run.template.removes ? needs(repo, published.repo) : isWhole(run, published) && needs(published.repo, repo);
  return all
    .slice(0, all.indexOf(published))
    .filter(({ repo }) => run.snapshot.workspace.order || repo === published.repo || isTied(repo));
}

/** What must still happen before a part may be merged. */
export function waitsFor(run: Run<'sites' | 'change' | 'shipping'>, published: Published): string[] {
  const { landed, releases } = run.shipping;
  if (landed[partKey(published)]) return [];
  const earlier = before(run, published).flatMap((each) => {
    const key = partKey(each);
    if (!landed[key]) return `the merge of ${key}`;
    return getDeployedCommand(run, each) && !landed[key].isDeployed ? `the deployment of ${key}` : [];
  });
  const pins = (isWhole(run, published) ? pinsDue(run, published.repo) : []).map(({ repo }) =>
    releases[repo] ? `the pin of ${repo} to be raised to ${releases[repo].version}` : `a release of ${repo}`,
  );
  const isConflicted = run.shipping.following?.conflicted.includes(published.repo);
  return [...earlier, ...pins, ...(isConflicted ? ['a person to merge its parts, which conflict'] : [])];
}

/** How the whole run stands. `isSound`: it would be verified, if the checks that are pending were to pass. */
interface RunStanding {
  status: Status;
  isSound: boolean;
  checks: CheckResult[];
}

/** Another pull request's pending check does not hold this one back: it may be waiting for this one's merge. */
export function judgeReadiness(
  run: Run<'sites' | 'change' | 'shipping'>,
  published: Published,
  { status, isSound, checks }: RunStanding,
): Readiness {
  if (status !== 'succeeded' || waitsFor(run, published).length) return 'held';
  const isOwn = (check: CheckResult) =>
    check.repo === published.repo && (isCi(check) ? check.part === published.part : isWhole(run, published));
  return isSound && !checks.some((check) => check.pending && !check.waived && isOwn(check)) ? 'ready' : 'unverified';
}
