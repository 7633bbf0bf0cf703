import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { git, scratch, writeFiles } from './repos.js';

export const BOT = 'Data Bot <bot@example.com>';

const run = (program, ...args) => execFileSync(program, args, { stdio: 'pipe' });

/** A real key for one test. Both kinds give another signature each time. `verify` throws unless the key signed a commit. */
export function makeKey(format, passphrase = '') {
  const folder = scratch();
  const file = join(folder, 'key');
  if (format === 'ssh') {
    run('ssh-keygen', '-q', '-t', 'ecdsa', '-N', passphrase, '-f', file);
    writeFiles(folder, { signers: `bot@example.com ${readFileSync(`${file}.pub`)}` });
  } else {
    vi.stubEnv('GNUPGHOME', folder);
    onTestFinished(() => {
      run('gpgconf', '--homedir', folder, '--kill', 'gpg-agent');
      vi.unstubAllEnvs();
    });
    run('gpg', '--batch', '--passphrase', passphrase, '--quick-generate-key', BOT, 'nistp256', 'sign');
  }
  const key = `${format}:${format === 'ssh' ? file : 'bot@example.com'}`;
  return {
    env: { FIELDWORK_COMMITTER: BOT, FIELDWORK_SIGNING_KEY: key },
    verify: (dir, commit) =>
      git(dir, '-c', `gpg.ssh.allowedSignersFile=${join(folder, 'signers')}`, 'verify-commit', commit),
  };
}
