import { partKey } from '../../contracts/merge-order.js';
import type { Need } from '../../contracts/workspace.js';
import { openCommit, openRepository, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { markReleased } from '../state/shipping.js';
import { holdsChange, isAncestor } from '../store/ancestry.js';
import { git } from '../store/git.js';
import { fetchCommit } from '../store/repository.js';
import { listSpellings } from '../syntax/spellings.js';
import { matchesWildcard } from '../workspace/wildcard.js';
import { hasChanged, pinsDue, placesAlreadyDone } from './needs.js';
import { listPublished } from './parts.js';

/** The version that a release's tag ends in. A pre-release, such as 2.0.0-rc1 or 2.0b2, has none. */
export function parseVersion(tag: string, pattern: string | undefined): string | undefined {
  if (!pattern) return /^v?(\d+(?:\.\d+)*)$/.exec(tag)?.[1];
  const prefix = pattern.replace(/[\d.]*(\*.*)?$/, '');
  return matchesWildcard(pattern, tag) ? /^\D*(\d+(?:\.\d+)*)$/.exec(tag.slice(prefix.length))?.[1] : undefined;
}

/** The release with the highest version, so that a pin is never lowered. */
async function newestRelease(run: PinnedRun, { repo, tags }: Need) {
  const source = openRepository(run, repo);
  const listing = await git(source.dir, ['ls-remote', '--tags', source.source]);
  // An annotated tag is listed twice, the second time with its commit.
  const commits = new Map(
    [...listing.matchAll(/^(\w+)\trefs\/tags\/([^^\n]+)/gm)].map(([, id = '', tag = '']) => [tag, id]),
  );
  const [newest] = [...commits]
    .flatMap(([tag, commit]) => {
      const version = parseVersion(tag, tags);
      return version ? { tag, commit, version } : [];
    })
    .sort((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }));
  if (newest) await fetchCommit(source, newest.commit, `refs/tags/${newest.tag}`, run.ref.id);
  return newest;
}

async function hasTheChange(run: Run<'sites' | 'shipping'>, repo: string, commit: string): Promise<boolean> {
  const tree = openCommit(run, repo, commit);
  const last = listPublished(run, repo).at(-1);
  if (last) {
    const merged = run.shipping.landed[partKey(last)]?.commit;
    return (merged && (await isAncestor(tree.dir, merged, commit))) || holdsChange(tree.dir, commit, last.commit);
  }
  for (const { path, present = [] } of placesAlreadyDone(run, repo)) {
    for (const name of present) {
      if (!(await tree.grep(listSpellings(name), { paths: [`:(literal)${path}`] })).length) return false;
    }
  }
  return true;
}

/** Notes each needed repository that has a release with the change in it. */
export async function lookForReleases(run: Run<'sites' | 'change' | 'shipping'>): Promise<void> {
  const { snapshot } = run;
  const needs = snapshot.workspace.repos.flatMap(({ name }) => (hasChanged(run, name) ? pinsDue(run, name) : []));
  for (const need of needs) {
    const isUnpublished = hasChanged(run, need.repo) && !listPublished(run, need.repo).length;
    if (isUnpublished) continue;
    const newest = await newestRelease(run, need);
    if (newest && (await hasTheChange(run, need.repo, newest.commit))) {
      markReleased(run, need.repo, { tag: newest.tag, version: newest.version });
    }
  }
}
