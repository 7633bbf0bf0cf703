/** The flow of a run's commits, and what the run's request means in it. */

import type { Discovery, Subject } from '../../contracts/site.js';
import { type FlowSource, openFlow } from '../columns/open-flow.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Relation } from '../flow/graph/nodes.js';
import { findNamed } from '../flow/questions/entity.js';
import { getRelation, type NewField, type Route } from '../flow/questions/route.js';
import { findAncestors } from '../flow/questions/walk.js';
import type { TextFile } from '../flow/source/place.js';
import { listChangedFiles, openTrees } from '../state/change.js';
import { type Commits, getRepo, listBaseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { mayHoldSql } from '../syntax/embedded-sql.js';
import { listForms } from './hops.js';
import { buildSearch } from './question.js';

export const compiledKey = (repo: string, commits: Commits) => `${repo} ${commits[repo]}`;

export const listFlowSources = (
  run: Run<'change'>,
  commits: Commits,
  programs: Subject['programs'] = {},
): FlowSource[] =>
  openTrees(run, commits).map((tree) => ({
    tree,
    dialect: getRepo(run, tree.repo).dialect,
    programs: programs[tree.repo],
  }));

/** With the SQL that `compile` has written, where it has for all of `comparable`: two flows compare only if rendered alike. */
export async function listCompiledSources(
  run: Run<'change' | 'evidence'>,
  commits: Commits,
  programs?: Subject['programs'],
  comparable: Commits[] = [commits],
): Promise<FlowSource[]> {
  const sources = listFlowSources(run, commits, programs);
  for (const source of sources) {
    const getCompiledId = (each: Commits) => run.evidence.compiled?.[compiledKey(source.tree.repo, each)];
    if (comparable.every(getCompiledId))
      source.compiled = await run.store.get<TextFile[]>(getCompiledId(commits) as string);
  }
  return sources;
}

export const openFlowAt = async (...wanted: Parameters<typeof listCompiledSources>) =>
  openFlow(await listCompiledSources(...wanted));

/** The flows of the base and of the change, with the SQL in the strings of every changed program. */
export async function openBothFlows(
  run: Run<'change' | 'evidence'>,
  { subject }: Discovery,
): Promise<{ base: Flow; change: Flow }> {
  const changed = (await listChangedFiles(run)).filter(({ path }) => mayHoldSql(path, 'select '));
  const programs = Object.fromEntries(
    run.snapshot.workspace.repos.map(({ name }) => {
      const own = changed.filter(({ repo }) => repo === name).map(({ path }) => path);
      return [name, [...new Set([...(subject?.programs[name] ?? []), ...own])]];
    }),
  );
  const [before, after] = [listBaseCommits(run), run.change.commits];
  const open = (commits: Commits) => openFlowAt(run, commits, programs, [before, after]);
  return { base: await open(before), change: await open(after) };
}

/** The fields to add, each as the request, its hops and the decisions have it in a relation. */
export function listNewFields(
  run: Run<'decisions'>,
  found: Pick<Discovery, 'route'> | undefined,
  { flow, entity, upstream, relations }: Route,
  subject: Subject,
): NewField[] {
  const { request } = run;
  const decisions = run.decisions.agreed;
  if (!request.fields?.length)
    return (buildSearch(run)?.adds ?? []).map((name) => ({ name, getForm: () => ({ name, nullable: true }) }));
  const isDownstream = run.template.search?.reach === 'downstream';
  const births = new Set(entity.filter(({ inputs }) => inputs.some(({ from }) => upstream.has(from))).map(getRelation));
  const known = found ?? { route: [...relations.keys()].map(({ place }) => place), isPartial: true };
  const forms = new Map(run.snapshot.workspace.repos.map(({ name }) => [name, listForms(run, known, name)]));
  const findHop = (at: string) =>
    findNamed(flow, at)[0]?.[0] ??
    flow.relations.find(({ place }) => `/${place.repo}/${place.path}`.endsWith(`/${at}`));
  return request.fields.map((requested, index) => {
    const startsAtEntity =
      subject.startsAtEntity && (isDownstream || Boolean(requested.expression || requested.source));
    const made = new Map<Relation, ReturnType<NewField['getForm']>>();
    function getForm(relation: Relation) {
      const { repo } = relation.place;
      const along = forms.get(repo)?.[index] ?? [];
      const hops = along.map(({ from }, position) => (position && from ? findHop(from.hop.at) : undefined));
      const reached = hops.findLastIndex(
        (hop, position) => !position || hop === relation || (hop && findAncestors(flow, relation).has(hop)),
      );
      const form = along[reached];
      const decided =
        reached === along.length - 1
          ? decisions?.fields.find((each) => each.repo === repo && each.requested === requested.name)
          : undefined;
      const { name, type, ...field } = { ...requested, ...form?.field, ...decided };
      const expression =
        hops[reached] === relation
          ? form?.from?.hop.expression
          : startsAtEntity && births.has(relation)
            ? requested.expression
            : undefined;
      // A field of the precedent's own type is declared just as that is, whatever each stage calls the type.
      return {
        ...field,
        name,
        type: type === decisions?.precedent?.type && startsAtEntity !== true ? undefined : type,
        expression,
      };
    }
    return {
      name: requested.name,
      startsAtEntity,
      getForm: (relation) =>
        made.get(relation) ?? (made.set(relation, getForm(relation)).get(relation) as ReturnType<typeof getForm>),
    };
  });
}
