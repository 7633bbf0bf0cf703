/** What code has against the change, and a person has decided to live with. A broken reference is never among it. */

import { type Finding, fileKey } from '../../contracts/site.js';
import type { Verdict } from '../flow/verdict/index.js';
import { isLeftAlone } from '../state/change.js';
import type { Run } from '../state/run.js';
import { isCandidate, isLeftOut } from '../state/sites.js';

type Objection = Omit<Finding, 'line'>;

/** The rules that only say that a place lacks the change. */
const LACKS = ['flow-still-there', 'flow-not-annotated', 'counterpart-missing', 'counterpart-fields', 'not-widened'];

export const isLack = ({ rule, isAbsence }: Objection) => isAbsence === true || LACKS.includes(rule);

/** What may be meant, though it was not asked for. The other rules say that something fails, or will. */
export const isMatterOfJudgement = ({ rule, isByName }: Pick<Finding, 'rule' | 'isByName'>) =>
  isByName === true ||
  [...LACKS, 'decision-not-kept'].includes(rule) ||
  (rule.startsWith('flow-') && rule !== 'flow-broken');

export const toWaiver = (objection: Objection) => `${fileKey(objection)}\n${objection.rule}\n${objection.message}`;

export function isWaived(run: Run<'sites' | 'change' | 'people'>, objection: Objection): boolean {
  if (run.people.waivers?.includes(toWaiver(objection))) return true;
  const isSkipped = run.sites.all.some(
    (site) => site.byPerson === 'skipped' && site.origin === 'search' && fileKey(site) === fileKey(objection),
  );
  return isLack(objection) && (isSkipped || isLeftAlone(run, objection));
}

/** The verdict on what people still want. `leftOut` are the relations that a field does not reach, by their choice. */
export function applyWaivers(run: Run<'sites' | 'change' | 'people'>, verdict: Verdict) {
  const stands = ({ rule, place, message, isAbsence }: Verdict['failures'][number]) =>
    !isWaived(run, { repo: place.repo, path: place.path, rule: `flow-${rule}`, message, isAbsence });
  const [failures, judgements] = [verdict.failures.filter(stands), verdict.judgements.filter(stands)];
  const isChosen =
    run.sites.all.some(isLeftOut) &&
    !failures.length &&
    !run.sites.all.some((site) => site.inFlow && site.outcome === 'open' && !isCandidate(site));
  const leftOut = isChosen
    ? verdict.arrivals.flatMap(({ arrived, expected }) => expected.filter((each) => !arrived.includes(each)))
    : [];
  const arrivals = verdict.arrivals.map((each) => ({
    ...each,
    expected: isChosen ? each.arrived : each.expected,
  }));
  return { verdict: { ...verdict, failures, judgements, arrivals }, leftOut: [...new Set(leftOut)] };
}
