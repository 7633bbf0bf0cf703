import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { fieldwork as command, fieldworkJson } from '../../cli/fixture.js';
import { addWorkerWith, BUNDLE, changeBundle } from '../../support/bundles.js';
import { scratch } from '../../support/repos.js';
import { eventually, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

const AUDITED = [{ action: 'approve', reason: 'Audited' }];

/** It passes on the base, and its log is far longer than an excerpt. */
const LINT = { name: 'lint', run: 'seq -f "step %g" 200; ! grep -rn campaign models' };

/** The workspace's settings for a gate that a check raises, which is after the edits. */
function raiseGateLater() {
  const mark = join(scratch(), 'raised');
  const incidents = `test ! -e ${mark} || echo '[{"action": "approve", "reason": "Quarter end"}]'`;
  return { incidents, tracker: { checks: [{ name: 'raise', run: `touch ${mark}` }] } };
}

const getHandle = ({ fieldwork }, id) => fieldwork.temporal.workflow.getHandle(id);
const readPage = async (service, id) =>
  (await getHandle(service, id).query('__temporal_workflow_metadata')).currentDetails;
const type = ({ folder, env }, ...args) => command(folder, args, { env });

test('an approver is shown the plan before the edits, the diff after them, and the update to send', async () => {
  const service = await serve(makeVisits({ gates: AUDITED, ...raiseGateLater() }));
  const { runId, waitingFor: before } = await service.run(ADD_CAMPAIGN);

  expect(before.preview).toMatchObject({ repos: ['tracker', 'warehouse'], moreFiles: 0 });
  expect(before.preview.diff).toBeUndefined();
  const readBoth = async () => [await readPage(service, runId), (await type(service, 'status', runId)).stdout];
  for (const text of await readBoth()) {
    expect(text).toMatch(/campaign: string, nullable, after referrer/);
    expect(text).toMatch(/Files to edit in tracker, warehouse .*warehouse\/models\/stg_visits\.sql\W+Line 3: /s);
    expect(text).toContain(`{"digest": "${before.digest}", "by": "YOUR NAME"}`);
  }

  await getHandle(service, runId).executeUpdate('approve', { args: [{ digest: before.digest, by: 'Ada' }] });
  const { waitingFor: after } = await service.wait(runId);

  expect(after.preview.files.map(({ path }) => path).sort()).toEqual(
    before.preview.files.map(({ path }) => path).sort(),
  );
  for (const text of await readBoth()) {
    expect(text).toMatch(/Changed files in tracker, warehouse.*\+\s+string campaign = 6;/s);
    expect(text).toContain(after.digest);
  }
});

test('a preview of a large change is bounded, and says where the rest is', async () => {
  const model = (index) => [
    `models/copy_${index}.sql`,
    `SELECT\n    referrer -- ${'x'.repeat(500)}\nFROM stg_visits\n`,
  ];
  const file = makeVisits({
    files: { warehouse: Object.fromEntries(Array.from({ length: 50 }, (_, index) => model(index))) },
    ...raiseGateLater(),
  });
  const service = await serve(file);

  const {
    runId,
    waitingFor: { preview },
  } = await service.run(ADD_CAMPAIGN);

  expect([preview.files.length, preview.moreFiles]).toEqual([40, 16]);
  expect(JSON.stringify(preview).length).toBeLessThan(26_000);
  expect(await readPage(service, runId)).toMatch(new RegExp(`and 16 more.*fieldwork diff ${runId}`, 's'));
});

test('a reply that comes as a signal counts, or the run says why not', async () => {
  const service = await serve(makeVisits({ gates: AUDITED }));
  const { runId, waitingFor: asked } = await service.run({ ...ADD_CAMPAIGN, fields: undefined });
  const handle = getHandle(service, runId);
  await handle.signal('answer', { digest: asked.digest, answers: { fields: 'campaign' } });
  const { digest } = await eventually(async () => {
    const { waitingFor } = await service.fieldwork.progress(runId);
    return waitingFor?.kind === 'approval' && waitingFor;
  });

  for (const [name, args, why] of [
    ['approve', [], 'digest: is missing'],
    ['approve', [{ digest: asked.digest, by: 'Ada' }], 'has changed'],
    ['approve', ['yes'], 'expected object'],
    ['aprove', [{ digest, by: 'Ada' }], 'takes approve, reject'],
    ['answer', [{ digest, answers: {} }], 'not waiting for answers'],
    ['tell', [{ text: 'Hello.', to: 'nobody' }], 'has no work'],
    ['tell', [{ text: 'x'.repeat(300_000) }], 'is larger than'],
  ]) {
    await handle.signal(name, ...args);
    await eventually(async () => (await service.fieldwork.status(runId)).warnings[0]?.includes(why));
    expect(await readPage(service, runId)).toMatch(new RegExp(`"${name}" was refused.*${why}.*${digest}`, 's'));
  }
  await handle.signal('approve', { digest, by: 'Ada' });

  expect(await service.fieldwork.wait(runId)).toMatchObject({ status: 'succeeded', approvals: [{ by: 'Ada' }] });
  expect((await service.fieldwork.progress(runId)).refusedSignal).toBeUndefined();
});

test('a signal that an earlier version ignored stays ignored when its history is replayed', async () => {
  const service = await serve(makeVisits({ gates: AUDITED }), { worker: false });
  await addWorkerWith(service, changeBundle([/const hearsSignals = .*/, 'const hearsSignals = () => false;']));
  const { runId, waitingFor } = await service.run(ADD_CAMPAIGN);
  const handle = getHandle(service, runId);
  await handle.signal('approve', { digest: waitingFor.digest, by: 'Ada' });
  await service.fieldwork.reject(runId, { by: 'Bo' });
  expect((await service.fieldwork.wait(runId)).approvals).toMatchObject([{ by: 'Bo' }]);

  await Worker.runReplayHistory({ workflowBundle: { code: BUNDLE } }, await handle.fetchHistory(), runId);
});

test('a failing check is red on the timeline, its whole log opens, and the report does not say to merge', async () => {
  const service = await serve(makeVisits({ warehouse: { checks: [LINT, { name: 'build', run: 'echo built' }] } }));
  const result = await service.run(ADD_CAMPAIGN);
  const { runId } = result;
  const handle = getHandle(service, runId);

  expect([result.status, result.rollout[0].kind]).toEqual(['needs-attention', 'finish']);
  const failures = (await handle.fetchHistory()).events.flatMap(
    (event) => event.activityTaskFailedEventAttributes?.failure.message ?? [],
  );
  expect(failures.length).toBeGreaterThan(0);
  for (const message of failures)
    expect(message).toContain(`Failed: warehouse/lint. The whole log: fieldwork logs ${runId} warehouse/lint`);

  const workspaceFile = join(service.folder, 'fieldwork.yaml');
  expect(result.checks[0].excerpt).not.toContain('step 100');
  expect(await service.fieldwork.logs(runId, { workspaceFile })).toEqual([
    { check: 'warehouse/lint', outcome: 'failed', text: expect.stringMatching(/^step 1\n.*step 100\n.*campaign/s) },
  ]);
  const [, advice] = /The whole log: fieldwork (.*)/.exec((await type(service, 'status', runId)).stdout);
  expect((await type(service, ...advice.split(' '))).stdout).toMatch(/^step 1\n.*step 100\n/s);
  expect((await fieldworkJson(service.folder, ['logs', runId, 'build'], service)).json).toMatchObject([
    { text: 'built\n' },
  ]);
  expect(await type(service, 'logs', runId, 'warehouse/lnt')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "warehouse/lint"?'),
  });

  const page = await readPage(service, runId);
  for (const text of [
    'needs-attention, not verified',
    `fieldwork/${runId}`,
    '(draft)',
    'Open sites',
    'campaign arrives',
    `fieldwork resume ${runId}`,
    `fieldwork logs ${runId}`,
    '1. Finish the change first',
  ])
    expect(page).toContain(text);
  expect((await handle.describe()).memo.report).toMatchObject({
    'needs-attention, not verified': [result.summary],
    Branches: [expect.any(String), expect.any(String)],
  });
});

test('a set-up that fails says where its whole log is', async () => {
  const service = await serve(makeVisits({ warehouse: { setup: 'seq -f "step %g" 200; false', checks: [LINT] } }));
  const { summary } = await service.run(ADD_CAMPAIGN);
  expect(summary).not.toContain('step 100');
  expect(readFileSync(/The whole log.*: (.*)/.exec(summary)[1], 'utf8')).toContain('step 100');
});

test('the logs of an open run can be read, those of the proof too', async () => {
  const file = makeVisits({ gates: AUDITED, ...raiseGateLater(), proof: 'echo "nothing arrived"; false' });
  const service = await serve(file);
  const { runId } = await service.run(ADD_CAMPAIGN);
  const readLogs = () => service.fieldwork.logs(runId, { workspaceFile: file });
  expect(await readLogs()).toEqual([]);

  await service.fieldwork.approve(runId, { by: 'Ada' });

  expect((await service.wait(runId)).status).toBe('waiting');
  expect(await readLogs()).toEqual([{ check: 'proof', outcome: 'failed', text: 'nothing arrived\n' }]);
});

test("a batch's page and result tell of each run, those that need a person first", async () => {
  const service = await serve(makeVisits());
  const { fieldwork, workspace } = service;
  const batch = await fieldwork.startBatch({
    workspace,
    requests: [ADD_CAMPAIGN, { ...ADD_CAMPAIGN, like: 'nowhere' }],
  });
  const [done, refused] = await fieldwork.waitForBatch(batch);

  expect(await getHandle(service, batch.batchId).result()).toMatchObject({
    counts: { 'succeeded, not verified': 1, failed: 1 },
    runs: [
      { runId: refused.runId, summary: refused.summary },
      { runId: done.runId, next: `diff ${done.runId}` },
    ],
  });
  const page = await readPage(service, batch.batchId);
  for (const text of [
    '2 of 2 runs have ended',
    `/workflows/${done.runId})`,
    `tracker: fieldwork/${done.runId}`,
    'campaign arrives',
  ])
    expect(page).toContain(text);
  expect(await readPage(service, refused.runId)).toMatch(/### failed\n\n- like: .*fieldwork run REQUEST/s);
});
