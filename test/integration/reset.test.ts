import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/endpoint.js';
import { git } from '../support/repos.js';
import { agreeable } from '../support/scripts.js';
import { eventually, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

/** Temporal's RESET_REAPPLY_EXCLUDE_TYPE_UPDATE. */
const UPDATES = 2;

const schedules = (summary) => (event) => String(event.userMetadata?.summary?.data).includes(summary);
const childOf = (event) => event.childWorkflowExecutionStartedEventAttributes?.workflowExecution.workflowId;

async function eventsOf({ fieldwork }, runId) {
  return (await fieldwork.temporal.workflow.getHandle(runId).fetchHistory()).events;
}

/** Resets a run to one of its workflow tasks as the web UI does, which applies later updates again. */
async function reset({ fieldwork: { temporal } }, workflowId, task, options = {}) {
  const { runId } = await temporal.workflow.getHandle(workflowId).describe();
  await temporal.workflowService.resetWorkflowExecution({
    namespace: temporal.options.namespace,
    workflowExecution: { workflowId, runId },
    workflowTaskFinishEventId: task.eventId,
    reason: 'To do it again.',
    requestId: randomUUID(),
    ...options,
  });
}

const isTask = (event) => event.workflowTaskCompletedEventAttributes;

async function resetToBefore(service, runId, summary) {
  const events = await eventsOf(service, runId);
  await reset(service, runId, events.slice(0, events.findIndex(schedules(summary))).findLast(isTask));
}

function expectOneCommitOnOneBranch(service, result) {
  expect(result).toMatchObject({ status: 'succeeded', repos: [{ name: 'tracker' }, { name: 'warehouse' }] });
  for (const { name, branch, commit } of result.repos) {
    expect(service.branches(name)).toEqual([branch]);
    expect(git(join(service.folder, name), 'rev-list', `main..${branch}`)).toBe(commit);
  }
}

/** A run whose first population specialist is in a model call until `release`, and then wants another turn. */
async function withChildAtWork() {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  let isFirst = true;
  const service = await serve(makeVisits(), {
    async script(request) {
      if (request.specialist !== 'population' || !isFirst) return agreeable(request);
      isFirst = false;
      await held;
      return [call('read', { path: 'tracker/src/visits.py' })];
    },
  });
  const runId = await service.start(ADD_CAMPAIGN);
  const turns = () => service.requests.filter(({ specialist }) => specialist === 'population').map(({ turn }) => turn);
  await eventually(() => turns().length);
  const isPopulation = (id) => id?.includes('/population');
  const childId = await eventually(async () => (await eventsOf(service, runId)).map(childOf).find(isPopulation));
  return { service, runId, childId, turns, release };
}

test('a closed run that is reset asks for its approval again, and publishes nothing twice', async () => {
  const service = await serve(makeVisits({ gates: [{ action: 'approve', reason: 'Audited table' }] }));
  const { runId, waitingFor: stale } = await service.run(ADD_CAMPAIGN);
  await service.fieldwork.approve(runId, { by: 'A' });
  const first = await service.fieldwork.wait(runId);

  await resetToBefore(service, runId, 'Settle sites');

  const again = await service.wait(runId);
  expect(again).toMatchObject({ status: 'waiting', waitingFor: { reasons: ['Audited table'] } });
  await expect(service.fieldwork.approve(runId, { by: 'A', digest: stale.digest })).rejects.toThrow('has changed');
  await service.fieldwork.approve(runId, { by: 'B' });
  const result = await service.fieldwork.wait(runId);
  expect(result).toMatchObject({ approvals: [{ by: 'B' }], repos: first.repos });
  expectOneCommitOnOneBranch(service, result);
});

test('a reset to the task that took a reply keeps the reply, unless updates are left out', async () => {
  const service = await serve(makeVisits({ gates: [{ action: 'approve', reason: 'Audited table' }] }));
  const { runId, waitingFor } = await service.run(ADD_CAMPAIGN);
  await service.fieldwork.reject(runId, { by: 'A' });
  await service.fieldwork.wait(runId);
  const events = await eventsOf(service, runId);
  const task = events.slice(0, events.findIndex(schedules('Record the rejection'))).findLast(isTask);

  await reset(service, runId, task);
  expect(await service.fieldwork.wait(runId)).toMatchObject({ status: 'blocked', approvals: [{ by: 'A' }] });

  await reset(service, runId, task, { resetReapplyExcludeTypes: [UPDATES] });
  expect(await service.wait(runId)).toMatchObject({ status: 'waiting', waitingFor });
});

test('a closed run that is reset to a stage has its specialists do the rest again', async () => {
  const service = await serve(makeVisits(), { script: agreeable });
  const first = await service.run(ADD_CAMPAIGN);
  const calls = service.requests.length;

  await resetToBefore(service, first.runId, 'population:');

  const result = await service.wait(first.runId);
  const again = service.requests.slice(calls).map(({ specialist }) => specialist);
  expect(again).toContain('population');
  expect(again).not.toContain('schema');
  expect(result.repos).toEqual(first.repos);
  expectOneCommitOnOneBranch(service, result);
});

test('a child that a reset leaves behind calls the model no more', async () => {
  const { service, runId, childId, turns, release } = await withChildAtWork();

  await resetToBefore(service, runId, 'schema:');
  release();

  expectOneCommitOnOneBranch(service, await service.wait(runId));
  const child = service.fieldwork.temporal.workflow.getHandle(childId);
  await eventually(async () => (await child.describe()).closeTime);
  expect(turns()).toEqual([0, 0]);
});

test('a child that was started before the point of a reset keeps its work, open or closed', async () => {
  const { service, runId, childId, turns, release } = await withChildAtWork();
  const task = await eventually(async () => {
    const events = await eventsOf(service, runId);
    return events.slice(events.findIndex((event) => childOf(event) === childId)).find(isTask);
  });

  await reset(service, runId, task);
  release();
  expectOneCommitOnOneBranch(service, await service.wait(runId));
  await reset(service, runId, task);

  expectOneCommitOnOneBranch(service, await service.wait(runId));
  expect(turns()).toEqual([0, 1]);
});
