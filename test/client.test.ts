import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { BadInput, connect, runIdOf, Unavailable } from '../client.js';
import { connectionOptions } from '../contracts/connection.js';
import { eventually, makeWorkspace, requestFor } from './cli/fixture.js';
import { serve } from './support/service.js';

describe("a run's id", () => {
  const workspace = 'post';
  const id = runIdOf({ workspace, request: requestFor('depot') });

  it('is the same however the request is written', () => {
    const fields = { nullable: true, type: 'VARCHAR(20)', name: 'depot' };
    const request = { fields, like: 'carrier', entity: ['parcels'], template: 'field-onboarding' };
    expect(runIdOf({ workspace, request })).toBe(id);
    expect(id).toMatch(/^add-depot-to-parcels-[0-9a-f]{10}$/);
  });

  it('differs by workspace and request, and for a dry run', () => {
    const others = [{ workspace: 'other' }, { request: requestFor('dock') }, { dryRun: true }];
    const ids = others.map((other) => runIdOf({ workspace, request: requestFor('depot'), ...other }));
    expect(new Set([id, ...ids]).size).toBe(4);
  });

  it.each(['a..b', 'x.lock', '-rf', 'a b/@{c}', '', 'é'.repeat(500)])('is safe in a git ref for the key %#', (key) => {
    const safe = runIdOf({ workspace, request: requestFor('depot'), key });
    expect(execFileSync('git', ['check-ref-format', '--branch', safe], { encoding: 'utf8' }).trim()).toBe(safe);
  });
});

describe("Temporal's variables", () => {
  const read = (path) => Buffer.from(`file ${path}`);

  it('turn TLS on for a key or a certificate, unless it is turned off', () => {
    expect(connectionOptions({}, read)).toEqual({ address: 'localhost:7233', namespace: 'default', tls: false });
    expect(connectionOptions({ TEMPORAL_API_KEY: 'k' }, read).tls).toEqual({});
    expect(connectionOptions({ TEMPORAL_API_KEY: 'k', TEMPORAL_TLS: 'false' }, read).tls).toBe(false);
    const pair = { TEMPORAL_TLS_CLIENT_CERT_PATH: 'c', TEMPORAL_TLS_CLIENT_KEY_PATH: 'k' };
    expect(connectionOptions(pair, read).tls).toEqual({ clientCertPair: { crt: read('c'), key: read('k') } });
    expect(() => connectionOptions({ TEMPORAL_TLS_CLIENT_CERT_PATH: 'c' }, read)).toThrow('Set both');
  });
});

describe('the client', () => {
  async function serveGated() {
    const folder = makeWorkspace({ gates: [{ action: 'approve', reason: 'Quarter end.' }] });
    const { fieldwork, workspace, env, addWorker } = await serve(join(folder, 'fieldwork.yaml'), { worker: false });
    return { client: fieldwork, workspace, env, worker: await addWorker() };
  }

  it('joins an open run, takes only the approval that was shown, and never repeats a key', async () => {
    const { client, workspace } = await serveGated();
    const key = `ticket-${randomInt(1e9)}`;
    const start = { workspace, request: requestFor('depot'), key };
    expect(await client.start(start)).toEqual({ runId: key, joined: false });
    const waiting = await client.wait(key, { until: 'waiting' });
    expect(waiting).toMatchObject({
      status: 'waiting',
      request: { like: 'carrier' },
      waitingFor: { kind: 'approval' },
    });
    expect((await client.start(start)).joined).toBe(true);

    await expect(client.approve(key, { by: 'Ada', digest: 'stale' })).rejects.toThrow(BadInput);
    await client.approve(key, { by: 'Ada', digest: waiting.waitingFor.digest });
    const seen = [];
    const result = await client.wait(key, { onProgress: ({ status }) => seen.push(status) });
    expect([result.status, seen.at(-1)]).toEqual(['succeeded', 'succeeded']);

    expect((await client.start(start)).joined).toBe(true);
    expect(await client.status(key)).toEqual(result);
  });

  it('resumes a terminated run, and lists it once', async () => {
    const { client, workspace } = await serveGated();
    const { runId } = await client.start({ workspace, request: requestFor('dock') });
    await client.wait(runId, { until: 'waiting' });
    await client.temporal.workflow.getHandle(runId).terminate('By hand.');
    expect(await client.status(runId)).toMatchObject({
      status: 'failed',
      summary: expect.stringContaining('By hand.'),
    });

    await client.resume(runId);
    await client.wait(runId, { until: 'waiting' });
    const statuses = async () => (await client.list({ workspace })).filter((run) => run.runId === runId);
    await eventually(statuses).toMatchObject([{ status: 'waiting' }]);
    expect(await client.list({ workspace: 'other' })).toEqual([]);

    await client.cancel(runId);
    expect((await client.wait(runId)).status).toBe('cancelled');
  });

  it('throws BadInput for a request that the worker refuses, and for an unknown run', async () => {
    const { client, workspace } = await serveGated();
    const { runId } = await client.start({ workspace, request: { ...requestFor('depot'), entitty: 'parcels' } });
    await expect(client.wait(runId)).rejects.toThrow(/Did you mean "entity"/);
    await expect(client.progress('nothing')).rejects.toThrow(BadInput);
  });

  it('says that there is no worker though a stopped one is still listed, and still reads runs', async () => {
    const { client, workspace, env, worker } = await serveGated();
    const waiting = await client.start({ workspace, request: requestFor('gate') });
    await client.wait(waiting.runId, { until: 'waiting' });
    await worker.stop();

    const impatient = await connect({ temporal: client.temporal, env, workerSeconds: 1 });
    const { runId } = await impatient.start({ workspace, request: requestFor('route') });
    await expect(impatient.wait(runId)).rejects.toThrow(Unavailable);
    await expect(impatient.approve(waiting.runId, { by: 'Ada' })).rejects.toThrow(/No worker/);
    expect(await impatient.progress(runId)).toMatchObject({ status: 'running', title: 'Add route to parcels' });
    expect((await impatient.status(waiting.runId)).status).toBe('waiting');
  });
});
