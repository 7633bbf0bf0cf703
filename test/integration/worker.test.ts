import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../cli/host/server.js';
import { fieldwork, makeHeldWorkspace, makeWorkspace, requestFor } from '../cli/fixture.js';
import { agreeable } from '../support/scripts.js';
import { eventually, ownQueue, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';
import { workerProcess } from '../worker/process.js';

const QUIET = ['--metrics', 'off', '--health', 'off'];

test('one worker serves two workspaces, shows what it does, and finishes a check before it stops', async () => {
  const visits = makeVisits();
  const { folder, held, release } = makeHeldWorkspace();
  const key = 'a-key-for-nobody-else';
  let isFirstCall = true;
  const script = (request) => {
    if (!isFirstCall) return agreeable(request);
    isFirstCall = false;
    return { status: 500, error: { message: `No luck with ${key}.` } };
  };
  const first = await serve(visits, { script, worker: false, env: { OPENAI_API_KEY: key, FIELDWORK_GRACE: '60' } });
  const second = await serve(join(folder, 'fieldwork.yaml'), { worker: false, env: first.env });
  const worker = await workerProcess(folder, first.env, [visits, 'fieldwork.yaml']);
  expect(await (await worker.health()).json()).toEqual({ healthy: true });

  const { runId, status, usage } = await first.run(ADD_CAMPAIGN);
  expect(status).toBe('succeeded');
  const metrics = await worker.metrics();
  const metric = (pattern) => Number(new RegExp(`^${pattern}.*\\} (\\d+)$`, 'm').exec(metrics)?.[1]);
  expect(metric('fieldwork_model_calls_total')).toBe(usage.modelCalls);
  expect(metric('fieldwork_model_tokens_total.*kind="input"')).toBe(usage.inputTokens);
  expect(metric('fieldwork_runs_ended_total.*status="succeeded"')).toBe(1);
  expect(metrics).toContain('temporal_worker_task_slots_available');

  await eventually(() => worker.logged().some(({ msg }) => msg === 'Run ended'));
  const ofRun = worker.logged().filter((line) => line.runId === runId);
  expect(ofRun.map(({ msg }) => msg)).toEqual(
    expect.arrayContaining(['Run started', 'Activity failed', 'Model replied', 'Activity ended', 'Run ended']),
  );

  const heldRun = await second.start(requestFor('depot'));
  await held();
  worker.kill('SIGTERM');
  await eventually(async () => (await worker.health()).status === 503);
  release();
  const { status: exitStatus, stderr } = await worker.ended;
  expect(exitStatus).toBe(0);
  expect(stderr).not.toContain(key);
  const afterSignal = worker.logged().slice(worker.logged().findIndex(({ msg }) => msg === 'Worker stopping'));
  expect(afterSignal).toContainEqual(
    expect.objectContaining({ msg: 'Activity ended', activityType: 'check', runId: heldRun }),
  );
  expect(afterSignal.at(-1).msg).toBe('Worker stopped');
  await second.fieldwork.temporal.workflow.getHandle(heldRun).terminate();
});

test('health fails once Temporal is gone, and a second signal ends the worker at once', async () => {
  const server = await startServer({ ui: false });
  onTestFinished(() => server.stop());
  const { folder, held } = makeHeldWorkspace();
  const env = { TEMPORAL_ADDRESS: server.address, FIELDWORK_GRACE: '600' };
  const service = await serve(join(folder, 'fieldwork.yaml'), { worker: false, env });
  const worker = await workerProcess(folder, service.env);
  // With a check under way, the first signal cannot be what ends it.
  await service.start(requestFor('depot'));
  await held();
  expect((await worker.health()).status).toBe(200);
  await server.stop();
  const response = await worker.health();
  expect(response.status).toBe(503);
  expect((await response.json()).problem).toContain(`Temporal cannot be reached at ${server.address}`);
  worker.kill('SIGINT');
  await eventually(() => worker.logged().some(({ msg }) => msg === 'Worker stopping'));
  worker.kill('SIGINT');
  expect((await worker.ended).status).toBe(1);
  expect(worker.logged().map(({ msg }) => msg)).toContain('Worker exits with work under way');
});

test('what keeps a worker from starting is said in a line', async () => {
  const stranger = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(stranger, 'listening');
  onTestFinished(() => void stranger.close());
  const taken = `127.0.0.1:${stranger.address().port}`;
  const folder = makeWorkspace();
  for (const [args, env, said] of [
    [QUIET, { TEMPORAL_ADDRESS: taken }, `Temporal cannot be reached at ${taken}`],
    [QUIET, { TEMPORAL_NAMESPACE: 'absent' }, 'Check TEMPORAL_NAMESPACE'],
    [['--health', 'off', '--metrics', taken], {}, `Metrics cannot be served at ${taken}`],
    [['--health', 'everywhere'], {}, '--health: "everywhere" is not an address'],
  ]) {
    const { status, stderr } = await fieldwork(folder, ['worker', ...args], { env: { ...ownQueue(), ...env } });
    expect(stderr).toContain(said);
    expect(stderr.trim().split('\n')).toHaveLength(1);
    expect(status).toBe(2);
  }
});
