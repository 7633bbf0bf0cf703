import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { scratch, writeFiles } from '../../support/repos.js';

/** What the stand-in does. Git gives it a host, and the command to run there. */
export const SSH = {
  up: 'exec sh -c "$2"',
  down: 'echo "ssh: connect to host $1 port 22: Connection refused" >&2; exit 255',
  denying: 'echo "git@$1: Permission denied (publickey)." >&2; exit 255',
  stalling: 'echo $$ >"$0.pid"; exec sleep 600',
};

/** Puts a script in the place of `ssh` for one test, so that a folder on this machine can be a remote that misbehaves. */
export function mockSsh(behaviour) {
  const folder = scratch();
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
  const become = (lines) => writeFiles(folder, { ssh: `echo "$2" >>"$0.calls"\n${lines}\n` });
  become(behaviour);
  vi.stubEnv('GIT_SSH_COMMAND', `sh ${join(folder, 'ssh')}`);
  vi.stubEnv('GIT_SSH_VARIANT', 'simple');
  onTestFinished(() => vi.unstubAllEnvs());
  return {
    become,
    urlOf: (dir) => `ssh://mock.invalid${dir}`,
    calls: () => read('ssh.calls').split('\n').filter(Boolean),
    stalledPid: () => Number(read('ssh.pid')),
  };
}
