/** What the goals share whose edits the flow plans: removing, renaming, widening and moving. */
import { type Discovery, fileKey, type Subject } from '../../contracts/site.js';
import { openFlow } from '../columns/open-flow.js';
import { draftReshaping, listTaskSites } from '../columns/reshape.js';
import { recallColumns } from '../columns/subject.js';
import { listUnread } from '../columns/unseen.js';
import { writeDraft } from '../copy/in-flow.js';
import type { Task } from '../flow/edit/task.js';
import type { Flow } from '../flow/graph/flow.js';
import { isWholeReader, planReshape, type Reshape, type Reshaping } from '../flow/reshape/index.js';
import { listFlowSources, openFlowAt } from '../search/flow.js';
import { amendSite, readDiscovery } from '../state/sites.js';
import type { Goal, GoalRun } from './goal.js';

export type Planner = (run: GoalRun, flow: Flow, subject: Subject) => Promise<Reshaping | undefined>;

export const planColumns =
  (ask: (run: GoalRun) => Reshape | undefined): Planner =>
  async (run, flow, subject) => {
    const [reshape, entity] = [ask(run), recallColumns(flow, subject)];
    return reshape && entity.length ? planReshape(flow, entity, reshape) : undefined;
  };

/** A person has said that a reader which does not name its columns needs nothing. */
const isCleared = ({ sites }: GoalRun, flow: Flow, task: Task) =>
  isWholeReader(task) &&
  sites.all.some(
    (site) =>
      site.byPerson === 'skipped' && fileKey(site) === fileKey(task.place) && site.line === flow.findLine(task.place),
  );

/** Drafts the sites of the flow. `done` is the sentence on a place that it has changed. */
export const draftByPlan =
  (plan: Planner, done: string): NonNullable<Goal['draft']> =>
  async (run, all) => {
    const { subject } = await readDiscovery(run);
    const sites = all.filter(({ inFlow }) => inFlow);
    if (!subject || !sites.length) return;
    let isHeld = false;
    const make: Parameters<typeof writeDraft>[3] = async (drafting) => {
      const planned = await plan(run, drafting.base, subject);
      if (!planned) return { tasks: [], texts: new Map() };
      const tasks = planned.tasks.filter((task) => !isCleared(run, drafting.base, task));
      isHeld = Boolean(planned.isAbrupt) && tasks.some(isWholeReader);
      return draftReshaping(drafting, { ...planned, tasks });
    };
    await writeDraft(run, subject, sites, make, (site, file) =>
      site.newFile ? `${site.reason} The new migration ${file} changes it.` : `${site.reason} ${done}`,
    );
    for (const site of sites.filter(({ role }) => role)) amendSite(site, { isHeld: isHeld || undefined });
  };

/** A name that a schema reserves, or keeps as an alias, is no use of it. */
function dropRetired(flow: Flow, found: Discovery): Discovery {
  const lists = flow.relations.flatMap((relation) => relation.lists);
  const retired = new Set(
    lists.flatMap(({ reserved = [] }) => reserved).map(({ place }) => `${fileKey(place)}:${flow.findLine(place)}`),
  );
  return {
    ...found,
    sites: found.sites.filter((site) => site.inFlow || !retired.has(`${fileKey(site)}:${site.line}`)),
  };
}

/** Edits are placed in our own rendering of the templates. What reads a column is told by the tool's, where there is one. */
export const refineByPlan =
  (plan: Planner): NonNullable<Goal['refine']> =>
  async (run, searched) => {
    const { subject, follow } = searched;
    const { commits } = run.change;
    const own = await openFlow(listFlowSources(run, commits, subject?.programs));
    const found = dropRetired(own, searched);
    if (!subject) return found;
    const compiled = await openFlowAt(run, commits, subject.programs);
    const planned = await plan(run, own, subject);
    if (!planned) return found;
    const seen = compiled === own ? planned : ((await plan(run, compiled, subject)) ?? planned);
    const isReader = ({ state, role, needs }: Task) => needs === 'sight' || (state === 'open' && role === 'reads');
    const tasks = [...planned.tasks.filter((task) => !isReader(task)), ...seen.tasks.filter(isReader)];
    const relations = tasks.map(({ relation: { name } }) => ({ name }));
    const names = [...new Set([...follow, ...tasks.map(({ name }) => name)].map((name) => name.toLowerCase()))];
    const sites = [...listTaskSites(own, tasks), ...listUnread(compiled, { relations, follow }, names)];
    const files = new Set(sites.map(fileKey));
    // A relation that stays, and a reader that cannot move, are listed for the record.
    const isKept = ({ inFlow, rank, ...site }: Discovery['sites'][number]) =>
      !inFlow || (!subject.columns.length && rank === 'consider' && !files.has(fileKey(site)));
    return { ...found, sites: [...sites, ...found.sites.filter(isKept)] };
  };

/** The flow has the column, and no place of it needs anything. */
export function isDoneInFlow({ sites }: Discovery): boolean | undefined {
  const own = sites.filter(({ inFlow }) => inFlow);
  return own.length ? own.every(({ rank, unread }) => rank !== 'edit' && !unread) : undefined;
}
