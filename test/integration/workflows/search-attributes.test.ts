import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { expect, inject, onTestFinished, test } from 'vitest';
import { makeWorkspace, requestFor } from '../../cli/fixture.js';
import { blocks, PAGES } from '../../support/docs.js';
import { ADD_SHELF, LONG_LOANS, makeLibrary } from '../../support/loans.js';
import { eventually, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

const [TEXT, KEYWORD, BOOL, KEYWORD_LIST] = [1, 2, 5, 7];

const OF_0_1_0 = {
  FieldworkTemplate: KEYWORD,
  FieldworkWorkspace: KEYWORD,
  FieldworkStatus: KEYWORD,
  FieldworkEntity: KEYWORD_LIST,
};

/** A worker and a client in a new namespace, which has only the given search attributes. */
async function serveNamespace(searchAttributes, file = join(makeWorkspace(), 'fieldwork.yaml')) {
  const connection = await Connection.connect({ address: inject('temporalAddress') });
  onTestFinished(() => connection.close());
  const namespace = `test-${randomUUID()}`;
  await connection.workflowService.registerNamespace({
    namespace,
    workflowExecutionRetentionPeriod: { seconds: 86_400 },
  });
  await eventually(() => connection.workflowService.countWorkflowExecutions({ namespace }).catch(() => false));
  if (searchAttributes) await connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
  return serve(file, { env: { TEMPORAL_NAMESPACE: namespace } });
}

async function found({ fieldwork }, query) {
  const ids = [];
  for await (const { workflowId } of fieldwork.temporal.workflow.list({ query })) ids.push(workflowId);
  return ids;
}

const readAttributes = async ({ fieldwork }, runId) =>
  (await fieldwork.temporal.workflow.getHandle(runId).describe()).searchAttributes;

const isIndexed = async (service, runId) => 'FieldworkStatus' in (await readAttributes(service, runId));

test('on the embedded server, the very first run is found by template, entity, workspace and status', async () => {
  const service = await serve(join(makeWorkspace(), 'fieldwork.yaml'));
  const { runId } = await service.run(requestFor('depot'));
  const query = `FieldworkTemplate = 'field-onboarding' AND FieldworkEntity = 'parcels' AND FieldworkWorkspace = '${service.workspace}' AND FieldworkStatus = 'succeeded'`;
  await expect.poll(() => found(service, query), { timeout: 30_000 }).toEqual([runId]);
});

test('a worker registers them in a namespace that lacks them, and runs work meanwhile', async () => {
  const service = await serveNamespace();
  const runId = await eventually(async () => {
    const result = await service.run(requestFor('depot'), { dryRun: true, key: randomUUID() });
    expect(result.status).toBe('planned');
    return (await isIndexed(service, result.runId)) && result.runId;
  });
  await expect.poll(() => found(service, "FieldworkStatus = 'planned'"), { timeout: 30_000 }).toEqual([runId]);
});

test.each([
  ['refuses more of them', { One: KEYWORD_LIST, Two: KEYWORD_LIST, Three: KEYWORD_LIST }],
  ['has one with another type', { FieldworkEntity: TEXT }],
])('runs go without them in a namespace that %s', async (_, searchAttributes) => {
  const service = await serveNamespace(searchAttributes);
  const { runId, status } = await service.run(requestFor('depot'), { dryRun: true });
  expect(status).toBe('planned');
  expect(await isIndexed(service, runId)).toBe(false);
  await expect.poll(() => found(service, "WorkflowType = 'fieldOnboarding'"), { timeout: 30_000 }).toEqual([runId]);
});

test('a namespace that 0.1.0 set up indexes runs at once, and gains FieldworkVerified', async () => {
  const service = await serveNamespace(OF_0_1_0);
  const first = await service.run(requestFor('depot'));
  expect(await readAttributes(service, first.runId)).toMatchObject({ FieldworkStatus: ['succeeded'] });

  await eventually(async () => {
    const { runId } = await service.run(requestFor('depot'), { key: randomUUID() });
    return 'FieldworkVerified' in (await readAttributes(service, runId));
  });
});

test('such a namespace keeps its attributes where it refuses one more', async () => {
  const service = await serveNamespace({ ...OF_0_1_0, One: BOOL, Two: BOOL, Three: BOOL });
  const { runId } = await service.run(requestFor('depot'));
  const attributes = await readAttributes(service, runId);
  expect([attributes.FieldworkStatus, attributes.FieldworkVerified]).toEqual([['succeeded'], undefined]);
});

test.each([
  ['a request with an unknown key', 'fieldOnboarding', { request: { entity: 'parcels', lik: 'carrier' } }],
  ['an argument with an unknown key', 'fieldOnboarding', { reqest: {} }],
  ['an argument that is too large', 'fieldOnboarding', { request: { entity: 'x'.repeat(600_000) } }],
  ['an unknown type', 'fieldOnbording', { request: {} }],
])('a copy of a verified run is indexed as failed when it is refused for %s', async (_, type, argument) => {
  const service = await serve(join(makeWorkspace(), 'fieldwork.yaml'));
  const handle = await service.fieldwork.temporal.workflow.start(type, {
    workflowId: randomUUID(),
    taskQueue: service.env.FIELDWORK_TASK_QUEUE,
    args: [{ workspace: service.workspace, ...argument }],
    searchAttributes: { FieldworkStatus: ['succeeded'], FieldworkVerified: [true], FieldworkEntity: ['orders'] },
  });
  await expect(handle.result()).rejects.toMatchObject({ cause: { type: 'BadInput' } });
  const lookUp = (filter) => found(service, `WorkflowId = '${handle.workflowId}' AND ${filter}`);
  await expect
    .poll(() => lookUp("FieldworkStatus = 'failed' AND FieldworkVerified IS NULL"), { timeout: 30_000 })
    .toHaveLength(1);
  expect(await lookUp("FieldworkEntity = 'orders'")).toEqual([]);
});

test('a revision or a batch that is started as a copy of a run ends, and is not listed as a run', async () => {
  const service = await serve(makeLibrary());
  const { runId } = await service.run(ADD_SHELF);
  const { workflow } = service.fieldwork.temporal;
  const searchAttributes = { FieldworkStatus: ['succeeded'], FieldworkVerified: [true], FieldworkEntity: ['loan'] };
  const batch = { workspace: service.workspace, runs: [{ id: randomUUID(), request: ADD_SHELF }], dryRun: true };
  for (const [type, argument] of Object.entries({ batch, revise: { runId, drop: [LONG_LOANS] } })) {
    const workflowId = randomUUID();
    const taskQueue = service.env.FIELDWORK_TASK_QUEUE;
    await workflow.execute(type, { workflowId, taskQueue, args: [argument], searchAttributes });
    const query = `WorkflowId = '${workflowId}' AND FieldworkStatus IS NULL AND FieldworkVerified IS NULL`;
    await expect.poll(() => found(service, query), { timeout: 30_000 }).toEqual([workflowId]);
  }
  expect((await service.wait(runId)).status).toBe('succeeded');
});

test("the docs' filters give true lists", async () => {
  const checks = [{ name: 'lint', run: 'true' }];
  const gates = [{ action: 'approve', pii: true }];
  const file = makeVisits({ warehouse: { checks }, gates });
  const service = await serveNamespace({ ...OF_0_1_0, FieldworkVerified: BOOL }, file);
  const personal = { ...ADD_CAMPAIGN, fields: [{ name: 'email', pii: true }] };
  const migration = { template: 'pipeline-migration', from: 'visit_totals', to: 'visit_totals_v2' };
  const derived = {
    template: 'derive-field',
    entity: 'fct_visits',
    fields: [{ name: 'twice', expression: 'page_count * 2' }],
  };
  await Promise.all([
    service.run(personal, { key: 'waiting' }),
    service.run(personal, { key: 'terminated' }),
    service.run(ADD_CAMPAIGN, { key: 'unverified' }),
    service.run(derived, { key: 'verified' }),
    service.run({ template: 'impact-report', entity: 'visits', field: 'locale' }, { key: 'report' }),
    service.run(migration, { key: 'migration', dryRun: true }),
    expect(service.run({ ...ADD_CAMPAIGN, lik: 'x' }, { key: 'refused' })).rejects.toThrow('unknown key'),
  ]);
  await service.fieldwork.temporal.workflow.getHandle('terminated').terminate();

  const lists = {
    "FieldworkStatus = 'waiting' AND ExecutionStatus = 'Running'": ['waiting'],
    "FieldworkStatus = 'succeeded' AND FieldworkVerified = false": ['unverified'],
    "FieldworkStatus = 'failed' OR (FieldworkStatus IN ('running', 'waiting') AND ExecutionStatus != 'Running')": [
      'refused',
      'terminated',
    ],
    "FieldworkEntity = 'order'": ['refused', 'report', 'terminated', 'unverified', 'waiting'],
  };
  for (const [query, ids] of Object.entries(lists)) {
    const list = async () => (await found(service, query.replace("'order'", "'visit'"))).sort();
    await expect.poll(list, { timeout: 30_000, message: query }).toEqual(ids);
  }
  const written = PAGES.flatMap((page) => blocks(page, 'sh')).join('\n');
  const documented = [...written.matchAll(/^temporal workflow list --query "(.*)"/gm)].map(([, query]) => query);
  expect(documented).not.toEqual([]);
  expect(documented.filter((query) => !lists[query])).toEqual([]);
  expect(await found(service, 'FieldworkVerified = true')).toEqual(['verified']);
  expect(await found(service, "FieldworkEntity = 'visit_totals_v2'")).toEqual(['plan-migration']);
});
