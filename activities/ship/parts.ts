import { listMergeOrder, type PartRef, partKey } from '../../contracts/merge-order.js';
import { openTree } from '../state/change.js';
import { getRepo, makeStamp, openBase, openCommit, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { Published } from '../state/shipping.js';
import { mergeCommits } from '../store/ancestry.js';
import { commitFrom } from '../store/commit.js';
import { changedFiles, type Tree } from '../store/tree.js';
import { matchesAny } from '../workspace/globs.js';

export function mergeOrder({ snapshot, template }: PinnedRun): PartRef[] {
  const order = listMergeOrder(snapshot.workspace);
  if (!template.widens) return template.removes ? order.reverse() : order;
  const sorted = new Set<PartRef>();
  const entered = new Set<string>();
  function addNeeded(name: string): void {
    if (entered.has(name)) return;
    entered.add(name);
    for (const { repo } of snapshot.workspace.repos.find((each) => each.name === name)?.needs ?? []) {
      addNeeded(repo);
      for (const part of order.toReversed()) if (part.repo === repo) sorted.add(part);
    }
  }
  for (const part of order.toReversed()) {
    addNeeded(part.repo);
    sorted.add(part);
  }
  return [...sorted];
}

/** The first part whose `paths` match, else the one for all other files. */
export function findPart(run: PinnedRun, repo: string, path: string): string | undefined {
  const { parts } = getRepo(run, repo);
  return (parts.find(({ paths }) => paths && matchesAny(paths, path)) ?? parts.find(({ paths }) => !paths))?.name;
}

export const listPublished = (run: Run<'shipping'>, repo: string) =>
  run.shipping.published.filter((each) => each.repo === repo);

/** Its pull request has been neither merged nor closed. */
export const isOpen = (run: Run<'shipping'>, published: Published) =>
  !run.shipping.landed[partKey(published)] &&
  run.shipping.following?.pulls[partKey(published)]?.landing.state !== 'closed';

/** The open part that a published one is built on, and whose branch its pull request goes to. */
export function partBelow(run: Run<'shipping'>, published: Published): Published | undefined {
  const own = listPublished(run, published.repo);
  return own.slice(0, own.indexOf(published)).findLast((each) => isOpen(run, each));
}

export const findBaseBranch = (run: Run<'shipping'>, published: Published) =>
  partBelow(run, published)?.branch ?? run.snapshot.bases[published.repo]?.branch ?? '';

/** One part, with all those before it. */
export interface Layer extends PartRef {
  tree: Tree;
  /** It has all of the repository's change. */
  isWhole: boolean;
}

/**
 * A repository's change as it stands, part by part. Once it is published the parts are the open ones, and each keeps
 * what people have committed to its branch, wherever `paths` would put that.
 */
export async function buildLayers(run: Run<'change' | 'shipping'>, repo: string): Promise<Layer[]> {
  const [base, whole] = [openBase(run, repo), openTree(run, repo)];
  const pathsBetween = async (from: Tree) => (await changedFiles(from, whole)).map(({ path }) => path);
  const changed = await pathsBetween(base);
  const order = mergeOrder(run).filter((each) => each.repo === repo);
  const getRank = (part: string | undefined) => order.findIndex((each) => each.part === part);
  const published = listPublished(run, repo);
  const parts = published.length
    ? published
    : order.filter(({ part }) => changed.some((path) => findPart(run, repo, path) === part));

  const layers: Layer[] = [];
  const stamp = makeStamp(run, 'Part');
  for (const [index, { part }] of parts.entries()) {
    const branch = published[index];
    if (branch && !isOpen(run, branch)) continue;
    if (index === parts.length - 1) return [...layers, { repo, part, tree: whole, isWhole: true }];
    const below = layers.at(-1)?.tree ?? base;
    const merged = branch && (await mergeCommits(base.dir, below.commit, branch.commit));
    const start = merged
      ? await commitFrom(below, openCommit(run, repo, merged.tree), { ...stamp, merges: branch.commit })
      : below;
    const isOwn = (path: string) =>
      merged?.conflicts.includes(path) || getRank(findPart(run, repo, path)) <= getRank(part);
    const tree = await commitFrom(start, whole, stamp, (await pathsBetween(start)).filter(isOwn));
    layers.push({ repo, part, tree, isWhole: false });
  }
  return layers;
}
