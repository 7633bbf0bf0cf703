import { fileKey } from '../../contracts/site.js';
import { findingsIn } from '../compatibility/index.js';
import { decisionsOf } from './seed-decisions.js';
import { openBothFlows } from '../search/flow.js';
import { judgeFlow } from './judge-flow.js';
import { changesOf, type Run, warn } from '../state/run.js';
import { planRollout } from '../result/rollout.js';
import { dropSites, sendFinding } from '../owners/send.js';
import { discoveryOf } from './look-for-target.js';

/** A weaker test can be the right change, as when a field goes. It is flagged for people, and not sent back. */
const ONLY_FLAGGED = ['test-weakened'];

export async function checkCompatibility(run: Run): Promise<object> {
  const decisions = decisionsOf(run);
  // An event's or a table's fields need not stand in every repository that names it.
  const fields = run.template.search?.unit === 'field' ? decisions.fields : [];
  const found = await discoveryOf(run);
  const { change } = await openBothFlows(run, found);
  const findings = [
    ...(await findIncompatibilities(changesOf(run), { ...decisions, fields }, change)),
    ...(await judgeFlow(run, found)),
  ];
  const earlier = run.state.sites.filter(({ origin }) => origin === 'compatibility');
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
        Object.assign(site, {
          outcome: 'open',
          verdict:
            answered.outcome === 'open'
              ? answered.verdict
              : `${site.reason} ${site.owner} disagrees: ${answered.verdict}`,
        });
    }
  }
  await planRollout(run);
  return {};
}
