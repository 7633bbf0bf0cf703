import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

const HUGE = 'x'.repeat(1_900_000);
const payloads = (data, encoding = 'json/plain') => ({
  payloads: [{ metadata: { encoding: Buffer.from(encoding) }, data: Buffer.from(data) }],
});
const json = (value) => payloads(JSON.stringify(value));
const messageOf = (promise) =>
  promise.then(
    () => 'It was taken.',
    (error) => error.cause.message,
  );

test('whatever a plain client sends, a workflow ends or goes on', async () => {
  const service = await serve(makeVisits({ gates: [{ action: 'approve', pii: true }] }));
  const { workspace, env, fieldwork } = service;
  const { workflowService, workflow } = fieldwork.temporal;
  const namespace = 'default';
  const failureOf = async (name, input, workflowId = randomUUID()) => {
    const taskQueue = { name: env.FIELDWORK_TASK_QUEUE };
    const start = { namespace, workflowId, requestId: workflowId, workflowType: { name }, taskQueue, input };
    await workflowService.startWorkflowExecution(start);
    return messageOf(workflow.getHandle(workflowId).result());
  };

  for (const type of ['fieldOnboarding', 'workspaceTemplate', 'batch', 'followPullRequests', 'specialist']) {
    const malformed = [undefined, json({}), json([1]), payloads('{a'), payloads('{}', 'text/unknown')];
    expect(await Promise.all(malformed.map((input) => failureOf(type, input)))).not.toContain('It was taken.');
    expect(await failureOf(type, json({ workspace: HUGE }))).toMatch(/is larger than \d+ KB/);
    expect(await failureOf(type, payloads('['.repeat(50_000) + ']'.repeat(50_000)))).toMatch(/nested more than 12/);
  }
  const longKey = await failureOf('fieldOnboarding', json({ workspace, request: {}, [HUGE.slice(-400_000)]: 1 }));
  expect(longKey).toMatch(/^.{0,50}unknown key "x{100}…"/);
  const id = randomUUID();
  const runs = [{ id, request: ADD_CAMPAIGN }];
  expect(await failureOf('batch', json({ workspace, runs }), id)).toMatch(/the batch's own id/);

  const { runId } = await service.run({ ...ADD_CAMPAIGN, fields: [{ name: 'email', type: 'string', pii: true }] });
  const update = (name, sent) => messageOf(workflow.getHandle(runId).executeUpdate(name, { args: [sent] }));
  const signal = { namespace, workflowExecution: { workflowId: runId }, signalName: 'approve', input: payloads('{a') };
  await workflowService.signalWorkflowExecution(signal);
  expect(await update('tell', { [HUGE]: 1 })).toBe('tell is larger than 256 KB. Send less.');
  expect(await update('approve', 7)).toMatch(/expected object/);
  expect(await update('aprove', {})).toMatch(/No registered handler/);
  await fieldwork.reject(runId, { by: 'Tester' });
  expect((await fieldwork.wait(runId)).status).toBe('blocked');
});
