import { expect, test } from 'vitest';
import { serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

const adding = (name, more) => ({ ...ADD_CAMPAIGN, fields: [{ name, type: 'string' }], ...more });

test.each([
  ['a plural', 'address', 'addresses'],
  ["a name from the workspace's entities", 'Addresses', 'Location'],
])('requests stack where their entities differ by %s', async (_, ...entities) => {
  const tables = { 'addresses.sql': 'CREATE TABLE addresses (id TEXT, referrer TEXT);\n' };
  const protos = { 'location.proto': 'syntax = "proto3";\nmessage Location {\n  string referrer = 1;\n}\n' };
  const tracker = { entities: { addresses: 'Location' } };
  const { fieldwork, workspace } = await serve(makeVisits({ tracker, files: { tracker: protos, warehouse: tables } }));
  const requests = entities.map((entity, at) => adding(['campaign', 'medium'][at], { entity }));

  const [first, second] = await fieldwork.waitForBatch(await fieldwork.startBatch({ workspace, requests }));

  expect(first.repos).toHaveLength(2);
  expect(second.repos.map(({ baseBranch }) => baseBranch)).toEqual(first.repos.map(({ branch }) => branch));
});

test('a run that waits holds back only those on its own entity', async () => {
  const service = await serve(makeVisits({ gates: [{ action: 'approve', pii: true }] }));
  const { fieldwork, workspace } = service;
  const requests = [
    { ...ADD_CAMPAIGN, fields: [{ name: 'email', type: 'string', pii: true }] },
    adding('medium'),
    { template: 'add-enum-value', entity: 'Device', value: 'TABLET', like: 'PHONE' },
  ];
  const batch = await fieldwork.startBatch({ workspace, requests });

  const held = await fieldwork.waitForBatch(batch, { until: 'waiting' });
  expect(held.map(({ status, waitingFor }) => [status, waitingFor?.kind])).toEqual([
    ['waiting', 'approval'],
    ['waiting', undefined],
    ['succeeded', undefined],
  ]);

  await fieldwork.reject(held[0].runId, { by: 'Tester' });
  expect((await fieldwork.waitForBatch(batch)).map(({ status }) => status)).toEqual([
    'blocked',
    'succeeded',
    'succeeded',
  ]);
});

test('a long batch continues as new, and still gives every result', async () => {
  const { fieldwork, workspace } = await serve(makeVisits());
  const refused = Array.from({ length: 50 }, (_, index) => ({ template: 'field-onboarding', unknown: index }));
  const batch = await fieldwork.startBatch({ workspace, requests: [...refused, ADD_CAMPAIGN] });

  const results = await fieldwork.waitForBatch(batch);

  expect(results.map(({ status }) => status)).toEqual([...refused.map(() => 'failed'), 'succeeded']);
  const { counts, runs } = await fieldwork.temporal.workflow.getHandle(batch.batchId).result();
  expect([counts, runs.length]).toEqual([{ failed: 50, 'succeeded, not verified': 1 }, 40]);
  const { events } = await fieldwork.temporal.workflow.getHandle(batch.batchId).fetchHistory();
  expect(events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId).not.toBe('');
});
