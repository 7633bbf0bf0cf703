import { readFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { adviseOnLinux } from '../../../activities/checks/sandbox/linux-advice.js';
import { checkSandbox } from '../../../cli/doctor/machine.js';
import { scratch, writeFiles } from '../../support/repos.js';

const DENIED = 'bwrap: setting up uid map: Permission denied';
const restricted = (value) => ({ 'proc/sys/kernel/apparmor_restrict_unprivileged_userns': `${value}\n` });

function adviseOn(files, output = DENIED) {
  const root = scratch();
  writeFiles(root, files);
  return adviseOnLinux(output, root);
}

it.each([
  ['a host', {}, 'fieldwork-bwrap'],
  ['a container', { '.dockerenv': '' }, 'fieldwork-worker'],
])("gives %s under Ubuntu's restriction the commands that load a profile of ours", (_, files, name) => {
  const [, file, loaded] = /install -m 644 (\S+) .* -r \/etc\/apparmor.d\/([\w-]+)/.exec(
    adviseOn({ ...files, ...restricted(1) }),
  );
  expect(loaded).toBe(name);
  expect(readFileSync(file, 'utf8')).toMatch(new RegExp(`^profile ${name} .*\\{\\n  userns,\\n\\}`, 'm'));
});

it.each([
  [{ '.dockerenv': '', ...restricted(0) }, DENIED, 'docker-compose.sandbox.yml'],
  [{}, DENIED, 'user.max_user_namespaces'],
  [restricted(1), 'sh: 10: exec: bwrap: not found', 'Install the package'],
])('does not blame AppArmor on %j for "%s"', (files, output, mend) => {
  const advice = adviseOn(files, output);
  expect(advice).toContain(mend);
  expect(advice).not.toContain('AppArmor');
});

it('has doctor ask for ps where commands run unconfined without it', async () => {
  expect((await checkSandbox({ sandbox: false })).mend).not.toContain('procps');
  vi.stubEnv('PATH', scratch());
  expect((await checkSandbox({ sandbox: false }).finally(vi.unstubAllEnvs)).mend).toContain('procps');
});
