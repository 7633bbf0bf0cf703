import type { FieldDecision } from '../../contracts/decisions.js';
import { type Finding, fileKey } from '../../contracts/site.js';
import { findIncompatibilities, ONLY_FLAGGED } from '../compatibility/index.js';
import { isLack, isMatterOfJudgement, isWaived, toWaiver } from '../corrections/waivers.js';
import { getGoal } from '../goals/index.js';
import { settleNumbers } from '../neighbours/index.js';
import { sendFinding } from '../owners/send.js';
import { planRollout } from '../result/rollout.js';
import { openBothFlows } from '../search/flow.js';
import { listChangedFiles, listChanges } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { warn } from '../state/evidence.js';
import { addWaivers, takeUnjudged } from '../state/people.js';
import { type Commits, fetchRunCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { amendSite, dropSites, readDiscovery, settle, type TrackedSite } from '../state/sites.js';
import { judgeFlow } from './judge-flow.js';

/** All that code has against the change. `fields` are the decisions that it must have kept. */
export async function examineChange(run: Run, fields: FieldDecision[]): Promise<Finding[]> {
  const found = await readDiscovery(run);
  const { change } = await openBothFlows(run, found);
  return [
    ...(await findIncompatibilities(listChanges(run), { ...getDecisions(run), fields }, change)),
    ...(await judgeFlow(run, found)),
    ...((await getGoal(run.template).findMissing?.(run, found)) ?? []),
  ].filter((finding) => !isWaived(run, finding));
}

/** The same of other commits than the run's own. Nothing enters the run's state. */
export const examineCommits = (run: Run, commits: Commits, fields: FieldDecision[]) =>
  examineChange({ ...run, change: { ...run.change, commits }, evidence: structuredClone(run.evidence) }, fields);

/** An event's or a table's fields need not stand in every repository that names it. */
const listDecidedFields = (run: Run) => (run.template.search?.unit === 'field' ? getDecisions(run).fields : []);

/**
 * Waives what is new with a person's step, and so is theirs to decide: that the change is missing where they dropped it
 * and from there on, and what they changed by hand besides. What the step breaks stands.
 */
export async function judgePeoplesSteps(run: Run): Promise<void> {
  for (const { from, to, isByHand } of takeUnjudged(run)) {
    for (const commits of [from, to]) await fetchRunCommits(run, commits);
    const known = (await examineCommits(run, from, listDecidedFields(run))).map(toWaiver);
    const theirs = (await examineCommits(run, to, listDecidedFields(run))).filter(
      (finding) => !known.includes(toWaiver(finding)) && (isByHand ? isMatterOfJudgement(finding) : isLack(finding)),
    );
    addWaivers(run, theirs.map(toWaiver));
    for (const finding of theirs.filter((each) => !isLack(each)))
      warn(run, `Taken as meant, since a person committed it: ${fileKey(finding)}:${finding.line}: ${finding.message}`);
  }
}

/** Past this many of one rule in files that the change left alone, the cause is one, and lies in the change. */
const MOST_ALIKE = 8;

async function foldRepeats(run: Run<'change'>, findings: Finding[]): Promise<Finding[]> {
  const changed = new Set((await listChangedFiles(run)).map(fileKey));
  const listAlike = ({ rule }: Finding) => findings.filter((each) => each.rule === rule && !changed.has(fileKey(each)));
  return findings.flatMap((finding) => {
    const alike = finding.rule === 'flow-not-arrived' || run.template.report ? [] : listAlike(finding);
    const index = alike.indexOf(finding);
    if (index < MOST_ALIKE - 1 || alike.length === MOST_ALIKE) return finding;
    const message = `${finding.message} The like holds in ${alike.length - MOST_ALIKE} more places.`;
    return index === MOST_ALIKE - 1 ? { ...finding, message, isByName: undefined } : [];
  });
}

/** An owner who has left a file alone, with a reason, has already said why the field does not arrive in it. */
function findRefusal(run: Run<'sites'>, finding: Finding): TrackedSite | undefined {
  const own = run.sites.all.filter(
    (site) => site.origin === 'search' && site.owner && fileKey(site) === fileKey(finding),
  );
  const isLeft = finding.rule === 'flow-not-arrived' && own.every(({ outcome }) => outcome === 'skipped');
  return isLeft ? own.find(({ basis, draft }) => basis === 'judgement' && draft?.outcome === 'open') : undefined;
}

export async function checkCompatibility(run: Run): Promise<object> {
  await judgePeoplesSteps(run);
  const taken = await settleNumbers(run, { isFinal: true });
  const findings = await examineChange(run, listDecidedFields(run));
  const earlier = run.sites.all.filter(({ origin }) => origin === 'compatibility');
  dropSites(run, (site) => earlier.includes(site));
  for (const finding of await foldRepeats(run, [...taken, ...findings])) {
    if (ONLY_FLAGGED.includes(finding.rule)) warn(run, `${fileKey(finding)}:${finding.line}: ${finding.message}`);
    else {
      const site = await sendFinding(run, finding, 'compatibility');
      const answered =
        earlier.find((each) => each.reason === finding.message && each.outcome && each.outcome !== 'changed') ??
        findRefusal(run, finding);
      if (finding.isByName && answered?.outcome === 'skipped') {
        settle(site, 'skipped', answered.verdict ?? site.reason);
        amendSite(site, { basis: 'judgement' });
      }
      // Its owner has said that it cannot or will not mend this, so a person decides.
      else if (answered)
        settle(
          site,
          'open',
          answered.outcome === 'open'
            ? (answered.verdict ?? site.reason)
            : `${site.reason} ${site.owner} disagrees: ${answered.verdict}`,
        );
    }
  }
  await planRollout(run);
  return {};
}
