import { REPAIR } from '../../contracts/activities.js';
import { BadInput } from '../../contracts/bad-input.js';
import { type Discovery, type FileRef, fileKey } from '../../contracts/site.js';
import { getGoal } from '../goals/index.js';
import { adopt, findGenerator } from '../owners/choose.js';
import { sendToOwner, whyLocked } from '../owners/send.js';
import { find } from '../search/find.js';
import { findChangelog } from '../ship/changelog.js';
import { markGenerated, markLogged, moveTo, openTree, setPins, viewAtBases } from '../state/change.js';
import { forgetNumbers } from '../state/decisions.js';
import { warn } from '../state/evidence.js';
import { getRepo, makeStamp, openBase, openCommit, type PinnedRun, repin } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addSite, dropSites, type TrackedSite } from '../state/sites.js';
import { keepContext } from '../state/specialists.js';
import { mergeCommits } from '../store/ancestry.js';
import { commitFrom } from '../store/commit.js';
import { git } from '../store/git.js';
import { isByFieldwork, readCommits } from '../store/own-commits.js';
import type { Base } from '../store/repository.js';
import { diffText } from '../store/tree.js';
import { clip } from '../text/clip.js';

export async function moveBase(run: PinnedRun, repo: string, base: Base): Promise<void> {
  const { bases, forks, stackedOn } = run.snapshot;
  const { [repo]: _, ...otherForks } = forks;
  await repin(run, { bases: { ...bases, [repo]: base }, forks: stackedOn[repo] === base.branch ? forks : otherForks });
}

export async function editedByPeople(dir: string, base: string, commit: string): Promise<string[]> {
  const theirs = (await readCommits(dir, [`${base}..${commit}`])).filter((each) => !isByFieldwork(each));
  if (!theirs.length) return [];
  // Of a merge, `--cc` lists what was resolved or edited by hand.
  const show = ['show', '--cc', '--no-renames', '--name-only', '--format=', ...theirs.map(({ id }) => id), '--'];
  return (await git(dir, show)).split('\n').filter(Boolean);
}

/** A file whose edit conflicted with the base, and that edit. */
export type Conflict = FileRef & { raisedBy: string; detail: string };

/**
 * Puts the change on another base, given their merge. In the files that conflict it starts again from the base's text.
 * Gives those of them that an owner must edit again.
 */
export async function startAgainOn(
  run: Run<'sites' | 'decisions' | 'change' | 'specialists'>,
  repo: string,
  onto: Base,
  { tree: merged, conflicts }: { tree: string; conflicts: string[] },
): Promise<Conflict[]> {
  const [before, after] = [openBase(run, repo), openTree(run, repo)];
  await moveBase(run, repo, onto);
  // The draft is planned on the start, and would not fit a file that the base has changed in the same place.
  await repin(run, { start: { ...run.snapshot.start, [repo]: onto.commit } });
  const base = openBase(run, repo);
  const stamp = makeStamp(run, 'Start again from the base');
  const marked = await commitFrom(base, openCommit(run, repo, merged), stamp);
  await moveTo(run, await commitFrom(marked, base, stamp, conflicts));
  markGenerated(run, { [repo]: onto.commit });
  for (const [owner, context] of Object.entries(run.specialists.contexts))
    keepContext(run, owner, { ...context, commits: run.change.commits });

  // No search would find a task again.
  const isUndone = ({ origin, outcome }: TrackedSite) => origin !== 'task' || outcome === 'changed';
  dropSites(run, (site) => site.repo === repo && conflicts.includes(site.path) && isUndone(site));
  for (const path of conflicts) forgetNumbers(run, { repo, path });
  // What code wrote, code writes again.
  const pinned = run.change.pins[repo]?.paths ?? [];
  if (conflicts.some((path) => pinned.includes(path))) setPins(run, repo, undefined);
  const changelog = findChangelog(run, getRepo(run, repo));
  if (conflicts.some((path) => path === changelog)) markLogged(run, repo, false);
  const owned = conflicts.filter(
    (path) => !findGenerator(run, { repo, path }) && !pinned.includes(path) && path !== changelog,
  );
  return Promise.all(
    owned.map(async (path) => ({
      repo,
      path,
      raisedBy: `The change to ${path} before the base moved`,
      detail: clip(await diffText(before, after, [path]), 6000),
    })),
  );
}

export function sendConflict(run: Run<'sites' | 'change'>, conflict: Conflict) {
  const reason = 'The base changed this file too. Make the change in it again.';
  return sendToOwner(run, { ...conflict, line: 1, rank: 'edit', origin: 'finding', reason });
}

/**
 * If the base has moved into conflict, or `isDue` says so, takes it in, and the sites of the files that conflict are due.
 * Returns the files that stand in the way because a person has edited them too, whose work is not Fieldwork's to redo.
 */
export async function redoOn(run: Run, repo: string, commit: string, baseTip: string, isDue: boolean) {
  const before = openBase(run, repo);
  const merged = await mergeCommits(before.dir, baseTip, commit);
  const { conflicts } = merged;
  if (!conflicts.length && !isDue) return [];
  const theirs = (await editedByPeople(before.dir, before.commit, commit)).filter((path) => conflicts.includes(path));
  if (theirs.length) return [...new Set(theirs)];

  const owned = await startAgainOn(
    run,
    repo,
    { branch: run.snapshot.bases[repo]?.branch ?? '', commit: baseTip },
    merged,
  );
  const sites =
    (owned.length ? await searchBases(viewAtBases(run)) : undefined)?.sites.filter(({ rank }) => rank === 'edit') ?? [];
  for (const conflict of owned) {
    const found = whyLocked(run, conflict) ? [] : sites.filter((site) => fileKey(site) === fileKey(conflict));
    for (const site of found)
      addSite(run, { ...site, ...conflict, origin: 'search', stage: REPAIR, owner: await adopt(run, site) });
    if (!found.length) await sendConflict(run, conflict);
  }
  return [];
}

/** Nothing if the request no longer fits, as when a base has lost the precedent. The old diff is then all there is. */
export async function searchBases(atBases: Run): Promise<Discovery | undefined> {
  try {
    const found = await find(atBases);
    return 'choices' in found ? undefined : ((await getGoal(atBases.template).refine?.(atBases, found)) ?? found);
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    warn(atBases, `The bases as they are now could not be searched: ${error.message}`);
    return undefined;
  }
}
