/** The edits that people have taken out of the change, and how they stay out. */

import { posix } from 'node:path';
import { type FileRef, fileKey } from '../../contracts/site.js';
import { isStale } from '../commands/generators.js';
import { type Drop, isLeftAlone, moveTo, openTree, setDrops } from '../state/change.js';
import { addLesson } from '../state/people.js';
import {
  type Commits,
  fetchRunCommit,
  getRepo,
  getSpecialistName,
  listBaseCommits,
  makeStamp,
  openBase,
  openCommit,
  type PinnedRun,
} from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addSite, settleByPerson } from '../state/sites.js';
import { commitFiles, commitFrom } from '../store/commit.js';
import { changedFiles, type Tree } from '../store/tree.js';
import { applyBlocks, type Block, findNearest, listBlocks } from '../text/blocks.js';
import { clip } from '../text/clip.js';
import { maskSecrets } from '../text/secrets.js';
import { matchesAny } from '../workspace/globs.js';
import { findRepeats, isLike } from './repeats.js';

/** A file's blocks between two commits. One that is added, deleted or too large has none, and goes only as a whole. */
export async function readBlocks(before: Tree, after: Tree, path: string) {
  const [old, now] = [await before.read(path), await after.read(path)];
  return { old: old ?? Buffer.alloc(0), blocks: old && now ? listBlocks(old, now) : [] };
}

/** The edit that a drop stands for, with the file that it was made to. */
export async function recallEdit(run: PinnedRun, { repo, path, base, had, line }: Drop) {
  await fetchRunCommit(run, repo, had);
  const { old, blocks } = await readBlocks(openCommit(run, repo, base), openCommit(run, repo, had), path);
  return { old, edit: blocks.find(({ oldLine }) => oldLine === line) };
}

export const listDrops = (run: Run<'change'>, file: FileRef) =>
  (run.change.dropped ?? []).filter((drop) => fileKey(drop) === fileKey(file));

function describeEdits(blocks: Block[]): string {
  const lines = blocks.flatMap(({ removed, added }) => (added.length ? added : removed));
  const text = Buffer.from(lines.join(' '), 'latin1').toString().replace(/\s+/g, ' ').trim();
  return text ? `: ${clip(maskSecrets(text), 200)}` : '.';
}

/**
 * Records that edits which `had` made to a file of `base` are unwanted, and settles their sites. `chosen` are the
 * blocks, by their line in the base; with none, it is the whole file, which is then left alone for good.
 */
export async function noteDrop(
  run: Run<'sites' | 'change' | 'people'>,
  { base, had, path, chosen }: { base: Tree; had: Tree; path: string; chosen?: number[] },
): Promise<void> {
  const file = { repo: base.repo, path };
  const { blocks } = await readBlocks(base, had, path);
  const gone = blocks.filter(({ oldLine }) => chosen?.includes(oldLine) ?? true);
  const isAdded = !(await base.entries()).has(path);
  const sites = run.sites.all.filter((site) => {
    if (site.repo !== file.repo || site.origin === 'check' || site.origin === 'compatibility') return false;
    const hasEdit = site.outcome === 'changed' || (site.generated && site.outcome === 'skipped');
    // A new file, such as a migration, is the edit of the site that it was modelled on.
    if (isAdded && site.newFile) return hasEdit && posix.dirname(site.path) === posix.dirname(path);
    if (site.path !== path || site.origin === 'task') return false;
    if (!chosen) return hasEdit || site.outcome !== 'skipped';
    return hasEdit && gone.some((block) => block === findNearest(blocks, site.line));
  });
  const owner = run.sites.owners[fileKey(file)];
  const edit = {
    ...file,
    rank: 'edit',
    origin: 'finding',
    outcome: 'changed',
    reason: 'A person put it back.',
    owner,
  } as const;
  if (!sites.some((site) => site.path === path)) sites.push(addSite(run, { ...edit, line: gone[0]?.newLine ?? 1 }));
  for (const site of sites) settleByPerson(site, 'dropped', 'A person dropped this edit.');
  const drops = (gone.length ? gone : [undefined]).map((block) => ({
    ...file,
    base: base.commit,
    had: had.commit,
    line: block?.oldLine,
    isWhole: !chosen,
    sites: sites.filter((site) => findNearest(gone, site.line) === block).map(({ id }) => id),
  }));
  setDrops(run, [...(run.change.dropped ?? []), ...drops]);
  const text = `${fileKey(file)}${describeEdits(gone)}`;
  const specialist = owner && getSpecialistName(owner);
  addLesson(run, { kind: 'correction', rule: 'drop', specialist, knowledge: [], ...file, text });
}

/** Those of the `blocks`, which change a file from `before`, that bring a dropped edit back. */
async function findReturns(run: Run<'change'>, file: FileRef, before: Buffer, blocks: Block[]): Promise<Block[]> {
  const found: Block[] = [];
  for (const drop of listDrops(run, file)) {
    const { old, edit } = await recallEdit(run, drop);
    if (edit) found.push(...findRepeats(old, edit, before, blocks));
  }
  return found;
}

/** Undoes whatever a draft, a formatter or a generator has brought back since `from`. */
export async function keepDropped(run: Run<'change'>, from: Commits): Promise<void> {
  const stamp = makeStamp(run, 'Keep out what was dropped');
  for (const file of new Map((run.change.dropped ?? []).map((drop) => [fileKey(drop), drop])).values()) {
    const { repo, path } = file;
    const [before, after] = [openTree(run, repo, from), openTree(run, repo)];
    if (!(await changedFiles(before, after)).some((each) => each.path === path)) continue;
    if (isLeftAlone(run, file)) {
      await moveTo(run, await commitFrom(after, before, stamp, [path]));
      continue;
    }
    const { old, blocks } = await readBlocks(before, after, path);
    const returns = await findReturns(run, file, old, blocks);
    const kept = blocks.filter((block) => !returns.includes(block));
    if (returns.length) await moveTo(run, await commitFiles(after, [{ path, content: applyBlocks(old, kept) }], stamp));
  }
}

/** Whether a specialist's write would bring back a dropped edit: at its place, or in a file that has none like it left. */
export async function bringsBack(run: Run<'sites' | 'change'>, file: FileRef & { tree: Tree }, content: Buffer | null) {
  if (isLeftAlone(run, file)) return true;
  const before = listDrops(run, file).length ? await file.tree.read(file.path) : undefined;
  if (!before || !content) return false;
  const blocks = listBlocks(before, content);
  if ((await findReturns(run, file, before, blocks)).length) return true;
  if (run.sites.all.some((site) => site.byPerson === 'taken' && fileKey(site) === fileKey(file))) return false;
  for (const drop of listDrops(run, file)) {
    const { old, edit } = await recallEdit(run, drop);
    const isSame = edit && isLike(old, edit);
    if (isSame && blocks.some(isSame) && !listBlocks(old, before).some(isSame)) return true;
  }
  return false;
}

/** A generator whose inputs are back as the base has them will not run, so its outputs go back too. */
export async function restoreOutputs(run: Run<'change'>, repo: string, from: Commits): Promise<void> {
  const bases = listBaseCommits(run);
  const byHand = (await changedFiles(openTree(run, repo, from), openTree(run, repo))).map(({ path }) => path);
  for (const generator of getRepo(run, repo).generate) {
    const hasMoved = (since: Commits) => isStale(run, repo, generator, since, run.change.commits);
    if (!(await hasMoved(from)) || (await hasMoved(bases))) continue;
    const paths = (await changedFiles(openBase(run, repo), openTree(run, repo)))
      .map(({ path }) => path)
      .filter((path) => matchesAny(generator.outputs, path) && !byHand.includes(path));
    await moveTo(run, await commitFrom(openTree(run, repo), openBase(run, repo), makeStamp(run, 'Generate'), paths));
  }
}
