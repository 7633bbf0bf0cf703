import { describe, expect, it } from 'vitest';
import { mocked, PROPOSAL } from '../../support/forges/connect.js';
import { Answer, TOKEN } from '../../support/forges/server.js';

const at = (minute) => new Date(minute * 60_000).toISOString();

describe.concurrent('GitHub', () => {
  it('says "draft" in the title where the plan has no drafts', async (context) => {
    const { mock, forge } = await mocked('github', context);
    mock.state.hasDrafts = false;
    for (const draft of [true, false, true]) {
      expect(await forge.ensurePullRequest({ ...PROPOSAL, draft })).toMatchObject({ number: 1, draft });
      expect(mock.pulls()[0].title).toBe(`${draft ? 'Draft: ' : ''}${PROPOSAL.title}`);
    }
  });

  it('reads the errors that GraphQL sends with 200', async (context) => {
    const { mock, forge } = await mocked('github', context);
    await forge.ensurePullRequest({ ...PROPOSAL, draft: true });
    mock.once(/graphql/, () => ({ errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded' }] }));
    await expect(forge.ensurePullRequest(PROPOSAL)).rejects.toMatchObject({ final: false, retryAfterMs: 60_000 });
    mock.once(/graphql/, () => ({ data: null, errors: [{ type: 'FORBIDDEN', message: 'Resource not accessible' }] }));
    await expect(forge.ensurePullRequest(PROPOSAL)).rejects.toMatchObject({ final: true });
  });

  it("knows the account of an app's token", async (context) => {
    const { mock, forge } = await mocked('github', context);
    mock.once(/user$/, () => new Answer(403, { message: 'Resource not accessible by integration' }));
    expect(await forge.whoami()).toBe('bot');
  });

  it('asks a team by its slug, and nobody again after a review', async (context) => {
    const { mock, forge } = await mocked('github', context);
    const proposal = { ...PROPOSAL, reviewers: ['acme/data', 'ann'] };
    await forge.ensurePullRequest(proposal);
    expect(mock.state.pulls[0]).toMatchObject({
      requested_teams: [{ slug: 'data' }],
      requested_reviewers: [{ login: 'ann' }],
    });
    mock.state.reviews.push({ id: 1, user: { login: 'ann' }, submitted_at: at(1) });
    mock.state.pulls[0].requested_reviewers = [];
    await forge.ensurePullRequest(proposal);
    expect(mock.pulls()[0].reviewers).toEqual([]);
  });

  it('puts the conversation, reviews and comments on lines in one order', async (context) => {
    const { mock, forge } = await mocked('github', context);
    const [ann, bot] = [{ login: 'ann' }, { login: 'bot' }];
    mock.comment(null, 'By a deleted account');
    mock.state.reviews.push(
      { id: 1, user: ann, body: 'Nearly.', submitted_at: at(3) },
      { id: 2, user: ann, body: '', submitted_at: at(4) },
      { id: 3, user: bot, body: 'Not sent yet', state: 'PENDING' },
    );
    mock.state.lineComments.push(
      { id: 1, user: ann, body: 'Outdated', created_at: at(2), path: 'a.sql', original_line: 4 },
      { id: 2, user: bot, body: 'Not sent yet', created_at: at(5), path: 'a.sql', pull_request_review_id: 3 },
    );
    expect(await forge.comments(1)).toEqual([
      { id: 'comment-1', author: 'ghost', canWrite: false, body: 'By a deleted account' },
      { id: 'line-1', author: 'ann', canWrite: true, body: 'Outdated', path: 'a.sql', line: 4 },
      { id: 'review-1', author: 'ann', canWrite: true, body: 'Nearly.' },
    ]);
  });

  it("reads a commit's check runs and statuses, with their logs", async (context) => {
    const { mock, forge } = await mocked('github', context);
    const run = (id, name, conclusion, slug = 'github-actions') => ({
      id,
      name,
      conclusion,
      html_url: null,
      app: { slug },
      output: { summary: `About ${name}` },
    });
    mock.state.checkRuns.abc = [
      run(1, 'build', 'failure'),
      run(2, 'expired', 'timed_out'),
      run(3, 'scan', 'success', 'scanner'),
      run(4, 'deploy', 'skipped'),
      run(5, 'slow', null),
    ];
    mock.state.statuses.abc = [{ context: 'outside', state: 'error', description: 'It broke' }];
    mock.state.logs[1] = `${'noise\n'.repeat(100_000)}\u001b[31mno column tip\u001b[0m ${TOKEN}`;
    const statuses = await forge.statuses('abc');
    const logs = await Promise.all(statuses.map(({ log }) => log()));
    expect(statuses.map(({ name, state }, index) => [name, state, logs[index].split('\n').at(-1)])).toEqual([
      ['build', 'failed', 'no column tip ***'],
      ['expired', 'failed', 'About expired'],
      ['scan', 'passed', 'About scan'],
      ['deploy', 'skipped', 'About deploy'],
      ['slow', 'pending', 'About slow'],
      ['outside', 'failed', 'It broke'],
    ]);
    expect(logs[0].length).toBeLessThan(300_000);
    expect(mock.storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    expect(await forge.statuses('def')).toEqual([]);
  });

  const job = (id, name, conclusion, suite) => ({
    id,
    name,
    conclusion,
    html_url: null,
    app: { slug: 'github-actions' },
    check_suite: { id: suite },
  });
  const states = async (forge) =>
    Object.fromEntries((await forge.statuses('abc')).map(({ name, state }) => [name, state]));

  it("takes a job's newest attempt, and never another workflow's namesake for one", async (context) => {
    const { mock, forge } = await mocked('github', context);
    mock.state.workflowRuns.abc = [1, 1, 2].map((workflow_id, index) => ({
      id: index,
      workflow_id,
      check_suite_id: index + 1,
    }));
    mock.state.checkRuns.abc = [
      ...[job(9, 'mended', 'success', 2), job(1, 'mended', 'failure', 1)],
      ...[job(2, 'again', 'success', 1), job(8, 'again', null, 2)],
      ...[job(3, 'once', 'success', 1), job(7, 'once', 'skipped', 2)],
      ...[job(4, 'build', 'failure', 1), job(6, 'build', 'success', 3)],
      job(5, 'stopped', 'cancelled', 1),
    ];
    expect(await states(forge)).toEqual({
      mended: 'passed',
      again: 'pending',
      once: 'passed',
      build: 'failed',
      stopped: 'pending',
    });
  });

  it('reads the jobs of GitHub Actions with a token that cannot read check runs', async (context) => {
    const { mock, forge } = await mocked('github', context);
    const jobs = [{ id: 5, name: 'build', conclusion: 'failure', html_url: null }];
    mock.state.workflowRuns.abc = [{ id: 1, workflow_id: 1, check_suite_id: 1, jobs }];
    mock.state.logs[5] =
      '\ufeff2027-01-04T09:00:00.1234567Z a.py:3: no tip\n2027-01-04T09:00:01.1234567Z ##[error]Exit code 1.';
    mock.once(/check-runs/, () => new Answer(403, { message: 'Resource not accessible by personal access token' }));
    const [status] = await forge.statuses('abc');
    expect([status.state, await status.log()]).toEqual(['failed', 'a.py:3: no tip\nExit code 1.']);
  });

  it('adds the labels that it may, and is ready all the same', async (context) => {
    const { mock, forge } = await mocked('github', context);
    mock.state.labels = ['data'];
    await forge.ensurePullRequest({ ...PROPOSAL, draft: true });
    expect(await forge.ensurePullRequest({ ...PROPOSAL, labels: ['new', 'data'] })).toMatchObject({ draft: false });
    expect(mock.pulls()[0].labels).toEqual(['data']);
  });
});
