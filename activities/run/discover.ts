import type { Step } from '../../contracts/activities.js';
import { type Discovery, fileKey, type Site } from '../../contracts/site.js';
import { isPending, settle } from './checkpoint.js';
import { checkCompatibility } from './compatibility.js';
import { seedDecisions } from './decisions.js';
import { type Run, specialistFor, treesOf, warn } from './open-run.js';
import { filesOf, generatorOf, isProtected, ownersOf, stageOf } from './owners.js';
import { sourceName, sourceNamed, sourceOf } from './patterns.js';
import { writeReport } from './reports.js';
import { searchedIn } from './sight.js';
import { addSite } from './sites.js';
import { discoveryOf } from './target.js';

/** Turns what the search found into the run's sites, each with its owner and stage, and seeds the decisions. */
export async function discover(run: Run): Promise<Partial<Step>> {
  const { state, template } = run;
  const found = await discoveryOf(run);
  const refusal = refuse(run, found);
  if (refusal || state.decisions) return { ending: refusal };

  const ranked = [...found.sites.map((site) => rerank(run, site)), ...(await namedSourceSites(run, found))];
  const files = await filesOf(
    run,
    ranked.filter((site) => site.rank === 'edit' && !isProtected(run, site)),
  );
  state.owners = ownersOf(run, files);
  state.decisions = seedDecisions(run, found, files);
  for (const site of ranked) {
    const owner = site.rank === 'edit' ? state.owners[fileKey(site)] : undefined;
    const tracked = addSite(run, { ...site, origin: 'search', owner, stage: owner ? stageOf(run, owner) : 0 });
    if (site.rank !== 'edit') settle(tracked, 'skipped', site.reason);
    else if (owner) continue;
    else if (site.role === 'reads') settle(tracked, 'skipped', `${site.reason} The file is protected.`);
    else settle(tracked, 'open', `${site.reason} The file is protected, so a person must look at it.`);
  }
  addTasks(run, found);
  for (const note of found.notes) warn(run, note);
  await writeReport(run, found);
  if (template.report === 'diff' || template.report === 'checks') await checkCompatibility(run);
  return {};
}

function refuse(run: Run, { sites, follow }: Discovery): Step['ending'] {
  const { refuseWhile } = run.template;
  const inTheWay = sites.filter(({ role, rank }) => role && refuseWhile.includes(role) && rank !== 'elsewhere');
  if (!inTheWay.length) return undefined;
  run.state.sites = [];
  for (const site of inTheWay) settle(addSite(run, { ...site, origin: 'search' }), 'open', site.reason);
  const places = [...new Set(inTheWay.map(fileKey))];
  const summary = `${follow.join(', ')} is still used in ${places.slice(0, 5).join(', ')}${places.length > 5 ? ' and more' : ''}.`;
  return { status: 'blocked', summary: `${summary} Change those first. ${searchedIn(run)}` };
}

/** A site is only to be considered if its file is generated, or if this template does not edit sites of its kind. */
function rerank(run: Run, site: Site): Site {
  if (site.rank === 'elsewhere') return site;
  if (site.generated || generatorOf(run, site)) {
    return { ...site, rank: 'consider', generated: true, reason: 'The file is generated, and follows its generator.' };
  }
  const { edit } = run.template.search ?? {};
  const isEdited = !run.template.report && (!edit || (site.role ? edit.includes(site.role) : edit.length > 0));
  return isEdited ? site : { ...site, rank: 'consider' };
}

/** The precedent shows the route, not always the source: a field's own source gets a site too. */
async function namedSourceSites(run: Run, found: Discovery): Promise<Site[]> {
  const { knowledge } = run.snapshot;
  const { fields = [], entity = [] } = run.state.request;
  const wanted = fields.flatMap((field) => {
    const page = field.source && sourceNamed(knowledge, field.source);
    return page ? [{ field: field.name, source: sourceName(page) }] : [];
  });
  if (!wanted.length) return [];
  const words = entity.flatMap((name) => name.split(' ')).map((word) => word.replace(/s$/, ''));
  const hits = await Promise.all(
    treesOf(run).map(async (tree) =>
      (await tree.grep(words, { ignoreCase: true })).map((hit) => ({ ...hit, repo: tree.repo })),
    ),
  );
  const files = (await filesOf(run, hits.flat())).filter(
    (file) => !generatorOf(run, file) && !/test|\.md$/i.test(file.path),
  );
  const edited = new Set(found.sites.filter(({ rank }) => rank === 'edit').map(fileKey));
  return wanted.flatMap(({ field, source }) => {
    const own = files
      .filter((file) => sourceOf(knowledge, file) === source)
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
        reason: `The request takes ${field} from ${source}, which this file reads.`,
      };
    });
  });
}

/** A task is a site that stands for no one place. It points at the entity's first file. */
function addTasks(run: Run, found: Discovery): void {
  const { template, state } = run;
  const anchor = found.sites.find(({ role, rank }) => role === 'declares' && rank === 'edit') ?? found.sites[0];
  const { repo = run.snapshot.workspace.repos[0]?.name ?? '', path = '.', line = 1 } = anchor ?? {};
  const add = (owner: string, stage: number, reason: string) =>
    addSite(run, { repo, path, line, rank: 'edit', reason, origin: 'task', owner, stage });
  const isPersonal = state.request.fields?.some((field) => field.pii);
  for (const [index, stage] of template.stages.entries()) {
    for (const name of stage.specialists) {
      const task = stage.tasks[name] ?? (isPersonal ? specialistFor(run, name).onPersonalData : undefined);
      // What concerns personal data waits for the last stage, when the fields are there to be tagged.
      if (task) add(name, stage.tasks[name] ? index : template.stages.length - 1, task);
    }
  }
  if (!template.report && !state.sites.some((site) => isPending(site) || site.outcome === 'open')) {
    add(
      template.owner,
      stageOf(run, template.owner),
      'The search found no place that is sure to need the change. Find the places, and make it.',
    );
  }
}
