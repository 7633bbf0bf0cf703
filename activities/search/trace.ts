/** Puts a run's search to the flow. */

import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { listInputNames } from '../../contracts/request.js';
import type { Search, Subject } from '../../contracts/site.js';
import { findTiers, locateAll } from '../columns/subject.js';
import { type Answer, listColumnNames, traceColumns } from '../columns/trace.js';
import type { Flow } from '../flow/graph/flow.js';
import { openTrees } from '../state/change.js';
import type { Run } from '../state/run.js';
import type { Tree } from '../store/tree.js';
import { guessCategory } from '../syntax/categories.js';
import { mayHoldSql } from '../syntax/embedded-sql.js';
import { namesInRepo } from './entities.js';
import { listNewFields, openFlowAt } from './flow.js';

export type FlowAnswer = Answer & { flow: Flow };

/** The programs whose SQL can matter: those that name one of the words. A test's own tables are none of the pipeline's. */
export async function findPrograms(trees: Tree[], words: string[]): Promise<Subject['programs']> {
  const found = trees.map(async (tree) => {
    const hits = await tree.grep(words, { ignoreCase: true, exceptEndings: ['.sql', '.json', '.csv'] });
    const paths = [...new Set(hits.map(({ path }) => path))].filter(
      (path) => mayHoldSql(path, 'select ') && guessCategory(path) === 'source',
    );
    return [tree.repo, paths] as const;
  });
  return Object.fromEntries(await Promise.all(found));
}

/** The relations that some names stand for, each name's in tiers. */
export function findRelations(run: Run<'change'>, flow: Flow, names: string[]) {
  const { repos } = run.snapshot.workspace;
  const isKnown = async (word: string) =>
    (await Promise.all(openTrees(run).map((tree) => tree.grep([word], { ignoreCase: true })))).flat().length > 0;
  return findTiers(
    flow,
    repos.map((repo) => ({ repo: repo.name, names: namesInRepo(repos, repo, names) })),
    isKnown,
  );
}

export async function traceRun(
  run: Run<'decisions' | 'change' | 'evidence'>,
  search: Search,
): Promise<FlowAnswer | undefined> {
  const { request } = run;
  const { commits } = run.change;
  if (search.unit !== 'field' && search.reach !== 'readers') return undefined;
  const programs = await findPrograms(
    openTrees(run),
    search.follow.length ? search.follow.map((name) => name.split('.').at(-1) ?? name) : search.entity,
  );
  const flow = await openFlowAt(run, commits, programs);
  const to =
    search.unit === 'entity'
      ? await findRelations(run, flow, listInputNames(request, 'to')).catch((error) =>
          Promise.reject(error instanceof BadInput ? new BadInput(error.message.replace(/^\w+:/, 'to:')) : error),
        )
      : [];
  const answer = traceColumns(flow, {
    search,
    programs,
    tiers: await findRelations(run, flow, search.entity),
    target: locateAll(flow, to, undefined, false).relations,
    repos: run.snapshot.workspace.repos.map(({ name }) => name),
    isComputed: request.fields?.some(({ expression, source }) => expression || source) ?? false,
    isReport: run.template.report !== undefined,
    fieldsOn: (route, subject) => listNewFields(run, undefined, route, subject),
  });
  return { ...answer, flow };
}

/** What to say when the entity is in the flow, and the column is not. */
export function describeAbsence({ flow, entity, traced }: FlowAnswer): string {
  const [name = ''] = traced.follow;
  const columns = listColumnNames(flow, entity);
  const choice = columns.length
    ? ` It has: ${columns.slice(0, 12).join(', ')}${columns.length > 12 ? ', …' : ''}.`
    : '';
  return `${entity.map((each) => each.name).join(', ')} has no column "${name}" that the flow can see.${didYouMean(name, columns) || choice}`;
}
