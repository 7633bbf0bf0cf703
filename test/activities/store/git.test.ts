import { spawn } from 'node:child_process';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { git, SILENT_SECONDS, withGitSignal } from '../../../activities/store/git.js';
import { isAlive } from '../../support/processes.js';
import { makeRepo, scratch } from '../../support/repos.js';
import { mockSsh, SSH } from './ssh.js';

const eventually = (look) => expect.poll(look, { timeout: 30_000 });

function remote(behaviour) {
  const ssh = mockSsh(behaviour);
  const dir = makeRepo({ a: '' });
  return { ...ssh, dir, url: ssh.urlOf(dir) };
}

test.each([
  ['ls-remote', []],
  ['fetch', ['main']],
  ['push', ['main:other']],
])('a %s that is silent for too long ends, and so does its SSH', async (command, refs) => {
  const { dir, url, stalledPid } = remote(SSH.stalling);
  const timers = vi.spyOn(globalThis, 'setTimeout');
  const call = git(dir, [command, url, ...refs]).catch((error) => error);
  const [timeOut] = timers.mock.calls.find(([, delay]) => delay === SILENT_SECONDS * 1000);
  timers.mockRestore();
  await eventually(stalledPid).toBeGreaterThan(0);

  timeOut();

  expect(await call).toMatchObject({ message: `git ${command}: the remote was silent for 120 seconds.`, final: false });
  await eventually(() => isAlive(stalledPid())).toBe(false);
});

test('a fetch that is told to be quiet still shows progress, which puts the limit off', async () => {
  const { url } = remote(SSH.up);
  const dir = makeRepo({ b: '' });
  const timers = vi.spyOn(globalThis, 'setTimeout');
  const call = git(dir, ['fetch', '-q', url, 'main']);
  const refresh = vi.spyOn(timers.mock.results[0].value, 'refresh');
  timers.mockRestore();
  await call;
  expect(refresh).toHaveBeenCalled();
});

test("a cancel ends the activity's git call with the cancel's reason, and refuses the next", async () => {
  const { dir, url, stalledPid } = remote(SSH.stalling);
  const cancel = new AbortController();
  const call = withGitSignal(cancel.signal, () => turn().then(() => git(dir, ['fetch', url])));
  await eventually(stalledPid).toBeGreaterThan(0);

  cancel.abort(new Error('Cancelled'));

  await expect(call).rejects.toThrow('Cancelled');
  await expect(withGitSignal(cancel.signal, () => git(dir, ['status']))).rejects.toThrow('Cancelled');
  await eventually(() => isAlive(stalledPid())).toBe(false);
});

test('a stalled transfer does not outlive a worker that is killed', async () => {
  const { dir, url, stalledPid } = remote(SSH.stalling);
  const built = new URL('../../../dist/activities/store/git.js', import.meta.url);
  const script = `import('${built}').then(({ git }) => git(process.argv[1], ['fetch', process.argv[2]]))`;
  const worker = spawn(process.execPath, ['-e', script, dir, url]);
  onTestFinished(() => void worker.kill());
  await eventually(stalledPid).toBeGreaterThan(0);

  worker.kill('SIGKILL');

  await eventually(() => isAlive(stalledPid())).toBe(false);
});

test('a refusal is final and an outage is not, and neither message holds progress', async () => {
  const { dir, url, become, urlOf } = remote(SSH.down);
  const other = makeRepo({ b: '' });
  const failure = (to, refspec = 'main:new') => git(other, ['push', to, refspec]).catch((error) => error);
  expect(await failure(url)).toMatchObject({ final: false, message: expect.stringContaining('Connection refused') });
  become(SSH.denying);
  expect(await failure(url)).toMatchObject({ final: true, message: expect.stringContaining('publickey') });
  become(SSH.up);
  expect((await failure(urlOf(scratch()))).final).toBe(true);

  const rejected = await failure(urlOf(dir), '+main:main');
  expect(rejected).toMatchObject({ final: true, message: expect.stringContaining('branch is currently checked out') });
  expect(rejected.message).not.toMatch(/objects|Total|\r/);
});
