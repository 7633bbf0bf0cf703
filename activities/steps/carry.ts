/** Carries the change onto bases that have moved, and makes due what has to be done again there. */

import { type Ending, type Overtaken, REPAIR, type Step } from '../../contracts/activities.js';
import type { SiteResult } from '../../contracts/result.js';
import { type FileRef, fileKey, type Site } from '../../contracts/site.js';
import { type Conflict, sendConflict, startAgainOn } from '../follow/conflict.js';
import { whyLocked } from '../owners/send.js';
import { assessRun } from '../result/assess.js';
import { movePins } from '../ship/pins.js';
import { listChangedFiles, listChanges, openTree, resetTo, viewAtBases } from '../state/change.js';
import { dropChecks, recordEvidence, warn } from '../state/evidence.js';
import { openBase, openCommit, repin } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { forgetEarlier } from '../state/shipping.js';
import { amendSite, dropSites, isCandidate, isPending, keepDiscovery } from '../state/sites.js';
import { hash } from '../store/hash.js';
import type { Base } from '../store/repository.js';
import { changedFiles } from '../store/tree.js';
import { discoverAgain } from './discover.js';
import { type Move, mergeOnto } from './look-at-bases.js';
import { bearsOnRequest, type News, searchMoves } from './search-moves.js';

/** Only the draft has had a hand in the file, so nothing is lost if it begins anew. */
function isOnlyDrafted(run: Run, file: FileRef): boolean {
  const key = fileKey(file);
  const owner = run.sites.owners[key];
  const byPeople = [...(run.change.dropped ?? []), ...run.sites.all.filter(({ byPerson }) => byPerson)].map(fileKey);
  if (!owner || run.specialists.contexts[owner] || whyLocked(run, file)) return false;
  return !run.change.personal?.[key] && !byPeople.includes(key);
}

/** Whether a draft that merges cleanly is out of date: its file has a new place, or may have given its number away. */
function isDraftStale(run: Run, file: FileRef, { found, moved, isNew }: News): boolean {
  const key = fileKey(file);
  if (!moved.has(key) || !isOnlyDrafted(run, file)) return false;
  const isNumbered = run.numbers.numbering?.held.some((claim) => fileKey(claim) === key);
  const own = (found?.sites ?? []).filter((site) => fileKey(site) === key && site.rank === 'edit');
  return own.some((site) => !isCandidate(site) && !site.newFile && (isNumbered || isNew(site)));
}

async function carryRepo(run: Run, move: Move, news: News): Promise<Conflict[]> {
  const { repo, branch, commit, isRewritten, isReplaced, fork } = move;
  const [before, tip] = [openBase(run, repo), openCommit(run, repo, commit)];
  const isChanged = openTree(run, repo).commit !== before.commit;
  const { former = [] } = run.snapshot.bases[repo] as Base;
  const merged = await mergeOnto(run, repo, commit);
  const edited = (await changedFiles(tip, openCommit(run, repo, merged.tree))).map(({ path }) => path);
  const anew = [...new Set([...merged.conflicts, ...edited.filter((path) => isDraftStale(run, { repo, path }, news))])];
  const base = { branch, commit, former: isRewritten ? [...former, before.commit] : former };
  const conflicts = await startAgainOn(run, repo, base, { ...merged, conflicts: anew });
  if (fork) await repin(run, { forks: { ...run.snapshot.forks, [repo]: fork } });
  await movePins(run, repo);
  if (isReplaced) forgetEarlier(run, repo);

  const how = `In ${repo}, ${branch} ${isRewritten ? 'was rewritten' : 'moved'} during the run`;
  if (!anew.length && !edited.length) {
    resetTo(run, { ...run.change.commits, [repo]: commit });
    warn(run, `${how}, and ${isChanged ? 'has all of the change now' : 'was searched again'}.`);
  } else {
    const again = merged.conflicts.length
      ? ` The edits to ${merged.conflicts.join(', ')} conflicted, and were begun anew.`
      : '';
    warn(run, `${how}, so the change was carried onto ${commit.slice(0, 10)} and checked again.${again}`);
  }
  return conflicts;
}

/** Adds the sites that the bases have gained, and those of the files that begin anew. */
async function takeNews(run: Run, { found, deleted, isNew }: News, conflicts: Conflict[]): Promise<Ending | undefined> {
  dropSites(run, (site) => site.origin === 'search' && deleted.has(fileKey(site)));
  if (!found) return undefined;
  const anew = new Set(conflicts.map(fileKey));
  // A migration that the base has gained calls for no second one.
  const isDue = (site: Site) => (anew.has(fileKey(site)) || isNew(site)) && !site.newFile;
  const { nextId } = run.sites;
  await keepDiscovery(run, found);
  const ending = await discoverAgain(viewAtBases(run), found, isDue);
  // The draft goes by the base's lines, so it can take no file that has edits.
  const edited = new Set((await listChangedFiles(run)).map(fileKey));
  const gained = run.sites.all.filter((site) => site.id >= nextId && site.rank === 'edit' && isPending(site));
  for (const site of gained.filter((each) => edited.has(fileKey(each))))
    amendSite(site, { draft: { outcome: 'open', reason: `${site.reason} The base gained it during the run.` } });
  return ending;
}

const listOpen = async (run: Run) => (await assessRun(run)).sites.filter(({ outcome }) => outcome === 'open');

function endWithoutChange([open]: SiteResult[]): Ending {
  if (!open) return { status: 'exists', summary: 'The base branches have gained all of the change during the run.' };
  const summary = `The base branches have gained the run's edits, but what it left open remains, first at ${fileKey(open)}:${open.line}.`;
  return { status: 'needs-attention', summary };
}

/** The run is not overtaken, and keeps its pins, if only unchanged repositories have moved and in nothing of its concern. */
export async function carry(run: Run, moves: Move[]): Promise<Partial<Step> & Overtaken> {
  const news = await searchMoves(run, moves);
  const isChanged = listChanges(run).some(({ after }) => moves.some(({ repo }) => repo === after.repo));
  if (!isChanged && !(await bearsOnRequest(run, news))) return {};

  const { review } = run.evidence;
  const isReviewed = review?.on === hash(run.change.commits);
  // That a generated file is stale shows only while the run has the edit to its input.
  const wasOpen = (await listOpen(run)).filter((site) => !news.deleted.has(fileKey(site)));
  const conflicts: Conflict[] = [];
  for (const move of moves) conflicts.push(...(await carryRepo(run, move, news)));
  const ending = await takeNews(run, news, conflicts);
  if (!ending && !conflicts.length && !listChanges(run).length && !run.sites.all.some(isPending))
    return { isOvertaken: true, ending: endWithoutChange([...(await listOpen(run)), ...wasOpen]) };
  // What failed on the old base too may not be excused on this one.
  dropChecks(run, () => true);
  if (isReviewed && !conflicts.length) recordEvidence(run, { review: { ...review, on: hash(run.change.commits) } });
  if (ending) return { isOvertaken: true, ending };

  for (const site of run.sites.all.filter(isPending)) amendSite(site, { stage: REPAIR });
  for (const conflict of conflicts) {
    const due = run.sites.all.find((site) => isPending(site) && fileKey(site) === fileKey(conflict));
    // The draft knows nothing of what a specialist had added to the file.
    if (!due || run.specialists.contexts[due.owner ?? '']) await sendConflict(run, conflict);
  }
  return { isOvertaken: true };
}
