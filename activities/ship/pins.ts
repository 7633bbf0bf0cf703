import { fileKey } from '../../contracts/site.js';
import { runWriter } from '../checks/index.js';
import { recordCheck } from '../steps/check.js';
import { checkResultOf, commandContextOf, settledCommits, withVariables } from '../commands/context.js';
import {
  baseOf,
  liveRepoOf,
  moveTo,
  type Run,
  repository,
  stampOf,
  treeAtCommit,
  treeOf,
  treesOf,
} from '../state/run.js';
import { commitFiles, commitFrom } from '../store/commit.js';
import { mergeOf } from '../store/ancestry.js';
import { hasChanged, pinsDue } from './needs.js';

/** The pins that a release has come for. `bump` is read live, so that a wrong one can be mended while runs wait. */
export function pinsToRaise(run: Run) {
  return run.snapshot.workspace.repos
    .filter(({ name }) => hasChanged(run, name))
    .flatMap(({ name: repo }) =>
      pinsDue(run, repo).flatMap(({ repo: upstream }) => {
        const needs = liveRepoOf(run, repo)?.needs;
        const command = needs?.find((need) => need.repo === upstream)?.bump;
        const release = run.state.releases[upstream];
        return command && release ? { repo, upstream, command, release } : [];
      }),
    );
}

/** `bump` has the network, so like set-up it runs on the base. What it wrote is then merged into the change. */
export async function raisePins(run: Run): Promise<void> {
  const { state } = run;
  for (const { repo, upstream, command, release } of pinsToRaise(run)) {
    const ref = { repo, name: `bump-${upstream}` };
    state.checks = state.checks.filter((each) => each.repo !== repo || each.name !== ref.name);
    const before = treeAtCommit(run, repo, state.pins[repo]?.commit ?? settledCommits(run)[repo] ?? '');
    const context = await commandContextOf(run, { ...settledCommits(run), [repo]: before.commit }, 'settled');
    const done = await runWriter(
      { ...context, bases: treesOf(run, settledCommits(run)), links: [] },
      withVariables(command, { FIELDWORK_TAG: release.tag, FIELDWORK_VERSION: release.version }),
      { repo },
    );
    const stamp = stampOf(run, `Raise ${upstream} to ${release.version}`);
    // Even with no file changed it is a new commit, so that set-up runs again and installs the release.
    const pin = await commitFrom(before, await commitFiles(before, done.changes, stamp), stamp);
    const change = treeOf(run, repo);
    const { tree, conflicts } = await mergeOf(change.dir, change.commit, pin.commit);
    if (!done.passed || conflicts.length) {
      const pending = done.passed
        ? `Its edits to ${conflicts.join(', ')} conflict with the change. Raise the pin on the base branch.`
        : 'It will be tried again.';
      recordCheck(run, { ...(await checkResultOf(run, ref, done)), outcome: 'failed', pending });
      continue;
    }
    await run.store.keep(repository(run, repo), baseOf(run, repo).commit, pin.commit);
    await moveTo(run, await commitFrom(change, treeAtCommit(run, repo, tree), stamp));
    const paths = [...(state.pins[repo]?.paths ?? []), ...done.changes.map(({ path }) => path)];
    state.pins[repo] = { commit: pin.commit, raised: [...(state.pins[repo]?.raised ?? []), upstream], paths };
  }
}

/** Set-up must see the base as it now is, and the pins as the branch now has them, unless a model has edited their file. */
export async function movePins(run: Run, repo: string): Promise<void> {
  const pins = run.state.pins[repo];
  if (!pins) return;
  const stamp = stampOf(run, 'Keep the pins');
  const isOwned = (path: string) => fileKey({ repo, path }) in run.state.owners;
  const base = treeOf(run, repo, settledCommits(run));
  const kept = await commitFrom(base, treeAtCommit(run, repo, pins.commit), stamp, pins.paths.filter(isOwned));
  const moved = await commitFrom(
    kept,
    treeOf(run, repo),
    stamp,
    pins.paths.filter((path) => !isOwned(path)),
  );
  pins.commit = moved.commit;
  await run.store.keep(repository(run, repo), base.commit, moved.commit);
}
