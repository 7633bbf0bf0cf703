import { expect, test, vi } from 'vitest';
import { poll } from '../../../activities/follow/poll.js';
import { computeShown } from '../../../activities/follow/propose.js';
import { lookAtPullRequests } from '../../../activities/steps/look-at-pull-requests.js';
import { NO_USAGE } from '../../../contracts/result.js';
import { workspace as schema } from '../../../contracts/workspace.js';

vi.mock('../../../activities/follow/poll.js');
vi.mock('../../../activities/follow/earlier.js', () => ({ lookForMerges() {}, lookForDeployments: () => ({}) }));
vi.mock('../../../activities/ship/releases.js');
vi.mock('../../../activities/commands/plan.js');
vi.mock('../../../activities/follow/propose.js', async (original) => ({
  ...(await original()),
  describeStanding() {},
}));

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
  run.shipping.following.shown = computeShown(run);
  async function hasWork(isPutOff) {
    poll.mockResolvedValue({ isPutOff, everySeconds: 60 });
    return (await lookAtPullRequests(run, NO_USAGE)).hasWork;
  }
  expect(await hasWork(false)).toBe(false);

  workspace.gates.push({ action: 'warn', reason: 'Quarter end' });

  expect([await hasWork(true), await hasWork(false)]).toEqual([false, true]);
});
