import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { holdOffStarts } from '../../cli/prune/lease.js';
import { mockSsh, SSH } from '../activities/store/ssh.js';
import {
  ENV,
  eventually,
  fieldwork,
  fieldworkJson,
  makeHeldWorkspace,
  makeWorkspace,
  requestFor,
} from '../cli/fixture.js';
import { isAlive } from '../support/processes.js';
import { commit, git, scratch, writeFiles } from '../support/repos.js';
import { editWorkspace, serve } from '../support/service.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const fileIn = (folder) => join(folder, 'fieldwork.yaml');
const withCheck = (run, more) => makeWorkspace({ repo: { checks: [{ name: 'build', run, ...more }] } });

/** A workspace whose repository is reached through a stand-in for SSH. */
async function overSsh(behaviour) {
  const ssh = mockSsh(behaviour);
  const folder = makeWorkspace();
  editWorkspace(fileIn(folder), ({ repos }) => Object.assign(repos[0], { url: ssh.urlOf(join(folder, 'warehouse')) }));
  return { ssh, service: await serve(fileIn(folder)) };
}

test('a full disk is named, fails no check, and the run goes on once there is space', async () => {
  const once = join(scratch(), 'once');
  const folder = withCheck(`test -e ${once} || { touch ${once}; cat /dev/zero >"$FIELDWORK_REPOS/../../../filler"; }`);
  const home = join(folder, '.fieldwork');
  mkdirSync(home);
  const script = `"$@" run request.json; echo "Exited with $?." >&2
    rm .fieldwork/filler; "$@" resume add --json; "$@" stop >&2`;
  const smallDisk = ['--dev-bind', '/', '/', '--size', `${40 * 2 ** 20}`, '--tmpfs', home];

  const { stdout, stderr } = await promisify(execFile)(
    'bwrap',
    [...smallDisk, 'sh', '-c', script, 'sh', process.execPath, MAIN],
    { cwd: folder, env: ENV },
  );

  expect(stderr).toMatch(/No space left on device.*Free some space.*\nExited with 1\./);
  const { status, checks } = JSON.parse(stdout);
  expect([status, checks.map(({ outcome, flaky }) => [outcome, flaky])]).toEqual([
    'succeeded',
    [['passed', undefined]],
  ]);
});

test('a remote that is down for a moment, at load and again at the push, is waited for', async () => {
  const downTwice = (verb) =>
    `case "$2" in *${verb}*) [ $(grep -c ${verb} "$0.calls") -gt 2 ] || { ${SSH.down}; } esac`;
  const { ssh, service } = await overSsh([downTwice('upload-pack'), downTwice('receive-pack'), SSH.up].join('\n'));

  const { status, runId } = await service.run(requestFor('depot'));

  expect([status, service.branches('warehouse')]).toEqual(['succeeded', [`fieldwork/${runId}`]]);
  expect(ssh.calls().filter((call) => call.includes('receive-pack'))).toHaveLength(3);
});

test('a remote that refuses is asked once, one that stays down six times, and one that stalls until a cancel', async () => {
  const { ssh, service } = await overSsh(SSH.denying);
  await expect(service.run(requestFor('depot'))).rejects.toThrow(/repos\[0\]\.url: cannot be read .*publickey/);
  expect(ssh.calls()).toHaveLength(1);

  ssh.become(SSH.down);
  await expect(service.run(requestFor('depot'))).rejects.toThrow(/after 6 tries.*Connection refused/s);
  expect(ssh.calls()).toHaveLength(7);

  ssh.become(SSH.stalling);
  const runId = await service.start(requestFor('depot'));
  await eventually(ssh.stalledPid).toBeGreaterThan(0);
  await service.fieldwork.cancel(runId);
  expect((await service.wait(runId)).status).toBe('cancelled');
  await eventually(() => isAlive(ssh.stalledPid())).toBe(false);
});

test('a push that is not allowed fails the run at once, and resume publishes after the mend', async () => {
  const { ssh, service } = await overSsh(`case "$2" in *receive-pack*) ${SSH.denying} ;; esac\n${SSH.up}`);
  const { runId, status, summary } = await service.run(requestFor('depot'));
  expect([status, summary]).toEqual(['failed', expect.stringContaining('Permission denied')]);
  expect(ssh.calls().filter((call) => call.includes('receive-pack'))).toHaveLength(1);

  ssh.become(SSH.up);
  await service.fieldwork.resume(runId);
  expect(await service.wait(runId)).toMatchObject({ status: 'succeeded', verified: true });
});

test('two commands that start together share one host and both publish, and Ctrl-C stops neither run', async () => {
  const { folder, held, release } = makeHeldWorkspace();
  writeFiles(folder, { 'batch.json': JSON.stringify([requestFor('lane'), requestFor('dock')]) });
  const [single, batch] = [fieldworkJson(folder, ['run', 'request.json']), fieldwork(folder, ['run', 'batch.json'])];
  await held();
  await eventually(() => batch.printed.stderr).toContain('1. add-lane');

  batch.child.kill('SIGINT');

  expect(await batch).toMatchObject({ status: 130, stderr: expect.stringContaining('The batch goes on') });
  const rejoined = fieldworkJson(folder, ['run', 'batch.json']);
  release();
  const results = [(await single).json, ...(await rejoined).json];
  expect(results.map(({ verified }) => verified)).toEqual([true, true, true]);
  expect(git(join(folder, 'warehouse'), 'branch', '--list', 'fieldwork/*').split('\n')).toHaveLength(3);
});

test('a cancel during a build ends its processes, and publishes nothing', async () => {
  const pidFile = join(scratch(), 'pid');
  const service = await serve(fileIn(withCheck(`trap '' TERM; sleep 600 & echo $! >${pidFile}; wait`)));
  const runId = await service.start(requestFor('depot'));
  const pid = () => existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8'));
  await eventually(() => pid() && isAlive(pid())).toBe(true);

  await service.fieldwork.cancel(runId);

  expect([(await service.wait(runId)).status, service.branches('warehouse')]).toEqual(['cancelled', []]);
  await eventually(() => isAlive(pid())).toBe(false);
});

test('a worker that is stopped during a build hands it on, and the run is not cancelled', async () => {
  const { folder, held, release } = makeHeldWorkspace();
  const service = await serve(fileIn(folder), { worker: false });
  const first = await service.addWorker();
  const runId = await service.start(requestFor('depot'));
  await held();

  await first.stop();

  release();
  await service.addWorker();
  expect(await service.wait(runId)).toMatchObject({ status: 'succeeded', verified: true });
});

test('a check that hangs and one that prints a gigabyte both fail with a short excerpt', async () => {
  const onChange = (line) => `! grep -rq depot schema || { ${line}; }`;
  const checks = [
    { name: 'hangs', run: onChange('sleep 600'), timeout: '2s' },
    { name: 'floods', run: onChange('head -c 1000000000 /dev/zero; echo; echo "error: too much"; exit 1') },
  ];
  const service = await serve(fileIn(makeWorkspace({ repo: { checks } })));

  const result = await service.run(requestFor('depot'));

  expect(result).toMatchObject({
    status: 'needs-attention',
    checks: [
      { outcome: 'failed', excerpt: expect.stringContaining('time limit') },
      { outcome: 'failed', excerpt: expect.stringContaining('error: too much') },
    ],
  });
  expect(JSON.stringify(result).length).toBeLessThan(20_000);
});

test('a large repository is searched on another thread, with the same sites, errors and warnings', async () => {
  const folder = makeWorkspace();
  const service = await serve(fileIn(folder));
  const places = ({ sites }) => sites.map(({ path, line, outcome }) => [path, line, outcome]);
  const small = await service.run(requestFor('depot'));
  const notes = Array.from({ length: 2100 }, (_, number) => [`notes/${number}.txt`, '']);
  commit(join(folder, 'warehouse'), { ...Object.fromEntries(notes), '.gitattributes': '*.csv filter=lfs\n' });
  const threads = [];
  process.on('worker', (thread) => threads.push(thread));

  const large = await service.run(requestFor('depot'));

  expect(threads.length).toBeGreaterThan(0);
  expect([large.status, places(large)]).toEqual(['succeeded', places(small)]);
  expect(large.warnings).toContainEqual(expect.stringContaining('Git LFS files (*.csv)'));
  await expect(service.run({ ...requestFor('lane'), like: 'carier' })).rejects.toThrow(/like: .*carrier/);
});

test('a run that is asked for again while it is being pruned waits, and starts anew', async () => {
  const folder = makeWorkspace();
  const service = await serve(fileIn(folder));
  const { temporal } = service.fieldwork;
  const { runId } = await service.run(requestFor('depot'));
  const saved = join(folder, '.fieldwork/store', runId);

  await holdOffStarts(temporal, runId, async () => {
    await service.start(requestFor('depot'));
    // Its first heartbeat comes after a second, by when it would have loaded.
    const loading = async () => (await temporal.workflow.getHandle(runId).describe()).raw.pendingActivities[0];
    await eventually(async () => {
      const { activityType, lastHeartbeatTime, lastStartedTime } = (await loading()) ?? {};
      return activityType?.name === 'load' && Number(lastHeartbeatTime?.seconds) > Number(lastStartedTime?.seconds);
    }).toBe(true);
    rmSync(saved, { recursive: true });
  });

  expect(await service.wait(runId)).toMatchObject({ status: 'succeeded', verified: true });
});
