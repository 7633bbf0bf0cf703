import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeHeldWorkspace, makeWorkspace, requestFor } from '../cli/fixture.js';
import { call } from '../support/endpoint.js';
import { agreeable } from '../support/scripts.js';
import { editWorkspace, eventually, serve } from '../support/service.js';

test('a check that takes the only slot for commands holds up no model call', async () => {
  const { folder, held, release } = makeHeldWorkspace();
  editWorkspace(join(folder, 'fieldwork.yaml'), (workspace) => Object.assign(workspace, { specialists: 'all' }));
  const env = { FIELDWORK_CHECK_CONCURRENCY: '1', FIELDWORK_MODEL_CONCURRENCY: '1' };
  const service = await serve(join(folder, 'fieldwork.yaml'), { script: agreeable, env });
  const building = await service.start(requestFor('depot'));
  await held();

  const asking = await service.start(requestFor('lane'));
  await eventually(async () => (await service.fieldwork.progress(asking)).usage.modelCalls > 0);
  expect((await service.fieldwork.progress(building)).status).toBe('running');
  release();
  for (const runId of [building, asking]) expect((await service.wait(runId)).status).toBe('succeeded');
});

test('the limit on calls a minute holds across two workers', async () => {
  const restless = ({ turn }) => [call('search', { pattern: `word${turn}` })];
  const env = { FIELDWORK_MODEL_RPM: '20' };
  const service = await serve(join(makeWorkspace(), 'fieldwork.yaml'), { script: restless, env });
  await service.addWorker();
  const runIds = await Promise.all(['depot', 'lane', 'dock', 'gate'].map((name) => service.start(requestFor(name))));
  await eventually(() => service.requests.length >= 9);
  await Promise.all(runIds.map((runId) => service.fieldwork.temporal.workflow.getHandle(runId).terminate()));

  // The server lets a few through at the start. After those, two workers that each kept the limit would make six.
  const times = service.requests.slice(3).map(({ at }) => at);
  expect(times.filter((at) => at < times[0] + 9000).length).toBeLessThanOrEqual(5);
});
