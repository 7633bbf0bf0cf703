import { fileKey } from '../../contracts/site.js';
import { findIncompatibilities } from '../compatibility/index.js';
import { getGoal } from '../goals/index.js';
import { sendFinding } from '../owners/send.js';
import { planRollout } from '../result/rollout.js';
import { openBothFlows } from '../search/flow.js';
import { listChanges } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { warn } from '../state/evidence.js';
import type { Run } from '../state/run.js';
import { dropSites, readDiscovery, settle } from '../state/sites.js';
import { judgeFlow } from './judge-flow.js';

/** A weaker test can be the right change, as when a field goes. It is flagged for people, and not sent back. */
const ONLY_FLAGGED = ['test-weakened'];

export async function checkCompatibility(run: Run): Promise<object> {
  const decisions = getDecisions(run);
  // An event's or a table's fields need not stand in every repository that names it.
  const fields = run.template.search?.unit === 'field' ? decisions.fields : [];
  const found = await readDiscovery(run);
  const { change } = await openBothFlows(run, found);
  const findings = [
    ...(await findIncompatibilities(listChanges(run), { ...decisions, fields }, change)),
    ...(await judgeFlow(run, found)),
    ...((await getGoal(run.template).findMissing?.(run, found)) ?? []),
  ];
  const earlier = run.sites.all.filter(({ origin }) => origin === 'compatibility');
  dropSites(run, (site) => earlier.includes(site));
  for (const finding of findings) {
    if (ONLY_FLAGGED.includes(finding.rule)) warn(run, `${fileKey(finding)}:${finding.line}: ${finding.message}`);
    else {
      const site = await sendFinding(run, finding, 'compatibility');
      const answered = earlier.find(
        (each) => each.reason === finding.message && each.outcome && each.outcome !== 'changed',
      );
      // Its owner has said that it cannot or will not mend this, so a person decides.
      if (answered)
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
