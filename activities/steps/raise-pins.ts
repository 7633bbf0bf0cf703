import { runWriter } from '../checks/index.js';
import { buildCommandContext, withVariables } from '../commands/context.js';
import { toCheckResult } from '../commands/results.js';
import { pinsToRaise } from '../ship/pins.js';
import { moveTo, openTree, openTrees, setPins } from '../state/change.js';
import { dropChecks, recordCheck } from '../state/evidence.js';
import { listSettledCommits, makeStamp, openBase, openCommit, openRepository } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { mergeCommits } from '../store/ancestry.js';
import { commitFiles, commitFrom } from '../store/commit.js';

/** `bump` has the network, so like set-up it runs on the base. What it wrote is then merged into the change. */
export async function raisePins(run: Run): Promise<void> {
  for (const { repo, upstream, command, release } of pinsToRaise(run)) {
    const ref = { repo, name: `bump-${upstream}` };
    dropChecks(run, (each) => each.repo === repo && each.name === ref.name);
    const before = openCommit(run, repo, run.change.pins[repo]?.commit ?? listSettledCommits(run)[repo] ?? '');
    const context = await buildCommandContext(run, { ...listSettledCommits(run), [repo]: before.commit }, 'settled');
    const done = await runWriter(
      { ...context, bases: openTrees(run, listSettledCommits(run)), links: [] },
      withVariables(command, { FIELDWORK_TAG: release.tag, FIELDWORK_VERSION: release.version }),
      { repo },
    );
    const stamp = makeStamp(run, `Raise ${upstream} to ${release.version}`);
    // Even with no file changed it is a new commit, so that set-up runs again and installs the release.
    const pin = await commitFrom(before, await commitFiles(before, done.changes, stamp), stamp);
    const change = openTree(run, repo);
    const { tree, conflicts } = await mergeCommits(change.dir, change.commit, pin.commit);
    if (!done.passed || conflicts.length) {
      const pending = done.passed
        ? `Its edits to ${conflicts.join(', ')} conflict with the change. Raise the pin on the base branch.`
        : 'It will be tried again.';
      recordCheck(run, { ...(await toCheckResult(run, ref, done)), outcome: 'failed', pending });
      continue;
    }
    await run.store.keep(openRepository(run, repo), openBase(run, repo).commit, pin.commit);
    await moveTo(run, await commitFrom(change, openCommit(run, repo, tree), stamp));
    const paths = [...(run.change.pins[repo]?.paths ?? []), ...done.changes.map(({ path }) => path)];
    setPins(run, repo, { commit: pin.commit, raised: [...(run.change.pins[repo]?.raised ?? []), upstream], paths });
  }
}
