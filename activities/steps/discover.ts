import type { Step } from '../../contracts/activities.js';
import { type Discovery, fileKey, type Site } from '../../contracts/site.js';
import { getGoal } from '../goals/index.js';
import { groupCandidates } from '../owners/candidates.js';
import {
  adopt,
  assignOwners,
  bestOwner,
  findGenerator,
  findStage,
  isProtected,
  readSiteFiles,
} from '../owners/choose.js';
import { findSource, sourceName, sourceNamed } from '../owners/patterns.js';
import { writeReport } from '../reports/index.js';
import { planRollout } from '../result/rollout.js';
import { describeSearch } from '../search/sight.js';
import { openTrees } from '../state/change.js';
import { agreeOn } from '../state/decisions.js';
import { warn } from '../state/evidence.js';
import { getSpecialist, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addSite, dropSites, isCandidate, isPending, readDiscovery, settle, type TrackedSite } from '../state/sites.js';
import { checkCompatibility } from './judge.js';
import { seedDecisions } from './seed-decisions.js';

/** Turns what the search found into the run's sites, each with its owner and stage, and seeds the decisions. */
export async function discover(run: Run): Promise<Partial<Step>> {
  const { template } = run;
  const found = await readDiscovery(run);
  const refusal = refuse(run, found);
  if (refusal || run.decisions.agreed) return { ending: refusal };

  const { sites, isWhole } = (await getGoal(template).locate?.(run, found)) ?? { sites: found.sites, isWhole: false };
  const ranked = [...sites.map((site) => rerank(run, site)), ...(await namedSourceSites(run, found))];
  const settled = ranked.filter((site) => site.unread || !isCandidate(site));
  const candidates = groupCandidates(ranked.filter((site) => !site.unread && isCandidate(site)));
  const files = await readSiteFiles(
    run,
    [...settled, ...candidates].filter((site) => site.rank === 'edit' && !site.unread && !isProtected(run, site)),
  );
  assignOwners(run, files);
  agreeOn(run, seedDecisions(run, found, files));
  for (const site of settled) addFound(run, site);
  await addCandidates(run, candidates);
  if (!isWhole || !template.draft) await addTasks(run, found);
  for (const note of found.notes) warn(run, note);
  await writeReport(run, found);
  if (template.report === 'checks') await checkCompatibility(run);
  if (template.report === 'diff') await planRollout(run);
  return {};
}

function addFound(run: Run<'sites' | 'change'>, site: Site): void {
  const isEditable = site.rank === 'edit' && !site.unread && !isProtected(run, site);
  const owner = isEditable ? run.sites.owners[fileKey(site)] : undefined;
  const tracked = addSite(run, { ...site, origin: 'search', owner, stage: owner ? findStage(run, owner) : 0 });
  if (site.unread) settle(tracked, 'open', site.reason);
  else if (site.rank !== 'edit') settle(tracked, 'skipped', site.reason);
  else if (owner) return;
  else if (site.role === 'reads') settle(tracked, 'skipped', `${site.reason} The file is protected.`);
  else settle(tracked, 'open', `${site.reason} The file is protected, so a person must look at it.`);
}

/** Adds the sites of a later search that are new to the run, unless that search has found something in its way. */
export async function discoverAgain(run: Run, found: Discovery, isNew: (site: Site) => boolean) {
  const refusal = refuse(run, found);
  if (refusal) return refusal;
  const { sites } = (await getGoal(run.template).locate?.(run, found)) ?? found;
  const ranked = sites.filter(isNew).map((site) => rerank(run, site));
  for (const site of ranked.filter((each) => each.unread || !isCandidate(each))) {
    if (site.rank === 'edit' && !site.unread && !isProtected(run, site)) await adopt(run, site);
    addFound(run, site);
  }
  await addCandidates(run, groupCandidates(ranked.filter((site) => !site.unread && isCandidate(site))));
  return undefined;
}

function refuse(run: Run<'sites' | 'change'>, { sites, follow }: Discovery): Step['ending'] {
  const { refuseWhile } = run.template;
  // What an applied migration did with a column is over. A view that one made is still there, and the flow has it.
  const isPast = ({ newFile, inFlow }: Site) => newFile && !inFlow;
  const inTheWay = sites.filter(
    (site) =>
      site.role && refuseWhile.includes(site.role) && site.rank !== 'elsewhere' && !isCandidate(site) && !isPast(site),
  );
  if (!inTheWay.length) return undefined;
  dropSites(run, () => true);
  for (const site of inTheWay) settle(addSite(run, { ...site, origin: 'search' }), 'open', site.reason);
  const places = [...new Set(inTheWay.map(fileKey))];
  const summary = `${follow.join(', ')} is still used in ${places.slice(0, 5).join(', ')}${places.length > 5 ? ' and more' : ''}.`;
  return { status: 'blocked', summary: `${summary} Change those first. ${describeSearch(run)}` };
}

/** A site needs nothing if its file is generated, or if this template does not edit sites of its kind. */
function rerank(run: PinnedRun, site: Site): Site {
  const { report, search } = run.template;
  if (site.rank === 'elsewhere' && !isCandidate(site)) return site;
  if (site.generated || findGenerator(run, site)) {
    const reason = 'The file is generated, and follows its generator.';
    const rank = site.rank === 'edit' ? 'consider' : site.rank;
    return { ...site, rank, basis: 'fact', generated: rank !== 'elsewhere', unread: undefined, reason };
  }
  const idle: Site = { ...site, rank: site.rank === 'edit' ? 'consider' : site.rank };
  if (report) return idle;
  // A goal that plans its own edits has said which of the flow's places need one.
  const edit = site.inFlow && getGoal(run.template).refine ? undefined : search?.edit;
  if (!edit || site.entry || (site.role ? edit.includes(site.role) : edit.length > 0)) return site;
  // Only its path says that a file is a test, so that cannot rule it out.
  if (!isCandidate(site) || (site.role === 'tests' && edit.length > 0)) return idle;
  return { ...idle, basis: 'fact', reason: `${site.reason} This kind of change leaves such places alone.` };
}

/**
 * Hands each candidate to a specialist who is at work anyway, and in its repository if there is one, so that a long
 * list starts no more of them. A report only lists its candidates. None keeps the rank `edit`, which is what is drafted.
 */
async function addCandidates(run: Run<'sites' | 'change'>, candidates: Site[]): Promise<void> {
  const { owners } = run.sites;
  const files = new Map((await readSiteFiles(run, candidates)).map((file) => [fileKey(file), file]));
  const chooseOwner = (site: Site) => {
    const inRepo = Object.entries(owners).flatMap(([key, owner]) => (key.startsWith(`${site.repo}/`) ? owner : []));
    const active = inRepo.length ? inRepo : Object.values(owners);
    const file = files.get(fileKey(site));
    const best = file && bestOwner(run, file);
    return owners[fileKey(site)] ?? active.find((owner) => owner === best) ?? active[0] ?? run.template.owner;
  };
  for (const site of candidates) {
    const owner = run.template.report ? undefined : chooseOwner(site);
    const rank = site.rank === 'edit' ? 'consider' : site.rank;
    const tracked = addSite(run, { ...site, rank, origin: 'search', owner, stage: owner ? findStage(run, owner) : 0 });
    if (!owner) settle(tracked, 'open', site.reason);
  }
}

/** The precedent shows the route, not always the source: a field's own source gets a site too. */
async function namedSourceSites(run: Run<'change'>, found: Discovery): Promise<Site[]> {
  const { knowledge } = run.snapshot;
  const { fields = [], entity = [] } = run.request;
  const wanted = fields.flatMap((field) => {
    const page = field.source && sourceNamed(knowledge, field.source);
    return page ? [{ field: field.name, source: sourceName(page) }] : [];
  });
  if (!wanted.length) return [];
  const words = entity.flatMap((name) => name.split(' ')).map((word) => word.replace(/s$/, ''));
  const hits = await Promise.all(
    openTrees(run).map(async (tree) =>
      (await tree.grep(words, { ignoreCase: true })).map((hit) => ({ ...hit, repo: tree.repo })),
    ),
  );
  const files = (await readSiteFiles(run, hits.flat())).filter(
    (file) => !findGenerator(run, file) && !/test|\.md$/i.test(file.path),
  );
  const edited = new Set(found.sites.filter(({ rank }) => rank === 'edit').map(fileKey));
  return wanted.flatMap(({ field, source }) => {
    const own = files
      .filter((file) => findSource(knowledge, file) === source)
      .sort((a, b) => b.sites.length - a.sites.length);
    if (own.some((file) => edited.has(fileKey(file)))) return [];
    return own.slice(0, 1).map(({ repo, path }): Site => {
      const line = hits.flat().findLast((hit) => hit.repo === repo && hit.path === path)?.line ?? 1;
      return {
        repo,
        path,
        line,
        rank: 'edit',
        role: 'fills',
        basis: 'hint',
        reason: `The request takes ${field} from ${source}, which this file reads.`,
      };
    });
  });
}

/** A task is a site that stands for no one place. It points where its goal says, or else at the entity's own file. */
async function addTasks(run: Run, found: Discovery): Promise<void> {
  const { template } = run;
  const own = found.sites.filter((site) => site.rank === 'edit' && !isCandidate(site));
  const wanted = template.search?.edit?.[0] ?? 'declares';
  const anchor =
    (await getGoal(template).findHome?.(run, found)) ??
    own.find(({ role }) => role === wanted) ??
    own[0] ??
    found.sites[0];
  const { repo = run.snapshot.workspace.repos[0]?.name ?? '', path = '.', line = 1 } = anchor ?? {};
  const add = (owner: string, stage: number, reason: string) =>
    addSite(run, { repo, path, line, rank: 'edit', reason, origin: 'task', owner, stage });
  const isPersonal = run.request.fields?.some((field) => field.pii);
  for (const [index, stage] of template.stages.entries()) {
    for (const name of stage.specialists) {
      const task = stage.tasks[name] ?? (isPersonal ? getSpecialist(run, name).onPersonalData : undefined);
      // What concerns personal data waits for the last stage, when the fields are there to be tagged.
      if (task) add(name, stage.tasks[name] ? index : template.stages.length - 1, task);
    }
  }
  const isWork = (site: TrackedSite) => (isPending(site) || site.outcome === 'open') && !isCandidate(site);
  if (!template.report && !run.sites.all.some(isWork)) {
    add(
      template.owner,
      findStage(run, template.owner),
      'The search found no place that is sure to need the change. Find the places, and make it.',
    );
  }
}
