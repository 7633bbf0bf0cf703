import type { Look, Step } from '../../contracts/activities.js';
import { countTokens, NO_USAGE, type Usage } from '../../contracts/result.js';
import { buildPlan } from '../commands/plan.js';
import { pinsToRaise } from '../ship/pins.js';
import { lookForReleases } from '../ship/releases.js';
import type { Run } from '../state/run.js';
import { isPending } from '../state/sites.js';
import { chargeUsage } from '../state/specialists.js';
import { takeBranches } from './branches.js';
import { lookForDeployments, lookForMerges } from './earlier.js';
import { poll } from './poll.js';
import { computeShown, describeStanding } from './propose.js';

/** Sees what has happened to each open pull request and to what it waits for, and turns what calls for work into sites. */
export async function look(run: Run, dropped: Usage): Promise<Look & Partial<Step>> {
  if (dropped.modelCalls) chargeUsage(run, 'dropped', dropped);
  const { isPutOff, everySeconds } = await poll(run, (repo, seen) => takeBranches(run, repo, seen));
  await lookForMerges(run);
  await lookForReleases(run);
  const { waitingFor } = await lookForDeployments(run);
  const { pulls = {}, usedBefore = NO_USAGE, shown } = run.shipping.following ?? {};
  return {
    landings: Object.values(pulls).map(({ landing }) => landing),
    standing: await describeStanding(run),
    // An update must start from branches that have just been looked at.
    hasWork: !isPutOff && (run.sites.all.some(isPending) || pinsToRaise(run).length > 0 || computeShown(run) !== shown),
    everySeconds,
    plan: buildPlan(run, countTokens(usedBefore)),
    waitingFor,
  };
}
