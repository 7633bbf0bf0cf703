/** Carries the change onto bases that have moved, and makes due what has to be done again there. */

import { REPAIR, type Step } from '../../contracts/activities.js';
import { fileKey, type Site } from '../../contracts/site.js';
import { type Conflict, searchBases, sendConflict, startAgainOn } from '../follow/conflict.js';
import { movePins } from '../ship/pins.js';
import { listChangedFiles, listChanges, openTree, resetTo } from '../state/change.js';
import { dropChecks, recordEvidence, warn } from '../state/evidence.js';
import { listBaseCommits, openBase, openCommit, repin } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { forgetEarlier } from '../state/shipping.js';
import { amendSite, dropSites, isPending, keepDiscovery } from '../state/sites.js';
import { hash } from '../store/hash.js';
import type { Base } from '../store/repository.js';
import { changedFiles } from '../store/tree.js';
import { discoverAgain } from './discover.js';
import { type Move, mergeOnto } from './look-at-bases.js';

async function carryRepo(run: Run, { repo, branch, commit, isRewritten, isReplaced, fork }: Move): Promise<Conflict[]> {
  const [before, tip] = [openBase(run, repo), openCommit(run, repo, commit)];
  const { former = [] } = run.snapshot.bases[repo] as Base;
  const merged = await mergeOnto(run, repo, commit);
  const base = { branch, commit, former: isRewritten ? [...former, before.commit] : former };
  const conflicts = await startAgainOn(run, repo, base, merged);
  if (fork) await repin(run, { forks: { ...run.snapshot.forks, [repo]: fork } });
  await movePins(run, repo);
  if (isReplaced) forgetEarlier(run, repo);

  const how = `In ${repo}, ${branch} ${isRewritten ? 'was rewritten' : 'moved'} during the run`;
  if (!merged.conflicts.length && !(await changedFiles(tip, openTree(run, repo))).length) {
    resetTo(run, { ...run.change.commits, [repo]: commit });
    warn(run, `${how}, and has all of the change now.`);
  } else {
    const again = merged.conflicts.length
      ? ` The edits to ${merged.conflicts.join(', ')} conflicted, and were begun anew.`
      : '';
    warn(run, `${how}, so the change was carried onto ${commit.slice(0, 10)} and checked again.${again}`);
  }
  return conflicts;
}

export async function carry(run: Run, moves: Move[]): Promise<Partial<Step>> {
  const [oldBases, { review }] = [listBaseCommits(run), run.evidence];
  const isReviewed = review?.on === hash(run.change.commits);
  const conflicts: Conflict[] = [];
  for (const move of moves) conflicts.push(...(await carryRepo(run, move)));
  if (!conflicts.length && !listChanges(run).length)
    return { ending: { status: 'exists', summary: 'The base branches have gained all of the change during the run.' } };
  // What failed on the old base too may not be excused on this one.
  dropChecks(run, () => true);
  if (isReviewed && !conflicts.length) recordEvidence(run, { review: { ...review, on: hash(run.change.commits) } });

  const moved = await listChangedFiles(run, listBaseCommits(run), oldBases);
  const deleted = new Set(moved.filter(({ status }) => status === 'deleted').map(fileKey));
  dropSites(run, (site) => site.origin === 'search' && deleted.has(fileKey(site)));
  const known = new Set(run.sites.all.filter(({ origin }) => origin === 'search').map(fileKey));
  const unseen = new Set([...moved, ...conflicts].map(fileKey).filter((key) => !known.has(key)));
  const atBases = { ...run, change: { ...run.change, commits: listBaseCommits(run) } };
  const found = await searchBases(atBases);
  // A migration that the base has gained calls for no second one.
  const isNew = (site: Site) => unseen.has(fileKey(site)) && !site.newFile;
  if (found) await keepDiscovery(run, found);
  const ending = found && (await discoverAgain(atBases, found, isNew));
  if (ending) return { ending };

  for (const site of run.sites.all.filter(isPending)) amendSite(site, { stage: REPAIR });
  for (const conflict of conflicts) {
    const due = run.sites.all.find((site) => isPending(site) && fileKey(site) === fileKey(conflict));
    // The draft knows nothing of what a specialist had added to the file.
    if (!due || run.specialists.contexts[due.owner ?? '']) await sendConflict(run, conflict);
  }
  return {};
}
