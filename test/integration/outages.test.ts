import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { mockSsh, SSH } from '../activities/store/ssh.js';
import { fieldwork, makeWorkspace, requestFor } from '../cli/fixture.js';
import { call } from '../support/endpoint.js';
import { mockGitHub } from '../support/forges/github.js';
import { Answer, TOKEN } from '../support/forges/server.js';
import { git, scratch } from '../support/repos.js';
import { agreeable, isReader } from '../support/scripts.js';
import { editWorkspace, eventually, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

const OVERLOADED = { status: 503, error: { message: 'Overloaded.' } };

/** A change with one specialist and the review. */
function makeSmall(settings) {
  const file = makeVisits(settings);
  editWorkspace(file, ({ repos }) => repos.shift());
  return file;
}

/** A workspace whose repository is reached through a stand-in for SSH. */
function makeRemote(ssh, repo) {
  const folder = makeWorkspace();
  const file = join(folder, 'fieldwork.yaml');
  editWorkspace(file, ({ repos }) => Object.assign(repos[0], { url: ssh.urlOf(join(folder, 'warehouse')), ...repo }));
  return file;
}

const awaitOutage = (service, runId) => eventually(async () => (await service.fieldwork.progress(runId)).outage);

test("a model that is down is waited for in plain sight, on nobody's time budget", async () => {
  let isDown = true;
  const file = makeSmall({ budget: { time: '6s' } });
  const service = await serve(file, {
    script(request) {
      if (isDown) return OVERLOADED;
      return isReader(request) || request.turn ? agreeable(request) : [call('search', { text: 'visit' })];
    },
  });
  const runId = await service.start(ADD_CAMPAIGN);
  const attached = fieldwork(dirname(file), ['status', runId, '--wait'], { env: service.env });

  const outage = await awaitOutage(service, runId);
  const words = /Waiting for the model since .*503 Overloaded/;
  expect(Date.parse(outage.until) - Date.parse(outage.since)).toBe(12 * 3_600_000);
  expect(await service.fieldwork.status(runId)).toMatchObject({
    status: 'running',
    summary: expect.stringMatching(words),
    outage,
  });
  const handle = service.fieldwork.temporal.workflow.getHandle(runId);
  expect((await handle.query('progress')).outage).toEqual(outage);
  expect((await handle.query('__temporal_workflow_metadata')).currentDetails).toMatch(words);
  await eventually(() => words.test(attached.printed.stderr) && service.requests.length >= 3);
  isDown = false;

  const result = await service.wait(runId);
  expect(result).toMatchObject({ status: 'succeeded', usage: { modelCalls: 3 } });
  const [first, second, third, fourth] = service.requests.map(({ at }) => at);
  expect([second - first > 1000, third - second > 2000, fourth - third > 4000]).toEqual([true, true, true]);
  expect((await service.fieldwork.progress(runId)).outage).toBeUndefined();
  expect((await attached).status).toBe(0);
});

test("a specialist's own time still runs out", async () => {
  const service = await serve(makeSmall({ budget: { time: '1ms' } }), {
    script: ({ turn }) => [call('search', { text: `turn ${turn}` })],
  });

  const { sites } = await service.run(ADD_CAMPAIGN);

  expect(sites.find(({ outcome }) => outcome === 'open').reason).toContain('budget.time');
});

test('the wait ends at its limit, or at once if the pause asked for is past it, and resume goes on', async () => {
  let fault = OVERLOADED;
  const env = { FIELDWORK_OUTAGE_WAIT: '2s' };
  const service = await serve(makeSmall(), { env, script: (request) => fault ?? agreeable(request) });

  const { runId, status, summary } = await service.run(ADD_CAMPAIGN);
  expect([status, summary]).toEqual(['failed', expect.stringMatching(/Overloaded.*FIELDWORK_OUTAGE_WAIT/s)]);
  expect(service.requests.at(-1).at - service.requests[0].at).toBeGreaterThanOrEqual(2000);

  fault = { status: 429, headers: { 'retry-after': '86400' } };
  const before = service.requests.length;
  await service.fieldwork.resume(runId);
  expect((await service.wait(runId)).summary).toContain('a pause of 86400 s');
  expect(service.requests).toHaveLength(before + 1);

  fault = undefined;
  await service.fieldwork.resume(runId);
  expect((await service.wait(runId)).status).toBe('succeeded');
});

test('a cancel ends the wait to publish, and a remote that has answered before is waited for at the start', async () => {
  const ssh = mockSsh(`case "$2" in *receive-pack*) ${SSH.down} ;; esac\n${SSH.up}`);
  const service = await serve(makeRemote(ssh));
  const runId = await service.start(requestFor('depot'));

  expect(await awaitOutage(service, runId)).toMatchObject({
    awaited: 'a git remote',
    cause: expect.stringContaining('Connection refused'),
  });
  await service.fieldwork.cancel(runId);
  expect(await service.wait(runId)).toMatchObject({
    status: 'cancelled',
    summary: expect.stringContaining('Publishing had begun'),
  });

  ssh.become(SSH.down);
  const next = await service.start(requestFor('route'));
  await awaitOutage(service, next);
  expect((await service.fieldwork.progress(next)).step).toBe('loading');
  ssh.become(SSH.up);
  expect((await service.wait(next)).status).toBe('succeeded');
});

test('while the remote store is down, a reply that could not be shared is not paid for at every try', async () => {
  const ssh = mockSsh(SSH.up);
  const store = scratch();
  git(store, 'init', '-q', '--bare');
  const service = await serve(makeSmall({ store: ssh.urlOf(store) }), {
    script(request) {
      if (service.requests.length === 1) ssh.become(SSH.down);
      return agreeable(request);
    },
  });
  const runId = await service.start(ADD_CAMPAIGN);

  expect((await awaitOutage(service, runId)).awaited).toBe('the remote store');
  expect(service.requests).toHaveLength(1);
  ssh.become(SSH.up);

  expect((await service.wait(runId)).status).toBe('succeeded');
});

test('a forge that is down is waited for, by the run and by what follows its pull request', async () => {
  const forge = await mockGitHub();
  onTestFinished(forge.stop);
  const file = makeRemote(mockSsh(SSH.up), {
    forge: { kind: 'github', api: `${forge.origin}/api/v3`, project: 'acme/shop' },
  });
  editWorkspace(file, (workspace) => Object.assign(workspace, { follow: '1s' }));
  let isDown = false;
  const answer = (_, usual) => {
    if (!isDown) return usual();
    forge.once(/./, answer);
    return new Answer(502, { message: 'Bad gateway' });
  };
  const takeDown = () => {
    isDown = true;
    forge.once(/./, answer);
  };
  takeDown();
  const service = await serve(file, { env: { GITHUB_TOKEN: TOKEN } });
  const runId = await service.start(requestFor('depot'));

  expect(await awaitOutage(service, runId)).toMatchObject({
    awaited: 'the forge',
    cause: expect.stringContaining('502 Bad gateway'),
  });
  isDown = false;
  expect((await service.wait(runId)).status).toBe('succeeded');
  expect(forge.pulls()).toHaveLength(1);

  takeDown();
  await eventually(async () => /Waiting for the forge/.test((await service.fieldwork.status(runId)).warnings[0]));
  isDown = false;
  forge.close(1);
  const landings = await service.fieldwork.temporal.workflow.getHandle(`${runId}/pull-requests`).result();
  expect(landings).toMatchObject([{ state: 'closed' }]);
});
