import { type PartRef, partKey } from '../../contracts/merge-order.js';
import type { Command } from '../../contracts/workspace.js';
import type { Published } from '../run/checkpoint.js';
import { type Run, repoOf } from '../run/open-run.js';
import { unmetNeeds } from './needs.js';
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
  const needed = isWhole(run, published) && !run.template.removes ? repoOf(run, published.repo).needs : [];
  return all
    .slice(0, all.indexOf(published))
    .filter(
      ({ repo }) =>
        run.snapshot.workspace.order || repo === published.repo || needed.some((need) => need.repo === repo),
    );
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
  const pins = (isWhole(run, published) ? unmetNeeds(run, published.repo) : []).map(({ repo }) =>
    releases[repo] ? `the pin of ${repo} to be raised to ${releases[repo].version}` : `a release of ${repo}`,
  );
  return [...earlier, ...pins];
}
