import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, git } from '../../support/repos.js';
import { eventually, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

const ADD_MEDIUM = { ...ADD_CAMPAIGN, fields: [{ name: 'medium', type: 'string' }] };

/** As the web UI's "Start Workflow Like This One". Gives the result, or the failure. */
async function startLike({ fieldwork, env, workspace }, workflowId, input) {
  const query = `WorkflowId = '${workflowId}' AND ExecutionStatus = 'Running'`;
  await eventually(async () => !(await fieldwork.temporal.workflow.count(query)).count);
  const options = { workflowId, taskQueue: env.FIELDWORK_TASK_QUEUE, args: [{ workspace, ...input }] };
  return fieldwork.temporal.workflow.execute('fieldOnboarding', options).catch((error) => error.cause);
}

const tips = ({ folder }, { repos }) => repos.map(({ name, branch }) => git(join(folder, name), 'rev-parse', branch));

test('another request under a used id is refused, and the first run stays whole until it is merged', async () => {
  const service = await serve(makeVisits());
  const { fieldwork, workspace } = service;
  const first = await service.run(ADD_CAMPAIGN);
  const { runId, checkpoint } = first;
  const published = tips(service, first);

  expect(await startLike(service, runId, { request: ADD_MEDIUM })).toMatchObject({
    type: 'BadInput',
    message: expect.stringMatching(/"Add campaign to visits", whose branches are not merged: fieldwork.* in tracker/),
  });
  expect(tips(service, first)).toEqual(published);
  expect(await fieldwork.status(runId)).toEqual(first);
  expect(await fieldwork.list({ workspace })).toMatchObject([{ status: 'succeeded', checkpoint }]);

  await fieldwork.resume(runId);
  expect((await service.wait(runId)).repos).toEqual(first.repos);
  expect(await startLike(service, runId, { request: ADD_MEDIUM, resume: true, previous: checkpoint })).toMatchObject({
    message: expect.stringContaining('another request, whose "fields" differs'),
  });
  expect(await fieldwork.status(runId)).toMatchObject({ status: 'succeeded', repos: first.repos });

  commit(join(service.folder, 'tracker'), { 'README.md': 'The base moves.' });
  const again = await startLike(service, runId, { request: ADD_CAMPAIGN });
  expect(service.branches('tracker')).toEqual([first.repos[0].branch]);
  expect(again.repos[0].commit).not.toBe(published[0]);

  service.merge(again);
  expect(await startLike(service, runId, { request: ADD_MEDIUM })).toMatchObject({ status: 'succeeded' });
});

test('an id is free after a refusal, and taken by edits that can be resumed', async () => {
  const gates = [{ action: 'block', reason: 'Frozen', path: ['CHANGELOG.md'] }];
  const service = await serve(makeVisits({ gates, tracker: { changelog: { path: 'CHANGELOG.md' } } }));
  const start = (request) => startLike(service, service.workspace, { request });

  expect(await start({ ...ADD_CAMPAIGN, like: 'referer' })).toMatchObject({ type: 'BadInput' });
  expect(await start(ADD_CAMPAIGN)).toMatchObject({ status: 'blocked' });
  expect(await start(ADD_MEDIUM)).toMatchObject({ message: expect.stringContaining('"fieldwork resume" can go on') });
});
