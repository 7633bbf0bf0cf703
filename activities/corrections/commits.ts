/** What a person's commit on a run's branch says: which sites are done, and which edits are unwanted. */

import { type FileRef, fileKey } from '../../contracts/site.js';
import { notePersonalLines, openTree, setDrops } from '../state/change.js';
import { queueForJudging } from '../state/people.js';
import { openBase } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { isCandidate, readDiscovery, restoreSite, settle } from '../state/sites.js';
import { changedFiles, type Tree } from '../store/tree.js';
import { listDrops, noteDrop, readBlocks, recallEdit, restoreOutputs } from './drops.js';
import { ungroup } from './groups.js';
import { findRepeats, isLike } from './repeats.js';

type CommitRun = Run<'sites' | 'change' | 'people'>;

const listPaths = async (before: Tree, after: Tree) => (await changedFiles(before, after)).map(({ path }) => path);

/** An edit that was moved or reworded is still wanted. */
async function noteDroppedBlocks(run: CommitRun, base: Tree, had: Tree, path: string): Promise<void> {
  const { old, blocks } = await readBlocks(base, had, path);
  const now = (await readBlocks(base, openTree(run, base.repo), path)).blocks;
  const chosen = blocks.filter((edit) => {
    const isSame = isLike(old, edit);
    return !findRepeats(old, edit, old, now).length && now.filter(isSame).length < blocks.filter(isSame).length;
  });
  if (chosen.length) await noteDrop(run, { base, had, path, chosen: chosen.map(({ oldLine }) => oldLine) });
}

/** A person who edits a file that was left alone, or makes a dropped edit after all, has changed their mind. */
async function liftDrops(run: CommitRun, file: FileRef, before: Tree): Promise<void> {
  const { old: text, blocks } = await readBlocks(before, openTree(run, file.repo), file.path);
  for (const drop of listDrops(run, file)) {
    const { old, edit } = await recallEdit(run, drop);
    const isBack = !edit || findRepeats(old, edit, text, blocks).length > 0;
    const others = (run.change.dropped ?? []).filter((each) => each !== drop);
    setDrops(run, isBack ? others : [...others, { ...drop, isWhole: false }]);
    for (const site of run.sites.all.filter(({ id }) => isBack && drop.sites.includes(id))) restoreSite(site);
  }
}

/** Call it once the change has moved from `before`, which stood on `oldBase`, to what people have pushed. */
export async function notePeoplesEdits(run: CommitRun, before: Tree, oldBase: Tree): Promise<void> {
  const { repo } = before;
  const after = openTree(run, repo);
  const [was, is] = [await listPaths(oldBase, before), await listPaths(openBase(run, repo), after)];
  const edited = await listPaths(before, after);
  const files = edited.map((path) => ({ repo, path }));
  ungroup(run, files, (await readDiscovery(run)).sites.filter(isCandidate));
  for (const path of edited) {
    const file = { repo, path };
    const isOurs = was.includes(path) && (!run.change.personal?.[fileKey(file)] || fileKey(file) in run.sites.owners);
    if (!is.includes(path)) {
      if (isOurs) await noteDrop(run, { base: oldBase, had: before, path });
      continue;
    }
    await liftDrops(run, file, before);
    if (isOurs) await noteDroppedBlocks(run, oldBase, before, path);
    const { blocks } = await readBlocks(before, after, path);
    notePersonalLines(
      run,
      file,
      blocks.flatMap(({ removed, added }) => [
        ...removed.map((line) => `-${line}`),
        ...added.map((line) => `+${line}`),
      ]),
    );
    // A site that was left for a person is theirs, and done once they have edited its file.
    for (const site of run.sites.all.filter((each) => fileKey(each) === fileKey(file) && each.outcome === 'open'))
      settle(site, 'changed', 'A person has edited the file.');
  }
  const from = { ...run.change.commits, [repo]: before.commit };
  await restoreOutputs(run, repo, from);
  queueForJudging(run, { from, to: run.change.commits, isByHand: true });
}
