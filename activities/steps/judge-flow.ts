/** Has the flow judge the run's change against what its template asks for. */

import { type Discovery, type Finding, fileKey } from '../../contracts/site.js';
import { stateLeftOut, stateVerdict } from '../columns/evidence.js';
import { applyWaivers } from '../corrections/waivers.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Expectation, judge, type Remark } from '../flow/verdict/index.js';
import { getGoal } from '../goals/index.js';
import { openBothFlows } from '../search/flow.js';
import { buildSearch } from '../search/question.js';
import { listChangedFiles } from '../state/change.js';
import { recordEvidence } from '../state/evidence.js';
import type { Run } from '../state/run.js';

const always = () => true;

function expect(
  run: Run<'sites' | 'decisions' | 'change' | 'evidence'>,
  found: Discovery,
  base: Flow,
  change: Flow,
): Expectation | Promise<Expectation> {
  const { subject } = found;
  const search = buildSearch(run);
  if (subject && search) return getGoal(run.template).expect(run, { found, subject, search, base, change });
  // Of anyone's branch, and of a change that the flow has no question for, all that can be asked is that nothing breaks.
  return {
    mayChange: search?.unit === 'field' && search.adds.length && run.template.draft ? undefined : always,
    mayGain: always,
    mayDrop: search ? undefined : always,
  };
}

/** Notes the evidence, and gives what must go back to an owner. */
export async function judgeFlow(run: Run, found: Discovery): Promise<Finding[]> {
  const { snapshot } = run;
  const changed = await listChangedFiles(run);
  const { base, change } = await openBothFlows(run, found);
  const { verdict, leftOut } = applyWaivers(run, judge(base, change, await expect(run, found, base, change)));
  recordEvidence(run, { verdict: [...stateVerdict(change, verdict), ...stateLeftOut(leftOut)] });
  const files = new Set(changed.map(fileKey));
  const isJudged = ({ place }: Remark) =>
    (snapshot.hasModel || Object.keys(run.specialists.contexts).length > 0) &&
    (files.has(fileKey(place)) ||
      run.sites.all.some((site) => fileKey(site) === fileKey(place) && site.basis === 'judgement'));
  // A place that is open already has said why.
  const isOpen = ({ place, rule }: Remark) =>
    (rule === 'not-arrived' || rule === 'still-there') &&
    run.sites.all.some(
      (site) => site.origin === 'search' && site.outcome === 'open' && fileKey(site) === fileKey(place),
    );
  return [
    ...verdict.failures.filter((each) => !isOpen(each)),
    ...verdict.judgements.filter((each) => !isJudged(each)),
  ].map(({ rule, place, message, isAbsence }) => ({
    rule: `flow-${rule}`,
    repo: place.repo,
    path: place.path,
    line: change.findLine(place),
    message,
    isAbsence,
  }));
}
