import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import getPort from 'get-port';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  eventually,
  fieldwork,
  fieldworkJson,
  hostPid,
  makeHeldWorkspace,
  makeWorkspace,
  processesOf,
} from '../cli/fixture.js';
import { git, writeFiles } from '../support/repos.js';

const RUN = ['run', 'request.json'];
const GATE = { action: 'approve', reason: 'Quarter end.' };
const KEY = 'sk-test-must-not-be-stored';

/** The gate holds a run before its first call, so nothing need listen. */
const env = {
  FIELDWORK_MODEL: 'some-model',
  OPENAI_API_KEY: KEY,
  OPENAI_BASE_URL: `http://127.0.0.1:${await getPort()}/v1`,
};
const pidsOf = (folder, wanted) => processesOf(folder).flatMap(({ kind, pid }) => (kind === wanted ? [pid] : []));

describe('the embedded host', () => {
  it('is started once by commands that come together, and leaves no process when idle', async () => {
    const folder = makeWorkspace({ gates: [GATE] });
    git(folder, 'init', '-q');
    const [first, second] = await Promise.all([fieldworkJson(folder, RUN), fieldworkJson(folder, RUN)]);
    expect([first.status, second.status, first.json.runId]).toEqual([3, 3, second.json.runId]);
    expect([pidsOf(folder, 'host').length, pidsOf(folder, 'server').length]).toEqual([1, 1]);
    expect(git(folder, 'status', '--short')).not.toContain('.fieldwork');
    await eventually(() => processesOf(folder)).toEqual([]);
  });

  it('is started again by a waiting command when it, or its server, is killed', async () => {
    const { folder, held, release } = makeHeldWorkspace();
    const run = fieldworkJson(folder, RUN);
    await held();
    for (const kind of ['host', 'server']) {
      const [server] = pidsOf(folder, 'server');
      process.kill(pidsOf(folder, kind)[0], 'SIGKILL');
      await eventually(() => pidsOf(folder, 'server').map((pid) => pid === server)).toEqual([false]);
      await fieldwork(folder, ['list']);
    }
    release();
    expect(await run).toMatchObject({ status: 0, json: { status: 'succeeded', verified: true } });
    await fieldwork(folder, ['stop']);
    await eventually(() => processesOf(folder)).toEqual([]);
  });

  it.each(['host', 'server'])('comes up though its %s is killed while the database is being made', async (kind) => {
    const folder = makeWorkspace();
    const hosts = join(folder, '.fieldwork/hosts/fieldwork.yaml');
    const list = fieldworkJson(folder, ['list']);
    await expect.poll(() => existsSync(join(hosts, 'temporal.db')), { timeout: 60_000, interval: 1 }).toBe(true);
    process.kill(pidsOf(folder, kind)[0], 'SIGKILL');
    expect(await list).toMatchObject({ status: 0, json: [] });
  });

  it('makes again a database that was never finished', async () => {
    const folder = makeWorkspace();
    writeFiles(join(folder, '.fieldwork/hosts/fieldwork.yaml'), { 'temporal.db': '', 'temporal.db.unfinished': '' });
    expect(await fieldworkJson(folder, ['list'])).toMatchObject({ status: 0, json: [] });
  });

  it('keeps the web UI up for dev, until stop, and at the same address from start to start', async () => {
    const folder = makeWorkspace();
    const dev = fieldwork(folder, ['dev']);
    await eventually(() => dev.printed.stdout).toContain('Web UI');
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(dev.printed.stdout);
    expect((await fetch(`${url}/api/v1/namespaces`)).status).toBe(200);
    await fieldwork(folder, ['stop']);
    expect((await dev).status).toBe(0);
    await eventually(() => processesOf(folder)).toEqual([]);

    const again = fieldwork(folder, ['dev']);
    await eventually(() => again.printed.stdout).toBe(dev.printed.stdout);
  });

  it('takes another port where its last one is in use', async () => {
    const folder = makeWorkspace();
    const squatter = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => squatter.close());
    await once(squatter, 'listening');
    const { port } = squatter.address();
    writeFiles(join(folder, '.fieldwork/hosts/fieldwork.yaml'), { 'ports.json': JSON.stringify([port, port]) });
    const dev = fieldwork(folder, ['dev']);
    await eventually(() => dev.printed.stdout).toContain('Web UI');
    expect(dev.printed.stdout).not.toContain(`:${port}\n`);
  });

  it('prints no link to a web UI that is about to go', async () => {
    const { status, stderr } = await fieldwork(makeWorkspace(), RUN);
    expect([status, stderr.includes('Web UI')]).toEqual([0, false]);
  });

  it('exits when its folder is gone, though a run has work left', async () => {
    const { folder, held } = makeHeldWorkspace();
    await fieldwork(folder, [...RUN, '--detach']);
    await held();
    rmSync(folder, { recursive: true, maxRetries: 5 });
    await eventually(() => processesOf(folder)).toEqual([]);
  });

  it('restarts for a run with other settings, but not for a command that only steers', async () => {
    const folder = makeWorkspace({ gates: [GATE] });
    await fieldwork(folder, [...RUN, '--dry-run', '--detach']);
    const withoutModel = hostPid(folder);
    const { json, stderr } = await fieldworkJson(folder, RUN, { env });
    const withModel = hostPid(folder);
    expect(stderr).toContain('Restarting the host');
    expect(withModel).not.toBe(withoutModel);

    expect((await fieldwork(folder, ['tell', json.runId, 'Be brief.'])).status).toBe(0);
    expect(hostPid(folder)).toBe(withModel);
  });

  it('never goes on with a model run that lacks its model, and keeps no key on disk', async () => {
    const folder = makeWorkspace({ gates: [GATE] });
    const { json } = await fieldworkJson(folder, RUN, { env });
    await fieldwork(folder, ['stop']);
    const entries = readdirSync(join(folder, '.fieldwork'), { recursive: true, withFileTypes: true });
    const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    expect(files.filter((file) => readFileSync(file).includes(KEY))).toEqual([]);

    const refused = { status: 2, stderr: expect.stringContaining('FIELDWORK_MODEL is not set') };
    expect(await fieldwork(folder, ['approve', json.runId])).toMatchObject(refused);
    expect(await fieldwork(folder, RUN)).toMatchObject(refused);
    expect((await fieldworkJson(folder, ['cancel', json.runId])).json.status).toBe('cancelled');
  });
});
