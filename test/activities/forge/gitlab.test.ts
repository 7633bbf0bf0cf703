import { describe, expect, it } from 'vitest';
import { mocked, PROPOSAL } from '../../support/forges/connect.js';

describe('GitLab', () => {
  it('is given no line that it would run as a command', async (context) => {
    const { mock, forge } = await mocked('gitlab', context);
    await forge.ensurePullRequest({ ...PROPOSAL, body: '/merge\nText\r\n/approve' });
    await forge.reply(1, 'a', '/close\n/merge');
    expect(mock.state.commandsRun).toEqual([]);
    expect(mock.pulls()[0].body).toContain('/approve');
  });

  it('keeps the reviewers and labels that people added', async (context) => {
    const { mock, forge } = await mocked('gitlab', context);
    await forge.ensurePullRequest({ ...PROPOSAL, labels: ['urgent'], reviewers: ['bob'] });
    await forge.ensurePullRequest({ ...PROPOSAL, labels: ['data'], reviewers: ['ann', 'acme/data'] });
    expect(mock.pulls()).toMatchObject([{ labels: ['urgent', 'data'], reviewers: ['bob', 'ann'] }]);
  });

  it('is open while locked, and names the head after a fast-forward', async (context) => {
    const { mock, forge } = await mocked('gitlab', context);
    await forge.ensurePullRequest(PROPOSAL);
    mock.state.pulls[0].state = 'locked';
    expect(await forge.pullRequest(1)).toMatchObject({ state: 'open' });
    mock.merge(1, null, '2027-01-04T09:00:00Z');
    expect(await forge.pullRequest(1)).toMatchObject({ state: 'merged', mergeCommit: 'a'.repeat(40) });
  });

  it('leaves out system notes, and places a note on a line', async (context) => {
    const { mock, forge } = await mocked('gitlab', context);
    mock.comment('ann', 'added 1 commit', { system: true });
    mock.comment('ann', 'Rename it.', { position: { new_path: 'a.sql', new_line: 4, old_line: null } });
    expect(await forge.comments(1)).toEqual([
      { id: 'note-2', author: 'ann', canWrite: true, body: 'Rename it.', path: 'a.sql', line: 4 },
    ]);
  });

  it("reads the latest status of each of a commit's jobs, with its log", async (context) => {
    const { mock, forge } = await mocked('gitlab', context);
    mock.state.statuses.abc = [
      { id: 9, name: 'build', status: 'failed' },
      { id: 1, name: 'build', status: 'success' },
      { id: 2, name: 'outside', status: 'success', description: 'All well' },
      { id: 3, name: 'deploy', status: 'manual' },
      { id: 5, name: 'stopped', status: 'canceled' },
      { id: 4, name: 'pages', status: 'skipped' },
      { id: 6, name: 'audit', status: 'failed', allow_failure: true },
      { id: 7, name: 'preview', status: 'manual', allow_failure: true },
      { id: 8, name: 'outside', status: 'skipped' },
    ];
    mock.state.traces[9] = '2027-01-04T09:00:00.123456Z 01O section_start:1:step_script\r\u001b[0Kno column tip';
    const statuses = await forge.statuses('abc');
    expect(await Promise.all(statuses.map(async ({ name, state, log }) => [name, state, await log()]))).toEqual([
      ['pages', 'skipped', ''],
      ['outside', 'passed', 'All well'],
      ['build', 'failed', 'no column tip'],
      ['deploy', 'pending', ''],
      ['stopped', 'pending', ''],
      ['audit', 'tolerated', ''],
      ['preview', 'skipped', ''],
    ]);
  });

  it("reads a merged results pipeline, once it is this commit's", async (context) => {
    const { mock, forge } = await mocked('gitlab', context);
    const { head } = await forge.ensurePullRequest(PROPOSAL);
    mock.state.pulls[0].head_pipeline = { sha: 'trial' };
    mock.state.statuses.trial = [{ id: 1, name: 'build', status: 'success' }];
    mock.state.parents.trial = ['main', 'older'];
    expect(await forge.statuses(head)).toEqual([]);
    mock.state.parents.trial = ['main', head];
    expect(await forge.statuses(head)).toMatchObject([{ name: 'build', state: 'passed' }]);
  });
});
