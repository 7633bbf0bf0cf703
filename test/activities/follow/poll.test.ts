import { beforeEach, describe, expect, it, vi } from 'vitest';
import * as results from '../../../activities/commands/results.js';
import { poll } from '../../../activities/follow/poll.js';
import { judgeReadiness } from '../../../activities/ship/waits.js';
import { isBlamed } from '../../../contracts/result.js';
import { mocked } from '../../support/forges/connect.js';
import { followOn } from '../../support/forges/following.js';
import { Answer, TOKEN } from '../../support/forges/server.js';

// It reads the repository, which these runs lack.
const sendFailure = vi.spyOn(results, 'sendFailure').mockImplementation(() => {});

const pass = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
const newWorker = () => ({ GITHUB_TOKEN: TOKEN, GITLAB_TOKEN: TOKEN });

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['Date'] });
  return () => vi.useRealTimers();
});

describe('on GitHub', () => {
  async function follow(context) {
    const { mock, forge } = await mocked('github', context, TOKEN, { isMetered: true });
    const pull = followOn(poll, mock, 'github', { ci: ['test'] });
    pass(120);
    return { mock, forge, worker: newWorker(), ...pull };
  }

  it('a quiet look costs nothing, or three requests on a new worker, and changes no state', async (context) => {
    const { mock, worker, look, run } = await follow(context);
    await look(worker);
    const [first, state] = [mock.meter.used, JSON.stringify(run)];
    pass(120);
    await look(worker);
    const warm = mock.meter.used - first;
    await look(newWorker());
    expect([first, warm, mock.meter.used - first]).toEqual([6, 0, 3]);
    expect(JSON.stringify(run)).toBe(state);
  });

  it('pauses grow while it is quiet, and a comment or a job brings them back', async (context) => {
    const { mock, worker, look, followed, commit } = await follow(context);
    const pauseAfter = async (seconds) => {
      pass(seconds);
      return (await look(worker)).everySeconds;
    };
    expect([await pauseAfter(0), await pauseAfter(600)]).toEqual([120, 120]);
    expect(await pauseAfter(3000)).toBeCloseTo(342, -2);
    expect(await pauseAfter(86_400)).toSatisfy((seconds) => seconds > 860 && seconds <= 960);
    mock.comment('ann', 'Looks fine.');
    expect(await pauseAfter(960)).toBe(120);
    expect(followed.comments).toEqual(['comment-1']);
    mock.state.statuses[commit] = [{ context: 'test', state: 'success' }];
    expect(await pauseAfter(86_400)).toBe(120);
  });

  it('a review that does not move the time of its pull request is found all the same', async (context) => {
    const { mock, worker, look, followed } = await follow(context);
    await look(worker);
    mock.state.reviews.push({ id: 1, user: { login: 'ann' }, body: 'Fine.', submitted_at: '2027-01-04T09:00:00Z' });
    pass(6 * 3600);
    await look(worker);
    expect(followed.comments).toEqual(['review-1']);
  });

  it('a page that follows a full one which has not changed is read', async (context) => {
    const { mock, forge } = await follow(context);
    for (let count = 0; count < 100; count++) mock.comment('ann', 'More.');
    await forge.comments(1);
    mock.comment('ann', 'The last.');
    expect(await forge.comments(1)).toHaveLength(101);
  });

  it("slows down as others spend the hour's requests, and leaves the last tenth alone", async (context) => {
    const { mock, worker, look } = await follow(context);
    await look(worker);
    mock.meter.used = 2000;
    expect((await look(worker)).everySeconds).toBeCloseTo(1800, -2);
    mock.meter.used = 4600;
    await look(worker);
    const sent = mock.requests.length;
    expect(await look(worker)).toMatchObject({ isPutOff: true, everySeconds: expect.toSatisfy((each) => each > 3590) });
    expect(mock.requests).toHaveLength(sent);
    pass(3600);
    expect(await look(worker)).toMatchObject({ isPutOff: false });
  });

  it('sends nothing for as long as a refusal asks', async (context) => {
    const { mock, forge } = await follow(context);
    mock.once(/./, () => new Answer(403, { message: 'A secondary rate limit.' }, { 'retry-after': '90' }));
    await expect(forge.pullRequest(1)).rejects.toMatchObject({ retryAfterMs: 90_000 });
    pass(30);
    await expect(forge.pullRequest(1)).rejects.toMatchObject({ retryAfterMs: 60_000, awaited: 'the forge' });
    expect([mock.requests.length, forge.limits.hasRoom()]).toEqual([1, false]);
    pass(60);
    expect(await forge.pullRequest(1)).toMatchObject({ number: 1 });
  });

  it('puts most looks off when all are due at once, as after an outage', async (context) => {
    const { mock, worker } = await follow(context);
    const looks = await Promise.all(Array.from({ length: 200 }, () => followOn(poll, mock, 'github').look(worker)));
    expect(looks.filter(({ isPutOff }) => !isPutOff)).toHaveLength(21);
    expect(mock.meter.refused).toBe(0);
  });
});

describe('of jobs that the forge does not count', () => {
  const allowed = (status) => ({ status, allow_failure: true });

  async function read(context, pattern, jobs) {
    const { mock } = await mocked('gitlab', context);
    const { look, run, commit } = followOn(poll, mock, 'gitlab', { ci: [pattern] });
    mock.state.statuses[commit] = Object.entries(jobs).map(([name, job], id) => ({
      id,
      name,
      ...(job.status ? job : { status: job }),
    }));
    await look(newWorker());
    const { checks, warnings } = run.evidence;
    expect([checks.some(isBlamed), run.sites.all]).toEqual([false, []]);
    const readiness = judgeReadiness(run, run.shipping.published[0], { status: 'succeeded', isSound: true, checks });
    return { ...checks[0], readiness, warnings };
  }

  it.for([
    ['test', { test: 'skipped' }, 'It was skipped.'],
    ['test (*)', { test: 'skipped' }, 'It was skipped.'],
    ['test', { test: allowed('manual') }, 'It was skipped.'],
    ['test', { test: allowed('failed') }, 'It failed, which the forge allows.'],
    ['test', { test: 'skipped', audit: allowed('failed') }, 'It was skipped.'],
  ])('%s is not waited for, and has not passed, with %j', async ([pattern, jobs, pending], context) => {
    expect(await read(context, pattern, jobs)).toMatchObject({ pending, waived: true, readiness: 'ready' });
  });

  it.for([[['test']], [['test', 'build']]])(
    'one that is skipped beside a failure fails, with ci %j',
    async ([ci], context) => {
      const { mock } = await mocked('gitlab', context);
      const { look, run, commit } = followOn(poll, mock, 'gitlab', { ci });
      run.store = { put: async () => 'log' };
      mock.state.traces[1] = 'SyntaxError in visits.py';
      async function lookWhile(status) {
        mock.state.statuses[commit] = [
          { id: 1, name: 'build', status },
          { id: 2, name: 'test', status: 'skipped' },
        ];
        await look(newWorker());
        return run.evidence.checks.find(({ name }) => name === 'ci:test');
      }
      sendFailure.mockClear();

      await lookWhile('failed');
      const check = await lookWhile('failed');

      expect([isBlamed(check), check.excerpt]).toEqual([
        true,
        expect.stringMatching(/^test was skipped, and build failed/),
      ]);
      expect(sendFailure.mock.calls.map(([, , log]) => log)).toEqual(['SyntaxError in visits.py']);
      const rerun = await lookWhile('running');
      expect([rerun.pending, rerun.waived]).toEqual(['It is running.', undefined]);
    },
  );

  it('a pattern passes by its other jobs, and the failure that is allowed is named', async (context) => {
    const check = await read(context, '*', { test: 'success', pages: 'skipped', audit: allowed('failed') });
    expect(check).toMatchObject({ outcome: 'passed', warnings: [expect.stringContaining('audit failed')] });
    expect(check).not.toHaveProperty('pending');
  });

  it('one that blocks the pipeline is still waited for', async (context) => {
    expect(await read(context, '*', { test: 'manual', pages: 'skipped' })).toMatchObject({ readiness: 'unverified' });
  });
});
