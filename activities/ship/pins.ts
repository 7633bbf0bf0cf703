import { fileKey } from '../../contracts/site.js';
import { openTree, setPins } from '../state/change.js';
import { getLiveRepo, listSettledCommits, makeStamp, openCommit, openRepository } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { commitFrom } from '../store/commit.js';
import { hasChanged, pinsDue } from './needs.js';

/** The pins that a release has come for. `bump` is read live, so that a wrong one can be mended while runs wait. */
export function pinsToRaise(run: Run<'sites' | 'change' | 'shipping'>) {
  return run.snapshot.workspace.repos
    .filter(({ name }) => hasChanged(run, name))
    .flatMap(({ name: repo }) =>
      pinsDue(run, repo).flatMap(({ repo: upstream }) => {
        const needs = getLiveRepo(run, repo)?.needs;
        const command = needs?.find((need) => need.repo === upstream)?.bump;
        const release = run.shipping.releases[upstream];
        return command && release ? { repo, upstream, command, release } : [];
      }),
    );
}

/** Set-up must see the base as it now is, and the pins as the branch now has them, unless a model has edited their file. */
export async function movePins(run: Run<'sites' | 'change'>, repo: string): Promise<void> {
  const pins = run.change.pins[repo];
  if (!pins) return;
  const stamp = makeStamp(run, 'Keep the pins');
  const isOwned = (path: string) => fileKey({ repo, path }) in run.sites.owners;
  const base = openTree(run, repo, listSettledCommits(run));
  const kept = await commitFrom(base, openCommit(run, repo, pins.commit), stamp, pins.paths.filter(isOwned));
  const moved = await commitFrom(
    kept,
    openTree(run, repo),
    stamp,
    pins.paths.filter((path) => !isOwned(path)),
  );
  setPins(run, repo, { ...pins, commit: moved.commit });
  await run.store.keep(openRepository(run, repo), base.commit, moved.commit);
}
