import { readFileSync } from 'node:fs';
import { NativeConnection, Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { WORKFLOW_BUNDLE } from '../../worker/bundle.js';
import { fieldwork } from '../cli/fixture.js';
import { agreeable } from '../support/scripts.js';
import { eventually, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

const replay = ({ folder, env }, runId) => fieldwork(folder, ['replay', runId], { env });

test('every execution of a run, and every child, is replayed', async () => {
  const service = await serve(makeVisits(), { script: agreeable });
  const { runId } = await service.run(ADD_CAMPAIGN);
  await service.run(ADD_CAMPAIGN);
  const query = `WorkflowId = '${runId}'`;
  await eventually(async () => (await service.fieldwork.temporal.workflow.count(query)).count === 2);

  const { status, stdout, stderr } = await replay(service, runId);

  const replayed = stdout.split('\n').flatMap((line) => /^matches +(\S+)/.exec(line)?.[1] ?? []);
  expect([status, stderr]).toEqual([0, '']);
  expect(replayed.slice(0, 2)).toEqual([runId, runId]);
  const children = replayed.slice(2).map((id) => id.split(/[/:]/)[1]);
  expect(children.sort()).toEqual(service.requests.map(({ specialist }) => specialist).sort());
});

test('a run that other code made is reported, with the place', async () => {
  const service = await serve(makeVisits());
  const taskQueue = `${service.env.FIELDWORK_TASK_QUEUE}-older`;
  const code = readFileSync(WORKFLOW_BUNDLE, 'utf8').replace(').lookForTarget)', ').search)');
  const step = async () => ({ checkpoint: '', title: '', entity: [], stages: [], plan: {} });
  const connection = await NativeConnection.connect({ address: service.env.TEMPORAL_ADDRESS });
  const prepareIndex = async () => ({ attributes: [], spellings: [] });
  const activities = { prepareIndex, load: step, search: step, discover: step };
  const older = await Worker.create({ connection, taskQueue, workflowBundle: { code }, activities });
  const run = await service.fieldwork.temporal.workflow.start('fieldOnboarding', {
    workflowId: service.workspace,
    taskQueue,
    args: [{ workspace: service.workspace, request: ADD_CAMPAIGN }],
  });
  const schedules = (name) => (event) => event.activityTaskScheduledEventAttributes?.activityType.name === name;
  const { events } = await older.runUntil(async () => {
    await eventually(async () => (await run.fetchHistory()).events.some(schedules('readGates')));
    return run.fetchHistory();
  });
  await connection.close();

  const { status, stdout, stderr } = await replay(service, run.workflowId);

  const task = events.find(schedules('search')).activityTaskScheduledEventAttributes.workflowTaskCompletedEventId;
  expect(status).toBe(1);
  expect(stdout.split('\n')).toEqual([
    `differs  ${run.workflowId} (execution ${run.firstExecutionRunId})`,
    expect.stringMatching(`after event ${task}: .*'search'.*'lookForTarget'$`),
    '',
  ]);
  expect(stderr).toContain('differ in 1 of 1 histories');
});
