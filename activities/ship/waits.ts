import type { Command } from '../../contracts/command.js';
import { type PartRef, partKey } from '../../contracts/merge-order.js';
import type { CheckResult } from '../../contracts/result.js';
import type { Published, Stance } from '../state/checkpoint.js';
import { type Run, repoOf } from '../state/run.js';
import type { RunVerdict } from '../result/assess.js';
import { isCi } from './ci.js';
import { pinsDue } from './needs.js';
import { publishedIn } from './parts.js';

/** Read live, so that a wrong command can be mended while runs wait. A part has its repository's unless it has its own. */
export function deployedOf({ live }: Run, { repo, part }: PartRef): Command | undefined {
  const { parts = [], deployed } = live.workspace.repos.find(({ name }) => name === repo) ?? {};
  return parts.find(({ name }) => name === part)?.deployed ?? deployed;
}

export const isWhole = (run: Run, published: Published) => publishedIn(run, published.repo).at(-1) === published;

/** What is merged before a part: its repository's earlier parts and, where the workspace states an order, all before it. */
export function before(run: Run, published: Published): Published[] {
  const { published: all } = run.state;
  const needs = (repo: string, upstream: string) => repoOf(run, repo).needs.some((need) => need.repo === upstream);
  const isTied = (repo: string) =>
    run.template.removes ? needs(repo, published.repo) : isWhole(run, published) && needs(published.repo, repo);
  return all
    .slice(0, all.indexOf(published))
    .filter(({ repo }) => run.snapshot.workspace.order || repo === published.repo || isTied(repo));
}

/** What must still happen before a part may be merged. */
export function waitsFor(run: Run, published: Published): string[] {
  const { landed, releases } = run.state;
  if (landed[partKey(published)]) return [];
  const earlier = before(run, published).flatMap((each) => {
    const key = partKey(each);
    if (!landed[key]) return `the merge of ${key}`;
    return deployedOf(run, each) && !landed[key].isDeployed ? `the deployment of ${key}` : [];
  });
  const pins = (isWhole(run, published) ? pinsDue(run, published.repo) : []).map(({ repo }) =>
    releases[repo] ? `the pin of ${repo} to be raised to ${releases[repo].version}` : `a release of ${repo}`,
  );
  const isTangled = run.state.following?.tangled.includes(published.repo);
  return [...earlier, ...pins, ...(isTangled ? ['a person to merge its parts, which conflict'] : [])];
}

/** Another pull request's pending check does not hold this one back: it may be waiting for this one's merge. */
export function stanceOf(run: Run, published: Published, { status, isSound, checks }: RunVerdict): Stance {
  if (status !== 'succeeded' || waitsFor(run, published).length) return 'held';
  const isOwn = (check: CheckResult) =>
    check.repo === published.repo && (isCi(check) ? check.part === published.part : isWhole(run, published));
  return isSound && !checks.some((check) => check.pending && isOwn(check)) ? 'ready' : 'unverified';
}
