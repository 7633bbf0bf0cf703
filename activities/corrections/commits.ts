/** What a person's commit on a run's branch says: which sites are done, and which edits are unwanted. */

import { type FileRef, fileKey } from '../../contracts/site.js';
import { keepCommit, notePersonalLines, openTree, setDrops } from '../state/change.js';
import { dropLessons, queueForJudging } from '../state/people.js';
import { makeStamp, openBase } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { isCandidate, readDiscovery, restoreSite, settle } from '../state/sites.js';
import { replayEdits } from '../store/replay.js';
import { changedFiles, type Tree } from '../store/tree.js';
import type { Block } from '../text/blocks.js';
import { listDrops, noteDrop, readBlocks, recallEdit, restoreOutputs } from './drops.js';
import { ungroup } from './groups.js';
import { findRepeats, isLike } from './repeats.js';

type CommitRun = Run<'sites' | 'change' | 'people'>;

const EDITED = 'A person has edited the file.';

const listLines = (blocks: Block[]) =>
  blocks.flatMap(({ removed, added }) => [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)]);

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
  if (!listDrops(run, file).length)
    dropLessons(run, ({ rule, repo, path }) => rule === 'drop' && repo === file.repo && path === file.path);
}

/** Sites that a person's edit settled are open again once nothing of theirs is left in the file. Says if any are. */
async function reopenUndone(run: CommitRun, file: FileRef, isChanged: boolean): Promise<boolean> {
  const settled = run.sites.all.filter((site) => fileKey(site) === fileKey(file) && site.verdict === EDITED);
  if (!settled.length) return false;
  const lines = listLines((await readBlocks(openBase(run, file.repo), openTree(run, file.repo), file.path)).blocks);
  const personal = run.change.personal?.[fileKey(file)] ?? [];
  if (isChanged && (!lines.length || lines.some((line) => personal.includes(line)))) return false;
  for (const site of settled) settle(site, 'open', site.reason);
  return true;
}

/**
 * Call it once the change has moved from `before`, which stood on `oldBase`, to what people have pushed. Unless
 * `isByHand`, they have only set the branch back, and no line of it is theirs.
 */
export async function notePeoplesEdits(run: CommitRun, before: Tree, oldBase: Tree, isByHand: boolean): Promise<void> {
  const { repo } = before;
  const [base, after] = [openBase(run, repo), openTree(run, repo)];
  // What a rebase or a merge brings along from the base is nobody's edit.
  const { tree: rebased, conflicts } =
    base.commit === oldBase.commit
      ? { tree: before, conflicts: [] as string[] }
      : await replayEdits(oldBase, before, base, makeStamp(run, 'Move to the base'));
  const [was, is] = [await listPaths(oldBase, before), await listPaths(base, after)];
  const edited = await listPaths(rebased, after);
  if (!edited.length) return;
  const files = edited.map((path) => ({ repo, path }));
  ungroup(run, files, (await readDiscovery(run)).sites.filter(isCandidate));
  for (const path of edited) {
    const file = { repo, path };
    const isOurs = was.includes(path) && (!run.change.personal?.[fileKey(file)] || fileKey(file) in run.sites.owners);
    if (!is.includes(path)) {
      await reopenUndone(run, file, false);
      if (isOurs) await noteDrop(run, { base: oldBase, had: before, path });
      continue;
    }
    await liftDrops(run, file, rebased);
    if (isOurs) await noteDroppedBlocks(run, oldBase, before, path);
    const isResolved = conflicts.includes(path);
    const gained = isResolved ? listLines((await readBlocks(oldBase, base, path)).blocks) : [];
    const lines = listLines((await readBlocks(rebased, after, path)).blocks).filter((line) => !gained.includes(line));
    if (isByHand) notePersonalLines(run, file, lines);
    // A site that was left for a person is done once they have edited its file, and not just resolved a conflict in it.
    if ((await reopenUndone(run, file, true)) || !isByHand || isResolved) continue;
    for (const site of run.sites.all.filter((each) => fileKey(each) === fileKey(file) && each.outcome === 'open'))
      settle(site, 'changed', EDITED);
  }
  const from =
    rebased === before
      ? { ...run.change.commits, [repo]: before.commit }
      : await keepCommit(run, run.change.commits, rebased);
  await restoreOutputs(run, repo, from);
  queueForJudging(run, { from, to: run.change.commits, isByHand });
}
