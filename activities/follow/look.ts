import type { Look, Step } from '../../contracts/activities.js';
import { partKey } from '../../contracts/merge-order.js';
import { countTokens, NO_USAGE, type Usage } from '../../contracts/result.js';
import { buildPlan } from '../commands/plan.js';
import { ciResults } from '../ship/ci.js';
import { pinsToRaise } from '../ship/pins.js';
import { lookForReleases } from '../ship/releases.js';
import type { Run } from '../state/run.js';
import { markLanded } from '../state/shipping.js';
import { isPending } from '../state/sites.js';
import { chargeUsage } from '../state/specialists.js';
import { type Seen, takeBranches } from './branches.js';
import { readCi } from './ci.js';
import { takeComments } from './comments.js';
import { lookForDeployments, lookForMerges } from './earlier.js';
import { measure } from './landing.js';
import { computeShown, describeStanding } from './propose.js';
import { type FollowedPull, listPulls } from './pulls.js';

/** Sees what has happened to each open pull request and to what it waits for, and turns what calls for work into sites. */
export async function look(run: Run, dropped: Usage): Promise<Look & Partial<Step>> {
  if (dropped.modelCalls) chargeUsage(run, 'dropped', dropped);
  // One that was closed may be opened again, and a job may report after its pull request is merged.
  const all = listPulls(run).filter(({ followed }) => followed.landing.state !== 'merged');
  for (const each of listPulls(run).filter((pull) => !all.some(({ published }) => published === pull.published))) {
    const isUnsettled = ciResults(run).some((check) => check.pending && partKey(check) === partKey(each.published));
    if (isUnsettled) await readCi(run, each);
  }
  for (const repo of new Set(all.map(({ published }) => published.repo))) {
    const seen: Seen[] = [];
    for (const each of all.filter(({ published }) => published.repo === repo)) seen.push(await see(run, each));
    await takeBranches(run, repo, seen);
    for (const each of seen) await readCi(run, each);
    for (const each of seen.filter(({ pull }) => pull.state === 'open')) await takeComments(run, each);
  }
  await lookForMerges(run);
  await lookForReleases(run);
  const { waitingFor } = await lookForDeployments(run);
  const { pulls = {}, usedBefore = NO_USAGE, shown } = run.shipping.following ?? {};
  return {
    landings: Object.values(pulls).map(({ landing }) => landing),
    standing: await describeStanding(run),
    hasWork: run.sites.all.some(isPending) || pinsToRaise(run).length > 0 || computeShown(run) !== shown,
    everySeconds: run.live.workspace.follow,
    plan: buildPlan(run, countTokens(usedBefore)),
    waitingFor,
  };
}

async function see(run: Run<'shipping'>, open: FollowedPull): Promise<Seen> {
  const { published, forge, number, followed } = open;
  const pull = await forge.pullRequest(number);
  if (pull.state === 'merged') {
    const edits = await measure(run, published.repo, pull, await run.store.get(followed.first));
    Object.assign(followed.landing, { mergedAt: pull.mergedAt, ...edits });
    markLanded(run, published, { commit: pull.mergeCommit ?? pull.head });
  }
  followed.landing.state = pull.state;
  return { ...open, pull };
}
