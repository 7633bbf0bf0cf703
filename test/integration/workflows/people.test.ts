import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/endpoint.js';
import { writeFiles } from '../../support/repos.js';
import { agreeable } from '../../support/scripts.js';
import { editWorkspace, eventually, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

test('a gate holds only where all its conditions do', async () => {
  const conditions = {
    entity: { entity: 'Visit' },
    'other entity': { entity: 'orders' },
    'model on the route': { entity: 'analytics.stg_visits' },
    path: { path: 'warehouse/models/**' },
    'other path': { path: 'infra/**' },
    template: { template: 'field-onboarding' },
    'other template': { template: 'backfill' },
    pii: { pii: true },
    'no pii': { pii: false },
    freeze: { from: '2020-01-01', until: '2999-01-01' },
    'past freeze': { until: '2020-01-01' },
    'one of two': { entity: 'visits', template: 'backfill' },
  };
  const gates = Object.entries(conditions).map(([reason, condition]) => ({ ...condition, action: 'warn', reason }));
  const service = await serve(makeVisits({ gates }));

  const result = await service.run({ ...ADD_CAMPAIGN, fields: [{ name: 'email', pii: true }] }, { dryRun: true });

  expect(result).toMatchObject({ status: 'planned', repos: [] });
  expect(result.warnings.map((warning) => warning.replace(/ \(.*/, ''))).toEqual([
    'entity',
    'model on the route',
    'path',
    'template',
    'pii',
    'freeze',
  ]);
});

test('a block that is raised mid-run publishes nothing, and resume keeps the finished work', async () => {
  const file = makeVisits({ incidents: 'cat incidents.json', beside: { 'incidents.json': '[]' } });
  const report = (gates) => writeFiles(join(file, '..'), { 'incidents.json': JSON.stringify(gates) });
  const service = await serve(file, {
    script(request) {
      if (request.specialist === 'review') report([{ entity: 'visits', action: 'block', reason: 'Incident 481' }]);
      return agreeable(request);
    },
  });

  const blocked = await service.run(ADD_CAMPAIGN);
  expect(blocked).toMatchObject({ status: 'blocked', repos: [], summary: expect.stringContaining('Incident 481') });
  expect([...service.branches('tracker'), ...service.branches('warehouse')]).toEqual([]);

  report([]);
  const calls = service.requests.length;
  await service.fieldwork.resume(blocked.runId);
  const result = await service.wait(blocked.runId);
  expect(result).toMatchObject({ status: 'succeeded', usage: blocked.usage });
  expect(service.requests).toHaveLength(calls);
  expect(service.show(result, 'warehouse/models/fct_visits.sql')).toContain('campaign');
});

test('incidents that cannot be read block the run', async () => {
  const service = await serve(makeVisits({ incidents: 'echo "error: no route to host"; exit 7' }));
  expect(await service.run(ADD_CAMPAIGN)).toMatchObject({
    status: 'blocked',
    summary: expect.stringContaining('no route to host'),
  });
});

test('an approval is never assumed, survives a restart, and holds only for what was shown', async () => {
  const file = makeVisits({ gates: [{ action: 'approve', reason: 'Audited table' }] });
  const service = await serve(file, { worker: false });
  const first = await service.addWorker();

  const { runId, waitingFor, status } = await service.run(ADD_CAMPAIGN, { unattended: true });
  expect([status, waitingFor.reasons]).toEqual(['waiting', ['Audited table']]);
  await first.stop();
  expect((await service.fieldwork.status(runId)).waitingFor).toEqual(waitingFor);
  await service.addWorker();
  await expect(service.fieldwork.approve(runId, { by: 'A', digest: 'stale' })).rejects.toThrow('has changed');

  editWorkspace(file, ({ gates }) => gates.push({ action: 'approve', reason: 'Quarter end' }));
  await service.fieldwork.approve(runId, { by: 'A', reason: 'Asked for by finance.' });
  expect((await service.wait(runId)).waitingFor.reasons).toEqual(['Quarter end']);
  await service.fieldwork.reject(runId, { by: 'B', reason: 'Not this week.' });

  expect(await service.fieldwork.wait(runId)).toMatchObject({
    status: 'blocked',
    repos: [],
    approvals: [
      { approved: true, by: 'A', reason: 'Asked for by finance.', of: ['Audited table'] },
      { approved: false, by: 'B', reason: 'Not this week.', of: ['Quarter end'] },
    ],
  });
});

test('missing inputs are asked for together, and a wrong answer is asked for again', async () => {
  const service = await serve(makeVisits());
  const request = { template: 'field-onboarding', like: 'referrer' };
  await expect(service.run(request, { unattended: true })).rejects.toThrow(/entity: is missing, and nobody is there/);

  const { runId, waitingFor } = await service.run(request);
  expect(waitingFor.questions.map(({ id }) => id)).toEqual(['entity', 'fields']);
  await service.fieldwork.answer(runId, { answers: { entity: 'visits' } });
  await service.fieldwork.answer(runId, { answers: { fields: 'campaign: strng' } });
  const again = await service.wait(runId);
  expect(again.waitingFor.questions).toMatchObject([
    { id: 'fields', text: expect.stringContaining('Did you mean "string"') },
  ]);
  await service.fieldwork.answer(runId, { answers: { fields: 'campaign: VARCHAR(20), medium text' } });

  const result = await service.wait(runId);
  expect(result.status).toBe('succeeded');
  expect(service.show(result, 'tracker/proto/visits.proto')).toMatch(/string campaign = 6;\s+string medium = 7;/);
});

test("a specialist's question waits for a person, and a note reaches the one that it names", async () => {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const service = await serve(makeVisits(), {
    async script(request) {
      if (request.specialist === 'schema' && !request.turn) return [call('ask', { question: 'May it be empty?' })];
      if (request.specialist === 'population') await held;
      return agreeable(request);
    },
  });

  const { runId, waitingFor } = await service.run(ADD_CAMPAIGN);
  expect(waitingFor.questions).toEqual([{ id: 'schema', text: 'May it be empty?' }]);
  await service.fieldwork.answer(runId, { answers: { schema: 'Yes, often.' } });
  await eventually(() => service.requests.some(({ specialist }) => specialist === 'population'));
  await expect(service.fieldwork.tell(runId, { to: 'poplation', text: 'Hello.' })).rejects.toThrow('has no work');
  await service.fieldwork.tell(runId, { to: 'population', text: 'Trim the value.' });
  await service.fieldwork.tell(runId, { text: 'Mind the style.' });
  release();
  const result = await service.fieldwork.wait(runId);

  const whoHeard = (text) => [
    ...new Set(service.requests.filter((each) => each.text.includes(text)).map((each) => each.specialist)),
  ];
  expect(result.status).toBe('succeeded');
  expect(whoHeard('Yes, often.')).toEqual(['schema']);
  expect(whoHeard('Trim the value.')).toEqual(['population']);
  expect(whoHeard('Mind the style.')).toEqual(expect.arrayContaining(['population', 'review']));
  expect(result.lessons).toContainEqual(expect.objectContaining({ kind: 'correction', text: 'Trim the value.' }));
});

test('a run that is cancelled during a model call publishes nothing', async () => {
  const service = await serve(makeVisits(), { script: () => ({ raw() {} }) });
  const runId = await service.start(ADD_CAMPAIGN);
  await eventually(() => service.requests.length);

  await service.fieldwork.cancel(runId);

  expect(await service.fieldwork.wait(runId)).toMatchObject({ status: 'cancelled', repos: [] });
});
