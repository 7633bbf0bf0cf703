import { expect, test, vi } from 'vitest';
import * as plan from '../../../activities/commands/plan.js';
import * as earlier from '../../../activities/follow/earlier.js';
import * as polling from '../../../activities/follow/poll.js';
import * as proposing from '../../../activities/follow/propose.js';
import * as releases from '../../../activities/ship/releases.js';
import { lookAtPullRequests } from '../../../activities/steps/look-at-pull-requests.js';
import { NO_USAGE } from '../../../contracts/result.js';
import { workspace as schema } from '../../../contracts/workspace.js';

const poll = vi.spyOn(polling, 'poll');
vi.spyOn(earlier, 'lookForMerges').mockResolvedValue();
vi.spyOn(earlier, 'lookForDeployments').mockResolvedValue({});
vi.spyOn(releases, 'lookForReleases').mockResolvedValue();
vi.spyOn(plan, 'buildPlan').mockReturnValue();
vi.spyOn(proposing, 'describeStanding').mockResolvedValue();

test('a gate that is added is work for the first look that is not put off', async () => {
  const workspace = schema.parse({ name: 'shop', repos: [{ name: 'shop', url: 'shop' }] });
  const run = {
    live: { workspace, folder: '', home: '' },
    snapshot: { workspace, bases: { shop: { branch: 'main', commit: 'base' } } },
    template: {},
    change: { commits: { shop: 'base' }, pins: {} },
    sites: { all: [] },
    evidence: { checks: [], warnings: [] },
    shipping: { published: [], landed: {}, releases: {}, following: { pulls: {} } },
  };
  run.shipping.following.shown = proposing.computeShown(run);
  async function hasWork(isPutOff) {
    poll.mockResolvedValue({ isPutOff, everySeconds: 60 });
    return (await lookAtPullRequests(run, NO_USAGE)).hasWork;
  }
  expect(await hasWork(false)).toBe(false);

  workspace.gates.push({ action: 'warn', reason: 'Quarter end' });

  expect([await hasWork(true), await hasWork(false)]).toEqual([false, true]);
});
