/** Has the flow judge the run's change against what its template asks for. */
import { namesIn } from '../../contracts/request.js';
import { type Discovery, type Finding, fileKey } from '../../contracts/site.js';
import { stateVerdict } from '../columns/evidence.js';
import { findMovers } from '../columns/readers.js';
import { findAffected, locateAll, recallColumns, recallRoute } from '../columns/subject.js';
import type { Flow } from '../flow/flow.js';
import type { Relation } from '../flow/graph.js';
import { relationOf } from '../flow/route.js';
import { type Expectation, judge, type Remark } from '../flow/verdict.js';
import { listNewFields, openBothFlows } from '../search/flow.js';
import { changedFilesOf, type Run } from '../state/run.js';
import { searchOf } from '../search/question.js';
import { findRelations } from '../search/trace.js';

const always = () => true;

async function expect(run: Run, found: Discovery, base: Flow, change: Flow): Promise<Expectation> {
  const { template, state } = run;
  const { subject } = found;
  const search = searchOf(run);
  // Of anyone's branch, and of a change that the flow has no question for, all that can be asked is that nothing breaks.
  if (!subject || !search)
    return {
      mayChange: search?.unit === 'field' && template.draft ? undefined : always,
      mayGain: always,
      mayDrop: search ? undefined : always,
    };
  if (search.unit === 'entity') {
    const inFlow = async (flow: Flow) => {
      const to = locateAll(
        flow,
        await findRelations(run, flow, namesIn(state.request, 'to')),
        undefined,
        false,
      ).relations;
      await findRelations(run, flow, search.entity);
      return findMovers(
        flow,
        subject.relations.flatMap((id) => flow.relation(id) ?? []),
        to,
      );
    };
    const movers = (await inFlow(base)).map(({ id }) => id);
    return {
      mayChange: ({ id }) => movers.includes(id),
      stillRead: (await inFlow(change)).filter(({ id }) => movers.includes(id)),
    };
  }
  const candidates = new Set(
    state.sites.filter(({ basis, origin }) => origin === 'search' && basis !== 'fact').map(fileKey),
  );
  const mayGain = (relation: Relation) =>
    [relation, ...relation.lists].some(({ place }) => candidates.has(fileKey(place)));
  const isRemoval = template.alreadyThere.rule === 'gone';
  const route = search.adds.length && !isRemoval ? recallRoute(change, subject, found.follow[0] ?? '') : undefined;
  const adds = route && { route, fields: listNewFields(run, found, route, subject) };
  if (adds && state.request.fields) return { adds, mayGain };
  const columns = recallColumns(base, subject);
  const affected = new Set(
    [...findAffected(base, columns)].flatMap((column) => [
      getRelation(column).id,
      `${getRelation(column).id} ${column.key}`,
    ]),
  );
  const reading = (relation: Relation) => [...change.findInputs(relation)].some(({ id }) => affected.has(id));
  const isAffected = (relation: Relation, name?: string) =>
    affected.has(name ? `${relation.id} ${name.toLowerCase()}` : relation.id) || (!name && reading(relation));
  const removes = isRemoval ? columns.map((column) => ({ relation: getRelation(column).id, name: column.name })) : [];
  return { adds, mayGain, mayChange: isAffected, mayDrop: isRemoval ? isAffected : undefined, removes };
}

/** Notes the evidence, and gives what must go back to an owner. */
export async function judgeFlow(run: Run, found: Discovery): Promise<Finding[]> {
  const { state, snapshot } = run;
  const changed = await changedFilesOf(run);
  const { base, change } = await openBothFlows(run, found);
  const verdict = judge(base, change, await expect(run, found, base, change));
  state.evidence = stateVerdict(change, verdict);
  const files = new Set(changed.map(fileKey));
  const isJudged = ({ place }: Remark) =>
    snapshot.hasModel &&
    (files.has(fileKey(place)) ||
      state.sites.some((site) => fileKey(site) === fileKey(place) && site.basis === 'judgement'));
  // A place that is open already has said why.
  const isOpen = ({ place, rule }: Remark) =>
    (rule === 'not-arrived' || rule === 'still-there') &&
    state.sites.some((site) => site.origin === 'search' && site.outcome === 'open' && fileKey(site) === fileKey(place));
  return [
    ...verdict.failures.filter((each) => !isOpen(each)),
    ...verdict.judgements.filter((each) => !isJudged(each)),
  ].map(({ rule, place, message }) => ({
    rule: `flow-${rule}`,
    repo: place.repo,
    path: place.path,
    line: change.findLine(place),
    message,
  }));
}
