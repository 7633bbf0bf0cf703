import type { Assignment } from '../../contracts/activities.js';
import { fileKey } from '../../contracts/site.js';
import { canEdit } from '../../contracts/specialist.js';
import { draftMigrations } from '../copy/migrations.js';
import { keepDropped } from '../corrections/drops.js';
import { getGoal } from '../goals/index.js';
import { draftAmongNeighbours } from '../neighbours/index.js';
import { readSiteFiles, toLabel } from '../owners/choose.js';
import { chooseKnowledge } from '../owners/knowledge.js';
import { startWork } from '../specialist/brief.js';
import { isLeftAlone, listChangedFiles } from '../state/change.js';
import { getSpecialist, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import {
  addSite,
  isCandidate,
  isPending,
  leaveOpen,
  readDiscovery,
  settle,
  settleByPerson,
  type TrackedSite,
} from '../state/sites.js';
import { hash } from '../store/hash.js';
import { catchUpWithFlow } from './catch-up.js';
import { judgePeoplesSteps } from './judge.js';

/** Drafts the sites that are due, and briefs their owners. With no model, the draft is the last word. */
export async function assign(run: Run, upToStage: number): Promise<{ assignments: Assignment[] }> {
  await catchUpWithFlow(run);
  await judgePeoplesSteps(run);
  // A conflict with the base makes a file's sites anew.
  for (const site of run.sites.all.filter(
    (each) => isPending(each) && each.origin === 'search' && isLeftAlone(run, each),
  ))
    settleByPerson(site, 'dropped', 'A person dropped the edits to this file.');
  const pending = run.sites.all.filter(isPending);
  const owners = [...new Set(pending.filter((site) => site.stage <= upToStage).flatMap((site) => site.owner ?? []))];
  // An owner that is called early, for a repair, gets all its places: a file is drafted once, before anyone edits it.
  const sites = pending.filter(
    (site) => owners.includes(site.owner ?? '') && (site.origin !== 'task' || site.stage <= upToStage),
  );
  const undrafted = sites.filter((site) => site.origin === 'search' && site.rank === 'edit' && !site.draft);
  if (run.template.draft && undrafted.length) {
    const { commits } = run.change;
    await draftAmongNeighbours(run, async () => {
      await getGoal(run.template).draft?.(run, undrafted);
      await draftMigrations(run);
    });
    await keepDropped(run, commits);
  }
  if (!run.snapshot.hasModel) {
    for (const site of sites) settleWithoutModel(run, site);
    return { assignments: [] };
  }
  const assignments: Assignment[] = [];
  for (const owner of owners.sort((a, b) => getOrder(run, a) - getOrder(run, b) || (a < b ? -1 : 1))) {
    const own = sites.filter((site) => site.owner === owner);
    if (!(await hasSomethingToJudge(run, owner, own))) {
      for (const site of own) settleWithoutModel(run, site);
      continue;
    }
    const work = await startWork(run, owner, own, upToStage);
    const childId = `${run.ref.id}/${owner}/${run.execution.slice(-8)}`;
    assignments.push({ owner, label: toLabel(owner), childId, work });
  }
  return { assignments };
}

/**
 * Nothing is left for a specialist where code has drafted and confirmed every site, unless such a change here usually has
 * more to it, such as a test or a changelog, or the workspace has its own specialist or knowledge for these files.
 */
async function hasSomethingToJudge(
  run: Run<'sites' | 'change'>,
  owner: string,
  sites: TrackedSite[],
): Promise<boolean> {
  const isConfirmed = ({ draft, basis }: TrackedSite) => basis === 'fact' && draft && draft.outcome !== 'open';
  if (run.snapshot.workspace.specialists === 'all' || !sites.every(isConfirmed)) return true;
  const pages = [getSpecialist(run, owner), ...chooseKnowledge(run, owner, await readSiteFiles(run, sites))];
  if (pages.some(({ isOwn }) => isOwn)) return true;
  const repos = sites.map(({ repo }) => repo);
  const changed = new Set((await listChangedFiles(run)).map(fileKey));
  const [last] = (await readDiscovery(run)).history.filter(({ repo }) => repos.includes(repo));
  return last?.paths.some((path) => !changed.has(fileKey({ repo: last.repo, path }))) ?? false;
}

const getOrder = (run: PinnedRun, owner: string) =>
  run.template.stages.flatMap((stage) => stage.specialists).indexOf(getSpecialist(run, owner).name);

function settleWithoutModel(run: PinnedRun, site: TrackedSite): void {
  if (site.draft) settle(site, site.draft.outcome, site.draft.reason);
  else if (site.origin === 'task' && run.template.stages[site.stage]?.optional)
    settle(site, 'skipped', `${site.reason} With no model this is not done, and the change is whole without it.`);
  else if (isCandidate(site)) settle(site, 'open', site.reason);
  else if (canEdit(getSpecialist(run, site.owner ?? '')))
    settle(site, 'open', `${site.reason} This needs a model or a person.`);
  else settle(site, 'skipped', `With no model, ${site.owner} adds nothing to what code found.`);
}

/** A review is due unless these very commits have had one. */
export async function requestReview(run: Run): Promise<object> {
  leaveOpen(run);
  if (run.sites.all.some(isPending) || run.evidence.review?.on === hash(run.change.commits)) return {};
  const repo = Object.keys(run.change.commits)[0] ?? '';
  addSite(run, {
    repo,
    path: '.',
    line: 1,
    rank: 'edit',
    origin: 'task',
    owner: 'review',
    reason: 'Review the whole diff.',
  });
  return {};
}
